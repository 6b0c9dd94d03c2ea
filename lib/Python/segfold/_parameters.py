"""Spells Python's values as the parameters of a query."""

import contextlib
import datetime
import enum
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import pyarrow as pa

from . import _core
from ._errors import Error

type Params = Mapping[str, Any]

# As in segfold/Parameters.h.
_Type = enum.IntEnum("_Type", "TEXT NUMBER FLOAT BOOL DATE TIME TIMESTAMP INTERVAL NULL", start=0)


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
        case Decimal() if abs(value.adjusted()) <= 38:
            return f"{value:f}", _Type.NUMBER
        case Decimal() | float():
            return repr(float(value)), _Type.FLOAT
        case datetime.datetime():
            return value.isoformat(), _Type.TIMESTAMP
        case datetime.date():
            return value.isoformat(), _Type.DATE
        case datetime.time():
            return value.isoformat(), _Type.TIME
        case datetime.timedelta():
            return f"{value.days} d {value.seconds} s {value.microseconds} us", _Type.INTERVAL
    return None


def _to_parameter(name: str, value: object) -> _core.Parameter:
    spelled = _spell(value)
    if not spelled:
        # NumPy's and Arrow's scalars.
        with contextlib.suppress(pa.ArrowException):
            spelled = _spell(pa.scalar(value).as_py())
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
