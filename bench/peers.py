"""Runs one job on one engine, and writes its seconds, without the import, to OUTPUT.seconds.

python peers.py DuckDB|Polars JOB THREADS INPUT OUTPUT
"""

import os
import sys
import time
from collections.abc import Callable

ENGINE, JOB, THREADS, SOURCE, OUT = sys.argv[1:]
AS_TEXT = "(delimiter '\t', header false, quote '', escape '')"


def on_duckdb() -> Callable[[], object]:
    import duckdb

    edges = "columns={s: 'int', d: 'int'}, delim='\t', quote='', escape='', header=false, auto_detect=false"
    events = "format='newline_delimited', columns={user: 'varchar', bytes: 'bigint'}"
    round_ = """create or replace table n as select n.s, deg, 0.15 + 0.85 * coalesce(x, 0) r
        from n left join (select d, sum(r / deg) x from e join n using (s) group by d) t on n.s = t.d"""
    *steps, result = {
        "pagerank": [
            f"create table e as from read_csv('{SOURCE}', {edges})",
            """create table n as select s, sum(c)::int deg, 1.0::double r
                from (select s, 1 c from e union all select d, 0 from e) group by s""",
            *[round_] * 10,
            "select s, r from n order by s",
        ],
        "events": [
            f"""select "user", sum(bytes) from read_json('{SOURCE}', {events}) group by 1 order by 1"""
        ],
    }[JOB]
    db = duckdb.connect()
    db.sql(f"set threads={THREADS}")
    return lambda: [
        db.sql(step) for step in [*steps, f"copy ({result}) to '{OUT}' {AS_TEXT}"]
    ]


def on_polars() -> Callable[[], object]:
    os.environ["POLARS_MAX_THREADS"] = THREADS
    import polars as pl

    def run() -> None:
        key, value = {"orders": ("country", "cents")}[JOB]
        totals = pl.scan_csv(SOURCE).group_by(key).agg(pl.col(value).sum()).sort(key)
        totals.sink_csv(OUT, separator="\t", include_header=False, quote_style="never")

    return run


job = {"DuckDB": on_duckdb, "Polars": on_polars}[ENGINE]()
start = time.perf_counter()
job()
with open(OUT, "rb") as written:
    os.fsync(written.fileno())
with open(OUT + ".seconds", "w") as seconds:
    seconds.write(f"{time.perf_counter() - start:.6f}")
