"""Generates the benchmarks' tables, from fixed seeds."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

type Integers = npt.NDArray[np.integer]
type Tables = dict[str, pa.Table]


def _integers(random: np.random.Generator, lo: int, end: int, rows: int) -> Integers:
    return random.integers(lo, end, rows, dtype=np.int32)


def _pick(random: np.random.Generator, labels: list[str], rows: int) -> pa.Array:
    return pa.array(labels).take(_integers(random, 0, len(labels), rows))


def _cents(values: Integers) -> pa.Array:
    halves = np.stack([values.astype(np.int64), np.zeros(len(values), np.int64)], axis=1)
    return pa.Array.from_buffers(pa.decimal128(15, 2), len(values), [None, pa.py_buffer(halves)])


def grid(rows: int, groups: int, keys: str = "uniform", null_share: float = 0) -> Tables:
    """`a` is uniform below 100, so `a < p` selects p percent."""
    random = np.random.default_rng(groups)
    k = _integers(random, 0, groups, rows)
    if keys == "zipf":
        k = (random.zipf(1.2, rows) % groups).astype(np.int32)
    # Polars sums these in 32 bits, which larger values would overflow.
    v = _integers(random, -(10**5), 10**5, rows)
    columns = {
        "a": _integers(random, 0, 100, rows),
        "k": np.sort(k) if keys == "sorted" else k,
        "j": _integers(random, 0, 10, rows),
        "v": pa.array(v, mask=random.random(rows) < null_share if null_share else None),
    }
    return {"t": pa.table(columns)}


def _scatter(numbers: Integers) -> Integers:
    """Maps distinct numbers to distinct ones all over the range of 64 bits."""
    mixed = numbers.astype(np.uint64) * np.uint64(0xD1342543DE82EF95)
    return (mixed ^ mixed >> np.uint64(31)).view(np.int64)


def sparse_grid(rows: int, groups: int) -> Tables:
    table = grid(rows, groups)["t"]
    return {"t": table.set_column(1, "k", pa.array(_scatter(table["k"].to_numpy())))}


def many_keys(rows: int, rows_per_key: int, kind: str) -> Tables:
    """Each key has a row, and the other rows draw theirs uniformly. They are in no order."""
    random, groups = np.random.default_rng(5), rows // rows_per_key
    ids = np.concatenate([np.arange(groups), random.integers(0, groups, rows - groups)])
    random.shuffle(ids)
    if kind == "integer":
        keys = {"k": pa.array(_scatter(ids))}
    elif kind == "text":
        numbers = pa.array(_scatter(ids) >> 16 & (1 << 48) - 1).cast(pa.string())
        keys = {"k": pc.binary_join_element_wise("/item/", numbers, "")}
    else:
        pages = pa.array([f"page {i}" for i in range(1000)])
        keys = {"k": pa.array(_scatter(ids // 4)), "j": pages.take(ids % 1000)}
    return {"t": pa.table(keys | {"v": _integers(random, 0, 10**6, rows)})}


def zoned_grid(rows: int, groups: int) -> Tables:
    """Adds a table that puts each key in one of 100 zones."""
    zones = _integers(np.random.default_rng(0), 0, 100, groups)
    return grid(rows, groups) | {
        "d": pa.table({"id": np.arange(groups, dtype=np.int32), "z": zones})
    }


def late_nulls(rows: int, columns: int = 100) -> Tables:
    """Each column has one null, further down than that of the one before."""
    random = np.random.default_rng(4)
    values, numbers = _integers(random, 0, 1000, rows), np.arange(rows)
    table = {"k": pa.array(_integers(random, 0, 100, rows))}
    for i in range(columns):
        table[f"c{i}"] = pa.array(values, mask=numbers == (i + 1) * rows // (columns + 1))
    return {"t": pa.table(table)}


def h2o(rows: int, few: int = 100) -> Tables:
    """The shape of db-benchmark's group-by table."""
    random, many = np.random.default_rng(1), max(rows // few, 1)
    short = [f"id{i + 1:03}" for i in range(few)]
    columns = {
        "id1": _pick(random, short, rows),
        "id2": _pick(random, short, rows),
        "id3": _pick(random, [f"id{i + 1:010}" for i in range(many)], rows),
        "id4": _integers(random, 1, few + 1, rows),
        "id5": _integers(random, 1, few + 1, rows),
        "id6": _integers(random, 1, many + 1, rows),
        "v1": _integers(random, 1, 6, rows),
        "v2": _integers(random, 1, 16, rows),
        "v3": (100 * random.random(rows)).round(6),
    }
    return {"t": pa.table(columns)}


def tpch(rows: int) -> Tables:
    """The columns that TPC-H's queries 1, 6 and 12 use, with its ranges."""
    random, orders = np.random.default_rng(2), rows // 4 + 1
    ids = np.arange(orders) // 8 * 32 + np.arange(orders) % 8 + 1
    order = np.sort(_integers(random, 0, orders, rows))
    placed = _integers(random, 8035, 10440, orders)[order]
    shipped = placed + _integers(random, 1, 122, rows)
    received = shipped + _integers(random, 1, 31, rows)
    quantity, today = _integers(random, 1, 51, rows), 9298
    modes = ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]
    priorities = ["1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"]
    flags = np.where(received > today, 2, _integers(random, 0, 2, rows))
    lineitem = {
        "l_orderkey": ids[order],
        "l_quantity": _cents(100 * quantity),
        "l_extendedprice": _cents(quantity * _integers(random, 90_000, 210_000, rows)),
        "l_discount": _cents(_integers(random, 0, 11, rows)),
        "l_tax": _cents(_integers(random, 0, 9, rows)),
        "l_returnflag": pa.array(["A", "R", "N"]).take(flags),
        "l_linestatus": pa.array(["F", "O"]).take((shipped > today).astype(np.int8)),
        "l_shipdate": pa.array(shipped, pa.date32()),
        "l_commitdate": pa.array(placed + _integers(random, 30, 91, rows), pa.date32()),
        "l_receiptdate": pa.array(received, pa.date32()),
        "l_shipmode": _pick(random, modes, rows),
    }
    by_order = {"o_orderkey": ids, "o_orderpriority": _pick(random, priorities, orders)}
    return {"lineitem": pa.table(lineitem), "orders": pa.table(by_order)}


def trades(rows: int, seed: int) -> pa.Table:
    random = np.random.default_rng(seed)
    return pa.table(
        {
            "ts": (seed * rows + np.arange(rows)).astype("datetime64[us]"),
            "sym": _pick(random, [f"S{i:03}" for i in range(500)], rows),
            "price": (100 + random.random(rows)).round(2),
            "size": _integers(random, 1, 1000, rows),
        }
    )


def day(rows: int, symbols: int = 2000) -> Tables:
    """A trading day in the order of time. A symbol's share of the trades falls with its rank."""
    random, seconds = np.random.default_rng(3), 390 * 60
    shares = 1 / np.arange(10, symbols + 10)
    symbol = random.choice(symbols, rows, p=shares / shares.sum())
    # No two trades share a time, so a bar has one first and one last.
    gap = seconds * 10**6 // rows
    elapsed = np.arange(rows) * gap + random.integers(0, gap, rows)
    price = random.uniform(5, 500, symbols)[symbol] * random.normal(1, 0.002, rows)
    columns = {
        "ts": np.datetime64("2026-03-02T09:30", "us") + elapsed,
        "sym": pa.array([f"S{i:04}" for i in random.permutation(symbols)]).take(symbol),
        "price": price.round(2),
        "size": 100 * random.geometric(0.3, rows).astype(np.int32),
    }
    return {"t": pa.table(columns)}
