import json
import subprocess
import sys
import textwrap

import pytest

import tuskless as tl


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (tmp_path / "scratch").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    # A change to any file on the caller's PYTHONPATH would undo the cache's reuse.
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def dataset_of(tmp_path):
    """Makes a dataset of any objects, from a file of their indexes."""

    def make(records):
        path = tmp_path / f"{len(records)}.txt"
        path.write_text("".join(f"{i}\n" for i in range(len(records))))
        return tl.read(path).map(lambda line: records[int(line)])

    return make


@pytest.fixture
def run_script():
    """Runs a program of its own, and returns the JSON that it prints."""

    def run(source=None, *arguments):
        if source:
            with open("job.py", "w") as script:
                script.write("import json, tuskless as tl\n" + textwrap.dedent(source))
        return json.loads(subprocess.check_output([sys.executable, "job.py", *arguments], timeout=60))

    return run
