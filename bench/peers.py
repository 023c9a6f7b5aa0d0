"""Runs one job on one engine, and writes its seconds, without the import, to OUTPUT.seconds.

python peers.py DuckDB|ClickHouse|Polars JOB THREADS INPUT OUTPUT

Each engine is told the types, and a column that only passes through stays text. An order's id
rises through the file, so sorting by it restores the input's order.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

ENGINE, JOB, THREADS, SOURCE, OUT = sys.argv[1:]
FORMAT = {
    **dict.fromkeys(["weather", "orders", "join", "sort-by"], "csv"),
    **dict.fromkeys(["events", "dedup"], "jsonl"),
    **dict.fromkeys(["parquet", "convert"], "parquet"),
}.get(JOB, "text")
ORDERS = SOURCE + "/orders.csv" if JOB == "join" else SOURCE
CUSTOMERS = SOURCE + "/customers.csv"


def on_duckdb() -> Callable[[], object]:
    import duckdb

    def plain(columns: str, delimiter: str = "\t") -> str:
        dialect = "quote='', escape='', header=false, auto_detect=false"
        return f"read_csv('{SOURCE}', columns={{{columns}}}, delim='{delimiter}', {dialect})"

    def words(spaced: str) -> str:
        lines = plain("line: 'varchar'", "\x01")
        return f"""select w, count(*) from (select unnest(string_split({spaced}, ' ')) w from {lines})
            where w <> '' group by w order by w"""

    def json(columns: str) -> str:
        return (
            f"read_json('{SOURCE}', format='newline_delimited', columns={{{columns}}})"
        )

    def usage(events: str) -> str:
        return f'select "user", sum(bytes)::bigint sum_bytes from {events} group by 1 order by 1'

    # Its parallel reader refuses this file, for the line ends in quotes.
    orders = f"""read_csv('{ORDERS}', header=true, auto_detect=false, parallel=false, quote='"', escape='"',
        columns={{id: 'bigint', day: 'varchar', customer: 'varchar', country: 'varchar',
            quantity: 'varchar', cents: 'bigint', note: 'varchar'}})"""
    logs = plain("u: 'varchar', time: 'varchar', url: 'varchar', size: 'bigint'")
    docs = json("id: 'varchar', text: 'varchar'")
    rank = """create or replace table n as select n.s, deg, 0.15 + 0.85 * coalesce(x, 0) r
        from n left join (select d, sum(r / deg) x from e join n using (s) group by d) t on n.s = t.d"""
    pagerank = [
        "create table e as from " + plain("s: 'int', d: 'int'"),
        """create table n as select s, sum(c)::int deg, 1.0::double r
            from (select s, 1 c from e union all select d, 0 from e) group by s""",
        *[rank] * 10,
    ]
    query = {
        "words": words("line"),
        "real-words": words("replace(replace(line, chr(9), ' '), chr(12), ' ')"),
        "sort": "from " + plain("k: 'varchar', v: 'varchar'") + " order by k",
        "logs": f"select u, sum(size) from {logs} group by u order by u",
        "weather": f"""select station, min(t) min_temperature, max(t) max_temperature, avg(t) mean_temperature
            from read_csv('{SOURCE}', columns={{station: 'varchar', t: 'double'}}, delim=';', header=true, auto_detect=false)
            group by 1 order by 1""",
        "orders": f"select country, sum(cents) sum_cents from {orders} group by 1 order by 1",
        "events": usage(json("user: 'varchar', bytes: 'bigint'")),
        "parquet": usage(f"read_parquet('{SOURCE}')"),
        "convert": f"from read_json('{SOURCE}', format='newline_delimited')",
        "join": f"from {orders} o join read_csv('{CUSTOMERS}', all_varchar=true) c using (customer) order by id",
        "sort-by": f"from {orders} order by cents, id",
        "dedup": f"""select arg_min(id, n) id, text from (select *, row_number() over () n from {docs})
            group by text order by min(n)""",
        "pagerank": "select s, r from n order by s",
    }[JOB]
    options = {
        "text": "format csv, delimiter '\t', header false, quote '', escape ''",
        "csv": "format csv",
        "jsonl": "format json",
        "parquet": "format parquet, compression zstd",
    }[FORMAT]
    steps = [
        *(pagerank if JOB == "pagerank" else []),
        f"copy ({query}) to '{OUT}' ({options})",
    ]
    db = duckdb.connect()
    db.sql(f"set threads={THREADS}; set enable_progress_bar=false")
    return lambda: [db.sql(step) for step in steps]


def on_clickhouse() -> Callable[[], object]:
    import chdb

    def file(form: str, columns: str = "auto", path: str = SOURCE) -> str:
        return f"file('{path}', {form}, '{columns}')"

    def words(split: str) -> str:
        return f"select arrayJoin({split}) w, count() from {file('LineAsString')} group by w order by w"

    def usage(events: str) -> str:
        return f"select user, sum(bytes) sum_bytes from {events} group by 1 order by 1"

    columns = "id Int64, day String, customer String, country String, quantity String, cents Int64, note String"
    orders = file("CSVWithNames", columns, ORDERS)
    customers = file(
        "CSVWithNames",
        "customer String, name String, tier String, since String",
        CUSTOMERS,
    )
    logs = file("TSVRaw", "u String, time String, url String, size Int64")
    in_order = "parallelize_output_from_storages=0"
    query, *settings = {
        "words": [words("splitByChar(' ', line)")],
        "real-words": [words("splitByWhitespace(line)")],
        "sort": [f"select * from {file('TSVRaw', 'k String, v String')} order by k"],
        "logs": [f"select u, sum(size) from {logs} group by u order by u"],
        "weather": [
            f"""select station, min(temperature) min_temperature, max(temperature) max_temperature,
                avg(temperature) mean_temperature from {file("CSVWithNames", "station String, temperature Float64")}
                group by 1 order by 1""",
            "format_csv_delimiter=';'",
        ],
        "orders": [
            f"select country, sum(cents) sum_cents from {orders} group by 1 order by 1"
        ],
        "events": [usage(file("JSONEachRow", "user String, bytes Int64"))],
        "parquet": [usage(file("Parquet"))],
        "convert": [f"select * from {file('JSONEachRow')}", in_order],
        "join": [
            f"select * from {orders} o join {customers} c using (customer) order by id"
        ],
        "sort-by": [f"select * from {orders} order by cents, id"],
        "dedup": [
            f"select distinct on (text) * from {file('JSONEachRow', 'id String, text String')}",
            in_order,
        ],
    }[JOB]
    form = {
        "text": "TSVRaw",
        "csv": "CSVWithNames",
        "jsonl": "JSONEachRow",
        "parquet": "Parquet",
    }[FORMAT]
    settings += [
        f"max_threads={THREADS}",
        "output_format_parquet_compression_method='zstd'",
    ]
    db = chdb.connect(":memory:")
    db.query("select 1")
    return lambda: db.query(
        f"insert into function file('{OUT}', {form}) {query} settings {', '.join(settings)}"
    )


def on_polars() -> Callable[[], object]:
    os.environ["POLARS_MAX_THREADS"] = THREADS
    import polars as pl

    text, whole, line, t = pl.String, pl.Int64, pl.col("line"), pl.col("temperature")

    def plain(separator: str, **schema: Any) -> Any:
        return pl.scan_csv(
            SOURCE,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema=schema,
        )

    def cells(path: str, **types: Any) -> Any:
        return pl.scan_csv(path, infer_schema=False, schema_overrides=types)

    def words(spaced: Any) -> Any:
        each = plain("\x01", line=text).select(spaced.str.split(" ").explode())
        return each.group_by("line").len().filter(line != "").sort("line")

    def total(rows: Any, key: str, value: str) -> Any:
        return (
            rows.group_by(key).agg(pl.col(value).sum().alias("sum_" + value)).sort(key)
        )

    query: Callable[[], Any] = {
        "words": lambda: words(line),
        "real-words": lambda: words(line.str.replace_many(["\t", "\f"], [" ", " "])),
        "sort": lambda: plain("\t", k=text, v=text).sort("k"),
        "logs": lambda: total(
            plain("\t", u=text, time=text, url=text, size=whole), "u", "size"
        ),
        "weather": lambda: (
            pl.scan_csv(SOURCE, separator=";")
            .group_by("station")
            .agg(
                min_temperature=t.min(),
                max_temperature=t.max(),
                mean_temperature=t.mean(),
            )
            .sort("station")
        ),
        "orders": lambda: total(cells(ORDERS, cents=whole), "country", "cents"),
        "events": lambda: total(
            pl.scan_ndjson(SOURCE, schema={"user": text, "bytes": whole}),
            "user",
            "bytes",
        ),
        "parquet": lambda: total(pl.scan_parquet(SOURCE), "user", "bytes"),
        "convert": lambda: pl.scan_ndjson(SOURCE),
        "join": lambda: cells(ORDERS).join(
            cells(CUSTOMERS), on="customer", maintain_order="left"
        ),
        "sort-by": lambda: cells(ORDERS, cents=whole).sort(
            "cents", maintain_order=True
        ),
        "dedup": lambda: pl.scan_ndjson(
            SOURCE, schema={"id": text, "text": text}
        ).unique("text", keep="first", maintain_order=True),
    }[JOB]
    return {
        "text": lambda: query().sink_csv(
            OUT, separator="\t", include_header=False, quote_style="never"
        ),
        "csv": lambda: query().sink_csv(OUT),
        "jsonl": lambda: query().sink_ndjson(OUT),
        "parquet": lambda: query().sink_parquet(OUT, compression="zstd"),
    }[FORMAT]


job = {"DuckDB": on_duckdb, "ClickHouse": on_clickhouse, "Polars": on_polars}[ENGINE]()
start = time.perf_counter()
job()
with open(OUT, "rb") as written:
    os.fsync(written.fileno())
with open(OUT + ".seconds", "w") as seconds:
    seconds.write(f"{time.perf_counter() - start:.6f}")
