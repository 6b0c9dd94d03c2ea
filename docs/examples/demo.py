"""A trading day: append segments, keep two reports up to date, and compact."""

import tempfile

import numpy as np
import pyarrow as pa
import segfold

SYMBOLS = pa.table(
    {
        "sym": ["ASH", "ELM", "FIR", "OAK", "YEW"],
        "sector": ["energy", "energy", "retail", "banks", "retail"],
    }
)

REPORTS = {
    "bars": """
        SELECT time_bucket(INTERVAL '1 hour', ts) AS hour, arg_min(price, ts) AS open,
               max(price) AS high, min(price) AS low, arg_max(price, ts) AS close
        FROM trades WHERE sym = 'OAK' GROUP BY 1 ORDER BY 1""",
    "volume": """
        SELECT sector, count(*) AS trades, sum(size) AS volume
        FROM trades JOIN symbols ON trades.sym = symbols.sym GROUP BY 1 ORDER BY 1""",
}


def make_trades(half_hour: int, rows: int = 250_000) -> pa.Table:
    random = np.random.default_rng(half_hour)
    start = np.datetime64("2025-03-03T09:00", "us") + np.timedelta64(30 * half_hour, "m")
    offsets = np.sort(random.integers(0, 1_800_000_000, rows))
    return pa.table(
        {
            "ts": start + offsets.astype("timedelta64[us]"),
            "sym": SYMBOLS["sym"].take(random.integers(0, len(SYMBOLS), rows)),
            "price": (100 + random.normal(0, 0.005, rows).cumsum()).round(2),
            "size": random.integers(1, 500, rows, dtype=np.int32),
        }
    )


def main(folder: str) -> None:
    store = segfold.Store(folder)
    tables: dict[str, str | pa.Table] = {"trades": folder, "symbols": SYMBOLS}
    states: dict[str, segfold.State] = {}

    def refresh(step: str) -> None:
        for name, query in REPORTS.items():
            states[name] = segfold.Plan.from_sql(query, tables).refresh(states.get(name), tables)
        state = states["bars"]
        print(f"{step}: each report read {state.rows_scanned:,} of {state.rows:,} rows")

    def show() -> None:
        for state in states.values():
            print(state.finalize().to_pandas().to_string(index=False), end="\n\n")

    for half_hour in range(6):
        store.append(make_trades(half_hour))
    refresh("After six segments")
    show()

    store.append(make_trades(6))
    refresh("After one more")
    store.compact(["sym"])
    refresh("After compacting")
    store.append(make_trades(7))
    refresh("After one more")
    show()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
