"""The extension module's types."""

from pathlib import Path
from typing import Any

version: str

class CsvOptions: ...

class TableOptions:
    def __init__(
        self, id: str | None, version: str | None, keeps_columns: bool, csv: CsvOptions
    ) -> None: ...

class Table:
    def __init__(self, paths: list[str], options: TableOptions, /) -> None: ...
    @staticmethod
    def from_stream(capsule: Any, options: TableOptions, schema_only: bool, /) -> Table: ...

class Result:
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...

class Plan:
    @staticmethod
    def parse(text: str, /) -> Plan: ...
    @staticmethod
    def from_sql(query: str, tables: dict[str, Table], /) -> Plan: ...
    def text(self) -> str: ...
    def table_names(self) -> list[str]: ...
    def run(self, tables: dict[str, Table], threads: int, /) -> Result: ...
    def fold(
        self, tables: dict[str, Table], threads: int, rows: tuple[int, int] | None
    ) -> State: ...

class State:
    @staticmethod
    def merge(states: list[State], /) -> State: ...
    def finalize(self) -> Result: ...
    def rows(self) -> int: ...

class Segment:
    path: Path
    rows: int
    bytes: int

class CompactOptions:
    parted_by: list[str] | None
    limit_rows: int
    limit_bytes: int
    batch_segments: int
    memory: int

class Store:
    def __init__(self, path: str, /) -> None: ...
    def append(
        self, rows: Table, id: str | None, split_by: str | None, by_first_char: str | None
    ) -> list[Segment]: ...
    def pending(self) -> list[Segment]: ...
    def compact(
        self, options: CompactOptions, method: int, /
    ) -> tuple[list[list[Segment]], list[Segment], list[Segment], list[str]]: ...
