"""Allot and its peers, each made ready to be timed on one model."""

import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from litert_start import Array, run_once

sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Without it OpenVINO sends no usage data.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402
import openvino  # noqa: E402

HERE = Path(__file__).parent
# Outputs must agree before their times are compared. Deep quantized models differ by a few percent between engines.
MOST_DISAGREEMENT = 0.35
MOST_FLOAT_DISAGREEMENT = 1e-3


class NotComparable(Exception):
    """An engine cannot run the model, or its outputs differ from LiteRT's."""


@dataclass(frozen=True)
class Peer:
    run: Callable[[], object]
    outputs: list[Array]  # Of its first run.
    tolerance: float = 0  # For others that are held against it.

    def median_us(self, seconds: float) -> float:
        samples: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(samples) < 3 or time.perf_counter() < deadline:
            start = time.perf_counter()
            self.run()
            samples.append(time.perf_counter() - start)
        time.sleep(0.03)  # Its workers may spin for a while.
        return 1e6 * statistics.median(samples)


def input_values(model: Path, position: int, details: dict[str, Any]) -> Array:
    """input_N.npy from beside the model, or else seeded random data."""
    stored = model.with_name(f"input_{position}.npy")
    if stored.exists():
        values: Array = np.load(stored)
        return values
    random = np.random.default_rng(position)
    dtype = np.dtype(details["dtype"])
    if dtype.kind == "f":
        return np.asarray(random.uniform(-1, 1, details["shape"]), dtype)
    low, high = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.kind != "b" and dtype.itemsize <= 2 else (0, 1)
    return np.asarray(random.integers(low, high, details["shape"], endpoint=True), dtype)


def start_litert(model: Path, threads: int) -> tuple[Peer, list[Array]]:
    """Returns the inputs too."""
    try:
        slots = Interpreter(model_path=str(model)).get_input_details()
        inputs = [input_values(model, position, details) for position, details in enumerate(slots)]
        litert = run_once(model, threads, inputs)
    except (RuntimeError, ValueError) as error:
        raise NotComparable(f"LiteRT: {error}") from error
    outputs = [litert.get_tensor(each["index"]) for each in litert.get_output_details()]
    is_quantized = any(each["quantization_parameters"]["scales"].size for each in litert.get_tensor_details())
    return Peer(litert.invoke, outputs, MOST_DISAGREEMENT if is_quantized else MOST_FLOAT_DISAGREEMENT), inputs


def start_openvino(model: Path, threads: int, inputs: list[Array], expected: Peer) -> Peer | None:
    """None if it cannot run the model, or gives other results."""
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    try:
        core = openvino.Core()
        graph = core.read_model(model)
        graph.reshape({position: list(values.shape) for position, values in enumerate(inputs)})
        request = core.compile_model(graph, "CPU", settings).create_infer_request()
        outputs = list(request.infer(inputs).values())
        check_outputs(outputs, expected, ranks_detections=False)
    except Exception:  # Its importer has exception types of its own.
        return None
    return Peer(lambda: request.infer(share_outputs=True), outputs)


def onnx_path(model: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "allot" / "onnx"
    cache.mkdir(parents=True, exist_ok=True)
    return cache / f"{hashlib.sha256(model.read_bytes()).hexdigest()[:16]}.onnx"


def convert_to_onnx(models: list[Path]) -> None:
    """In a process of its own, so that TensorFlow's threads are gone before anything is timed."""
    pending = [(model, onnx_path(model)) for model in models]
    while pending := [(model, target) for model, target in pending if not target.exists()]:
        paths = [path for pair in pending for path in pair]
        if subprocess.run([sys.executable, HERE / "to_onnx.py", *paths]).returncode != 0:
            pending = [(model, target) for model, target in pending if not target.exists()][1:]  # It died of the first.


def start_onnxruntime(model: Path, threads: int, inputs: list[Array], expected: Peer) -> Peer | None:
    """None if the model did not convert, or does not run, or gives other results."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = 4
    # Its workers spin during a run, but must leave the cores to the next engine.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(onnx_path(model), settings, providers=["CPUExecutionProvider"])
        feeds = {slot.name: values for slot, values in zip(session.get_inputs(), inputs, strict=True)}
        outputs = session.run(None, feeds)
        check_outputs(outputs, expected, ranks_detections=False)
    except Exception:  # It has exception types of its own.
        return None
    return Peer(lambda: session.run(None, feeds), outputs)


def check_outputs(outputs: list[Array], expected: Peer, ranks_detections: bool) -> None:
    for position, pair in enumerate(zip(outputs, expected.outputs, strict=True)):
        actual, reference = (values.astype(np.float64) for values in pair)
        if actual.shape != reference.shape:
            raise NotComparable(f"output {position} is {actual.shape}, and {reference.shape} in LiteRT")
        if ranks_detections:  # Near ties change places further down.
            actual, reference = (np.atleast_2d(values)[:, :1] for values in (actual, reference))
        if not np.linalg.norm(actual - reference) <= expected.tolerance * np.linalg.norm(reference):
            raise NotComparable(f"output {position} differs")


def json_from(*command: str | Path) -> Any:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise NotComparable(
            f"{Path(command[0]).name}: {done.stderr.splitlines()[0] if done.stderr else done.returncode}"
        )
    return json.loads(done.stdout)


class Allot:
    def __init__(self, program: Path, model: Path, threads: int, inputs: list[Path], delegates: str) -> None:
        self.program = program
        self.arguments = [str(model), "--delegates", delegates, "--policy", "cost", "--tuning", "none"]
        self.arguments += ["--threads", str(threads), "--json", "-q", *(f"--input={path}" for path in inputs)]

    def check(self, expected: Peer, scratch: Path) -> None:
        ranks_detections = "detections" in json_from(self.program, "run", *self.arguments, "--output-dir", scratch)
        outputs = [np.load(scratch / f"output_{position}.npy") for position in range(len(expected.outputs))]
        check_outputs(outputs, expected, ranks_detections)

    def median_us(self, seconds: float) -> float:
        effort = ["--seconds", str(seconds), "--runs", "3", "--warmup-seconds", "0.02"]
        return float(
            json_from(self.program, "bench", *self.arguments, "--times-only", *effort)["results"][0]["median_us"]
        )
