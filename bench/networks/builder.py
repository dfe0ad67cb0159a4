"""Builds int8 networks with random weights, layer by layer.

Each layer is also run in float32 on one random picture. That gives its shape, scales its weights so that values
neither die out nor grow with depth, and calibrates its output.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .writer import Array, ModelWriter

Pair = tuple[int, int]
Bounds = tuple[float, float]

LEAKY_SLOPE = 0.1
# The activations that an operator applies itself: their codes and bounds.
CLAMPS = {
    "linear": (schema.ActivationFunctionType.NONE, -np.inf, np.inf),
    "relu": (schema.ActivationFunctionType.RELU, 0, np.inf),
    "relu6": (schema.ActivationFunctionType.RELU6, 0, 6),
}
PADDINGS = {"same": schema.Padding.SAME, "valid": schema.Padding.VALID}
PROBABILITY = (0, 255 / 256)  # The range that the results of LOGISTIC and SOFTMAX must have.
WEIGHT_DEVIATION = 40  # In codes, as in a trained network that is quantized channel by channel.


@dataclass(frozen=True)
class Tensor:
    index: int
    values: Array

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])


def taps(values: Array, kernel: Pair, stride: int, padding: str, fill: float = 0) -> Iterator[Array]:
    """For each position in a sliding window, row by row, the input that it meets at every output pixel."""
    if padding == "same":
        totals = [
            max(0, k - (size % stride or stride)) for size, k in zip(values.shape[1:3], kernel, strict=True)
        ]
        values = np.pad(values, [(0, 0), *[(t // 2, t - t // 2) for t in totals], (0, 0)], constant_values=fill)
    height, width = values.shape[1] - kernel[0] + 1, values.shape[2] - kernel[1] + 1
    for y in range(kernel[0]):
        for x in range(kernel[1]):
            yield values[:, y : y + height : stride, x : x + width : stride]


def total(terms: Iterator[Array], combine: Callable[..., Any] = np.add) -> Array:
    result = next(terms).copy()
    for term in terms:
        combine(result, term, out=result)
    return result


def product(values: Array, weights: Array) -> Array:
    """Multiplies the last axis by weights of shape [outputs, inputs]."""
    rows = values.reshape(-1, values.shape[-1]) @ weights.T.astype(np.float32)
    return rows.reshape(*values.shape[:-1], -1)


class Network:
    """A network under construction. Convolutions end in `activation` unless they are given another.

    The activations are linear, relu, relu6, leaky and swish.
    """

    def __init__(self, size: int | Pair, activation: str = "relu", channels: int = 3) -> None:
        self.activation = activation
        self.parameters = 0
        self.multiply_adds = 0
        self.outputs: Sequence[Tensor] = ()
        self._random = np.random.default_rng(0)
        self.writer = ModelWriter()
        picture = self._random.integers(-128, 128, (1, *np.broadcast_to(size, 2), channels)).astype(np.float32) / 128
        self.input = self._tensor("input", picture, (-1, 127 / 128))

    def finish(self, *outputs: Tensor) -> "Network":
        self.outputs = outputs
        return self

    def serialize(self) -> bytes:
        return self.writer.serialize([self.input.index], [output.index for output in self.outputs])

    def conv(
        self,
        x: Tensor,
        channels: int,
        kernel: int | Pair = 1,
        stride: int = 1,
        activation: str | None = None,
        padding: str = "same",
    ) -> Tensor:
        window = (kernel, kernel) if isinstance(kernel, int) else kernel
        weights = self._weights(channels, *window, x.channels)
        by_tap = weights.reshape(channels, -1, x.channels).swapaxes(0, 1)
        sums = total(map(product, taps(x.values, window, stride, padding), by_tap))
        options = schema.Conv2DOptionsT(padding=PADDINGS[padding], strideW=stride, strideH=stride)
        return self._weighted("CONV_2D", options, x, weights, sums, activation)

    def depthwise(self, x: Tensor, kernel: int = 3, stride: int = 1) -> Tensor:
        weights = self._weights(1, kernel, kernel, x.channels)
        sums = total(map(np.multiply, taps(x.values, (kernel, kernel), stride, "same"), weights.reshape(kernel**2, -1)))
        options = schema.DepthwiseConv2DOptionsT(strideW=stride, strideH=stride, depthMultiplier=1)
        return self._weighted("DEPTHWISE_CONV_2D", options, x, weights, sums, None, axis=3)

    def dense(self, x: Tensor, channels: int, activation: str = "linear") -> Tensor:
        """A fully connected layer on all the values of `x`."""
        weights = self._weights(channels, x.values.size)
        sums = product(x.values.reshape(1, -1), weights)
        return self._weighted("FULLY_CONNECTED", schema.FullyConnectedOptionsT(), x, weights, sums, activation)

    def transposed_conv(self, x: Tensor) -> Tensor:
        """Doubles height and width with a 2x2 kernel."""
        _, height, width, channels = x.values.shape
        weights = self._weights(channels, 2, 2, channels)
        blocks = product(x.values, weights.reshape(-1, channels)).reshape(height, width, channels, 2, 2)
        sums = blocks.transpose(0, 3, 1, 4, 2).reshape(1, 2 * height, 2 * width, channels)
        stored, bias, values = self._normalize(x, weights, sums, axis=0)
        self.multiply_adds += height * width * weights.size
        inputs = [self.writer.integers(sums.shape), stored, x.index, bias]
        return self._emit("TRANSPOSE_CONV", inputs, values, schema.TransposeConvOptionsT(strideW=2, strideH=2))

    def batch_norm(self, x: Tensor) -> Tensor:
        """One that follows no convolution, and so stays a MUL and an ADD, with a ReLU."""
        gain = self._constant(self._random.uniform(0.8, 1.2, x.channels) / np.sqrt(np.mean(x.values**2)))
        return self.add(self._multiply(x, gain), self._constant(self._random.normal(0, 0.1, x.channels)), "relu")

    def add(self, a: Tensor, b: Tensor, activation: str = "linear") -> Tensor:
        return self._activated("ADD", [a.index, b.index], a.values + b.values, schema.AddOptionsT(), activation)

    def max_pool(self, x: Tensor, kernel: int, stride: int, padding: str = "same") -> Tensor:
        values = total(taps(x.values, (kernel, kernel), stride, padding, -np.inf), np.maximum)
        return self._pool("MAX_POOL_2D", x, values, (kernel, kernel), stride, padding)

    def average_pool(self, x: Tensor, kernel: int | Pair, stride: int, padding: str = "same") -> Tensor:
        window = (kernel, kernel) if isinstance(kernel, int) else kernel
        counts = total(taps(np.ones_like(x.values[..., :1]), window, stride, padding))
        values = total(taps(x.values, window, stride, padding)) / counts
        return self._pool("AVERAGE_POOL_2D", x, values, window, stride, padding)

    def global_pool(self, x: Tensor) -> Tensor:
        return self.average_pool(x, (x.values.shape[1], x.values.shape[2]), 1, "valid")

    def upsample(self, x: Tensor) -> Tensor:
        values = x.values.repeat(2, axis=1).repeat(2, axis=2)
        inputs = [x.index, self.writer.integers(values.shape[1:3])]
        return self._tie(self._emit("RESIZE_NEAREST_NEIGHBOR", inputs, values, schema.ResizeNearestNeighborOptionsT()), x)

    def concat(self, *parts: Tensor) -> Tensor:
        """Joins channels. Probabilities must pass through `requantize` first."""
        values = np.concatenate([part.values for part in parts], axis=-1)
        options = schema.ConcatenationOptionsT(axis=3)
        return self._tie(self._emit("CONCATENATION", [part.index for part in parts], values, options), *parts)

    def halves(self, x: Tensor) -> list[Tensor]:
        parts = [self._tie(self._tensor("split", values), x) for values in np.split(x.values, 2, axis=-1)]
        inputs = [self.writer.integers(3), x.index]
        self.writer.operator("SPLIT", inputs, [part.index for part in parts], schema.SplitOptionsT(numSplits=2))
        return parts

    def requantize(self, x: Tensor) -> Tensor:
        return self._emit("QUANTIZE", [x.index], x.values)

    def sigmoid(self, x: Tensor) -> Tensor:
        return self._emit("LOGISTIC", [x.index], 0.5 + 0.5 * np.tanh(0.5 * x.values), bounds=PROBABILITY)

    def softmax(self, x: Tensor) -> Tensor:
        powers = np.exp(x.values - x.values.max())
        return self._emit("SOFTMAX", [x.index], powers / powers.sum(), schema.SoftmaxOptionsT(beta=1), PROBABILITY)

    def _tensor(self, name: str, values: Array, bounds: Bounds | None = None) -> Tensor:
        low, high = bounds or (float(values.min()), float(values.max()))
        return Tensor(self.writer.activation(name, values.shape, low, high), values)

    def _tie(self, result: Tensor, *sources: Tensor) -> Tensor:
        self.writer.share_range([tensor.index for tensor in (result, *sources)])
        return result

    def _emit(
        self, kind: str, inputs: Sequence[int], values: Array, options: Any = None, bounds: Bounds | None = None
    ) -> Tensor:
        result = self._tensor(kind.lower(), values, bounds)
        self.writer.operator(kind, inputs, [result.index], options)
        return result

    def _activated(self, kind: str, inputs: Sequence[int], values: Array, options: Any, activation: str) -> Tensor:
        if activation == "swish":
            x = self._emit(kind, inputs, values, options)
            return self._multiply(x, self.sigmoid(x))
        if activation == "leaky":
            x = self._emit(kind, inputs, values, options)
            leaked = np.maximum(values, LEAKY_SLOPE * values)
            return self._emit("LEAKY_RELU", [x.index], leaked, schema.LeakyReluOptionsT(LEAKY_SLOPE))
        options.fusedActivationFunction, low, high = CLAMPS[activation]
        return self._emit(kind, inputs, values.clip(low, high), options)

    def _multiply(self, a: Tensor, b: Tensor) -> Tensor:
        return self._emit("MUL", [a.index, b.index], a.values * b.values, schema.MulOptionsT())

    def _pool(self, kind: str, x: Tensor, values: Array, window: Pair, stride: int, padding: str) -> Tensor:
        options = schema.Pool2DOptionsT(PADDINGS[padding], stride, stride, window[1], window[0])
        return self._tie(self._emit(kind, [x.index], values, options), x)

    def _constant(self, values: Array) -> Tensor:
        scale = np.abs(values).max(keepdims=True) / 127
        codes = np.rint(values / scale).astype(np.int8)
        self.parameters += values.size
        return Tensor(self.writer.weights(codes, scale), (codes * scale).astype(np.float32))

    def _weights(self, *shape: int) -> Array:
        values = self._random.standard_normal(shape, np.float32)
        values *= WEIGHT_DEVIATION
        return values.clip(-127, 127, out=values).astype(np.int8)

    def _normalize(self, x: Tensor, weights: Array, sums: Array, axis: int) -> tuple[int, int, Array]:
        """Stores the weights, scaled so that the results are near 1, and a bias. Also returns those results."""
        channels = sums.shape[-1]
        # Not every runtime takes a fully connected layer with a scale for each channel.
        gains = self._random.uniform(0.8, 1.2, channels if weights.ndim == 4 else 1)
        scales = (gains / np.sqrt(np.mean(sums**2))).astype(np.float32)
        bias = self._random.normal(0, 0.3, channels).astype(np.float32)
        self.parameters += weights.size + channels
        stored = self.writer.weights(weights, scales, axis)
        return stored, self.writer.bias(bias, x.index, scales), sums * scales + bias

    def _weighted(
        self, kind: str, options: Any, x: Tensor, weights: Array, sums: Array, activation: str | None, axis: int = 0
    ) -> Tensor:
        stored, bias, values = self._normalize(x, weights, sums, axis)
        self.multiply_adds += sums.size // sums.shape[-1] * weights.size
        return self._activated(kind, [x.index, stored, bias], values, options, activation or self.activation)
