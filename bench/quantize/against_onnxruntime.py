"""Quantizes an ImageNet classifier to int8 with Allot and with ONNX Runtime, and measures how close each stays.

The samples are seeded crops of scikit-image's photographs. No photograph serves both for calibration and for the test.
"""

import argparse
import importlib.util
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from onnxruntime import quantization
from PIL import Image

# isort: split
from allot_command import allot

Floats = NDArray[np.float32]

CALIBRATION = ["astronaut.png", "coffee.png", "motorcycle_left.png", "coins.png", "grass.png"]
TEST = ["chelsea.png", "rocket.jpg", "camera.png", "ihc.png", "brick.png"]
CROPS = 20  # Of each photograph.
SIDE = 224
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def crops(names: list[str]) -> Floats:
    package = importlib.util.find_spec("skimage")
    assert package and package.origin, "scikit-image is not installed"
    rng = np.random.default_rng(1)
    samples = []
    for name in names:
        photograph = Image.open(Path(package.origin).with_name("data") / name).convert("RGB")
        for _ in range(CROPS):
            side = min(photograph.size) * rng.uniform(0.5, 1)
            left, top = (rng.uniform(0, length - side) for length in photograph.size)
            crop = photograph.resize((SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, left + side, top + side))
            pixels = np.asarray(crop)[:, :: rng.choice([-1, 1])]
            samples.append(((pixels / 255 - MEAN) / STD).transpose(2, 0, 1)[None])
    return np.ascontiguousarray(samples, np.float32)


def onnx_logits(model: Path, samples: Floats) -> Floats:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.x64quantprecision", "1")  # Without VNNI, its fastest sums saturate.
    session = onnxruntime.InferenceSession(model, options)
    return np.concatenate([session.run(None, {session.get_inputs()[0].name: sample})[0] for sample in samples])


def litert_logits(model: Path, samples: Floats) -> Floats:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    logits = []
    for sample in samples:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample)
        interpreter.invoke()
        logits.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
    return np.concatenate(logits)


class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, model: Path, samples: Floats) -> None:
        name = onnxruntime.InferenceSession(model).get_inputs()[0].name
        self._feeds = ({name: sample} for sample in samples)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def row(name: str, logits: Floats, reference: Floats) -> str:
    cosines = (logits * reference).sum(1) / np.linalg.norm(logits, axis=1) / np.linalg.norm(reference, axis=1)
    same = np.mean(logits.argmax(1) == reference.argmax(1))
    return f"| {name} | {cosines.mean():.5f} | {cosines.min():.5f} | {same:.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an .onnx file that takes [1, 3, 224, 224]")
    model = parser.parse_args().model
    calibration, test = crops(CALIBRATION), crops(TEST)
    reference = onnx_logits(model, test)
    rows = ["| Quantizer | Mean cosine | Least cosine | Same top-1 |", "|---|---|---|---|"]
    with tempfile.TemporaryDirectory() as name:
        samples, ours, theirs = (Path(name, file) for file in ("samples.npy", "int8.tflite", "int8.onnx"))
        np.save(samples, calibration)
        for method in ("min-max", "percentile", "kl"):
            allot("convert", model, "-o", ours, "--quantize", "int8", "--calibration", samples, "--method", method)
            rows.append(row(f"Allot, {method}", litert_logits(ours, test), reference))
        for method in ("MinMax", "Percentile", "Entropy"):
            chosen = quantization.CalibrationMethod[method]
            reader = Reader(model, calibration)
            quantization.quantize_static(model, theirs, reader, per_channel=True, calibrate_method=chosen)
            rows.append(row(f"ONNX Runtime, {method}", onnx_logits(theirs, test), reference))
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
