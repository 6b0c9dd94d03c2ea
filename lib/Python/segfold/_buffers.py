"""Turns Python's values into the arguments and outputs of a raw call."""

from __future__ import annotations

import numbers
import operator
import reprlib
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

# In the order of `ValueType`.
DTYPES = list(map(np.dtype, ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "?"]))
MASK, EXTENT, NUMBER, REAL = range(len(DTYPES) - 1, len(DTYPES) + 3)


class Port(NamedTuple):
    """As in C++. `final_type` is -1 if there is none."""

    name: str
    type: int
    stride: int
    words: int
    is_by_row: bool
    final_type: int


def _view(value: Any, subject: str) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise Error("TypeMismatch", f"expected no masked values in {subject}; pass a mask too")
    try:
        return np.asarray(value if isinstance(value, np.ndarray) else memoryview(value))
    except (TypeError, ValueError):
        message = f"expected a buffer, such as a NumPy array, for {subject}, got "
        raise Error("TypeMismatch", message + type(value).__name__) from None


@dataclass
class Buffer:
    """One argument or output. `memory` is what the kernel sees, which for a mask is bits."""

    type: int
    size: int
    memory: NDArray[Any] | None = None
    stride: int = 0
    start: int = 0
    given: NDArray[Any] | None = None

    @classmethod
    def zeros(cls, type: int, count: int, words: int = 1) -> Buffer:
        if type == MASK:
            return cls(type, count, np.zeros(-(-count // 64), np.uint64))
        memory = np.zeros((count, words) if words > 1 else count, DTYPES[type])
        return cls(type, memory.size, memory)

    @classmethod
    def borrow(cls, port: Port, value: Any, subject: str, is_written: bool = False) -> Buffer:
        array, dtype = _view(value, subject), DTYPES[port.type]
        if array.dtype != dtype:
            raise Error("TypeMismatch", f"expected {dtype} values for {subject}, got {array.dtype}")
        if array.ndim != 1 and (port.words < 2 or array.shape[1:] != (port.words,)):
            shape = f"(groups, {port.words})" if port.words > 1 else "one dimension"
            raise Error("LengthMismatch", f"expected {shape} for {subject}, got {array.shape}")
        if is_written and not array.flags.writeable:
            raise Error("InvalidArgument", f"expected {subject} to be writable")
        if port.type == MASK:
            buffer = cls.zeros(MASK, len(array))
            bits = np.packbits(array, bitorder="little")
            buffer.get_memory().view(np.uint8)[: len(bits)] = bits
            buffer.given = array
            return buffer
        if array.flags.c_contiguous and (len(array) > 1 or array.flags.aligned or port.words):
            return cls(port.type, array.size, array)
        if len(array) == 1 and not port.words:
            return cls(port.type, 1, array.copy())
        if port.words or array.strides[0] < dtype.itemsize:
            order = "adjacent" if port.words else "at ascending addresses"
            message = f"expected the values of {subject} to be {order}; pass a copy of it"
            raise Error("InvalidArgument", message)
        return cls(port.type, array.size, array, array.strides[0])

    def get_memory(self) -> NDArray[Any]:
        assert self.memory is not None
        return self.memory

    def raw(self) -> tuple[int, int, int, int]:
        first = self.start if self.memory is None else self.memory.ctypes.data
        return self.type, first, self.size, self.stride

    def unpack(self) -> NDArray[Any]:
        if self.type != MASK:
            return self.get_memory()
        bits = self.get_memory().view(np.uint8)
        return np.unpackbits(bits, count=self.size, bitorder="little").view(np.bool_)

    def write_back(self) -> None:
        if self.given is not None:
            self.given[:] = self.unpack()


def _bind_number(port: Port, value: Any, subject: str) -> Buffer:
    is_real = port.type == REAL
    if not isinstance(value, numbers.Real if is_real else numbers.Integral):
        kind = "a number" if is_real else "an integer"
        raise Error("TypeMismatch", f"expected {kind} for {subject}, got {type(value).__name__}")
    try:
        bits = struct.pack("<d" if is_real else "<q", value)
    except struct.error:
        raise Error("InvalidArgument", f"expected {subject} to fit 64 bits") from None
    return Buffer(port.type, int.from_bytes(bits, "little"))


def _bind_extent(value: Any, subject: str) -> Buffer:
    if isinstance(value, range):
        if value.step != 1:
            raise Error("TypeMismatch", f"expected adjacent rows for {subject}, got {value}")
        value = value.start, value.stop
    try:
        lo, hi = map(operator.index, value)
    except (TypeError, ValueError):
        message = f"expected two integers, (lo, hi), for {subject}, got {reprlib.repr(value)}"
        raise Error("TypeMismatch", message) from None
    if not 0 <= lo <= hi < 2**63:
        raise Error("ExtentOutOfRange", f"expected 0 <= lo <= hi, got {lo} to {hi}")
    return Buffer(EXTENT, hi, start=lo)


def bind_arguments(ports: list[Port], values: dict[str, Any]) -> tuple[list[Buffer], int]:
    """Returns the arguments in the plan's order, and the rows that an output needs."""
    names = [port.name for port in ports]
    if len(set(names)) < len(names):
        raise Error("InvalidArgument", f"expected arguments with different names, got {names}")
    for name in values.keys() - names:
        raise Error("InvalidArgument", f"the plan has no argument {name!r}; expected {names}")

    def bind(port: Port) -> Buffer:
        subject = f"argument {port.name!r}"
        if port.name not in values:
            raise Error("InvalidArgument", f"expected a value for {subject}")
        if port.type == EXTENT:
            return _bind_extent(values[port.name], subject)
        if port.type > EXTENT:
            return _bind_number(port, values[port.name], subject)
        return Buffer.borrow(port, values[port.name], subject)

    bound = {port.name: bind(port) for port in ports if port.type != EXTENT}
    rows = next((bound[p.name].size // max(p.words, 1) for p in ports if p.is_by_row), None)
    for port in ports:
        if port.type == EXTENT:
            is_whole = rows is not None and port.name not in values
            bound[port.name] = Buffer(EXTENT, rows or 0) if is_whole else bind(port)
            rows = bound[port.name].size if rows is None else rows
    return [bound[name] for name in names], rows or 0
