"""Measures a converted detector's precision and recall on held-out generated pictures, with LiteRT."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

# isort: split
from pictures import HELD_OUT_SEED, Bytes, Floats, Shape, random_pictures

HELD_OUT_COUNT = 1000
MATCH_IOU = 0.5


@dataclass(frozen=True)
class Detection:
    box: Floats
    class_index: int
    score: float


class Detector:
    def __init__(self, model: bytes) -> None:
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._interpreter.allocate_tensors()
        (self._input,) = self._interpreter.get_input_details()
        self.input_size = int(self._input["shape"][1])

    def detect(self, pixels: Bytes) -> list[Detection]:
        """Best score first. Reads the outputs by position, so a reordering by the converter cannot go unnoticed."""
        values = pixels if self._input["dtype"] == np.uint8 else pixels / np.float32(255)
        self._interpreter.set_tensor(self._input["index"], values[None])
        self._interpreter.invoke()
        boxes, classes, scores, count = (
            self._interpreter.get_tensor(output["index"])[0] for output in self._interpreter.get_output_details()
        )
        return [Detection(boxes[row], int(classes[row]), float(scores[row])) for row in range(int(count))]


def intersection_over_union(first: Floats, second: Floats) -> float:
    shared = np.prod((np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(min=0))
    return float(shared / (np.prod(first[2:] - first[:2]) + np.prod(second[2:] - second[:2]) - shared))


def count_matches(detections: list[Detection], shapes: list[Shape]) -> int:
    """Each detection in turn claims the unclaimed shape of its class that it overlaps most."""
    unclaimed = dict(enumerate(shapes))
    for detection in detections:
        overlaps = [
            (intersection_over_union(detection.box, shape.box), index)
            for index, shape in unclaimed.items()
            if shape.class_index == detection.class_index
        ]
        overlap, index = max(overlaps, default=(0.0, -1))
        if overlap >= MATCH_IOU:
            del unclaimed[index]
    return len(shapes) - len(unclaimed)


def accuracy_report(model: bytes) -> str:
    detector = Detector(model)
    matched = detected = present = 0
    for picture in random_pictures(HELD_OUT_SEED, HELD_OUT_COUNT, detector.input_size):
        detections = detector.detect(picture.pixels)
        matched += count_matches(detections, picture.shapes)
        detected += len(detections)
        present += len(picture.shapes)
    return (
        f"precision {matched / max(detected, 1):.3f} ({matched}/{detected}), "
        f"recall {matched / present:.3f} ({matched}/{present}) at IoU {MATCH_IOU} on {HELD_OUT_COUNT} pictures"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", default=Path(__file__).with_name("model.tflite"))
    print(accuracy_report(parser.parse_args().model.read_bytes()))


if __name__ == "__main__":
    main()
