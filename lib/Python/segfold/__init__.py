"""Filtered, grouped aggregation over columnar data, compiled to vector code."""

# The extension uses the Arrow libraries that pyarrow loads.
import pyarrow as _pyarrow  # noqa: F401

from . import _core
from ._errors import Error
from ._kernel import Kernel
from ._plan import Plan, sql
from ._state import State, merge
from ._store import Report, Segment, Store
from ._table import Table

__version__: str = _core.version

__all__ = [
    "Error",
    "Kernel",
    "Plan",
    "Report",
    "Segment",
    "State",
    "Store",
    "Table",
    "merge",
    "sql",
]
