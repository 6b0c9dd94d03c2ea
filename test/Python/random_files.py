"""Draws tables, and the ways in which writers lay them out in Parquet."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

PLAIN, DELTA, SPLIT = "PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"
OF_INTEGERS, OF_TEXT = [PLAIN, DELTA, SPLIT], [PLAIN, "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
SPECIAL = {1: float("nan"), 2: -0.0, 3: 0.0, 4: float("-inf")}

# Each has its type, its value for a number, and its encodings. Most keep the numbers' order.
KINDS = {
    "i8": (pa.int8(), lambda n: n % 256 - 128, OF_INTEGERS),
    "u16": (pa.uint16(), lambda n: 65535 - n % 65536, OF_INTEGERS),
    "i32": (pa.int32(), lambda n: 7 * n - 100, OF_INTEGERS),
    "u32": (pa.uint32(), lambda n: 2**31 - 5 + n, OF_INTEGERS),
    "i64": (pa.int64(), lambda n: (n - 3) * 10**13, OF_INTEGERS),
    "u64": (pa.uint64(), lambda n: 2**63 - 5 + n, OF_INTEGERS),
    "f32": (pa.float32(), lambda n: SPECIAL.get(n, n / 4 - 2), [PLAIN, SPLIT]),
    "f64": (pa.float64(), lambda n: SPECIAL.get(n, n / 4 - 2), [PLAIN, SPLIT]),
    "flag": (pa.bool_(), lambda n: n % 3 == 0, [PLAIN, "RLE"]),
    "d9": (pa.decimal128(9, 2), lambda n: Decimal(n - 9).scaleb(-2), [PLAIN, SPLIT]),
    "d15": (pa.decimal128(15, 2), lambda n: Decimal(99991 * (n - 9)).scaleb(-2), [PLAIN, SPLIT]),
    "d30": (pa.decimal128(30, 0), lambda n: Decimal((n - 9) * 10**20), [PLAIN, SPLIT]),
    "day": (pa.date32(), lambda n: date(1969, 12, 1) + timedelta(n), OF_INTEGERS),
    "ts": (
        pa.timestamp("us"),
        lambda n: datetime(1969, 12, 31) + timedelta(0, 61 * n),
        OF_INTEGERS,
    ),
    "word": (pa.string(), lambda n: ["", "é", "a"][n] if n < 3 else f"w{n:06}", OF_TEXT),
    "long": (pa.large_string(), lambda n: "x" * (n % 7 * 15) + str(n), OF_TEXT),
}


def pick(random, options):
    return options[random.integers(len(options))]


def draw_column(random, kind, length):
    type, get, _ = KINDS[kind]
    numbers = random.integers(0, pick(random, [1, 3, 20, 256, 257, 3000, 200_000]), length)
    order = pick(random, ["random", "sorted", "runs"])
    if order == "sorted":
        numbers.sort()
    elif order == "runs":
        numbers = numbers[np.cumsum(random.random(length) < pick(random, [0.001, 0.05])) % length]
    distinct, codes = np.unique(numbers, return_inverse=True)
    noise = random.random(length)
    if random.random() < 0.3:
        noise.sort()
    nulls = noise < pick(random, [0, 0, 0, 0.01, 0.5, 0.99, 1])
    return pa.array(map(get, distinct.tolist()), type).take(pa.array(codes, mask=nulls))


def draw_table(random, kinds):
    length = pick(random, [1, 63, 2500, 20_000, 140_000])
    columns = [draw_column(random, kind, length) for kind in kinds]
    fields = [
        pa.field(kind, column.type, nullable=column.null_count or random.random() < 0.7)
        for kind, column in zip(kinds, columns, strict=True)
    ]
    return pa.table(columns, pa.schema(fields))


def write(random, table, path):
    """Returns how it has written the table."""
    writer = pick(random, ["pyarrow"] * 4 + ["DuckDB", "Polars"])
    codec = pick(random, ["snappy", "snappy", "zstd", "gzip", "lz4"])
    group = max(len(table) // pick(random, [1, 1, 3, 10]), 1)
    if writer == "DuckDB":
        version = pick(random, ["V1", "V2"])
        options = f"COMPRESSION {codec}, ROW_GROUP_SIZE {group}, PARQUET_VERSION {version}"
        duckdb.connect().register("t", table).execute(f"COPY t TO '{path}' ({options})")
        return options
    page = pick(random, [200, 5000, 1 << 20])
    if writer == "Polars":
        options = {"compression": codec, "row_group_size": group, "data_page_size": page}
        pl.DataFrame(table).write_parquet(path, **options)
        return f"Polars {options}"
    coded = [name for name in table.column_names if random.random() < 0.6]
    options = {
        "compression": pick(random, [codec, codec, "none"]),
        "row_group_size": group,
        "data_page_size": page,
        "write_batch_size": pick(random, [97, 1024]),
        "data_page_version": pick(random, ["1.0", "2.0"]),
        "use_dictionary": coded,
        "dictionary_pagesize_limit": pick(random, [500, 1 << 20, 1 << 24]),
        "column_encoding": {
            name: pick(random, KINDS[name][2]) for name in table.column_names if name not in coded
        },
        "write_statistics": pick(random, [True, True, False]),
        "write_page_index": pick(random, [True, False]),
        "write_page_checksum": pick(random, [True, False]),
        "store_decimal_as_integer": pick(random, [True, False]),
        "store_schema": pick(random, [True, False]),
    }
    pq.write_table(table, path, **options)
    return json.dumps(options)


def spell(value):
    if isinstance(value, float):
        return f"'{value}'::DOUBLE"
    return f"'{value}'" if isinstance(value, str | date) else str(value)


def draw_test(random, table, depth=0):
    """Returns a filter whose constants are among the table's values."""
    if depth < 2 and random.random() < 0.4:
        sides = (draw_test(random, table, depth + 1) for _ in range(2))
        return pick(random, ["({} AND {})", "({} OR {})", "NOT ({} OR {})"]).format(*sides)
    name = pick(random, table.column_names)
    values = table[name].drop_null()
    if not len(values) or random.random() < 0.1:
        return f"{name} IS {pick(random, ['NULL', 'NOT NULL'])}"
    few = [pick(random, values).as_py() for _ in range(pick(random, [2, 2, 40]))]
    first, second, *_ = spelt = list(map(spell, few))
    tests = [f"{name} {symbol} {first}" for symbol in ("=", "=", "<>", "<", "<=", ">", ">=")]
    tests += [f"{name} BETWEEN {first} AND {second}"]
    tests += [f"{name} {word} ({', '.join(spelt)})" for word in ("IN", "NOT IN")]
    if isinstance(few[0], str):
        tests += [f"{name} {word} '{few[0][:5]}%'" for word in ("LIKE", "NOT LIKE")]
        tests += [f"{name} {word} '{few[0][:4]}_1%'" for word in ("LIKE", "NOT LIKE")]
    return pick(random, tests)
