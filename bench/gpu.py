"""Checks models on the OpenCL device against the portable kernels, and times them beside XNNPACK."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# The bar of `allot compare`. Rounding by one code in each layer stays far above it, and a wrong kernel far below.
LEAST_COSINE = 0.99
# Where PoCL, NVIDIA, Mesa and Intel keep their own compiled programs.
DRIVER_CACHES = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR")


@dataclass(frozen=True)
class Trial:
    allot: Path
    model: Path
    threads: int
    options: list[str]

    @property
    def name(self) -> str:
        return self.model.parent.name if self.model.stem == "model" else self.model.stem

    def call(self, command: str, *options: str, **environment: str) -> Any:
        inputs = [f"--input={path}" for path in sorted(self.model.parent.glob("input_?.npy"))]
        line = [str(self.allot), command, str(self.model), *inputs, f"--threads={self.threads}", *self.options]
        variables = {**os.environ, "POCL_MAX_PTHREAD_COUNT": str(self.threads), **environment}
        done = subprocess.run([*line, *options, "--json", "-q"], stdout=subprocess.PIPE, env=variables, check=False)
        if done.returncode != 0:
            sys.exit(f"allot {command} failed on {self.model}")
        return json.loads(done.stdout)

    def start(self, *options: str, **environment: str) -> float:
        """The seconds that a whole process takes to load the model and run it once."""
        began = time.perf_counter()
        report = self.call("run", "--delegates=opencl", *options, **environment)
        if not any(segment["delegate"] == "opencl" for segment in report["segments"]):
            sys.exit(f"nothing of {self.model} ran on OpenCL; `allot run --delegates opencl` tells why")
        return time.perf_counter() - began

    def first_start(self) -> tuple[float, int]:
        """The same with every cache empty, and how many programs that builds."""
        with tempfile.TemporaryDirectory() as folder:
            seconds = self.start(f"--cache-dir={folder}", **dict.fromkeys(DRIVER_CACHES, f"{folder}/driver"))
            return seconds, len(list(Path(folder).glob("opencl/*.program")))

    def race(self, seconds: float) -> tuple[Any, Any]:
        report = self.call("bench", "--delegates=opencl,xnnpack", "--all-plans", f"--seconds={seconds}")
        results = {result["plan"]: result for result in report["results"]}
        return results["opencl"], results["xnnpack"]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Other options go to allot, each as one word: --gpu-tune, --allow-fp16, --gpu-device=1.",
    )
    example = ROOT / "examples" / "shapes_detector" / "model.tflite"
    parser.add_argument("models", nargs="*", type=Path, default=[example], help="input_N.npy beside one are its inputs")
    parser.add_argument("--allot", type=Path, default=ROOT / "build" / "allot")
    parser.add_argument("--threads", type=int, default=1, help="of XNNPACK, and of PoCL")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each plan")
    parser.add_argument("--first-start", action="store_true", help="also time a start with every cache empty")
    return parser.parse_known_args()


def main() -> None:
    arguments, passed_on = parse_arguments()
    columns = ["`opencl`, ms", "`xnnpack`, ms", "Ratio", "Segments", "Error", "Start, ms"]
    columns += ["First start, s", "Programs"] if arguments.first_start else []
    print(f"| Model | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    ratios, wrong = [], []
    for model in arguments.models:
        trial = Trial(arguments.allot, model, arguments.threads, passed_on)
        trial.start()  # Fills the cache.
        start = min(trial.start() for _ in range(3))
        gpu, cpu = trial.race(arguments.seconds)
        ratios.append(gpu["median_us"] / cpu["median_us"])
        if gpu["relative_error"] is None or gpu["cosine"] < LEAST_COSINE:
            wrong.append(trial.name)
        cells = [f"{gpu['median_us'] / 1e3:.2f}", f"{cpu['median_us'] / 1e3:.2f}", f"{ratios[-1]:.2f}"]
        cells += [str(gpu["segments"]), "wrong" if trial.name in wrong else f"{gpu['relative_error']:.1g}"]
        cells += [f"{start * 1e3:.0f}"]
        cells += "{:.1f} {}".format(*trial.first_start()).split() if arguments.first_start else []
        print(f"| {trial.name} | {' | '.join(cells)} |", flush=True)
    print(f"| Geometric mean | | | **{statistics.geometric_mean(ratios):.2f}** |{' |' * (len(columns) - 3)}")
    if wrong:
        sys.exit(f"Wrong on this device: {', '.join(wrong)}. `allot compare --delegates opencl` finds the layer.")


if __name__ == "__main__":
    main()
