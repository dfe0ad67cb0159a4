"""As `allot_probe start`, for LiteRT: MODEL THREADS NPY... Neither counts the loading of its libraries."""

import ctypes
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

Array = np.ndarray[Any, np.dtype[Any]]


def run_once(model: Path, threads: int, inputs: list[Array]) -> Interpreter:
    litert = Interpreter(model_path=str(model), num_threads=threads)
    slots = list(zip(litert.get_input_details(), inputs, strict=True))
    for details, values in slots:
        if tuple(details["shape"]) != values.shape:
            litert.resize_tensor_input(details["index"], values.shape)
    litert.allocate_tensors()
    for details, values in slots:
        litert.set_tensor(details["index"], values)
    litert.invoke()
    return litert


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(model: str, threads: str, *files: str) -> None:
    inputs = [np.load(file) for file in files]
    ctypes.CDLL(None).malloc_trim(0)  # Or it would reuse freed pages, unseen.
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_bytes()
    start = time.perf_counter()
    litert = run_once(Path(model), int(threads), inputs)
    seconds = time.perf_counter() - start
    print(json.dumps({"us": 1e6 * seconds, "bytes": peak_bytes() - before}))
    del litert  # Only now, so that freeing it is not timed.


if __name__ == "__main__":
    main(*sys.argv[1:])
