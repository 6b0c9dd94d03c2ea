"""Joins a pandas frame to a Polars frame, and takes the result back to each."""

import pandas as pd
import polars as pl
import segfold

trades = pd.DataFrame({"sym": ["ASH", "OAK", "ASH", "FIR"], "size": [100, 120, 250, 40]})
listings = pl.DataFrame({"sym": ["ASH", "FIR", "OAK"], "wood": ["hard", "soft", "hard"]})

result = segfold.sql(
    """SELECT wood, sum(size)::BIGINT AS size
       FROM trades JOIN listings ON trades.sym = listings.sym
       GROUP BY wood ORDER BY wood""",
    {"trades": trades, "listings": listings},
)
print(result.to_pandas().to_dict("list"))
print(pl.DataFrame(result).rows())
