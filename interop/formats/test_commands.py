"""`tuskless sort`, `join` and `group` give what DuckDB does."""

# CI checks this code without the libraries installed.
# mypy: disable-error-code="import-not-found"

import random
import subprocess
import tempfile
import unittest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from tables import ROWS, SCHEMA, SEED, rows_of, table

DUCKDB = duckdb.connect(config={"autoinstall_known_extensions": False})
DUCKDB.execute("SET TimeZone = 'UTC'")
DUCKDB.execute("SET default_null_order = 'NULLS_LAST'")

FLAT = [f.name for f in SCHEMA if not pa.types.is_nested(f.type)]


def numbered(source: pa.Table) -> pa.Table:
    return source.append_column("place", pa.array(range(len(source))))


def sales(name: str, count: int) -> pa.Table:
    """Half the rows have one shop. No text is empty, which CSV could not tell from null."""
    rng = random.Random(SEED + name)

    def column(make: Any, kind: pa.DataType) -> pa.Array:
        values = [None if rng.random() < 0.1 else make() for _ in range(count)]
        return pa.array(values, kind)

    def price() -> Decimal:
        return Decimal(rng.randint(-(10**6), 10**6)).scaleb(-2)

    items = ["007", "7", "a", "A", "é", 'x,"y"\nz']
    columns = {
        "shop": column(lambda: rng.choice([7, rng.randint(-20, 20)]), pa.int64()),
        "item": column(lambda: rng.choice(items), pa.string()),
        "price": column(price, pa.decimal128(9, 2)),
        "units": column(lambda: rng.randint(0, 12), pa.int64()),
    }
    return numbered(pa.table(columns))


TABLES = {"mixed": numbered(table().select(FLAT))}
TABLES |= {"sales": sales("sales", ROWS), "returns": sales("returns", ROWS // 6)}
for name, source in TABLES.items():
    DUCKDB.register(name, source)
# DuckDB's name for each suffix.
FORMATS = {"parquet": "parquet", "csv": "csv", "jsonl": "json"}


def stored(name: str, suffix: str) -> Path:
    path = Path(tempfile.mkdtemp(), f"{name}.{suffix}")  # run removes TMPDIR
    if suffix == "parquet":
        pq.write_table(TABLES[name], path, row_group_size=50)
    else:
        DUCKDB.execute(f"COPY {name} TO '{path}' (FORMAT {FORMATS[suffix]})")
    return path


class Commands(unittest.TestCase):
    def tuskless(self, command: str, inputs: list[Path], flags: str) -> pa.Table:
        out = Path(tempfile.mkdtemp(), "out")
        split = "-Dmapreduce.input.fileinputformat.split.maxsize=3000"
        words = ["tuskless", command, split, "--to=parquet", *flags.split()]
        words += [str(path) for path in [*inputs, out]]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return pa.concat_tables(map(pq.read_table, sorted(out.glob("part-*"))))

    def same(self, got: pa.Table, query: str) -> None:
        """Compares the values as the types of the query's result."""
        want = DUCKDB.sql(query).to_arrow_table()
        self.assertEqual(got.column_names, want.column_names)
        self.assertGreater(len(want), 0)
        self.assertEqual(len(got), len(want))
        DUCKDB.register("got", got)
        casts = ", ".join(
            f'CAST(nullif("{name}", \'\') AS {kind}) AS "{name}"'
            if pa.types.is_string(got[name].type) and "mixed" not in query
            else f'CAST("{name}" AS {kind}) AS "{name}"'
            for name, kind, *_ in DUCKDB.sql(f"DESCRIBE {query}").fetchall()
        )
        got = DUCKDB.sql(f"SELECT {casts} FROM got").to_arrow_table()
        for number, pair in enumerate(zip(rows_of(got), rows_of(want), strict=True)):
            self.assertEqual(repr(pair[0]), repr(pair[1]), number)  # repr matches NaN

    def test_sort_by_each_type(self) -> None:
        source = stored("mixed", "parquet")
        for name in FLAT:
            for flag, order in {"": "ASC", ":r": "DESC"}.items():
                with self.subTest(name + flag):
                    got = self.tuskless("sort", [source], f"--by {name}{flag}")
                    self.same(got, f'FROM mixed ORDER BY "{name}" {order}, place')

    def test_sort_each_format(self) -> None:
        for suffix in FORMATS:
            with self.subTest(suffix):
                source = stored("sales", suffix)
                got = self.tuskless("sort", [source], "--by item:r,shop:n,price:n:r")
                self.same(got, "FROM sales ORDER BY item DESC, shop, price DESC, place")

    def test_join_on_each_type(self) -> None:
        source = stored("mixed", "parquet")
        for name in FLAT:
            with self.subTest(name):
                got = self.tuskless("join", [source, source], f"--on {name} --left")
                self.same(
                    got.select(["place", "place_right"]),
                    "SELECT l.place, r.place AS place_right FROM mixed l LEFT JOIN mixed r"
                    f' ON l."{name}" = r."{name}" ORDER BY ALL',
                )

    def test_join_each_pair_of_formats(self) -> None:
        rng = random.Random(SEED)
        for suffixes in [(a, b) for a in FORMATS for b in FORMATS]:
            names = rng.sample(["sales", "returns"], 2)
            flag, kind = rng.choice([("", "INNER"), ("--left", "LEFT")])
            with self.subTest(suffixes=suffixes, names=names, kind=kind):
                inputs = list(map(stored, names, suffixes))
                self.same(
                    self.tuskless("join", inputs, f"--on item,shop=units {flag}"),
                    "SELECT l.*, r.shop AS shop_right, r.price AS price_right,"
                    f" r.place AS place_right FROM {names[0]} l {kind} JOIN {names[1]} r"
                    " ON l.item = r.item AND l.shop = r.units ORDER BY l.place, r.place",
                )

    def test_group_by_each_type(self) -> None:
        source = stored("mixed", "parquet")
        for name in FLAT:
            with self.subTest(name):
                flags = f"--by {name} --min place --sum long --distinct text"
                self.same(
                    self.tuskless("group", [source], flags).drop_columns(name),
                    "SELECT min(place) AS min_place, sum(long) AS sum_long,"
                    " count(DISTINCT text) AS distinct_text"
                    f' FROM mixed GROUP BY "{name}" ORDER BY "{name}"',
                )

    def test_group_each_format(self) -> None:
        flags = "--count --sum price --min price --max units --distinct units"
        figures = (
            "count(*) AS count, sum(price) AS sum_price, min(price) AS min_price,"
            " max(units) AS max_units, count(DISTINCT units) AS distinct_units"
        )
        for suffix in FORMATS:
            with self.subTest(suffix):
                source = [stored("sales", suffix)]
                shop = "shop::TEXT" if suffix == "csv" else "shop"
                query = f"SELECT shop, item, {figures} FROM sales GROUP BY shop, item"
                got = self.tuskless("group", source, f"--by shop,item {flags}")
                self.same(got, f"{query} ORDER BY {shop}, item")
                got = self.tuskless("group", source, f"--by shop,item {flags} --top 20")
                self.same(got, f"{query} ORDER BY count DESC, {shop}, item LIMIT 20")
                self.same(
                    self.tuskless("group", source, flags),
                    f"SELECT {figures} FROM sales",
                )

                # DuckDB's own mean is not always the nearest float.
                got = self.tuskless("group", source, "--by item --mean price")
                query = "SELECT sum(price), count(price) FROM sales GROUP BY item ORDER BY item"
                want = [float(Fraction(s) / n) for s, n in DUCKDB.sql(query).fetchall()]
                self.assertEqual(got["mean_price"].to_pylist(), want)
