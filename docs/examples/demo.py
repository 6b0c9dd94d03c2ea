"""Generates flights and airlines, and runs a plan on them."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def main() -> None:
    random = np.random.default_rng(1)
    codes = pa.array(["AL", "BR", "CY"])
    flights = {
        "carrier": codes.take(random.integers(0, 3, 2_000_000)),
        "dep_delay": random.exponential(12, 2_000_000).astype(np.int64),
    }
    airlines = {"carrier": codes, "name": ["Alder Air", "Birch Wings", "Cypress Jet"]}
    with tempfile.TemporaryDirectory() as folder:
        command = ["segfold", "run", str(Path(__file__).with_name("airlines.mlir")), "--timing"]
        for name, columns in {"flights": flights, "airlines": airlines}.items():
            pq.write_table(pa.table(columns), f"{folder}/{name}.parquet")
            command += ["--table", f"{name}={folder}/{name}.parquet"]
        subprocess.run([*command, "--format", "table"], check=True)


if __name__ == "__main__":
    main()
