import pathlib
import re


def test_the_first_example_runs():
    page = (pathlib.Path(__file__).parents[2] / "docs/python.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})  # noqa: S102
