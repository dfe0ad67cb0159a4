"""The detector's layers, written once for both training and conversion."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

# isort: split
from pictures import LABELS, Floats

INPUT_SIZE = 96
GRID_SIZE = 12
CELL_COUNT = GRID_SIZE * GRID_SIZE
TYPICAL_REACH = 0.125  # The distance from a cell's centre to a box edge that a head output of zero stands for.


@dataclass(frozen=True)
class Convolution:
    kernel: int
    inputs: int
    outputs: int
    stride: int = 1
    depthwise: bool = False
    hidden: bool = True  # Hidden layers have batch normalisation and ReLU6.

    @property
    def filter_shape(self) -> tuple[int, int, int, int]:
        return (self.kernel, self.kernel, self.inputs, 1 if self.depthwise else self.outputs)

    def convolve(self, features: tf.Tensor, filters: tf.Tensor, name: str) -> tf.Tensor:
        operation = tf.nn.depthwise_conv2d if self.depthwise else tf.nn.conv2d
        return operation(features, filters, [1, self.stride, self.stride, 1], "SAME", name=f"{name}/filter")


LAYERS = {
    "backbone/conv1": Convolution(3, 3, 16, stride=2),  # 48x48
    "backbone/conv2": Convolution(3, 16, 32, stride=2),  # 24x24
    "backbone/conv3": Convolution(3, 32, 48, stride=3),  # 8x8
    "backbone/conv4": Convolution(3, 48, 48),
    "backbone/depthwise": Convolution(3, 48, 48, depthwise=True),
    "backbone/pointwise": Convolution(1, 48, 64),
    "neck/reduce": Convolution(3, 64, 32),
    "neck/lateral": Convolution(3, 32, 32, stride=2),  # 12x12
    "head/conv": Convolution(3, 32, 48),
    "head/classes": Convolution(1, 48, len(LABELS), hidden=False),
    "head/reach": Convolution(1, 48, 4, hidden=False),
}

# Trained parameters, with batch normalisation folded in: "<layer>/filter" and "<layer>/bias".
Weights = dict[str, Floats]


def cell_centres() -> Floats:
    """[CELL_COUNT, 2] as (y, x) fractions of the picture."""
    steps = (np.arange(GRID_SIZE) + 0.5) / GRID_SIZE
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(CELL_COUNT, 2).astype(np.float32)


def forward(pictures: tf.Tensor, layer: Callable[[str, tf.Tensor], tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
    """Maps pictures in 0..1 to each cell's class logits and the logarithm of its reach to the four box edges."""
    fine = layer("backbone/conv2", layer("backbone/conv1", pictures))
    coarse = fine
    for name in ("backbone/conv3", "backbone/conv4", "backbone/depthwise", "backbone/pointwise", "neck/reduce"):
        coarse = layer(name, coarse)
    # 8x8 to 12x12 on purpose: the RK3588 NPU resizes by whole factors only, so this layer goes to the GPU.
    enlarged = tf.raw_ops.ResizeBilinear(
        images=coarse, size=[GRID_SIZE, GRID_SIZE], half_pixel_centers=True, name="neck/up"
    )
    features = layer("head/conv", tf.add(enlarged, layer("neck/lateral", fine), name="neck/merge"))
    return layer("head/classes", features), layer("head/reach", features)
