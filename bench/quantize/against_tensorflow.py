"""Quantizes the example detector with Allot and with TensorFlow's converter, and measures both with `allot eval`.

Both start from float.tflite and get the same calibration pictures.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from tensorflow.lite.python import convert
from tensorflow.lite.python.optimize import calibrator

# isort: split
from allot_command import ROOT, allot

EXAMPLE = ROOT / "examples/shapes_detector"


def quantize_with_tensorflow(model: Path, pictures: Path) -> bytes:
    """The steps that TFLiteConverter takes once it has the float model."""
    samples = [[np.asarray(Image.open(path))[None] / np.float32(255)] for path in sorted(pictures.iterdir())]
    return bytes(convert.mlir_quantize(calibrator.Calibrator(model.read_bytes()).calibrate(lambda: iter(samples))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", default="5000", help="how many to measure on")
    count = parser.parse_args().pictures
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-B", EXAMPLE / "write_data.py", folder, "--validation", count], check=True)
        original, calibration = EXAMPLE / "float.tflite", folder / "calibration"
        models = {"float32": original, "TensorFlow's converter": folder / "tensorflow.tflite"}
        models["TensorFlow's converter"].write_bytes(quantize_with_tensorflow(original, calibration))
        for method in ("min-max", "percentile", "kl"):
            path = models[f"Allot, {method}"] = folder / f"{method}.tflite"
            flags = ["--quantize", "int8", "--calibration", calibration, "--method", method]
            allot("convert", original, "-o", path, *flags)
        results = allot("eval", *models.values(), "--data", folder / "validation")["results"]
    print("| Model | mAP 0.5:0.95 | mAP 0.5 |\n|---|---|---|")
    for title, result in zip(models, results, strict=True):
        print(f"| {title} | {result['map']:.2%} | {result['map_50']:.2%} |")


if __name__ == "__main__":
    main()
