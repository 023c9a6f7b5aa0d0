"""Adds up pairs that a Python function makes, with Tuskless or with a pool as one writes it by hand.

python functions.py tuskless|pool wordcount|events THREADS INPUT OUTPUT
"""

import json
import os
import sys
from typing import Any

TOOL, JOB, THREADS, SOURCE, OUT = sys.argv[1:]


def words(line: str) -> list[tuple[str, int]]:
    return [(word, 1) for word in line.split()]


def usage(event: dict[str, Any]) -> tuple[str, int]:
    return event["user"], event["bytes"]


def with_tuskless() -> None:
    import tuskless as tl

    if JOB == "wordcount":
        pairs = tl.read(SOURCE, "text").flat_map(words)
    else:
        pairs = tl.read(SOURCE, "jsonl").map(usage)
    pairs.sum_by_key().write(OUT, threads=int(THREADS), quiet=True)


def add_up(start: int, end: int) -> dict[str, int]:
    """Adds up the lines that start after start, and up to end."""
    with open(SOURCE, "rb") as file:
        file.seek(start)
        if start:
            file.readline()
        lines = (file.read(end - file.tell()) + file.readline()).decode().splitlines()
    totals: dict[str, int] = {}
    for line in lines:
        for key, n in words(line) if JOB == "wordcount" else [usage(json.loads(line))]:
            totals[key] = totals[key] + n if key in totals else n
    return totals


def with_pool() -> None:
    """All in memory, with no retry or commit."""
    import itertools
    import multiprocessing

    size, shares = os.path.getsize(SOURCE), int(THREADS)
    cuts = [size * i // shares for i in range(shares + 1)]
    with multiprocessing.get_context("fork").Pool(shares) as pool:
        totals, *others = pool.starmap(add_up, itertools.pairwise(cuts))
    for other in others:
        for key, n in other.items():
            totals[key] = totals.get(key, 0) + n
    with open(OUT, "w") as out:
        out.writelines(f"{key}\t{n}\n" for key, n in sorted(totals.items()))
        out.flush()
        os.fsync(out.fileno())


{"tuskless": with_tuskless, "pool": with_pool}[TOOL]()
