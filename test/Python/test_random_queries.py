"""Compares random queries on random tables with DuckDB, whole and as merged extents.

SEGFOLD_RANDOM_QUERIES=COUNT or COUNT:FIRST_SEED chooses the seeds.
"""

import contextlib
import itertools
import math
import os
import re

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import random_statistics
import segfold
from random_functions import FunctionCase
from random_graphs import NestedCase, SetsCase
from random_joins import FunctionSetsCase, JoinCase
from random_queries import OPERAND, Case
from random_tables import scatter
from support import optimizing_after

COUNT, _, FIRST = os.environ.get("SEGFOLD_RANDOM_QUERIES", "60").partition(":")
SEEDS = range(int(FIRST or 0), int(FIRST or 0) + int(COUNT))
OVERFLOWS = (duckdb.OutOfRangeException, duckdb.ConversionException)


def family(type):
    """What two types must share. Widths and units differ as docs/types.md says."""
    if pa.types.is_integer(type) or pa.types.is_decimal(type):
        return "exact", getattr(type, "scale", 0)
    if pa.types.is_timestamp(type):
        return "timestamp", type.tz is None
    if pa.types.is_time(type):
        return "time"
    if pa.types.is_duration(type) or pa.types.is_interval(type):
        return "duration"
    return str(type).removeprefix("large_")


def values(column):
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz)).cast(pa.int64())
    elif pa.types.is_duration(column.type):
        column = column.cast(pa.duration("us")).cast(pa.int64())
    elif pa.types.is_interval(column.type):
        parts = column.to_pylist()
        return [x and x.days * 86_400_000_000 + x.nanoseconds // 1000 for x in parts]
    elif pa.types.is_date32(column.type):
        column = column.cast(pa.int32())
    return column.to_pylist()


def rows(table, case):
    listed = list(zip(*map(values, table.columns), strict=True))

    def rank(row):
        return [
            (2, 0) if x is None else (1, 0) if x != x else (0, x) for x in row[: case.key_count]
        ]

    return listed if case.is_ordered else sorted(listed, key=rank)


def same(a, b):
    if not (isinstance(a, float) and isinstance(b, float)):
        return a == b
    return (a != a and b != b) or math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)


def assert_same(got, want, types, case):
    assert list(map(family, got.schema.types)) == list(map(family, types))
    assert got.num_rows == want.num_rows
    for mine, theirs in zip(rows(got, case), rows(want, case), strict=True):
        assert all(map(same, mine, theirs)), f"got {mine}, want {theirs}"


def can_overflow(db, case):
    """Whether a part of the query overflows on some row, which DuckDB may never have looked at."""
    for value, source in case.probes():
        try:
            result = db.execute(f"SELECT {value.theirs} {source}").to_arrow_table()[0]
        except OVERFLOWS:
            return True
        # DuckDB lets sums and HUGEINT pass the 38 digits that Arrow's type has.
        if pa.types.is_decimal(result.type):
            try:
                result.validate(full=True)
            except pa.ArrowInvalid:
                return True
    return False


def ask(db, query):
    """DuckDB also computes values that no output uses, so it may need more room than segfold.

    With that room, an overflow that segfold missed still shows as a difference.
    """
    roomy = re.sub(r"\bCAST\(", "TRY_CAST(", query.replace(OPERAND, " + 0::HUGEINT"))
    for text in (query, roomy):
        with contextlib.suppress(*OVERFLOWS):
            return db.execute(text).to_arrow_table()
    return None


def get_types(db, query):
    """Asks without running it. The query that `ask` retries with can have other types."""
    nulls = ", ".join(f"NULL::{type}" for type in db.sql(query).types)
    return db.execute(f"SELECT {nulls}").to_arrow_table().schema.types


def store(case, tables, folder):
    """Returns the tables in random layouts, or in Parquet files."""
    rng, stored = case.rng, {}
    for name, table in tables.items():
        if rng.random() < 0.15:
            cut = rng.randint(0, table.num_rows)
            stored[name] = [folder / f"{name}-{i}.parquet" for i in range(2)]
            for path, part in zip(stored[name], [table[:cut], table[cut:]], strict=True):
                pq.write_table(part, path, row_group_size=rng.choice([100, 5000]))
        else:
            columns = {column.name: scatter(rng, column.values) for column in case.columns[name]}
            unused = pa.array([[1]] * table.num_rows, pa.list_(pa.int8()))
            stored[name] = pa.table(columns | {"unused": unused})
    return stored


def store_in_batches(case, tables, folder):
    """An Arrow stream says nothing of the rows, nulls or ranges that are to come."""
    fact, path = tables["t"], folder / "t.arrows"
    with pa.ipc.new_stream(path, fact.schema) as stream:
        # The first batches are short, and so have few nulls, keys and large values.
        cuts = sorted({0, 1, 2, 4, 8, 16, *range(0, len(fact), len(fact) // 5), len(fact)})
        for lo, hi in itertools.pairwise(cuts):
            stream.write_table(fact[lo:hi])
    return tables | {"t": path}


def run_in_extents(case, stored, **options):
    tables = {name: segfold.Table(source) for name, source in stored.items()}
    plan = segfold.Plan(str(segfold.Plan.from_sql(case.query.ours, tables)))
    if not case.has_state:
        return plan.run(tables, **options)
    rng, length = case.rng, case.lengths[plan._plan.table_names()[0]]
    cuts = sorted([0, length, *(rng.randint(0, length) for _ in range(rng.randint(1, 3)))])
    states = [plan.fold(tables, extent=extent, **options) for extent in itertools.pairwise(cuts)]
    rng.shuffle(states)
    return segfold.merge(states, **options).finalize(**options)


@pytest.fixture(scope="module")
def db():
    with duckdb.connect(config={"threads": 1}) as connection:
        # Its rewrites move arithmetic across comparisons, and take NaN for a number like any other.
        connection.execute("PRAGMA disable_optimizer")
        yield connection


@pytest.mark.parametrize("seed", SEEDS)
def test_random_query(seed, db, tmp_path):
    with optimizing_after(0):
        compare(Case(seed), db, tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_of_tier_and_shape_in_mid_scan(seed, db, tmp_path):
    case = Case(seed + (1 << 32), [200, 700, 1500, 9000])
    with optimizing_after(case.lengths["t"] // 2):
        compare(case, db, tmp_path, store=store_in_batches)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize("form", [NestedCase, SetsCase], ids=["nested", "sets"])
def test_random_graph(form, seed, db, tmp_path):
    compare(form(seed), db, tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", [FunctionCase, JoinCase], ids=["functions", "joins"])
def test_random_question(form, seed, db, tmp_path):
    compare(form(seed), db, tmp_path)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize(
    "form",
    [Case, NestedCase, SetsCase, FunctionSetsCase, JoinCase],
    ids=["flat", "nested", "sets", "functions", "joins"],
)
def test_a_tiny_budget_and_more_threads_than_cores(form, seed, db, tmp_path):
    case = form(seed + (2 << 32))
    options = {"memory": case.rng.choice([1, 100_000]), "threads": 2 * os.cpu_count() + 1}
    compare(case, db, tmp_path, temp_dir=tmp_path, **options)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize("form", random_statistics.FORMS)
def test_random_statistics(form, seed, db, tmp_path):
    case = random_statistics.FORMS[form](seed + (3 << 32))
    compare(case, db, tmp_path, **({"memory": 1, "temp_dir": tmp_path} if seed % 4 == 0 else {}))


@pytest.mark.parametrize("seed", [21933, 24519], ids=["a retry changes a type", "a far date"])
def test_rare_differences_are_allowed_for(seed, db, tmp_path):
    compare(Case(seed, [0, 1, 63, 64, 65, 9000, *[200, 700, 1500] * 5]), db, tmp_path)


def compare(case, db, tmp_path, store=store, **options):
    tables = case.tables()
    print(case.query.ours, case.zone, *(table.schema for table in tables.values()), sep="\n")
    db.execute(f"SET TimeZone = '{case.zone}'")
    for name, table in tables.items():
        db.register("given", table)
        db.execute(f"CREATE OR REPLACE TABLE {name} AS FROM given")
    stored = store(case, tables, tmp_path)

    try:
        whole = segfold.sql(
            case.query.ours, stored, **{"threads": case.rng.choice([1, 3])} | options
        )
    except segfold.Error as error:
        if error.code != "Overflow" or not can_overflow(db, case):
            raise
        with pytest.raises(segfold.Error, match=r"overflow in|cannot compute"):
            run_in_extents(case, stored, **options)
        return
    names = db.sql(case.query.ours).columns
    assert [name[:16_000] for name in whole.column_names] == [name[:16_000] for name in names]
    want = ask(db, case.query.theirs)
    if want is None:
        # Not even 38 digits hold some value, so only the two runs can be compared.
        assert can_overflow(db, case)
        want = whole
    types = get_types(db, case.query.theirs)
    assert_same(whole, want, types, case)
    assert_same(run_in_extents(case, stored, **options), want, types, case)
