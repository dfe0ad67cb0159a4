"""Writes an int8 .tflite file of one graph. Scales are settled last, since a later operator may tie two together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

Array = np.ndarray[Any, np.dtype[Any]]

ELEMENT_TYPES = {"int8": schema.TensorType.INT8, "int32": schema.TensorType.INT32, "float32": schema.TensorType.FLOAT32}


@dataclass
class Range:
    """The real values that the 256 codes of some tensors span."""

    low: float
    high: float
    tensors: list[int]

    @property
    def scale(self) -> float:
        return (self.high - self.low) / 255

    @property
    def zero_point(self) -> int:
        return round(-128 - self.low / self.scale)


@dataclass(frozen=True)
class Bias:
    tensor: int
    values: Array
    input: int
    weight_scales: Array


class ModelWriter:
    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._buffers = [schema.BufferT()]
        self._operators: list[Any] = []
        self._codes: list[int] = []
        self._ranges: dict[int, Range] = {}
        self._biases: list[Bias] = []

    def activation(self, name: str, shape: Sequence[int], low: float, high: float) -> int:
        index = self._tensor(name, shape)
        self._ranges[index] = Range(min(low, 0), max(high, 1e-3), [index])
        return index

    def integers(self, values: int | Sequence[int]) -> int:
        index = self._tensor("integers", np.shape(values))
        self._store(index, np.array(values, np.int32))
        return index

    def real(self, value: float) -> int:
        index = self._tensor("real", ())
        self._store(index, np.array(value, np.float32))
        return index

    def unquantized(self, name: str, shape: Sequence[int], element_type: str) -> int:
        index = self._tensor(name, shape)
        self._tensors[index].type = ELEMENT_TYPES[element_type]
        return index

    def weights(self, codes: Array, scales: Array, axis: int = 0) -> int:
        index = self._tensor("weights", codes.shape)
        self._store(index, codes)
        self._quantize(index, scales, axis=axis)
        return index

    def bias(self, values: Array, layer_input: int, weight_scales: Array) -> int:
        index = self._tensor("bias", values.shape)
        self._biases.append(Bias(index, values, layer_input, weight_scales))
        return index

    def operator(self, kind: str, inputs: Sequence[int], outputs: Sequence[int], options: Any = None) -> None:
        code = getattr(schema.BuiltinOperator, kind)
        if code not in self._codes:
            self._codes.append(code)
        operator = schema.OperatorT(self._codes.index(code), list(inputs), list(outputs), builtinOptions=options)
        if options is not None:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._operators.append(operator)

    def share_range(self, tensors: Sequence[int]) -> None:
        """Gives the tensors, and all that are tied to them already, one scale and zero point."""
        ranges = [self._ranges[tensor] for tensor in tensors]
        members = sorted({tensor for each in ranges for tensor in each.tensors})
        shared = Range(min(each.low for each in ranges), max(each.high for each in ranges), members)
        self._ranges.update(dict.fromkeys(members, shared))

    def serialize(self, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
        for index, span in self._ranges.items():
            self._quantize(index, np.array([span.scale]), span.zero_point)
        for bias in self._biases:
            scales = self._ranges[bias.input].scale * bias.weight_scales
            self._store(bias.tensor, np.rint(bias.values / scales).astype(np.int32))
            self._quantize(bias.tensor, scales)
        model = schema.ModelT(
            version=3,
            operatorCodes=[schema.OperatorCodeT(min(code, 127), builtinCode=code) for code in self._codes],
            subgraphs=[schema.SubGraphT(self._tensors, list(inputs), list(outputs), self._operators, "main")],
            buffers=self._buffers,
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _tensor(self, name: str, shape: Sequence[int]) -> int:
        index = len(self._tensors)
        self._tensors.append(schema.TensorT(list(shape), schema.TensorType.INT8, name=f"{name}_{index}"))
        return index

    def _store(self, index: int, values: Array) -> None:
        self._tensors[index].type = ELEMENT_TYPES[values.dtype.name]
        self._tensors[index].buffer = len(self._buffers)
        self._buffers.append(schema.BufferT(values.reshape(-1).view(np.uint8)))

    def _quantize(self, index: int, scales: Array, zero_point: int = 0, axis: int = 0) -> None:
        self._tensors[index].quantization = schema.QuantizationParametersT(
            scale=scales.astype(np.float32),
            zeroPoint=np.full(scales.size, zero_point, np.int64),
            quantizedDimension=axis,
        )
