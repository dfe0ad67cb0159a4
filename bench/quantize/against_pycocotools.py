"""Holds the mAP of `allot eval` against pycocotools', on seeded random detections and labels.

The model reads its detections from the picture: a row of two pixels has a box, a class and a score. So the whole
command is checked, with COCO's labels and with YOLO's.
"""

import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

# isort: split
from allot_command import allot

Records = list[dict[str, Any]]

WIDTH, ROWS = 2, 320  # More rows than the 100 detections that count for a class.
CATEGORY_IDS = [2, 3, 7, 11]
SIZE = np.array([WIDTH, ROWS, WIDTH, ROWS])


def make_model() -> bytes:
    def detect(picture: tf.Tensor) -> tuple[tf.Tensor, ...]:
        rows = tf.reshape(picture, [1, ROWS, 6])
        count = tf.reduce_sum(tf.sign(rows[..., 5]), axis=1)
        return rows[..., :4] / 256, rows[..., 4], rows[..., 5] / 256, count

    graph = tf.function(detect).get_concrete_function(tf.TensorSpec([1, ROWS, WIDTH, 3]))
    return bytes(tf.lite.TFLiteConverter.from_concrete_functions([graph]).convert())


def write_picture(rng: np.random.Generator, image: int, folder: Path, crowds: float) -> tuple[Records, Records]:
    """Returns its objects and its detections."""
    objects = [
        {
            "image_id": image,
            "category_id": int(rng.choice(CATEGORY_IDS[:3])),
            "bbox": (np.concatenate([rng.uniform(0, 0.5, 2), rng.uniform(0.1, 0.5, 2)]) * SIZE).tolist(),
            "iscrowd": int(rng.random() < crowds),
            "area": 1,
        }
        for _ in range(rng.integers(0, 8))
    ]
    rows, detections = np.zeros((ROWS, 6), np.uint8), []
    for row in range(ROWS if rng.random() < 0.05 else rng.integers(0, 14)):
        near = objects[rng.integers(len(objects))] if objects and rng.random() < 0.8 else None
        box = np.array(near["bbox"]) / SIZE + rng.normal(0, 0.015, 4) if near else rng.uniform(0.1, 0.5, 4)
        x, y, width, height = np.clip(box * 256, [0, 0, 1, 1], 127).astype(int).tolist()
        category = near["category_id"] if near and rng.random() < 0.9 else int(rng.choice(CATEGORY_IDS))
        score = int(rng.integers(1, 256))  # With ties, as a quantized model has them.
        rows[row] = y, x, y + height, x + width, CATEGORY_IDS.index(category), score
        bbox = (np.array([x, y, width, height]) / 256 * SIZE).tolist()
        detections.append({"image_id": image, "category_id": category, "bbox": bbox, "score": score / 256})
    Image.fromarray(rows.reshape(ROWS, WIDTH, 3)).save(folder / f"{image:03}.png")
    return objects, detections


def yolo_line(annotation: dict[str, Any]) -> str:
    x, y, width, height = np.array(annotation["bbox"]) / SIZE
    return f"{CATEGORY_IDS.index(annotation['category_id'])} {x + width / 2} {y + height / 2} {width} {height}\n"


def compare(model: Path, seed: int, folder: Path) -> float:
    """Odd seeds have YOLO's labels, and even ones COCO's, with crowds."""
    rng, is_yolo, images = np.random.default_rng(seed), seed % 2 == 1, range(1, 61)
    annotations, detections = [], []
    for image in images:
        objects, found = write_picture(rng, image, folder, crowds=0 if is_yolo else 0.1)
        annotations += objects
        detections += found
        if is_yolo:
            (folder / f"{image:03}.txt").write_text("".join(map(yolo_line, objects)))
    labels = (folder.parent if is_yolo else folder) / "labels.json"
    document = {
        "info": {},
        "images": [{"id": image, "file_name": f"{image:03}.png"} for image in images],
        "annotations": [annotation | {"id": number} for number, annotation in enumerate(annotations, 1)],
        "categories": [{"id": each, "name": f"thing {each}"} for each in CATEGORY_IDS],
    }
    labels.write_text(json.dumps(document))
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(labels)
        oracle = COCOeval(truth, truth.loadRes(detections), "bbox")
        oracle.evaluate()
        oracle.accumulate()
        oracle.summarize()
    report = allot("eval", model, "--data", folder, "--mean", 0, "--std", 1)
    ours = np.array([report["results"][0][key] for key in ("map", "map_50")])
    print(f"seed {seed}, {report['truth']}: Allot {ours}, pycocotools {oracle.stats[:2]}")
    return float(np.abs(ours - oracle.stats[:2]).max())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        model = Path(name, "model.tflite")
        model.write_bytes(make_model())
        largest = max(compare(model, seed, Path(tempfile.mkdtemp(dir=name))) for seed in range(10))
    print(f"The largest difference is {largest:.1e}")
    sys.exit(largest > 0.001)


if __name__ == "__main__":
    main()
