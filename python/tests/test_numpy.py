"""NumPy's and pandas's values, some of which pose as what they are not."""

import pathlib

import numpy as np
import pandas as pd
import pytest

import tuskless as tl


def test_missing_times_and_durations_are_values_but_no_keys(dataset_of):
    values = [pd.NaT, np.timedelta64(1, "D"), np.timedelta64(5, "ns")]
    assert repr(dataset_of(values).sort_by(lambda value: 0).collect()) == repr(values)
    with pytest.raises(tl.JobError, match="a key cannot be of the type timedelta64"):
        dataset_of(values[2:]).distinct().collect()


def test_how_they_are_written(dataset_of):
    times = np.array(["1969-12-31T23:59:59.000000001", "NaT"], "datetime64[ns]")
    row = {"na": pd.NA, "nat": pd.NaT, "times": times, "day": np.datetime64("2024-05-31"), "n": np.longdouble(1.5)}
    dataset_of([row]).write("out", "jsonl")
    assert next(pathlib.Path("out").glob("part-*")).read_text() == (
        '{"na":null,"nat":null,"times":["1969-12-31T23:59:59.000000001Z",null],"day":"2024-05-31","n":1.5}\n'
    )


@pytest.mark.parametrize(("table", "format"), [(pd.DataFrame({"n": range(99)}), "text"), (pd.Series([1, 2]), "csv")])
def test_a_table_is_not_written_in_part(table, format, dataset_of):
    with pytest.raises(tl.JobError, match="cannot be written: make dicts"):
        dataset_of([table]).write("out", format)
