"""Spells Python's values as the parameters of a query."""

import contextlib
import datetime
import enum
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeAlias

import pyarrow as pa

from . import _core
from ._errors import Error

Params: TypeAlias = Mapping[str, Any]

# As in segfold/Parameters.h.
_Type = enum.IntEnum("_Type", "TEXT NUMBER FLOAT BOOL DATE TIME TIMESTAMP INTERVAL NULL", start=0)


def _spell_duration(value: datetime.timedelta) -> str:
    """Python's own parts would make an hour back a day back, and 23 hours on."""
    sign, size = "-" * (value.days < 0), abs(value)
    text = f"{sign}{size.days} d {sign}{size.seconds} s {sign}{size.microseconds} us"
    # pandas has them. No interval does, so the query is refused.
    nanoseconds = getattr(size, "nanoseconds", 0)
    return f"{text} {sign}{nanoseconds} ns" if nanoseconds else text


def _spell(value: object) -> tuple[str, _Type] | None:
    match value:
        case None:
            return "", _Type.NULL
        case str():
            return value, _Type.TEXT
        case bool():
            return str(value), _Type.BOOL
        case int():
            return str(Decimal(value)), _Type.NUMBER
        case Decimal() if value.is_finite() and abs(value.adjusted()) <= 38:
            return f"{value:f}", _Type.NUMBER
        case Decimal() | float():
            return repr(float(value)), _Type.FLOAT
        case datetime.datetime() if value != value:
            return "", _Type.NULL
        case datetime.datetime():
            return value.isoformat(), _Type.TIMESTAMP
        case datetime.date():
            return value.isoformat(), _Type.DATE
        case datetime.time():
            return value.isoformat(), _Type.TIME
        case datetime.timedelta():
            return _spell_duration(value), _Type.INTERVAL
    return None


def _unwrap(scalar: Any) -> object:
    """Returns the value of one of NumPy's or Arrow's scalars, or else the argument."""
    with contextlib.suppress(pa.ArrowException, TypeError, OverflowError):
        return pa.scalar(scalar).as_py()
    # Arrow takes no hours or days from NumPy.
    value = scalar.item() if hasattr(scalar, "item") and not getattr(scalar, "ndim", 1) else None
    return value if isinstance(value, datetime.date | datetime.timedelta) else scalar


def _to_parameter(name: str, value: object) -> _core.Parameter:
    spelled = _spell(value) or _spell(_unwrap(value))
    if not spelled:
        kinds = "text, a number, a Boolean, a date, a time, a duration or None"
        message = f"expected the parameter '{name}' to be {kinds}, got {type(value).__name__}"
        raise Error("InvalidArgument", message)
    # A lone surrogate is then refused as any text that is not UTF-8.
    return _core.Parameter(spelled[0].encode(errors="surrogatepass"), spelled[1])


def spell(params: Params | None) -> dict[str, _core.Parameter]:
    if params is None:
        return {}
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise Error("InvalidArgument", "expected params to map names to values")
    return {name: _to_parameter(name, value) for name, value in params.items()}
