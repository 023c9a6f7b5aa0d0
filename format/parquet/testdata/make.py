"""Writes one table with pyarrow in many encodings, and its rows as table.jsonl.

Run it in this folder. The JSON is spelled here, so it owes nothing to our reader.
"""

import base64
import datetime
import json
import random
import uuid
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 150
rand = random.Random(1)


def maybe(make: Callable[[], Any]) -> Any:
    return None if rand.random() < 0.2 else make()


def integer(bits: int, least: int) -> int:
    return rand.choice(
        [least, least + 2**bits - 1, rand.randrange(100), rand.randrange(100)]
    )


def text() -> str:
    return rand.choice(
        ["", 'é"\n', "prefix" * rand.randrange(4) + str(rand.randrange(30))]
    )


def decimal(digits: int, scale: int) -> Decimal:
    return Decimal(
        f"{rand.choice([-1, 1]) * rand.randrange(10 ** rand.choice([1, digits]))}e-{scale}"
    )


def some(make: Callable[[], Any]) -> list[Any]:
    return [maybe(make) for _ in range(rand.randrange(4))]


point = pa.struct([("name", pa.string()), ("sizes", pa.list_(pa.int32()))])
COLUMNS: dict[str, tuple[pa.DataType, Callable[[], Any]]] = {
    "flag": (pa.bool_(), lambda: rand.random() < 0.5),
    "i32": (pa.int32(), lambda: integer(32, -(2**31))),
    "i64": (pa.int64(), lambda: integer(64, -(2**63))),
    "u32": (pa.uint32(), lambda: integer(32, 0)),
    "u64": (pa.uint64(), lambda: integer(64, 0)),
    "f16": (pa.float16(), lambda: rand.randrange(-40, 40) / 4),
    "f32": (pa.float32(), lambda: rand.randrange(-40, 40) / 4),
    "f64": (pa.float64(), lambda: rand.randrange(-40, 40) / 10),
    "text": (pa.string(), text),
    "bytes": (pa.binary(), lambda: b"\xff" * rand.randrange(4)),
    "uuid": (
        pa.uuid(),
        lambda: uuid.UUID(int=0x0123456789ABCDEF0123456789ABCDEF * rand.randrange(9)),
    ),
    "price": (pa.decimal128(9, 2), lambda: decimal(9, 2)),
    "wide": (pa.decimal256(45, 5), lambda: decimal(45, 5)),
    "day": (pa.date32(), lambda: datetime.date(rand.choice([1, 1969, 2024]), 2, 28)),
    "clock": (pa.time32("ms"), lambda: datetime.time(rand.randrange(24), 2, 3, 456000)),
    "time": (
        pa.timestamp("us", "UTC"),
        lambda: datetime.datetime(rand.choice([1, 1969, 9999]), 1, 2, 3, 4, 5, 678901),
    ),
    "grid": (
        pa.list_(pa.list_(pa.int64())),
        lambda: some(lambda: some(lambda: rand.randrange(9))),
    ),
    "points": (
        pa.list_(point),
        lambda: some(
            lambda: {"name": maybe(text), "sizes": maybe(lambda: some(lambda: 7))}
        ),
    ),
    "byID": (pa.map_(pa.int32(), pa.string()), lambda: dict(enumerate(some(text)))),
}


def spell(value: Any) -> str:
    match value:
        case dict():
            return "{" + ",".join(f'"{k}":{spell(v)}' for k, v in value.items()) + "}"
        case list():
            return "[" + ",".join(map(spell, value)) + "]"
        case Decimal():
            return format(value, "f")
        case bytes():
            return f'"{base64.b64encode(value).decode()}"'
        case datetime.datetime():
            return f'"{value.isoformat()}Z"'
        case datetime.time():
            return f'"{value.isoformat("milliseconds")}"'
        case datetime.date() | uuid.UUID():
            return f'"{value}"'
    return json.dumps(value, ensure_ascii=False)


rows = [{name: maybe(make) for name, (_, make) in COLUMNS.items()} for _ in range(ROWS)]
with open("table.jsonl", "w", encoding="utf-8") as out:
    out.writelines(spell(row) + "\n" for row in rows)

table = pa.table(
    {
        name: pa.array([row[name] for row in rows], kind)
        for name, (kind, _) in COLUMNS.items()
    }
)
deltas = dict.fromkeys(["i32", "i64", "u32", "u64"], "DELTA_BINARY_PACKED")
deltas |= {
    "text": "DELTA_BYTE_ARRAY",
    "uuid": "DELTA_BYTE_ARRAY",
    "bytes": "DELTA_LENGTH_BYTE_ARRAY",
    "flag": "RLE",
}
streams = dict.fromkeys(
    ["i32", "i64", "f16", "f32", "f64", "wide"], "BYTE_STREAM_SPLIT"
)
FILES: dict[str, dict[str, Any]] = {
    "dictionary": {"compression": "none", "row_group_size": 60},
    "delta": {
        "compression": "none",
        "use_dictionary": False,
        "column_encoding": deltas,
        "data_page_version": "2.0",
    },
    "streams": {
        "compression": "zstd",
        "use_dictionary": False,
        "column_encoding": streams,
    },
    "plain": {
        "compression": "gzip",
        "use_dictionary": False,
        "store_decimal_as_integer": True,
    },
    "fallback": {
        "compression": "snappy",
        "dictionary_pagesize_limit": 40,
        "write_batch_size": 50,
        "data_page_size": 1,
    },
    "checksums": {
        "compression": "lz4",
        "write_page_checksum": True,
        "data_page_version": "2.0",
    },
    "brotli": {"compression": "brotli", "use_compliant_nested_type": False},
}
for name, options in FILES.items():
    pq.write_table(
        table, f"{name}.parquet", store_schema=False, write_statistics=False, **options
    )
