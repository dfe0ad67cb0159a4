"""Adds box decoding, top-k and non-max suppression to the trained network and converts it to .tflite."""

import numpy as np
import tensorflow as tf

# isort: split
from network import CELL_COUNT, INPUT_SIZE, LAYERS, TYPICAL_REACH, Weights, cell_centres, forward
from pictures import LABELS, Picture

CANDIDATE_COUNT = 40
MAX_DETECTIONS = 10
SCORE_THRESHOLD = 0.5
OVERLAP_THRESHOLD = 0.3

Outputs = tuple[tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor]


def decode_boxes(log_reach: tf.Tensor) -> tf.Tensor:
    with tf.name_scope("decode"):
        reach = tf.exp(log_reach, name="exp")
        offsets = tf.multiply(reach, np.array([-1, -1, 1, 1], np.float32) * TYPICAL_REACH, name="offsets")
        centres = np.tile(cell_centres(), 2).reshape(offsets.shape)
        return tf.reshape(tf.add(offsets, centres, name="corners"), [CELL_COUNT, 4], name="boxes")


def select_detections(class_logits: tf.Tensor, cell_boxes: tf.Tensor) -> Outputs:
    class_scores = tf.sigmoid(class_logits, name="head/scores")
    with tf.name_scope("select"):
        class_scores = tf.reshape(class_scores, [CELL_COUNT, len(LABELS)], name="class_scores")
        cell_scores = tf.reduce_max(class_scores, axis=1, name="best_score")
        cell_classes = tf.argmax(class_scores, axis=1, output_type=tf.int32, name="best_class")
        top_scores, top_cells = tf.math.top_k(cell_scores, CANDIDATE_COUNT, name="top_k")
        top_boxes = tf.gather(cell_boxes, top_cells, name="top_boxes")
        top_classes = tf.gather(cell_classes, top_cells, name="top_classes")
        kept, scores, count = tf.raw_ops.NonMaxSuppressionV5(
            boxes=top_boxes,
            scores=top_scores,
            max_output_size=MAX_DETECTIONS,
            iou_threshold=OVERLAP_THRESHOLD,
            score_threshold=SCORE_THRESHOLD,
            soft_nms_sigma=0.0,
            pad_to_max_output_size=True,
            name="nms",
        )
        # The batch axis is added to the indices: a RESHAPE after the cast would be quantized and blur the classes.
        kept = tf.reshape(kept, [1, MAX_DETECTIONS], name="kept")
        return (
            tf.gather(top_boxes, kept, name="boxes"),
            tf.cast(tf.gather(top_classes, kept, name="classes"), tf.float32, name="float_classes"),
            tf.reshape(scores, [1, MAX_DETECTIONS], name="scores"),
            tf.cast(tf.reshape(count, [1], name="count"), tf.float32, name="float_count"),
        )


def make_converter(weights: Weights) -> tf.lite.TFLiteConverter:
    def layer(name: str, features: tf.Tensor) -> tf.Tensor:
        features = LAYERS[name].convolve(features, weights[f"{name}/filter"], name)
        # The converter names a fused operator after its last part first, so that part gets the layer's name.
        if not LAYERS[name].hidden:
            return tf.nn.bias_add(features, weights[f"{name}/bias"], name=name)
        return tf.nn.relu6(tf.nn.bias_add(features, weights[f"{name}/bias"], name=f"{name}/bias"), name=name)

    def detect(picture: tf.Tensor) -> Outputs:
        class_logits, log_reach = forward(picture, layer)
        return select_detections(class_logits, decode_boxes(log_reach))

    graph = tf.function(detect).get_concrete_function(tf.TensorSpec([1, INPUT_SIZE, INPUT_SIZE, 3], name="picture"))
    # Without a trackable object the converter keeps the outputs in the order that `detect` returns them.
    return tf.lite.TFLiteConverter.from_concrete_functions([graph])


def convert_to_float(weights: Weights) -> bytes:
    """The model without quantization. Its input is float32 in 0..1."""
    return bytes(make_converter(weights).convert())


def convert_to_int8(weights: Weights, calibration: list[Picture]) -> bytes:
    """Calibration pictures span 0..255, so the uint8 input gets scale 1/255 and zero point 0: raw RGB bytes."""
    converter = make_converter(weights)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([picture.pixels[None] / np.float32(255)] for picture in calibration)
    converter.inference_input_type = tf.uint8
    return bytes(converter.convert())
