"""mrjob with `-r hadoop`, which needs no other flag.

CLIENTS_SCRATCH may name a URI, such as hdfs:///tmp, for mrjob's own files.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FILES = {"a.txt": "pear fig pear\nlime\n", "b.txt": "fig pear\ndate apple kiwi kiwi\n"}


def run(job: str, *options: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        if scratch := os.environ.get("CLIENTS_SCRATCH"):
            options += ("--hadoop-tmp-dir", scratch)
        return subprocess.run(
            [sys.executable, str(Path(__file__).with_name("mr_jobs.py"))]
            + ["-r", "hadoop", *options, *FILES],
            cwd=folder,
            env={**os.environ, "JOB": job, "MRJOB_CONF": os.devnull},
            capture_output=True,
            text=True,
            timeout=80,
            check=False,
        )


def records(output: str) -> list[list[object]]:
    rows = sorted(output.splitlines())
    return [[json.loads(field) for field in row.split("\t")] for row in rows]


class MRJobTest(unittest.TestCase):
    def test_steps_combiner_counters_and_sorted_values(self) -> None:
        done = run("WordsByCount", "-D", "mapreduce.job.reduces=2")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(
            records(done.stdout),
            [[1, ["apple", "date", "lime"]], [2, ["fig", "kiwi"]], [3, ["pear"]]],
        )
        self.assertIn("Using Hadoop version 3.4.2", done.stderr)
        self.assertIn("\ttext\n\t\tlines=4\n", done.stderr)
        self.assertIn("\t\tCombine input records=10\n", done.stderr)
        self.assertEqual(done.stderr.count("Running job: job_"), 2)

    def test_no_flags(self) -> None:
        done = run("WordsByCount")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(records(done.stdout)[-1], [3, ["pear"]])
        if "CLIENTS_SCRATCH" not in os.environ:
            self.assertIn("job output is in hdfs:///user/", done.stderr)

    def test_mapper_raw(self) -> None:
        done = run("FileSizes")
        self.assertEqual(done.returncode, 0, done.stderr)
        sizes = [[name, len(text)] for name, text in FILES.items()]
        self.assertEqual(records(done.stdout), sizes)

    def test_failure_shows_the_traceback(self) -> None:
        done = run("Failing")
        self.assertEqual(done.returncode, 1, done.stderr)
        before, _, cause = done.stderr.partition("Probable cause of failure:")
        self.assertIn("in mapper\n", cause, done.stderr)
        self.assertIn("ValueError: a bad line", cause)
        self.assertIn("the last word", cause)
        self.assertNotIn("\n\tforged", before)
        self.assertNotIn("Running job: job_1_0001", done.stderr)
