"""A week of trades: a view in each day's store, a sliding window, and a dropped day."""

import datetime
import pathlib
import shutil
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
DAYS = [datetime.date(2025, 3, 3) + datetime.timedelta(day) for day in range(7)]

MEASURES = """arg_min(price, ts) AS open, max(price) AS high, min(price) AS low,
    arg_max(price, ts) AS close, count(DISTINCT account) AS accounts,
    round(approx_quantile(size, 0.99)) AS p99_size"""
HOURLY = f"SELECT sym, date_trunc('hour', ts) AS hour, {MEASURES} FROM trades GROUP BY 1, 2"
DAILY = f"SELECT sym, ts::DATE AS day, {MEASURES} FROM trades GROUP BY 1, 2"
BARS = f"SELECT ts::DATE AS day, {MEASURES} FROM trades WHERE sym = 'OAK' GROUP BY 1 ORDER BY 1"
WINDOW = """SELECT sector, count(*) AS trades, count(DISTINCT account) AS accounts,
    round(approx_quantile(size, 0.99)) AS p99_size FROM trades JOIN symbols USING (sym)
    WHERE ts >= $first AND ts < $end GROUP BY 1 ORDER BY 1"""


def make_trades(day: datetime.date, hour: int, rows: int = 250_000) -> pa.Table:
    random = np.random.default_rng([day.day, hour])
    start = np.datetime64(day, "us") + np.timedelta64(hour, "h")
    offsets = np.sort(random.integers(0, 3_600_000_000, rows))
    return pa.table(
        {
            "ts": start + offsets.astype("timedelta64[us]"),
            "sym": SYMBOLS["sym"].take(random.integers(0, len(SYMBOLS), rows)),
            "account": random.zipf(1.7, rows),
            "price": (100 + random.normal(0, 0.005, rows).cumsum()).round(2),
            "size": random.lognormal(4, 1, rows).astype(np.int32) + 1,
        }
    )


def tell(step: str, state: segfold.State) -> None:
    print(f"{step}: read {state.rows_scanned:,} of {state.rows:,} rows")


def show(result: pa.Table) -> None:
    print(result.to_pandas().to_string(index=False), end="\n\n")


def main(folder: pathlib.Path) -> None:
    tables = {"trades": folder}
    for day in DAYS:
        store = segfold.Store(folder / str(day))
        for hour in (9, 10):
            store.append(make_trades(day, hour))
        store.compact("sym")
    bars = segfold.Plan.from_sql(BARS, tables)
    tell("Daily bars of OAK, from a store for each day", bars.fold(tables))

    for day in DAYS:
        segfold.Store(folder / str(day)).add_view("hourly", HOURLY)
    tell("With a view by symbol and hour in each", bars.fold(tables))
    store.append(make_trades(DAYS[-1], 11))
    tell("After another hour of trades", bars.fold(tables))
    store.compact()
    tell("After compacting those", state := bars.fold(tables))
    show(state.finalize())

    daily = segfold.Plan.from_sql(DAILY, tables)
    tell("A state by symbol and day", state := daily.refresh(None, tables))
    for first, end in zip(DAYS[2:4], DAYS[5:7], strict=True):
        print(f"Asked for the three days from {first}, by sector:")
        show(state.sql(WINDOW, {"symbols": SYMBOLS}, params={"first": first, "end": end}))

    shutil.rmtree(folder / str(DAYS[0]))
    tell("Without the first day's store, keeping it", daily.refresh(state, tables, missing="keep"))
    tell("Or forgetting it", daily.refresh(state, tables, missing="forget"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(pathlib.Path(scratch))
