"""Calendar functions in zones, and at the ends of their types."""

import os
import random
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, sql
from support import ask, assert_rows, cli, refused, rows

ZONES = ["Europe/Paris", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu"]


def instants(zone, *times, unit="s"):
    values = [time.replace(tzinfo=UTC) for time in times]
    return pa.table({"ts": pa.array(values, pa.timestamp(unit, zone))})


@pytest.mark.parametrize("zone", ZONES)
def test_zones_agree_with_python(zone):
    rng, start = random.Random(zone), datetime(1900, 1, 1, tzinfo=UTC)
    times = [start + timedelta(seconds=rng.randrange(600 * 365 * 86400)) for _ in range(3000)]
    parts = "year(ts), month(ts), day(ts), hour(ts), day(date_trunc('day', ts))"
    got = ask(f"SELECT ts, {parts} FROM t GROUP BY ALL ORDER BY ts", instants(zone, *times))
    local = [time.astimezone(ZoneInfo(zone)) for time in sorted(set(times))]
    assert [row[1:] for row in got] == [(t.year, t.month, t.day, t.hour, t.day) for t in local]


def test_a_month_later_is_a_time_that_the_clocks_skip():
    table = instants("America/New_York", datetime(2024, 2, 10, 7, 30, 0, 500_000), unit="ms")
    want = datetime(2024, 3, 10, 7, 30, 0, 500_000, UTC)
    assert ask("SELECT max(ts + INTERVAL 1 MONTH) FROM t", table) == [(want,)]


SUMMER = "SELECT max(ts) AS ts, max(hour(ts)) AS h FROM t WHERE ts >= '2045-07-01 22:00'"


def run_with_zone_files(folder, table, path, status=0):
    pq.write_table(table, path)
    environment = os.environ | {"TZDIR": str(folder)}
    done = cli("sql", SUMMER, "--table", f"t={path}", env=environment, status=status)
    return done.stdout + done.stderr


def test_the_rule_that_closes_a_zone_file(tmp_path):
    # The toolchain's files are slim: they leave every year since 1996 to that rule.
    slim = Path(sys.prefix) / "share/zoneinfo"
    table = instants("Europe/Paris", datetime(2045, 7, 1, 20), datetime(2045, 7, 1, 19, 59))
    printed = run_with_zone_files(slim, table, tmp_path / "a")
    assert printed == "ts,h\n2045-07-01 22:00:00.000+0200,22\n"


@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("UTC", "2045-07-02 03:00:00.250Z,3"),
        ("Etc/UTC", "2045-07-02 03:00:00.250+0000,3"),
        ("+05:30", "2045-07-02 08:30:00.250+0530,8"),
        ("-0330", "2045-07-01 23:30:00.250-0330,23"),
    ],
)
def test_utc_and_offsets_need_no_zone_files(tmp_path, zone, shown):
    table = instants(zone, datetime(2045, 7, 2, 3, 0, 0, 250_000), unit="ms")
    assert run_with_zone_files(tmp_path, table, tmp_path / "a") == f"ts,h\n{shown}\n"


@pytest.mark.parametrize("zone", ["Europe/Paris", "localtime", "../Paris", "+25:00"])
def test_a_zone_that_is_not_found(tmp_path, zone):
    table = pa.table({"ts": pa.array([0], pa.timestamp("ms", zone))})
    assert f"zone '{zone}'" in run_with_zone_files(tmp_path, table, tmp_path / "a", status=1)


LEAST, MOST = -(2**63) + 1, 2**63 - 1


@pytest.mark.parametrize(
    ("value", "zone", "want"),
    [
        (LEAST, None, (1677, 9, 21, 0)),
        (LEAST, "-08:00", (1677, 9, 20, 16)),
        (MOST, None, (2262, 4, 11, 23)),
        (MOST, "Asia/Tokyo", (2262, 4, 12, 8)),
    ],
)
def test_the_ends_of_nanoseconds(value, zone, want):
    table = pa.table({"ts": pa.array([value], pa.timestamp("ns", zone))})
    assert ask("SELECT year(ts), month(ts), day(ts), hour(ts) FROM t GROUP BY ALL", table) == [want]
    beyond = ["ts + INTERVAL 1 MONTH"]
    if value < 0:
        beyond = ["ts - INTERVAL 1 MONTH", "date_trunc('year', ts)", "date_trunc('hour', ts)"]
    for moment in beyond:
        with refused("Overflow"):
            ask(f"SELECT max(year({moment})) FROM t", table)


INFINITIES = {
    "date": pa.array([19_800, 2**31 - 1, -(2**31) + 1, None], pa.date32()),
    "timestamp": pa.array([19_800 * 86_400 * 10**6, MOST, LEAST, None], pa.timestamp("us")),
}
INFINITIES["coded"] = INFINITIES["date"].dictionary_encode()


@pytest.mark.parametrize("moments", INFINITIES.values(), ids=INFINITIES)
@pytest.mark.parametrize(
    ("query", "want"),
    [
        ("SELECT max(year(d)) FROM {} WHERE {}", [(2024,)]),
        ("SELECT count(year(d)) FILTER ({1}) FROM {0}", [(1,)]),
        ("SELECT max(CASE WHEN {1} THEN month(d) END) FROM {0}", [(3,)]),
        ("SELECT count(*) FROM {} WHERE year(d) IN (2023, 2024) AND {}", [(1,)]),
        ("SELECT day(d + INTERVAL 1 MONTH) FROM {} WHERE {} GROUP BY 1", [(18,), (None,)]),
        ("SELECT year(max(d)) FROM {} GROUP BY ok HAVING {}", [(2024,)]),
    ],
)
@pytest.mark.parametrize("source", ["t", "f JOIN t ON f.id = t.id"])
def test_infinity_overflows_only_where_it_is_used(moments, query, want, source):
    table = pa.table({"id": range(4), "d": moments, "ok": [True, False, False, True]})
    tables = {"t": table, "f": table.select(["id"])}
    assert_rows(sql(query.format(source, "ok"), tables), want)
    with refused("Overflow", "does not fit"):
        sql(query.format(source, "NOT ok"), tables)


BEFORE_THE_GATHER = """
fold.plan @query(%f: !fold.table, %t: !fold.table) {
  %key = fold.column %f["id"] : !fold.lane<si64>
  %id = fold.column %t["id"] : !fold.lane<si64>
  %row = fold.link %key to %id : !fold.lane<si64>, !fold.lane<si64>
  %day = fold.column %t["d"] : !fold.lane<!fold.date>
  %years = fold.calendar extract 1 year %day : !fold.lane<!fold.date> -> !fold.lane<si64>
  %year = fold.gather %years[%row] : !fold.lane<si64>, !fold.lane<ui32>
  %state = fold.group max %year : !fold.lane<si64>
  %last = fold.finalize %state : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "year" = %last : !fold.lane<si64>
}"""


def test_every_row_of_a_joined_table_counts_as_selected():
    plan, days = Plan(BEFORE_THE_GATHER), pa.table({"id": range(4), "d": INFINITIES["date"]})
    fact = pa.table({"id": [0]})
    assert_rows(plan.run({"f": fact, "t": days.take([0, 3])}), [(2024,)])
    with refused("Overflow", "year"):
        plan.run({"f": fact, "t": days})


@pytest.mark.parametrize(
    ("step", "want"),
    [
        ("100 year", date(2000, 1, 1)),
        ("2 quarter", date(2024, 1, 1)),
        ("7 month", date(2024, 4, 1)),
        ("2 week", date(2024, 5, 6)),
        ("10 day", date(2024, 5, 7)),
    ],
)
def test_floors_of_several_units(step, want):
    tables = {"t": pa.table({"d": [date(2024, 5, 15)]})}
    lane = "!fold.lane<!fold.date>"
    plan = Plan(f"""fold.plan @p(%t: !fold.table) {{
      %d = fold.column %t["d"] : {lane}
      %floor = fold.calendar floor {step} %d : {lane} -> {lane}
      %s = fold.group max %floor : {lane}
      %last = fold.finalize %s : !fold.state<max, !fold.date> -> {lane}
      fold.result "last" = %last : {lane}
    }}""")
    assert plan.run(tables)[0][0].as_py() == want


@pytest.mark.parametrize(
    ("start", "move", "want"),
    [
        ("2024-03-31 03:30+02", "- INTERVAL '1 day 1 hour'", "2024-03-30 01:30:00+01"),
        ("2024-03-31 03:30+02", "+ INTERVAL '1 day -1 hour'", "2024-04-01 01:30:00+02"),
        ("2024-03-30 01:30+01", "+ INTERVAL '1 day 1 hour'", "2024-03-31 03:30:00+02"),
        ("2024-10-26 02:30+02", "+ INTERVAL 1 DAY", "2024-10-27 02:30:00+02"),
        ("2024-10-28 02:30+01", "- INTERVAL 1 DAY", "2024-10-27 02:30:00+01"),
        ("2024-03-30 12:00+01", "+ INTERVAL (n) DAY", "2024-03-31 12:00:00+02"),
        ("2024-04-01 12:00+02", "- n * INTERVAL 1 WEEK", "2024-03-25 12:00:00+01"),
        ("2024-03-30 12:00+01", "+ n * INTERVAL 24 HOUR", "2024-03-31 13:00:00+02"),
    ],
)
def test_moving_across_a_change_of_the_clocks(start, move, want):
    instant = pa.array([start]).cast(pa.timestamp("us", "Europe/Berlin"))
    table = pa.table({"z": instant, "n": [1]})
    assert rows(sql(f"SELECT (z {move})::VARCHAR FROM t", {"t": table})) == [(want,)]


def test_a_divided_duration_is_rounded_to_even():
    table = pa.table({"d": pa.array([2, -2, 5, 7, 2**62 + 1, 1], pa.duration("us"))})
    table = table.append_column("n", pa.array([3, 3, 2, 2, 1, 0]))
    divided = sql("SELECT d / n FROM t", {"t": table})[0].cast(pa.int64())
    assert divided.to_pylist() == [1, -1, 2, 4, 2**62 + 1, None]
