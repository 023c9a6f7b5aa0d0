"""Fails unless each of THEIRS has the rows of OURS, in the same order. Each is a file or a folder of parts.

python same_rows.py csv|jsonl|parquet OURS THEIRS…

Tools spell a row differently, so all are read by Polars. Columns are matched by name, or by place
if ours are plain text. An empty cell or list equals null, and fractions may differ by rounding.
"""

import sys
from pathlib import Path

import polars as pl

FORMAT, OURS, *THEIRS = sys.argv[1:]


def read_file(path: Path) -> pl.DataFrame:
    if path.name.startswith("part-") and not path.suffix:
        return pl.read_csv(path, separator="\t", has_header=False, infer_schema=False)
    if FORMAT == "csv":
        with open(path) as file:
            separator = ";" if ";" in file.readline() else ","
        return pl.read_csv(path, separator=separator, infer_schema=False)
    return pl.read_ndjson(path) if FORMAT == "jsonl" else pl.read_parquet(path)


def read(path: Path) -> pl.DataFrame:
    files = sorted(path.glob("part-*")) if path.is_dir() else [path]
    return pl.concat([read_file(file) for file in files if file.stat().st_size])


def differences(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    if theirs.name.endswith("temperature"):
        error = (ours.cast(pl.Float64) - theirs.cast(pl.Float64)).abs()
        return (error > 1e-9).fill_null(True)
    if isinstance(ours.dtype, pl.Struct):
        fields = theirs.struct.unnest()
        each = [differences(ours.struct[f.name], f) for f in fields]
        return pl.DataFrame(each).max_horizontal()
    if isinstance(ours.dtype, pl.List):
        ours, theirs = ours.list.join("\n"), theirs.list.join("\n")
    return theirs.cast(pl.String).fill_null("") != ours.cast(pl.String).fill_null("")


def compare(ours: pl.DataFrame, path: Path) -> None:
    theirs = read(path)
    if ours.shape != theirs.shape or ours.is_empty():
        sys.exit(
            f"our {ours.shape} rows and columns differ from the {theirs.shape} of {path}"
        )
    by_place = ours.columns[0].startswith("column_")
    for place, column in enumerate(theirs):
        mine = ours.to_series(place) if by_place else ours[column.name]
        for row in differences(mine, column).arg_true().head(1):
            sys.exit(
                f"{path}: row {row} differs in {column.name}: {column[row]!r}, and ours is {mine[row]!r}"
            )


our_rows = read(Path(OURS))
for other in THEIRS:
    compare(our_rows, Path(other))
