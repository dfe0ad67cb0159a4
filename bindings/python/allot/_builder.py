"""Builds a model from buffers, tensors and operators that refer to each other by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._tensors import Array

OperatorOption = bool | int | float | str | Sequence[int] | Sequence[float]


@dataclass(frozen=True, kw_only=True)
class BoxAxis:
    """From the encodings t of a box's centre and s of its size. Each list has one value, or one for each box.

    centre = (centre_function(t) * gain + origin) * centre_scale
    half size = exp(size_function(s)) * prior * size_scale

    A function is a builtin without options, or ADD, SUB, MUL or DIV with its operand; RESHAPE is the identity.
    """

    centre_function: str = "RESHAPE"
    centre_operand: float = 0
    gain: Sequence[float] = (1,)
    origin: Sequence[float] = (0,)
    centre_scale: Sequence[float] = (1,)
    size_function: str = "RESHAPE"
    size_operand: float = 0
    prior: Sequence[float] = (1,)
    prior_function: str = ""  # If given, this builtin of s takes the place of `prior`.
    size_scale: Sequence[float] = (1,)


class ModelBuilder:
    """Operators run in the order in which they are added. A call that fails changes nothing."""

    def __init__(self) -> None:
        self._builder = _native.Builder()

    def add_buffer(self, name: str, values: bytes | Array) -> None:
        if isinstance(values, np.ndarray):
            values = values.astype(values.dtype.newbyteorder("<")).tobytes()
        self._builder.add_buffer(name, values)

    def add_tensor(
        self,
        name: str,
        shape: Sequence[int],
        dtype: DTypeLike = np.float32,
        *,
        buffer: str = "",
        scales: Sequence[float] = (),
        zero_points: Sequence[int] = (),
        axis: int = 0,
    ) -> int:
        """Returns its index. With a buffer it is a constant, and with scales and zero points it is quantized."""
        return self._builder.add_tensor(name, np.dtype(dtype).name, shape, scales, zero_points, axis, buffer)

    def add_operator(
        self, kind: str, inputs: Sequence[str], outputs: Sequence[str], /, **options: OperatorOption
    ) -> None:
        """An empty name leaves an input out."""
        self._builder.add_operator(kind, False, inputs, outputs, options)

    def add_custom_operator(
        self, kind: str, inputs: Sequence[str], outputs: Sequence[str], /, **options: OperatorOption
    ) -> None:
        self._builder.add_operator(kind, True, inputs, outputs, options)

    def add_box_decoding(
        self, encodings: Sequence[str], x: BoxAxis, y: BoxAxis, *, after_logistic: bool = False
    ) -> list[str]:
        """From the tensors tx, ty, tw and th, each float32 [1, N], to the names of x1, y1, x2 and y2."""
        return self._builder.add_box_decoding(x, y, after_logistic, encodings)

    def build(self, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
        """The contents of a .tflite file."""
        return self._builder.build(inputs, outputs)
