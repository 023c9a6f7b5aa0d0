"""Other tools read what `tuskless convert` writes, and it reads what they write."""

# CI checks this code without the libraries installed.
# mypy: disable-error-code="import-not-found"

import csv
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import duckdb
import fastavro
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from tables import SCHEMA, load_json, parse, rows_of, schema_flag, spell, table

TABLE = table()
TEXTS = table(pa.schema({name: pa.string() for name in ["a", 'b "c"', "d\né"]}))
# CSV has one spelling for null and for empty text.
CELLS = [{k: v or "" for k, v in row.items()} for row in rows_of(TEXTS)]

DUCKDB = duckdb.connect(config={"autoinstall_known_extensions": False})
DUCKDB.execute("SET TimeZone = 'UTC'")
DUCKDB.register("texts", TEXTS)


def from_jsonl(parts: list[Path], schema: pa.Schema = SCHEMA) -> pa.Table:
    lines = [line for part in parts for line in part.read_bytes().splitlines()]
    rows = [parse(load_json(line.decode()), pa.struct(schema)) for line in lines]
    return pa.Table.from_pylist(rows, schema)


def from_csv(parts: list[Path], delimiter: str = ",") -> list[dict[str, str]]:
    rows: list[dict[str, str]] = []
    for part in parts:
        with part.open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file, delimiter=delimiter, strict=True)
    return rows


def from_duckdb(reader: str, parts: list[Path]) -> pa.Table:
    names = [str(part) for part in parts]
    return DUCKDB.sql(f"FROM {reader}", params=[names]).to_arrow_table()


class Exchange(unittest.TestCase):
    maxDiff = None

    def path(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(), name)  # run removes TMPDIR

    def convert(self, source: Path, to: str, *flags: str) -> list[Path]:
        """Cuts the source into about seven splits, and returns the output's parts."""
        out = self.path("out")
        size = source.stat().st_size // 7
        split = f"-Dmapreduce.input.fileinputformat.split.maxsize={size}"
        command = ["tuskless", "convert", split, "--to", to, *flags, source, out]
        done = subprocess.run(
            [str(word) for word in command], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        parts = sorted(out.glob("part-*"))
        self.assertGreater(len(parts), 1, "the source was not cut")
        return parts

    def same(self, got: pa.Table, want: pa.Table) -> None:
        self.assertEqual(got.column_names, want.column_names)
        self.assertEqual(len(got), len(want))
        pairs = zip(rows_of(got.cast(want.schema)), rows_of(want), strict=True)
        for number, (ours, theirs) in enumerate(pairs):
            for name in theirs:  # Unlike ==, repr matches NaN and tells -0.0 from 0.0.
                self.assertEqual(repr(ours[name]), repr(theirs[name]), (number, name))

    def same_parquet(self, parts: list[Path], want: pa.Table) -> None:
        got = pa.concat_tables(
            pq.read_table(part, page_checksum_verification=True) for part in parts
        )
        self.same(got, want)
        self.assertEqual(got.schema.types, want.schema.types)
        self.same(from_duckdb("read_parquet(?)", parts), want)

    def reads(self, source: Path, want: pa.Table) -> None:
        """Checks the values through JSON Lines, and the types too through Parquet."""
        self.same(from_jsonl(self.convert(source, "jsonl"), want.schema), want)
        self.same_parquet(self.convert(source, "parquet"), want)

    def parquet(self, source: pa.Table, **options: Any) -> Path:
        path = self.path("in.parquet")
        small = {"row_group_size": 130, "data_page_size": 200, "write_batch_size": 17}
        pq.write_table(source, path, **small, **options)
        return path

    def jsonl(self, rows: list[dict[str, Any]]) -> Path:
        path = self.path("in.jsonl")
        path.write_text("".join(json.dumps(row, default=spell) + "\n" for row in rows))
        return path


class ParquetTest(Exchange):
    def test_codecs_from_pyarrow(self) -> None:
        for n, codec in enumerate(["none", "snappy", "gzip", "zstd", "brotli", "lz4"]):
            with self.subTest(codec):
                source = self.parquet(
                    TABLE,
                    compression=codec,
                    data_page_version=["1.0", "2.0"][n % 2],
                    use_dictionary=n % 3 > 0,
                    dictionary_pagesize_limit=300,  # later pages fall back to plain
                    store_decimal_as_integer=n > 2,
                    write_page_checksum=True,
                )
                self.reads(source, TABLE)

    def test_encodings_from_pyarrow(self) -> None:
        for encoding, names in {
            "RLE": "flag",
            "DELTA_BINARY_PACKED": "tiny int unsigned long huge day clock at",
            "DELTA_LENGTH_BYTE_ARRAY": "text raw",
            "DELTA_BYTE_ARRAY": "text raw debt",
            "BYTE_STREAM_SPLIT": "int long single double debt",
        }.items():
            with self.subTest(encoding):
                want = TABLE.select(names.split())
                options = {"use_dictionary": False, "column_encoding": encoding}
                self.reads(self.parquet(want, **options), want)

    def test_int96_from_pyarrow(self) -> None:
        want = TABLE.select(["at", "stamp"])
        source = self.parquet(want, use_deprecated_int96_timestamps=True)
        self.same(from_jsonl(self.convert(source, "jsonl"), want.schema), want)

    def test_nanoseconds(self) -> None:
        numbers = table(pa.schema({"at": pa.int64()}))
        source = self.parquet(numbers.cast(pa.schema({"at": pa.timestamp("ns")})))
        got = pq.read_table(self.convert(source, "parquet"))
        self.assertEqual(got.schema.types, [pa.timestamp("ns")])
        self.same(got, numbers)

    def test_from_duckdb(self) -> None:
        # DuckDB's row groups have at least 2,048 rows.
        want = pa.concat_tables([TABLE] * 4)
        DUCKDB.register("many", want)
        for options in ["V1, COMPRESSION snappy", "V2, COMPRESSION zstd"]:
            with self.subTest(options):
                source = self.path("in.parquet")
                DUCKDB.execute(
                    f"COPY many TO ? (ROW_GROUP_SIZE 1024, PARQUET_VERSION {options})",
                    [str(source)],
                )
                self.same(from_jsonl(self.convert(source, "jsonl")), want)
                self.same(pq.read_table(self.convert(source, "parquet")), want)

    def test_our_codecs(self) -> None:
        source = self.jsonl(rows_of(TABLE))
        compress = "-Dmapreduce.output.fileoutputformat.compress"
        for codec in ["none", "snappy", "gzip", "zstd", "lz4"]:
            with self.subTest(codec):
                flags = [
                    *schema_flag(TABLE),
                    f"{compress}=true",
                    f"{compress}.codec={codec}",
                ]
                parts = self.convert(source, "parquet", *flags)
                self.same_parquet(parts, TABLE)
                used = pq.read_metadata(parts[0]).row_group(0).column(0).compression
                self.assertEqual(used, codec.upper().replace("NONE", "UNCOMPRESSED"))

    def test_fields(self) -> None:
        names = ["rates", "stamp.at", "long"]
        parts = self.convert(
            self.parquet(TABLE), "parquet", "--fields", ",".join(names)
        )
        self.same_parquet(parts, TABLE.flatten().select(names))


class JSONLinesTest(Exchange):
    PLAIN = TABLE.select(["flag", "long", "huge", "text", "items"])

    def test_inferred_schema_from_duckdb(self) -> None:
        source = self.path("in.jsonl")
        DUCKDB.from_arrow(self.PLAIN).query("plain", f"COPY plain TO '{source}'")
        self.same(pq.read_table(self.convert(source, "parquet")), self.PLAIN)

    def test_to_duckdb(self) -> None:
        want = TABLE.select([*self.PLAIN.column_names, "double", "day", "at", "clock"])
        typed = DUCKDB.from_arrow(want)
        columns = dict(zip(typed.columns, map(str, typed.types), strict=True))
        parts = self.convert(self.parquet(want), "jsonl")
        self.same(from_duckdb(f"read_json(?, columns = {columns})", parts), want)


class CSVTest(Exchange):
    def reads_cells(self, source: Path, *flags: str) -> None:
        got = from_jsonl(self.convert(source, "jsonl", *flags), TEXTS.schema)
        self.assertEqual(rows_of(got), CELLS)

    def test_from_python(self) -> None:
        dialects: list[tuple[str, dict[str, Any]]] = [
            ("utf-8", {}),
            ("utf-8", {"delimiter": ";"}),
            ("utf-8", {"delimiter": "\t"}),
            ("utf-8", {"delimiter": "|", "dialect": "unix"}),
            ("utf-8-sig", {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"}),
        ]
        for encoding, dialect in dialects:
            with self.subTest(dialect):
                source = self.path("in.csv")
                with source.open("w", encoding=encoding, newline="") as file:
                    writer = csv.DictWriter(file, TEXTS.column_names, **dialect)
                    writer.writeheader()
                    writer.writerows(CELLS)
                self.reads_cells(source, "--quotes", "yes")

    def test_from_duckdb(self) -> None:
        source = self.path("in.csv")
        DUCKDB.execute("COPY texts TO ?", [str(source)])
        self.reads_cells(source)

    def test_typed_from_pyarrow(self) -> None:
        names = [f.name for f in SCHEMA if not pa.types.is_nested(f.type)]
        names = [name for name in names if name not in ("text", "raw")]
        source, want = self.path("in.csv"), TABLE.select(names)
        pyarrow.csv.write_csv(want, source)
        self.same_parquet(self.convert(source, "parquet", *schema_flag(want)), want)

    def test_to_others(self) -> None:
        source = self.parquet(TEXTS)
        self.assertEqual(from_csv(self.convert(source, "tsv"), "\t"), CELLS)
        parts = self.convert(source, "csv")
        self.assertEqual(from_csv(parts), CELLS)
        options = pyarrow.csv.ParseOptions(newlines_in_values=True)
        got = [pyarrow.csv.read_csv(part, parse_options=options) for part in parts]
        self.assertEqual(rows_of(pa.concat_tables(got)), CELLS)
        dialect = "header = true, delim = ',', quote = '\"', escape = '\"'"
        reader = f"read_csv(?, {dialect}, all_varchar = true, nullstr = 'no such cell')"
        self.assertEqual(rows_of(from_duckdb(reader, parts)), CELLS)

    def test_every_type_through_python(self) -> None:
        want = TABLE.drop_columns(["text", "raw"])  # Empty ones would come back null.
        rows = from_csv(self.convert(self.parquet(want), "csv"))
        source = self.path("in.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        self.same_parquet(self.convert(source, "parquet", *schema_flag(want)), want)


def avro_type(name: str, kind: pa.DataType) -> Any:
    def optional(name: str, kind: pa.DataType) -> list[Any]:
        return ["null", avro_type(name, kind)]

    if pa.types.is_struct(kind):
        fields = [{"name": f.name, "type": optional(f.name, f.type)} for f in kind]
        return {"type": "record", "name": name, "fields": fields}
    if pa.types.is_map(kind):
        return {"type": "map", "values": optional(name, kind.item_type)}
    if pa.types.is_list(kind):
        return {"type": "array", "items": optional(name, kind.value_type)}
    if pa.types.is_decimal(kind):
        digits = {"precision": kind.precision, "scale": kind.scale}
        fixed = {"type": "fixed", "name": name, "size": 16}
        stored = fixed if kind.precision == 38 else {"type": "bytes"}
        return {**stored, **digits, "logicalType": "decimal"}
    return {
        pa.bool_(): "boolean",
        pa.int32(): "int",
        pa.int64(): "long",
        pa.float32(): "float",
        pa.float64(): "double",
        pa.string(): "string",
        pa.binary(): "bytes",
        pa.date32(): {"type": "int", "logicalType": "date"},
        pa.time64("us"): {"type": "long", "logicalType": "time-micros"},
        pa.timestamp("us", "UTC"): {"type": "long", "logicalType": "timestamp-micros"},
        pa.timestamp("ms"): {"type": "long", "logicalType": "local-timestamp-millis"},
    }[kind]


class AvroTest(Exchange):
    def test_from_fastavro(self) -> None:
        want = TABLE.drop_columns(["tiny", "unsigned", "huge", "days"])  # not in Avro
        schema = avro_type("row", pa.struct(want.schema))
        for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]:
            with self.subTest(codec):
                source = self.path("in.avro")
                with source.open("wb") as file:
                    fastavro.writer(file, schema, rows_of(want), codec, 2000)
                self.reads(source, want)
