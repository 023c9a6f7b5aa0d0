"""Checks that a job gives the local result on the engine that the argument names."""

import pathlib
import shutil
import sys

import tuskless as tl

engine, here = sys.argv[1], pathlib.Path(sys.argv[1]).absolute()
(here / "lib").mkdir(parents=True)
(here / "lib/stems.py").write_text("def stem(word): return word[:2]")
(here / "in").write_text("".join(f"{n} {n * n}\n" for n in range(150_000)))
sys.path.append(f"{here}/lib")
stem = __import__("stems").stem

lines = tl.read(f"file://{here}/in")
stems = lines.flat_map(lambda line: [(stem(word), 0.1) for word in line.split()])
sums = stems.reduce_by_key(lambda a, b: a + b)
want = sums.collect()

# The workers share this machine's files, so the local module is moved to where only a shipped copy can be found.
shutil.move(here / "lib", here / "moved")
sys.modules["stems"].__file__ = f"{here}/moved/stems.py"
assert sums.collect(on=engine, work=f"file://{here}") == want
assert sorted(path.name for path in here.iterdir()) == ["in", "moved"]

try:
    once = {"mapreduce.map.maxattempts": 1, "mapreduce.job.maps": 1}
    lines.map(lambda line: 1 // (int(line.split()[0]) - 2)).write(
        f"file://{here}/out", on=engine, settings=once
    )
except tl.JobError as error:
    assert "in at offset 8: " in str(error) and "ZeroDivisionError" in str(error), error
else:
    raise AssertionError("the job did not fail")
print(f"ok on {engine}")
