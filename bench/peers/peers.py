"""Times Allot's default plan on the CPU beside LiteRT, OpenVINO and ONNX Runtime, in one interleaved run.

The engines take turns in short rounds, so that all meet the same noise. Each figure is a median over the rounds, and
above 1 where Allot is ahead. Run it through scripts/bench, which provides the peers.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import engines
import numpy as np
from engines import Allot, NotComparable, Peer, json_from

# Below this, Python's own overhead would count against the peers.
LEAST_LITERT_US = 500
CORES = sorted(os.sched_getaffinity(0))
PEERS = ["LiteRT", "OpenVINO", "ONNX Runtime", "XNNPACK"]  # The last is Allot without its simd delegate.
COLUMNS = [*PEERS, "Of peak", "Start", "Memory"]
SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "Geometric mean": statistics.geometric_mean,
    "Median": statistics.median,
    "Least": min,
}

Figures = dict[str, float]  # By column, and "us" and "LiteRT us".


def one_round(
    runners: dict[str, Allot | Peer], start: list[str | Path], threads: int, options: argparse.Namespace
) -> Figures:
    probe = options.allot.parent / "bench" / "allot_probe"
    peaks = json_from(probe, "peak")
    times = {name: runner.median_us(options.seconds) for name, runner in runners.items()}
    figures = {name: times[name] / times["Allot"] for name in PEERS if name in times}
    figures |= {"us": times["Allot"], "LiteRT us": times["LiteRT"]}

    ours = json_from(probe, "start", *start)
    theirs = json_from(sys.executable, engines.HERE / "litert_start.py", *start)
    figures |= {"Start": theirs["us"] / ours["us"], "Memory": theirs["bytes"] / ours["bytes"]}
    if us_at_peak := sum(ours[kind] / rate for kind, rate in peaks.items()):
        figures["Of peak"] = us_at_peak / threads / times["Allot"]
    return figures


def measure(model: Path, threads: int, options: argparse.Namespace) -> Figures:
    litert, inputs = engines.start_litert(model, threads)
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch) / f"input_{position}.npy" for position in range(len(inputs))]
        for file, values in zip(files, inputs, strict=True):
            np.save(file, values)

        def start_allot(delegates: str) -> Allot:
            allot = Allot(options.allot, model, threads, files, delegates)
            allot.check(litert, Path(scratch))
            return allot

        runners: dict[str, Allot | Peer] = {"Allot": start_allot("cpu"), "LiteRT": litert}
        if not options.litert_only:
            others: dict[str, Allot | Peer | None] = {
                "OpenVINO": engines.start_openvino(model, threads, inputs, litert),
                "ONNX Runtime": engines.start_onnxruntime(model, threads, inputs, litert),
                "XNNPACK": start_allot("xnnpack"),
            }
            runners |= {name: runner for name, runner in others.items() if runner}
        rounds = [one_round(runners, [model, str(threads), *files], threads, options) for _ in range(options.rounds)]
    return {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}


def row(label: str, figures: Figures, form: str = "{}") -> str:
    def cell(name: str) -> str:
        return form.format(format(figures[name], ".0%" if name == "Of peak" else ".2f")) if name in figures else ""

    time = f"{figures['us'] / 1e3:.3f}" if "us" in figures else ""
    return f"| {' | '.join([label, time, *map(cell, COLUMNS)])} |"


def compare(models: list[Path], threads: int, options: argparse.Namespace) -> bool:
    """Prints the table for one thread count, and returns whether it meets --max-ratio with every model compared."""
    print(f"\n| {threads} thread(s) | ms | {' | '.join(COLUMNS)} |\n|---|{'---:|' * (len(COLUMNS) + 1)}")
    os.sched_setaffinity(0, CORES[:threads])  # Cores differ in speed, so every engine must get the same ones.
    counted: list[Figures] = []
    tiny: list[str] = []
    for model in models:
        name = model.parent.name if model.stem == "model" else model.stem
        try:
            figures = measure(model, threads, options)
        except NotComparable as reason:
            print(f"| {name} | not compared: {reason} |", flush=True)
            continue
        if figures["LiteRT us"] > LEAST_LITERT_US:
            counted.append(figures)
            print(row(name, figures), flush=True)
        else:
            tiny.append(row(name, figures, "({})"))
    columns = {name: values for name in COLUMNS if (values := [each[name] for each in counted if name in each])}
    for label, summary in SUMMARIES.items() if counted else ():
        print(row(label, {name: summary(values) for name, values in columns.items()}, "**{}**"))
    for line in tiny:
        print(line)
    if len(counted) + len(tiny) < len(models):
        return False
    return options.max_ratio is None or (
        bool(counted) and 1 / statistics.geometric_mean(columns["LiteRT"]) <= options.max_ratio
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "models", nargs="+", type=Path, metavar="MODEL", help="a .tflite file, or a folder with model.tflite"
    )
    parser.add_argument("--allot", type=Path, default=engines.HERE.parent.parent / "build" / "allot")
    parser.add_argument("--threads", default="1,2", help="comma-separated (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.15, help="for each engine in each round")
    parser.add_argument("--max-ratio", type=float, help="fail if Allot's mean time over LiteRT's is above this")
    parser.add_argument("--litert-only", action="store_true", help="leave out the other peers")
    options = parser.parse_args()
    models = [path / "model.tflite" if path.is_dir() else path for path in options.models]
    if not options.litert_only:
        engines.convert_to_onnx([model for model in models if model.is_file()])
    # A process for each thread count: OpenVINO counts its cores once, when it first runs.
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as fresh:
        results = [fresh.submit(compare, models, int(count), options).result() for count in options.threads.split(",")]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
