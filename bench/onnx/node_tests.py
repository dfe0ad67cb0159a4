"""Runs the node tests that ship in the onnx package through `allot run`.

Usage: node_tests.py ALLOT [--only PATTERN] [--list] [OPTION...]   Further options go to `allot run`.
It fails on a wrong answer, a crash, a refusal that names no operator or type, or fewer than 750 passes in all.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

TESTS = Path(onnx.__file__).parent / "backend/test/data/node"
LEAST_PASSES = 750
# Their expected outputs wrap around, where the operator's specification says that results saturate.
WRAPPING = re.compile(r"test_qlinearmatmul_.D_int8_")
# What a refusal must say: an unsupported operator, a node and what it lacks, or an input's or output's type.
NAMES_ITS_CAUSE = re.compile(
    r"Unsupported op: \S+|(input|output|tensor) '.*': (the type \w+|a sequence).* is not supported"
    r"|node \w+\(.*(is not supported|there is no \w+ kernel|it is in training mode)"
)


def load(path: Path) -> Any:
    """An array that NumPy can save. For the types that it lacks, that is float32."""
    try:
        array = numpy_helper.to_array(onnx.load_tensor(path))
    except Exception:  # A sequence or an optional value, which Allot refuses by the model's declaration.
        return np.zeros(0, np.float32)
    if array.dtype == object:
        return np.char.encode(array.astype(str), "utf-8")
    return array if array.dtype.isbuiltin == 1 else array.astype(np.float32)


def agrees(actual: Any, expected: Any) -> bool:
    if actual.shape != expected.shape or actual.dtype.kind != expected.dtype.kind:
        return False
    if expected.dtype.kind != "f":
        return bool(np.array_equal(actual, expected)) and (actual.dtype == expected.dtype or actual.dtype.kind == "S")
    # The tolerances of onnx's own runner.
    return actual.dtype == expected.dtype and np.allclose(actual, expected, rtol=1e-3, atol=1e-7, equal_nan=True)


def run(allot: str, test: Path, options: list[str]) -> tuple[str, str]:
    data = test / "test_data_set_0"
    with tempfile.TemporaryDirectory() as folder:
        command = [allot, "run", str(test / "model.onnx"), "-q", "--output-dir", folder, *options]
        for i in range(len(list(data.glob("input_*.pb")))):
            np.save(f"{folder}/input_{i}.npy", load(data / f"input_{i}.pb"))
            command += ["--input", f"{folder}/input_{i}.npy"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
        message = " | ".join(line.partition("] ")[2] for line in done.stderr.splitlines())
        if done.returncode != 0:
            refused = done.returncode == 1 and NAMES_ITS_CAUSE.search(message)
            return "refused" if refused else "failed" if done.returncode == 1 else "crashed", message
        for i in range(len(list(data.glob("output_*.pb")))):
            actual, expected = np.load(f"{folder}/output_{i}.npy"), load(data / f"output_{i}.pb")
            if not agrees(actual, expected):
                if WRAPPING.match(test.name) and np.isin(actual[actual != expected], (-128, 127)).all():
                    return "disputed", "it differs only where Allot saturates"
                shown = (f"{each.dtype}{list(each.shape)} {each.ravel()[:6]}" for each in (actual, expected))
                return "wrong", f"output {i} is {', not '.join(shown)}"
    return "passed", ""


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("allot")
    parser.add_argument("--only", default="")
    parser.add_argument("--list", action="store_true", help="also those that are refused")
    arguments, options = parser.parse_known_args()
    counts: Counter[str] = Counter()
    for test in sorted(TESTS.iterdir()):
        if re.search(arguments.only, test.name):
            verdict, message = run(arguments.allot, test, options)
            counts[verdict] += 1
            if verdict != "passed" and (verdict != "refused" or arguments.list):
                print(f"{verdict}: {test.name}: {message}", flush=True)
    print(f"onnx {onnx.__version__}: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    enough = bool(arguments.only) or counts["passed"] >= LEAST_PASSES
    return 0 if enough and counts.keys() <= {"passed", "refused", "disputed"} else 1


if __name__ == "__main__":
    sys.exit(main())
