"""Holds Allot against ONNX Runtime on the exports of export.py, and their conversions against LiteRT.

Usage: real_models.py MODEL.onnx... [--threads N] [--rounds N]   with the Python package allot on the path.
Errors are fractions of the output's range. Times are medians of turns that the two engines take one after the other.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import allot
import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter

TOLERANCE = 1e-3
TOKENS = 128


def inputs_for(peer: Any) -> dict[str, Any]:
    random = np.random.default_rng(0)
    feeds: dict[str, Any] = {}
    for each in peer.get_inputs():
        shape = [size if isinstance(size, int) else TOKENS if axis else 1 for axis, size in enumerate(each.shape)]
        if each.type == "tensor(float)":
            feeds[each.name] = random.random(shape, np.float32)
        else:
            feeds[each.name] = random.integers(0, 2 if "mask" in each.name or "type" in each.name else 250, shape)
    return feeds


def runner(interpreter: Any, feeds: dict[str, Any]) -> Callable[[], Any]:
    indices = {details["name"]: details["index"] for details in interpreter.get_input_details()}
    for name, values in feeds.items():
        interpreter.resize_tensor_input(indices[name], values.shape)
    interpreter.allocate_tensors()
    output = interpreter.get_output_details()[0]["index"]

    def run() -> Any:
        for name, values in feeds.items():
            interpreter.set_tensor(indices[name], values)
        interpreter.invoke()
        return interpreter.get_tensor(output)

    return run


def median_ms(engines: list[Callable[[], Any]], rounds: int) -> list[float]:
    times: list[list[float]] = [[] for _ in engines]
    for _ in range(rounds):
        for engine, taken in zip(engines, times, strict=True):
            time.sleep(0.05)  # So that the other engine's threads stop spinning.
            engine()
            for _ in range(3):
                start = time.perf_counter()
                engine()
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) * 1000 for taken in times]


def measure(path: Path, command: str, threads: int, rounds: int) -> tuple[float, float]:
    """Prints a row, and returns Allot's lead and the larger error."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    peer = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feeds = inputs_for(peer)
    expected = peer.run(None, feeds)[0]
    ours = runner(allot.Interpreter(str(path), num_threads=threads, delegates="cpu"), feeds)
    with tempfile.TemporaryDirectory() as folder:
        shapes = [f"--shape={name}={'x'.join(map(str, values.shape))}" for name, values in feeds.items()]
        subprocess.run([command, "convert", path, "-o", f"{folder}/m.tflite", *shapes], check=True, capture_output=True)
        converted = runner(Interpreter(f"{folder}/m.tflite"), feeds)()
    errors = [float(np.abs(actual - expected).max() / np.ptp(expected)) for actual in (ours(), converted)]
    own_ms, peer_ms = median_ms([ours, lambda: peer.run(None, feeds)], rounds)
    print(
        f"| {path.stem} | {errors[0]:.1e} | {errors[1]:.1e} | {own_ms:.1f} | {peer_ms:.1f} | {peer_ms / own_ms:.2f} |"
    )
    return peer_ms / own_ms, max(errors)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--allot", default="build/allot")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Model | Error | Converted, in LiteRT | Allot, ms | ONNX Runtime, ms | Lead |\n|---|---|---|---|---|---|")
    rows = [measure(path, arguments.allot, arguments.threads, arguments.rounds) for path in arguments.models]
    lead = statistics.geometric_mean(lead for lead, _ in rows)
    print(f"Geometric mean: {lead:.2f}, against ONNX Runtime {onnxruntime.__version__}")
    return 0 if lead >= 1 and all(error <= TOLERANCE for _, error in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
