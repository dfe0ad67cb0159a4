"""Trains the shapes detector on generated pictures, converts it to int8 and measures the result."""

import argparse
import math
from pathlib import Path

import numpy as np
import tensorflow as tf

# isort: split
from convert import convert_to_float, convert_to_int8
from evaluate import accuracy_report
from network import CELL_COUNT, INPUT_SIZE, LAYERS, TYPICAL_REACH, Weights, cell_centres, forward
from pictures import LABELS, TRAINING_SEED, Floats, Picture, random_pictures

BATCH_SIZE = 32
CALIBRATION_COUNT = 300
PEAK_LEARNING_RATE = 5e-3
WARM_UP_STEPS = 100
NORMALISATION_EPSILON = 1e-3
NORMALISATION_MOMENTUM = 0.98
INITIAL_CLASS_LOGIT = -4.0  # Nearly every cell is background.
HEAT_SPREAD = 0.17  # Standard deviation of a shape's heat, as a fraction of its box.
MIN_BOX_HEAT = 0.15  # Cooler cells never pass the score threshold, so they need not learn a box.
MAX_IDLE_LOG_REACH = 1.0


class TrainableLayer(tf.Module):  # type: ignore[misc]
    def __init__(self, name: str, rng: np.random.Generator) -> None:
        super().__init__()
        self.layer_name = name
        self.convolution = LAYERS[name]
        shape, outputs = self.convolution.filter_shape, self.convolution.outputs
        self.filter = tf.Variable(rng.normal(0, 0.05, shape), dtype=tf.float32)
        self.bias = tf.Variable(tf.fill([outputs], INITIAL_CLASS_LOGIT if name == "head/classes" else 0.0))
        if self.convolution.hidden:
            self.gain = tf.Variable(tf.ones(outputs))
            self.mean = tf.Variable(tf.zeros(outputs), trainable=False)
            self.variance = tf.Variable(tf.ones(outputs), trainable=False)

    def __call__(self, features: tf.Tensor) -> tf.Tensor:
        features = self.convolution.convolve(features, self.filter, self.layer_name)
        if not self.convolution.hidden:
            return features + self.bias
        features, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            features, self.gain, self.bias, epsilon=NORMALISATION_EPSILON
        )
        self.mean.assign_add((1 - NORMALISATION_MOMENTUM) * (mean - self.mean))
        self.variance.assign_add((1 - NORMALISATION_MOMENTUM) * (variance - self.variance))
        return tf.nn.relu6(features)

    def folded_weights(self) -> Weights:
        filters, bias = self.filter, self.bias
        if self.convolution.hidden:
            scale = self.gain * tf.math.rsqrt(self.variance + NORMALISATION_EPSILON)
            filters = filters * (scale[:, None] if self.convolution.depthwise else scale)
            bias = bias - self.mean * scale
        return {f"{self.layer_name}/filter": filters.numpy(), f"{self.layer_name}/bias": bias.numpy()}


def cell_targets(picture: Picture) -> tuple[Floats, Floats]:
    """Each cell's heat per class, 1 at the cell nearest a box's centre, and its log reach to that box's edges."""
    centres = cell_centres()
    heat = np.zeros((CELL_COUNT, len(LABELS)), np.float32)
    log_reach = np.zeros((CELL_COUNT, 4), np.float32)
    for shape in picture.shapes:
        low, high = shape.box[:2], shape.box[2:]
        distance = np.square((centres - (low + high) / 2) / (HEAT_SPREAD * (high - low))).sum(axis=1)
        shape_heat = np.exp((distance.min() - distance) / 2)
        reach = np.concatenate([centres - low, high - centres], axis=1)
        owned = (shape_heat > heat.max(axis=1)) & (reach.min(axis=1) > 0.01)
        heat[owned] = 0
        heat[owned, shape.class_index] = shape_heat[owned]
        log_reach[owned] = np.log(reach[owned] / TYPICAL_REACH)
    return heat, log_reach


def detection_loss(logits: tf.Tensor, log_reach: tf.Tensor, heat: tf.Tensor, true_log_reach: tf.Tensor) -> tf.Tensor:
    logits, log_reach = tf.reshape(logits, heat.shape), tf.reshape(log_reach, true_log_reach.shape)
    # Quality focal loss: cells that are already right, mostly background, count for little.
    class_loss = tf.nn.sigmoid_cross_entropy_with_logits(heat, logits) * tf.square(heat - tf.sigmoid(logits))
    cell_heat = tf.reduce_max(heat, axis=-1, keepdims=True)
    box_weight = tf.where(cell_heat > MIN_BOX_HEAT, cell_heat, 0.0)
    box_loss = 0.25 * box_weight * tf.abs(log_reach - true_log_reach)
    # Background cells share the int8 range of EXP's output, so one wild value there would coarsen every box.
    range_loss = 0.05 * tf.nn.relu(log_reach - MAX_IDLE_LOG_REACH) * tf.cast(box_weight == 0, tf.float32)
    return (tf.reduce_sum(class_loss) + tf.reduce_sum(box_loss + range_loss)) / tf.reduce_sum(box_weight)


def learning_rate(step: int, steps: int) -> float:
    return PEAK_LEARNING_RATE * min(1, step / WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2


def train(pictures: list[Picture], steps: int) -> Weights:
    rng = np.random.default_rng([TRAINING_SEED, 1])
    layers = {name: TrainableLayer(name, rng) for name in LAYERS}
    variables = [variable for layer in layers.values() for variable in layer.trainable_variables]
    optimizer = tf.keras.optimizers.AdamW(weight_decay=0.05)
    heat, log_reach = (np.stack(part) for part in zip(*map(cell_targets, pictures), strict=True))

    def descend(pixels: tf.Tensor, heat: tf.Tensor, true_log_reach: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            outputs = forward(tf.cast(pixels, tf.float32) / 255, lambda name, features: layers[name](features))
            loss = detection_loss(*outputs, heat, true_log_reach)
        optimizer.apply(tape.gradient(loss, variables), variables)
        return loss

    compiled_descend = tf.function(descend)
    for step in range(1, steps + 1):
        batch = rng.integers(len(pictures), size=BATCH_SIZE)
        # Swapping and inverting colours gives new pictures with the same targets.
        pixels = np.stack([pictures[index].pixels for index in batch])[..., rng.permutation(3)]
        optimizer.learning_rate = learning_rate(step, steps)
        loss = compiled_descend(255 - pixels if step % 2 else pixels, heat[batch], log_reach[batch])
        if step % 250 == 0:
            print(f"step {step}/{steps}: loss {float(loss):.3f}", flush=True)
    return {name: values for layer in layers.values() for name, values in layer.folded_weights().items()}


def write_and_measure(model: bytes, path: Path) -> None:
    path.write_bytes(model)
    print(f"{path.name}: {len(model)} bytes, {accuracy_report(model)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4500, help="training steps")
    parser.add_argument("--pictures", type=int, default=12000, help="size of the training set")
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("model.tflite"), help="the int8 model")
    parser.add_argument("--float-output", type=Path, help="also write the model without quantization")
    arguments = parser.parse_args()

    # One thread fixes the order of float sums, which makes a run repeatable.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

    pictures = random_pictures(TRAINING_SEED, arguments.pictures, INPUT_SIZE)
    weights = train(pictures, arguments.steps)
    write_and_measure(convert_to_int8(weights, pictures[:CALIBRATION_COUNT]), arguments.output)
    if arguments.float_output:
        write_and_measure(convert_to_float(weights), arguments.float_output)


if __name__ == "__main__":
    main()
