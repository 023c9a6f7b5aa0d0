"""Records as pickles that the engine can cut apart. internal/pickle describes the form."""

from __future__ import annotations

import contextvars
import datetime
import decimal
import enum
import io
import json
import numbers
import os
import pickle
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import cloudpickle

# The classes that travel with the job's functions, such as those of a script. A record names one by its place.
classes: contextvars.ContextVar[list[type]] = contextvars.ContextVar("classes")
worker_classes: list[type] = []  # the same, for the threads that a function starts

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def revive(pickled: bytes | None, kind: str, stand_in: Any) -> Any:
    """Returns an object that was pickled, or else that the engine has made."""
    if pickled is not None:
        return pickle.loads(pickled)
    match kind:
        case "json":
            return json.loads(stand_in)
        case "decimal":
            return decimal.Decimal(stand_in)
        case "fraction":
            import fractions

            return fractions.Fraction(stand_in)
        case "date":
            return EPOCH.date() + datetime.timedelta(stand_in)
        case "instant" | "datetime":
            start = EPOCH if kind == "instant" else EPOCH.replace(tzinfo=None)
            return start + datetime.timedelta(0, stand_in[0], stand_in[1] // 1000)
    return stand_in


def known_class(place: int) -> type:
    return classes.get(worker_classes)[place]


class ObjectPickler(cloudpickle.Pickler):
    def reducer_override(self, obj: object) -> Any:
        if isinstance(obj, type) and obj in (known := classes.get(worker_classes)):
            return known_class, (known.index(obj),)
        return super().reducer_override(obj)


def dump_object(obj: object) -> bytes:
    file = io.BytesIO()
    ObjectPickler(file).dump(obj)
    return file.getvalue()


def stand_in(obj: Any) -> tuple[str, Any]:
    """Returns what obj equals as a key or a number."""
    if (name := type(obj).__name__) in ("NaTType", "timedelta64"):  # they pose as a datetime and an integer
        return "other", name
    match obj:
        case str():
            return "plain", str.__str__(obj)
        case bytes():
            return "plain", bytes(memoryview(obj))
        case tuple():
            return "plain", tuple(obj)
        case datetime.datetime():
            naive = obj.utcoffset() is None
            since = (obj.replace(tzinfo=EPOCH.tzinfo) if naive else obj) - EPOCH
            nanos = since.microseconds * 1000 + getattr(obj, "nanosecond", 0)  # pandas
            seconds = since.days * 86400 + since.seconds
            return "datetime" if naive else "instant", (seconds, nanos)
        case datetime.date():
            return "date", obj.toordinal() - EPOCH.toordinal()
        case decimal.Decimal():
            return ("decimal", str(obj).upper()) if obj.is_finite() else ("plain", float(obj))
        case numbers.Integral():
            return "plain", int(obj)
        case numbers.Rational():
            return "fraction", f"{obj.numerator}/{obj.denominator}"
        case numbers.Real():
            return "plain", float(obj)
    if (numpy := sys.modules.get("numpy")) and isinstance(obj, numpy.bool_):
        return "plain", bool(obj)
    return "other", name


def written_form(obj: Any, as_text: bool) -> tuple[str, Any]:
    """Returns what obj is written as, in a line of text or in a row."""
    if isinstance(obj, enum.Enum):
        return "plain", obj.value
    if hasattr(obj, "_asdict") and not as_text:
        return "plain", dict(obj._asdict())
    if hasattr(obj, "__dataclass_fields__"):
        import dataclasses

        return "plain", {f.name: getattr(obj, f.name) for f in dataclasses.fields(obj)}
    if isinstance(obj, Mapping):
        return "plain", dict(obj)
    if (name := type(obj).__name__) in ("DataFrame", "Series"):  # str would leave out rows, and tolist labels
        raise TypeError(f"a {name} cannot be written: make dicts or lists of it")
    if name in ("NAType", "NaTType"):
        return "plain", None
    if hasattr(obj, "tolist") and name != "longdouble":  # NumPy's arrays and numbers
        is_time, plain = getattr(getattr(obj, "dtype", None), "kind", "") in ("m", "M"), obj.tolist()
        if not is_time or not isinstance(plain, (int, list)):
            return "plain", plain
        if isinstance(plain, list):
            return "plain", list(obj)
        if obj.dtype == "datetime64[ns]":  # tolist gives a bare number for what datetime cannot hold
            return "datetime", divmod(plain, 10**9)
    if isinstance(obj, Sequence) and not isinstance(obj, (str, bytes, tuple)):
        return "plain", list(obj)
    kind, plain = stand_in(obj)
    has_text = as_text or isinstance(obj, (datetime.time, os.PathLike)) or plain == "UUID"
    return ("plain", str(obj)) if kind == "other" and has_text else (kind, plain)


class Cyclic:
    """Holds an object with a list or dict that contains itself."""

    def __init__(self, held: object) -> None:
        self.held = held


class BatchPickler(pickle.Pickler):
    """Pickles with no memo, so that each record stands alone."""

    def __init__(self, purpose: str = "shuffle") -> None:
        self.file, self.purpose = io.BytesIO(), purpose
        super().__init__(self.file, protocol=3, fix_imports=False)
        self.fast = True

    def reducer_override(self, obj: Any) -> Any:
        if obj is revive or obj is set or obj is frozenset or obj is bytearray:
            return NotImplemented
        if self.purpose in ("text", "rows"):
            return revive, (None, *written_form(obj, self.purpose == "text"))
        if isinstance(obj, Cyclic):
            kind, plain = stand_in(obj.held)
            return revive, (dump_object(obj.held), kind, hide_cycles(plain))
        return revive, (dump_object(obj), *stand_in(obj))

    def dump_batch(self, records: list[Any]) -> bytes:
        try:
            return self.dumps([None] * len(records) if self.purpose == "count" else records)
        except (ValueError, RecursionError):
            if self.purpose in ("text", "rows"):
                raise
        return BatchPickler().dumps([hide_cycles(record) for record in records])

    def dumps(self, obj: object) -> bytes:
        self.file.seek(0)
        self.file.truncate()
        self.dump(obj)
        return self.file.getvalue()


def hide_cycles(obj: Any) -> Any:
    try:
        BatchPickler().dumps(obj)
    except (ValueError, RecursionError):
        return tuple(map(hide_cycles, obj)) if type(obj) is tuple else Cyclic(obj)
    return obj
