"""States: their files, their merges, and what they refuse."""

import contextlib
import itertools
import pickle
import shutil
from datetime import date, datetime, time
from decimal import Context, Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Error, Plan, State, Store, Table, merge, sql
from support import assert_rows, cli, duck, refused, rows

GOLDEN = Path(__file__).with_name("golden")
SUM = "SELECT k, count(*), sum(v) FROM t GROUP BY k"

VALUES = {
    "int8": pa.array([-128, 127, None], pa.int8()),
    "int64": pa.array([-(2**63), 2**63 - 1, None]),
    "uint64": pa.array([1, 2**64 - 1, None], pa.uint64()),
    "float32": pa.array([-1.5, float("nan"), None], pa.float32()),
    "float64": pa.array([float("-inf"), -0.0, None]),
    "decimal": pa.array([Decimal("-9999.99"), Decimal("0.01"), None]),
    "wide decimal": pa.array([-(10**37), 10**36, None], pa.decimal128(38, 0)),
    "date": pa.array([date(1, 1, 1), date(2030, 1, 1), None]),
    "time": pa.array([time(0), time(23, 59), None], pa.time32("s")),
    "timestamp": pa.array([-1, 2**60, None], pa.timestamp("ns", "Asia/Tokyo")),
}


def fold(query, **tables):
    return Plan.from_sql(query, tables).fold(tables)


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_every_slot_survives_its_file(values):
    tables = {"t": Table(pa.table({"k": [1, 1, 2], "v": values, "b": [True, False, None]}))}
    folds = "min(v), max(v), arg_min(v, (k, v)), arg_max(v, v), arg_max(b, v), bool_and(b)"
    folds += "" if pa.types.is_temporal(values.type) else ", sum(v)"
    plan = Plan.from_sql(f"SELECT k, {folds} FROM t GROUP BY k ORDER BY k DESC", tables)
    parts = [pickle.loads(pickle.dumps(plan.fold(tables, extent=e))) for e in [(0, 1), (1, 3)]]
    assert str(merge(parts).finalize()) == str(plan.run(tables))


def test_a_plan_whose_folds_have_their_own_filters_survives_its_file():
    text = """fold.plan @p(%t: !fold.table) {
      %a = fold.column %t["a"] : !fold.mask
      %b = fold.column %t["b"] : !fold.mask
      %k = fold.column %t["k"] : !fold.lane<si64>
      %by = fold.key %k : !fold.lane<si64>
      %x = fold.group count by %by where %a
      %y = fold.group count by %by where %b
      %n = fold.finalize %y : !fold.state<count> -> !fold.lane<si64>
      fold.result "n" = %n : !fold.lane<si64> groups %x : !fold.state<count>
    }"""
    tables = {"t": Table(pa.table({"k": [1, 1, 2], "a": [False, True, False], "b": [True] * 3}))}
    first, rest = (Plan(text).fold(tables, extent=e) for e in [(0, 1), (1, 3)])
    assert rows(merge([pickle.loads(pickle.dumps(first)), rest]).finalize()) == [(2,)]


def test_the_order_of_keys_and_folds_is_no_part_of_a_state():
    t = pa.table({"a": [1], "b": ["x"], "v": [5]})
    first = fold("SELECT a, b, min(v) AS m, sum(v) FROM t GROUP BY a, b", t=t)
    second = fold("SELECT sum(u.v), b, a, min(v) FROM u GROUP BY b, a LIMIT 0", u=t)
    assert rows(merge([first, second]).finalize()) == [(1, "x", 5, 10)]
    with refused("PlanMismatch", "max(v)"):
        merge([first, fold("SELECT a, b, max(v), sum(v) FROM t GROUP BY a, b", t=t)])


def test_the_callers_ids():
    t = pa.table({"k": [1], "v": [2]})
    first = fold(SUM, t=Table(t, id="day", version="1"))
    with refused("Overlap", "day"):
        merge([first, fold(SUM, t=Table(t, id="day", version="1"))])
    with refused("VersionMismatch", "day"):
        merge([first, fold(SUM, t=Table(t, id="day", version="2"))])


def test_cpus_threads_and_codebooks_do_not_matter(tmp_path):
    random = np.random.default_rng(5)
    parts, states = [], []
    for i, options in enumerate([["--cpu", "x86-64"], ["--threads", 1], ["--cpu", "x86-64-v2"]]):
        keys = random.integers(0, 3 + 200 * i, 5000) * 1000**i
        cents = pa.array(random.integers(-(2**62), 2**62, 5000)).cast(pa.decimal128(30, 2))
        parts.append(pa.table({"k": keys, "v": cents}))
        path = tmp_path / f"{i}.parquet"
        pq.write_table(parts[-1], path, row_group_size=1000)
        cli("sql", SUM, "--table", f"t={path}", "--save", tmp_path / "s", *options)
        states.append(State.load(tmp_path / "s"))
    want = duck(SUM, {"t": pa.concat_tables(parts)})
    for order in itertools.permutations(states):
        assert_rows(merge(order).finalize(), want)


def test_sums_stay_exact_past_four_billion_rows():
    batch = pa.record_batch({"v": np.full(1 << 16, -(2**31), np.int32)})
    tables = {"t": pa.Table.from_batches([batch] * (1 << 12))}
    plan = Plan.from_sql("SELECT count(*), avg(v) FROM t", tables)
    state = merge(plan.fold(tables) for _ in range(17))
    assert rows(state.finalize()) == [(17 << 28, -(2.0**31))]
    assert Decimal(-(17 << 59)) in rows(pa.ipc.open_file(state.__reduce__()[1][0]).read_all())[0]


def test_a_refresh_does_not_open_what_it_covers(tmp_path):
    store = Store(tmp_path)
    (old,) = store.append(pa.table({"k": [1], "v": [1]}))
    plan = Plan.from_sql(SUM, {"t": store})
    state = plan.fold({"t": store})
    old.path.write_bytes(b"unreadable")
    store.append(pa.table({"k": [1], "v": [2]}))
    assert rows(plan.refresh(state, {"t": store}).finalize()) == [(1, 2, 3)]


def test_a_refresh_notices_a_changed_join():
    query = "SELECT zone, count(*) FROM t JOIN d ON t.k = d.k GROUP BY 1"
    tables = {"t": Table(pa.table({"k": [1]})), "d": pa.table({"k": [1], "zone": ["north"]})}
    plan = Plan.from_sql(query, tables)
    state = plan.refresh(plan.fold(tables), tables | {"d": pa.table({"k": [1], "zone": ["west"]})})
    assert rows(state.finalize()) == [("west", 1)]
    assert state.refolded == ["the joined table 'd' has changed"]


def test_a_joined_file_keeps_its_order_on_many_threads(tmp_path):
    keys, path = np.arange(200_000), tmp_path / "d.parquet"
    tables = {"t": Table(pa.table({"k": [7, 199_999]})), "d": path}
    pq.write_table(pa.table({"k": keys, "v": keys}), path, row_group_size=1000)
    plan = Plan.from_sql("SELECT sum(v) FROM t JOIN d ON t.k = d.k", tables)
    halves = (
        plan.fold(tables, extent=(0, 1), threads=1),
        plan.fold(tables, extent=(1, 2), threads=8),
    )
    assert rows(merge(halves).finalize()) == [(200_006,)]
    keys[150_000] = 5
    pq.write_table(pa.table({"k": keys, "v": keys}), path, row_group_size=1000)
    with refused("DuplicateKey", "in rows 5 and 150000"):
        plan.run(tables, threads=8)


def test_damaged_files(tmp_path):
    path = tmp_path / "s.state"
    state = fold(SUM, t=pa.table({"k": ["oak", None], "v": [1, 2]}))
    state.save(path)
    good, want, refusals = path.read_bytes(), state.finalize(), []
    for at in range(0, len(good), 3):
        path.write_bytes(good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :])
        try:
            # Padding, and the copy of the schema that readers skip, mean nothing.
            assert State.load(path).finalize().equals(want)
        except Error as error:
            refusals.append((error.code, "s.state" in str(error)))
    assert len(refusals) > len(good) // 9
    assert set(refusals) <= {("Corrupt", True), ("Unsupported", True)}
    for bad, code in [
        (b"", "Corrupt"),
        (good[:-1], "Corrupt"),
        (good.replace(b'{"format":2', b'{"format":3'), "Unsupported"),
    ]:
        path.write_bytes(bad)
        with refused(code, "s.state"):
            State.load(path)


def test_inspect(tmp_path):
    pq.write_table(pa.table({"k": [1, 2, 2], "v": [1, 2, 3]}), tmp_path / "t.parquet")
    table = ["--table", f"t={tmp_path}/t.parquet"]
    cli("sql", SUM, *table, "--extent", "1:3", "--save", tmp_path / "s")
    lines = cli("inspect", tmp_path / "s").stdout.splitlines()
    assert {"  sum(v)", "  k: int64", "groups: 1", "rows: 2"} <= set(lines)
    assert lines[-1].endswith("t.parquet: 1:3 of 3 rows")
    assert "read 1 of 3 rows" in cli("sql", SUM, *table, "--refresh", tmp_path / "s").stderr


#
# The golden files were written by the functions `write_golden*`, and are never written again.
#

GOLDEN_QUERY = """
    SELECT zone, date_trunc('month', ts) AS month, count(*) AS n, sum(price * 2 - 1) AS total,
           avg(size // 2 + size % 2) AS half, arg_max(price, (ts, ratio)) AS last,
           max(ratio) AS top,
           bool_or(NOT flag OR ratio IS NULL) AS odd, min(coalesce(size, -1)) AS least
    FROM t LEFT JOIN d ON t.sym = d.sym WHERE t.sym NOT LIKE 'X%' AND ratio <> 0.25
    GROUP BY ALL HAVING count(*) > 0 ORDER BY zone DESC NULLS FIRST LIMIT 5"""
GOLDEN_GRAPH = """
    WITH months AS (
        SELECT sym, date_trunc('month', ts) AS month, sum(price) AS total, avg(size) AS size
        FROM t WHERE sym IN ('OAK', 'ASH') AND year(ts) > 2000 GROUP BY ROLLUP (1, 2)),
    zones AS (SELECT sym, count(*) AS n FROM d GROUP BY sym),
    tops AS (
        SELECT t.sym, arg_max(n, ratio) AS n FROM t LEFT JOIN zones ON t.sym = zones.sym GROUP BY 1)
    SELECT months.*, n, zone FROM months
    LEFT JOIN tops ON months.sym = tops.sym LEFT JOIN d ON months.sym = d.sym ORDER BY ALL"""
# Each fold has a filter of its own, in the spellings that came before `fold.call`.
GOLDEN_FILTERS = (
    """fold.plan @p(%t: !fold.table) {
      %sym = fold.column %t["sym"] : !fold.lane<!fold.text>
      %by = fold.key %sym : !fold.lane<!fold.text>"""
    + "".join(
        f"""
      %m{i} = fold.match %sym {test} : !fold.lane<!fold.text>
      %s{i} = fold.group count by %by where %m{i}
      %n{i} = fold.finalize %s{i} : !fold.state<count> -> !fold.lane<si64>"""
        for i, test in enumerate(['in ["OAK"]', 'like ["A%"]', 'less ["P"]', 'greater ["Z"]'])
    )
    + "fold.result "
    + ", ".join(f'"n{i}" = %n{i} : !fold.lane<si64>' for i in range(4))
    + "}"
)
GOLDEN_ZONES = pa.table({"sym": ["ASH"], "zone": ["north"]})


def golden_rows(day):
    return pa.table(
        {
            "sym": ["OAK", "ASH", "XYZ"],
            "ts": pa.array([datetime(2025, 3, day)] * 3, pa.timestamp("s")),
            "price": [Decimal("1.25") * day, Decimal("-7.50"), None],
            "size": pa.array([day, None, 3], pa.int32()),
            "ratio": [0.5 * day, 1.5, 2.0],
            "flag": [True, day > 1, None],
        }
    )


def write_golden(folder):
    store = Store(folder / "store-1")
    store.append(golden_rows(1), id="first")
    store.compact(["sym"])
    store.append(golden_rows(2), id="second", split_by="sym")
    fold(GOLDEN_QUERY, t=store, d=GOLDEN_ZONES).save(folder / "1.state")
    Plan(GOLDEN_FILTERS).fold({"t": golden_rows(1)}).save(folder / "1-filters.state")


def write_golden_2(folder):
    # A state names its sources by the paths that it was given.
    with contextlib.chdir(GOLDEN.parent):
        state = fold(GOLDEN_GRAPH, t=Store("golden/store-1"), d=GOLDEN_ZONES)
    state.save(folder / "2.state")


GOLDEN_STATISTICS = """
    SELECT approx_count_distinct(i), approx_count_distinct(x), approx_count_distinct(wide),
           approx_count_distinct(name), approx_quantile(x, 0.25), approx_quantile(i, 0.9), fsum(x),
           count(DISTINCT name), median(i), quantile_disc(name, 0.5), mode(i), var_pop(i),
           corr(wide, i), covar_pop(x, i)
    FROM t"""


def golden_values():
    """The text has each length that its hash treats in another way."""
    steps = range(40)
    odd = [0.0, 5e-324, -1e-310, 1e100]
    columns = {
        "i": [(-3) ** (step % 37) for step in steps],
        "x": odd + [(-7) ** step / 2 ** (3 * step) * 10 ** (step % 9) for step in steps[4:]],
        "wide": pa.array([Decimal((-7) ** step).scaleb(-3, Context(40)) for step in steps]),
        "name": ["é" + "ab" * (step * step // 9) + str(step % 10) for step in steps],
    }
    return pa.table(columns)


def write_golden_statistics(folder):
    fold(GOLDEN_STATISTICS, t=golden_values()).save(folder / "2-statistics.state")


def test_sketches_and_sums_never_drift(tmp_path):
    """The same rows must give the same registers, buckets, bands and sums as they did."""
    write_golden_statistics(tmp_path)
    parts = []
    for folder in (GOLDEN, tmp_path):
        with pa.ipc.open_file(folder / "2-statistics.state") as file:
            columns = file.read_all().columns
        parts.append(
            [sorted(map(str, column.combine_chunks().flatten().to_pylist())) for column in columns]
        )
    assert parts[0] == parts[1]

    # In the sketches only two integers meet. The mode is the least of the three that repeat.
    state, table = State.load(GOLDEN / "2-statistics.state"), golden_values()
    exact = GOLDEN_STATISTICS.replace("approx_count_distinct(i)", "count(DISTINCT i) - 1")
    exact = exact.replace("approx_count_distinct(", "count(DISTINCT ")
    exact = exact.replace("approx_quantile", "quantile_disc").replace("mode(i)", "-3")
    assert_rows(state.finalize(), duck(exact, {"t": table}))
    twice = merge([state, fold(GOLDEN_STATISTICS, t=table)]).finalize()
    assert_rows(twice, duck(exact, {"t": pa.concat_tables([table, table])}))


def test_format_1(tmp_path):
    def want(*days):
        all_rows = pa.concat_tables(map(golden_rows, days))
        return duck(GOLDEN_QUERY, {"t": all_rows, "d": GOLDEN_ZONES})

    state = State.load(GOLDEN / "1.state")
    assert_rows(state.finalize(), want(1, 2), ordered=True)

    store = Store(shutil.copytree(GOLDEN / "store-1", tmp_path / "store"))
    tables = {"t": store, "d": GOLDEN_ZONES}
    assert_rows(sql(GOLDEN_QUERY, tables), want(1, 2), ordered=True)
    with pytest.warns(UserWarning, match="not on record"):
        assert store.append(golden_rows(1), id="first") == []
    assert store.append(golden_rows(2), id="second") == []
    store.compact()
    store.append(golden_rows(3))
    state = Plan.from_sql(GOLDEN_QUERY, tables).refresh(state, tables)
    assert state.rows_scanned == 3
    assert_rows(state.finalize(), want(1, 2, 3), ordered=True)


def test_a_state_of_format_1_merges_with_a_new_one_and_is_saved_as_format_2():
    new = fold(GOLDEN_QUERY, t=golden_rows(3), d=GOLDEN_ZONES)
    tables = {"t": pa.concat_tables(map(golden_rows, [1, 2, 3])), "d": GOLDEN_ZONES}
    for states in itertools.permutations([State.load(GOLDEN / "1.state"), new]):
        saved = pickle.dumps(merge(states))
        assert b'{"format":2' in saved
        assert_rows(pickle.loads(saved).finalize(), duck(GOLDEN_QUERY, tables), ordered=True)


def test_a_plan_written_by_hand_keeps_its_identity():
    states = [
        State.load(GOLDEN / "1-filters.state"),
        Plan(GOLDEN_FILTERS).fold({"t": golden_rows(2)}),
    ]
    assert sorted(rows(merge(states).finalize())) == [(0, 2, 2, 0), (2, 0, 2, 0)]


def test_format_2(tmp_path):
    def want(*days):
        all_rows = pa.concat_tables(map(golden_rows, days))
        return duck(GOLDEN_GRAPH, {"t": all_rows, "d": GOLDEN_ZONES})

    state = State.load(GOLDEN / "2.state")
    assert_rows(state.finalize(), want(1, 2), ordered=True)

    store = Store(shutil.copytree(GOLDEN / "store-1", tmp_path / "store"))
    store.append(golden_rows(3))
    tables = {"t": store, "d": GOLDEN_ZONES}
    state = Plan.from_sql(GOLDEN_GRAPH, tables).refresh(state, tables)
    assert state.rows_scanned == 3
    assert_rows(state.finalize(), want(1, 2, 3), ordered=True)
