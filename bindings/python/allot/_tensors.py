"""Tensors as NumPy and LiteRT have them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native

Array = np.ndarray[Any, np.dtype[Any]]

_STAND_INS: dict[str, type[np.generic]] = {
    "string": np.bytes_,
    "resource": np.object_,
    "variant": np.object_,
    "bfloat16": np.uint16,  # Its bits, since NumPy has no such type.
}


def scalar_type(facts: _native.TensorFacts) -> type[np.generic]:
    return _STAND_INS.get(facts["type"]) or np.dtype(facts["type"]).type


def details(facts: _native.TensorFacts, index: int, shape: Sequence[int] | None = None) -> dict[str, Any]:
    scales, zero_points = facts["scales"], facts["zero_points"]
    shape = facts["shape"] if shape is None else shape
    return {
        "name": facts["name"],
        "index": index,
        "shape": np.array(shape, np.int32),
        # Where the file leaves no dimension open, it follows the shape.
        "shape_signature": np.array(facts["shape_signature"] if -1 in facts["shape_signature"] else shape, np.int32),
        "dtype": scalar_type(facts),
        "quantization": (scales[0], zero_points[0]) if len(scales) == 1 else (0.0, 0),
        "quantization_parameters": {
            "scales": np.array(scales, np.float32),
            "zero_points": np.array(zero_points, np.int32),
            "quantized_dimension": facts["axis"],
            "block_size": 0,
        },
        "sparsity_parameters": {},
    }


def to_array(facts: _native.TensorFacts, values: bytearray | list[bytes]) -> Array:
    if isinstance(values, list):
        return np.array(values, object).reshape(facts["shape"])
    return np.frombuffer(values, np.int32 if facts["type"] == "resource" else scalar_type(facts)).reshape(
        facts["shape"]
    )


class Input:
    """An input's values, in memory that Python owns and that kernels read in place."""

    def __init__(self, facts: _native.TensorFacts, shape: Sequence[int]) -> None:
        self.name = facts["name"]
        self.holds_strings = facts["type"] == "string"
        if self.holds_strings:
            self.values: Array = np.full(shape, b"", object)
            return
        dtype = np.dtype(scalar_type(facts))
        size = math.prod(shape) * dtype.itemsize
        self._bytes = np.zeros(size + _native.BUFFER_TAIL, np.uint8)
        self.values = self._bytes[:size].view(dtype).reshape(shape)

    def assign(self, value: ArrayLike) -> None:
        array = np.asarray(value)
        fits = array.dtype.kind in "SUO" if self.holds_strings else array.dtype.type is self.values.dtype.type
        if not fits:
            wanted = "strings" if self.holds_strings else self.values.dtype
            raise _native.Error(f"the value is {array.dtype}, but input {self.name!r} takes {wanted}")
        if array.shape != self.values.shape:
            raise _native.Error(
                f"the value's shape is {list(array.shape)}, but input {self.name!r} has {list(self.values.shape)}"
            )
        self.values[...] = array

    def for_run(self) -> Array | list[bytes]:
        if not self.holds_strings:
            return self._bytes
        if not all(isinstance(text, str | bytes) for text in self.values.flat):
            raise _native.Error(f"input {self.name!r} takes strings or bytes")
        return [text.encode() if isinstance(text, str) else bytes(text) for text in self.values.flat]
