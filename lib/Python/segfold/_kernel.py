"""Raw plans, over NumPy arrays."""

from __future__ import annotations

import operator
import warnings
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import Error
from ._reprs import abridge

if TYPE_CHECKING:
    from numpy.ma import MaskedArray
    from numpy.typing import NDArray


class Kernel:
    """A compiled raw plan, from its text. Threads may share it, and it pickles.

    >>> import numpy as np
    >>> kernel = segfold.Kernel('''
    ... fold.plan @sales(%shop: !fold.lane<ui8>, %sold: !fold.lane<si32>, %rows: !fold.extent) {
    ...   %by = fold.lane %shop groups 2 : !fold.lane<ui8>
    ...   %total = fold.group sum %sold by %by over %rows : !fold.lane<si32>
    ...   fold.return %total : !fold.state<sum, si32>
    ... }''')
    >>> [sink] = kernel.run(shop=np.array([0, 1, 0], "u1"), sold=np.array([5, 2, 4], "i4"))
    >>> kernel.finalize(0, sink).tolist()
    [9, 2]
    """

    __module__ = "segfold"

    def __init__(self, text: str) -> None:
        # Only this class needs NumPy.
        from ._buffers import Port

        self._text = text
        self._kernel = _core.Kernel.compile(text)
        self._arguments = [Port(*port) for port in self._kernel.arguments()]
        self._outputs = [Port(*port) for port in self._kernel.outputs()]
        self._by_strides = {tuple(port.stride for port in self._arguments): self._kernel}
        for warning in self._kernel.warnings():
            warnings.warn(warning, stacklevel=2)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        arguments = abridge([port.name for port in self._arguments], most=12)
        return f"<Kernel ({arguments}) -> {abridge([port.name for port in self._outputs])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self._text,)

    def run(self, /, **arguments: Any) -> list[NDArray[Any]]:
        """Folds the plan's arguments, by their names, and returns an array for each output.

        A lane is any buffer, and is not copied. A mask is an array of Booleans. An extent is
        `(lo, hi)`, and by default all rows. A fold gives its raw sink.
        """
        from ._buffers import Buffer, bind_arguments

        given, rows = bind_arguments(self._arguments, arguments)
        strides = tuple(buffer.stride for buffer in given)
        if strides not in self._by_strides:
            self._by_strides[strides] = _core.Kernel.compile_strided(self._text, strides)
        kernel, raw = self._by_strides[strides], [buffer.raw() for buffer in given]
        outputs = [
            Buffer.zeros(port.type, kernel.groups(i, raw) if port.words else rows, port.words)
            for i, port in enumerate(self._outputs)
        ]
        kernel.run(raw, [buffer.raw() for buffer in outputs])
        return [buffer.unpack() for buffer in outputs]

    def _check_fold(self, output: int) -> int:
        if not 0 <= operator.index(output) < len(self._outputs):
            count = len(self._outputs)
            raise Error("InvalidArgument", f"expected an output below {count}, got {output}")
        self._kernel.slot_words(output := operator.index(output))
        return output

    def merge(self, output: int, into: Any, source: Any) -> None:
        """Merges one sink of the `output`th output into another, in place.

        No row may be in both.
        """
        from ._buffers import Buffer

        port = self._outputs[output := self._check_fold(output)]
        target = Buffer.borrow(port, into, "the sink to merge into", is_written=True)
        part = Buffer.borrow(port, source, "the sink to merge")
        self._kernel.merge(output, target.raw(), part.raw())
        target.write_back()

    def finalize(self, output: int, sink: Any) -> MaskedArray[Any, Any]:
        """Returns each group's value, from a sink of the `output`th output. Nulls are masked."""
        import numpy as np

        from ._buffers import MASK, Buffer

        port = self._outputs[output := self._check_fold(output)]
        slots = Buffer.borrow(port, sink, "the sink")
        groups = slots.size // port.words
        # The extension refuses a kind that has no final type.
        values, valid = Buffer.zeros(max(port.final_type, 0), groups), Buffer.zeros(MASK, groups)
        self._kernel.finalize(output, slots.raw(), values.raw(), valid.raw())
        return np.ma.MaskedArray(values.unpack(), ~valid.unpack())
