"""Writes the tables that the SQL tests name into a folder. Only their schemas matter."""

import sys
from pathlib import Path

import pyarrow as pa

SCHEMAS = {
    "t": {
        "i": pa.int32(),
        "big": pa.int64(),
        "tiny": pa.int8(),
        "x": pa.float64(),
        "price": pa.decimal128(9, 2),
        "ok": pa.bool_(),
        "city": pa.string(),
        "code": pa.string(),
        "day": pa.date32(),
        "ts": pa.timestamp("s"),
        "oslo": pa.timestamp("s", "Europe/Oslo"),
        "tags": pa.list_(pa.string()),
    },
    "d": {"code": pa.string(), "name": pa.string(), "parent": pa.string()},
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, fields in SCHEMAS.items():
    pa.ipc.new_file(folder / f"{name}.arrow", pa.schema(fields)).close()
