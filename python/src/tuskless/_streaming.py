"""Command-line jobs, from Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tuskless import _job
from tuskless._job import Counters, Options, Path

if TYPE_CHECKING:
    from typing_extensions import Unpack


def streaming(
    *arguments: Path,
    input: Path | Iterable[Path] | None = None,
    output: Path | None = None,
    mapper: str | None = None,
    combiner: str | None = None,
    reducer: str | None = None,
    **options: Unpack[Options],
) -> Counters:
    """Runs `tuskless streaming`, and returns its counters.

    arguments are words of its command line, such as "-numReduceTasks", "4".
    """
    words = ["streaming", *_job.flags_of(options), *_job.list_of(arguments)]
    named = {"-input": input, "-output": output, "-mapper": mapper, "-combiner": combiner, "-reducer": reducer}
    for flag, value in named.items():
        words += [word for text in _job.list_of(value) for word in (flag, text)]
    return _job.call(words).counters
