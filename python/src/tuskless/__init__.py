"""Batch jobs as Python functions. Reading, shuffling and writing are done by the engine.

>>> import tuskless as tl
>>> words = tl.read("books/*.txt").flat_map(lambda line: [(w, 1) for w in line.split()])
>>> words.sum_by_key().write("counts")  # doctest: +SKIP
"""

from tuskless._dataset import Dataset, read
from tuskless._job import Counters, JobError, Options
from tuskless._streaming import streaming

__all__ = ["Counters", "Dataset", "JobError", "Options", "read", "streaming"]
