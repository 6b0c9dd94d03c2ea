"""Drains Arrow streams, whose producers may run Python code or take their time."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from ._errors import Error
from ._exit import inside_arrow


def _from_pandas(frame: Any) -> pa.Table:
    unnamed = [level for level, name in enumerate(frame.index.names) if name is None]
    if 0 < len(unnamed) < frame.index.nlevels:
        frame = frame.droplevel(unnamed)
    has_name = frame.index.names[0] is not None
    return pa.Table.from_pandas(frame, preserve_index=has_name, nthreads=1)


def _open(source: Any) -> pa.Table | pa.RecordBatchReader:
    pandas = sys.modules.get("pandas")
    try:
        if pandas and isinstance(source, pandas.DataFrame):
            return _from_pandas(source)
        if not hasattr(source, "__arrow_c_stream__"):
            return pa.Table.from_batches([pa.record_batch(source)])
        if isinstance(source, pa.RecordBatchReader):
            return source
        return pa.RecordBatchReader.from_stream(source)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise Error("TypeMismatch", "; ".join(map(str, error.args))) from error


def _read(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    while True:
        with inside_arrow():
            batch = next(reader, None)
        if batch is None:
            return
        yield batch


@contextmanager
def failing_as_io(what: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        # Of an exception behind Arrow's C interface, only the text of its traceback gets through.
        if str(error).rstrip().endswith("\nKeyboardInterrupt"):
            raise KeyboardInterrupt from None
        code = "Limit" if isinstance(error, MemoryError) else "Io"
        raise Error(code, f"cannot read {what}: {error}") from error


def drain(source: Any, schema_only: bool) -> pa.Table:
    """Returns the rows of an object with Arrow's PyCapsule interface, or at least its schema."""
    if isinstance(source, pa.Table):
        return source
    with inside_arrow():
        opened = _open(source)
    if isinstance(opened, pa.Table):
        return opened
    # A frame can be read again, and its keys may decide which table is the fact table.
    schema_only = schema_only and not isinstance(source, Sized)
    with failing_as_io("the stream"):
        return pa.Table.from_batches([] if schema_only else _read(opened), opened.schema)
