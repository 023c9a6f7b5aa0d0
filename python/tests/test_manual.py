import pathlib
import re

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_example_runs(page):
    pathlib.Path("logs").mkdir()
    pathlib.Path("logs/1.jsonl").write_text('{"user":"ann","bytes":7}\n{"user":"bo","bytes":1}\n')
    [example] = re.findall(r"```python\n(.*?)```", (pathlib.Path(__file__).parents[2] / page).read_text(), re.DOTALL)
    exec(example, {})  # noqa: S102
    assert pathlib.Path("totals/part-00000").read_text() == "ann\t7\nbo\t1\n"
