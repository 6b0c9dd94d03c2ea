"""Filtered, grouped aggregation over columnar data, compiled to vector code.

`sql` answers a query on files, URIs or data frames. A `Plan` folds rows into a `State`, which
merges with others and can be brought up to date. A `Store` is a table on disk that takes appends.

>>> import pyarrow as pa, pyarrow.parquet as pq, segfold
>>> pq.write_table(pa.table({"sym": ["ASH", "OAK", "ASH"]}), "trades.parquet")
>>> segfold.sql("SELECT count(DISTINCT sym) AS n FROM 'trades.parquet'").to_pylist()
[{'n': 2}]
"""

from . import _core
from ._errors import Error
from ._kernel import Kernel
from ._plan import Plan, sql
from ._progress import set_progress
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
    "set_progress",
    "sql",
]
