"""Writes the first inputs of the two Parquet targets: small tables in many encodings."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(120)
TABLE = pa.table(
    {
        "k": [None if i % 11 == 0 else f"label {i * i % 7}" for i in ROWS],
        "v": [None if i % 5 == 0 else i % 13 for i in ROWS],
        "d": pa.array([Decimal(i % 9) / 4 for i in ROWS], pa.decimal128(9, 2)),
        "b": [i % 3 == 0 for i in ROWS],
        "ts": [dt.datetime(9999 if i == 7 else 2024, 1, 1 + i % 4) for i in ROWS],
    }
)
DELTAS = {"k": "DELTA_BYTE_ARRAY", "v": "DELTA_BINARY_PACKED", "b": "RLE"}
SPLIT = {"k": "DELTA_LENGTH_BYTE_ARRAY", "v": "BYTE_STREAM_SPLIT"}
FORMS = {
    "dictionary": {"use_deprecated_int96_timestamps": True},
    "fallback": {"dictionary_pagesize_limit": 8, "write_batch_size": 40},
    "delta": {"use_dictionary": False, "column_encoding": DELTAS, "data_page_version": "2.0"},
    "split": {"use_dictionary": False, "column_encoding": SPLIT, "compression": "snappy"},
}

for name, options in FORMS.items():
    bare = {"compression": "none", "write_statistics": False, "store_schema": False}
    pq.write_table(TABLE, Path(__file__).parent / "parquet" / f"{name}.parquet", **bare | options)

# These pages are long enough for vectors, and have an index.
MANY = range(700)
LONGER = pa.table(
    {
        "k": [None if i % 11 == 0 else f"label {i // 70}" for i in MANY],
        "v": pa.array([i * i % 301 for i in MANY], pa.int16()),
        "f": [None if i % 50 > 40 else i // 3 / 8 for i in MANY],
        "d": pa.array([Decimal(i % 90) / 4 for i in MANY], pa.decimal128(15, 2)),
        "b": [None if i % 100 == 0 else i % 3 == 0 for i in MANY],
    }
)
PAGED = {
    "dictionary": {"compression": "none"},
    "fallback": {"compression": "none", "dictionary_pagesize_limit": 64},
    "snappy": {"use_dictionary": False, "store_decimal_as_integer": True},
    "second": {"data_page_version": "2.0"},
    "delta": FORMS["delta"] | {"compression": "none"},
}

for name, options in PAGED.items():
    paged = {"max_rows_per_page": 300, "write_page_index": True, "store_schema": False}
    pq.write_table(LONGER, Path(__file__).parent / "pages" / f"{name}.parquet", **paged | options)
