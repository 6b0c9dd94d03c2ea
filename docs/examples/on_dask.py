"""Folds each partition of a Dask DataFrame as a task, and merges the states."""

import pandas as pd
import segfold.dask
from dask.dataframe import from_pandas

trades = from_pandas(pd.DataFrame({"sym": ["ASH", "OAK"] * 500, "size": range(1000)}), 4)
query = "SELECT sym, avg(size) AS size FROM trades GROUP BY sym ORDER BY sym"
plan = segfold.Plan.from_sql(query, {"trades": trades})

# With `client=`, the tasks run on that cluster.
state = segfold.dask.fold(plan, {"trades": trades})
print(state.rows, state.finalize().to_pylist())
