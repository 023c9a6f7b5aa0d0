"""Seeded random tables, and their values as Tuskless spells them in text."""

# CI checks this code without the libraries installed.
# mypy: disable-error-code="import-not-found"

import base64
import json
import math
import os
import random
import struct
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

SEED = os.environ.get("FORMATS_SEED", "1")
ROWS = 600

ITEM = pa.struct({"sku": pa.string(), "sizes": pa.list_(pa.int32())})
STAMP = pa.struct({"at": pa.timestamp("us", "UTC"), "raw": pa.binary()})
# Each column's type in Arrow and in --schema.
COLUMNS = {
    "flag": (pa.bool_(), "bool"),
    "tiny": (pa.int8(), "int8"),
    "int": (pa.int32(), "int32"),
    "unsigned": (pa.uint32(), "uint32"),
    "long": (pa.int64(), "int64"),
    "huge": (pa.uint64(), "uint64"),
    "single": (pa.float32(), "float32"),
    "double": (pa.float64(), "float64"),
    "price": (pa.decimal128(9, 2), "decimal(9,2)"),
    "count": (pa.decimal128(18, 0), "decimal(18,0)"),
    "debt": (pa.decimal128(38, 10), "decimal(38,10)"),
    "text": (pa.string(), "string"),
    "raw": (pa.binary(), "bytes"),
    "day": (pa.date32(), "date"),
    "clock": (pa.time64("us"), "localclock(us)"),
    "at": (pa.timestamp("us", "UTC"), "time(us)"),
    "wall": (pa.timestamp("ms"), "localtime(ms)"),
    "grid": (pa.list_(pa.list_(pa.float64())), "list<list<float64>>"),
    "items": (pa.list_(ITEM), "list<object<sku:string,sizes:list<int32>>>"),
    "stamp": (STAMP, "object<at:time(us),raw:bytes>"),
    "rates": (pa.map_(pa.string(), pa.decimal128(20, 4)), "map<string,decimal(20,4)>"),
    "days": (pa.map_(pa.int64(), pa.list_(pa.date32())), "map<int64,list<date>>"),
}
SCHEMA = pa.schema({name: kind for name, (kind, _) in COLUMNS.items()})

PIECES = [*",;|\t\"'\\\n\r\0\x1f\x7f aé\u2028\ufeff語😀", "\r\n", '""', "\n1,2,3\n"]
PIECES += ["null", "NaN", "007", "1.10", '{"a": 1}', "\\u0041", "long " * 30]
FLOATS = [0.0, -0.0, 0.1, 2.0, 1e21, 1e-7, math.inf, -math.inf, math.nan]


def schema_flag(source: pa.Table) -> list[str]:
    return ["--schema", ",".join(f"{n}:{COLUMNS[n][1]}" for n in source.column_names)]


def table(schema: pa.Schema = SCHEMA) -> pa.Table:
    rng = random.Random(SEED)
    rows = [{f.name: value(rng, f.type) for f in schema} for _ in range(ROWS)]
    return pa.Table.from_pylist(rows, schema)


def value(rng: random.Random, kind: pa.DataType) -> Any:
    return None if rng.random() < 0.15 else present(rng, kind)


def present(rng: random.Random, kind: pa.DataType) -> Any:
    def between(low: int, high: int) -> int:
        small = rng.randint(max(low, -9), 9)
        return rng.choice([low, high, small, *(rng.randint(low, high) for _ in "123")])

    some = range(rng.randrange(5))
    if pa.types.is_boolean(kind):
        return rng.random() < 0.5
    if pa.types.is_integer(kind):
        low = -(2 ** (kind.bit_width - 1)) if pa.types.is_signed_integer(kind) else 0
        return between(low, low + 2**kind.bit_width - 1)
    if pa.types.is_floating(kind):
        code = "f" if kind == pa.float32() else "d"
        (anything,) = struct.unpack(code, rng.randbytes(kind.byte_width))
        return rng.choice([anything, rng.choice(FLOATS)])
    if pa.types.is_decimal(kind):
        most = 10**kind.precision - 1
        return Decimal(f"{between(-most, most)}e-{kind.scale}")
    if pa.types.is_string(kind):
        return "".join(rng.choice(PIECES) for _ in some)
    if pa.types.is_binary(kind):
        return rng.randbytes(rng.randrange(20))
    if pa.types.is_date(kind):
        return date.min + timedelta(between(0, (date.max - date.min).days))
    if pa.types.is_time(kind):
        return (datetime.min + timedelta(0, 0, between(0, 86_400 * 10**6 - 1))).time()
    if pa.types.is_timestamp(kind):
        unit = timedelta(microseconds={"ms": 1000, "us": 1}[kind.unit])
        at = datetime.min + unit * between(0, (datetime.max - datetime.min) // unit)
        return at.replace(tzinfo=UTC) if kind.tz else at
    if pa.types.is_map(kind):
        return {present(rng, kind.key_type): value(rng, kind.item_type) for _ in some}
    if pa.types.is_list(kind):
        return [value(rng, kind.value_type) for _ in some]
    return {f.name: value(rng, f.type) for f in kind}


def rows_of(source: pa.Table) -> list[dict[str, Any]]:
    return list(source.to_pylist(maps_as_pydicts="strict"))


def spell(value: object) -> str:
    """Spells the values that JSON has no type for."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, date | time):
        return value.isoformat()
    return format(value, "f")


def load_json(text: str) -> Any:
    """Keeps every digit, and refuses the bare NaN that JSON lacks."""

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_float=Decimal, parse_constant=refuse)


def parse(value: Any, kind: pa.DataType) -> Any:
    """Turns what load_json gave into a value of an Arrow type."""
    if value is None:
        return None
    if pa.types.is_floating(kind):
        return float(value)
    if pa.types.is_binary(kind):
        return base64.b64decode(value, validate=True)
    if pa.types.is_date(kind):
        return date.fromisoformat(value)
    if pa.types.is_time(kind):
        return time.fromisoformat(value)
    if pa.types.is_timestamp(kind):
        return datetime.fromisoformat(value)
    if pa.types.is_map(kind):
        key = int if pa.types.is_integer(kind.key_type) else str
        return {key(k): parse(v, kind.item_type) for k, v in value.items()}
    if pa.types.is_list(kind):
        return [parse(v, kind.value_type) for v in value]
    if pa.types.is_struct(kind):
        return {k: parse(v, kind.field(k).type) for k, v in value.items()}
    return value
