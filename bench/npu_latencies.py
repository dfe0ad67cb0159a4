"""Compares the simulated chips' times with published ones, on networks rebuilt with random weights.

npu_latencies.toml has the figures. Run this through scripts/npu-latencies, which provides the packages.
"""

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networks
import numpy as np
import tomllib
from scipy.optimize import least_squares

ROOT = Path(__file__).resolve().parent.parent
TOLERANCE = 0.25


@dataclass(frozen=True)
class Series:
    """One processor of one chip, with the reference time of each network in milliseconds."""

    name: str
    chip: str
    processor: str
    source: str
    constants: list[str]
    fitted: dict[str, float]
    held_out: dict[str, float]
    least_within_tolerance: int


@dataclass(frozen=True)
class Estimate:
    ms: float
    fallbacks: list[str]  # The types of the operators that left the series' processor.


def run(command: list[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr or done.stdout}")
    return done.stdout


def vela_ms(model: Path, options: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run(["vela", model, "--config=Arm/vela.ini", f"--output-dir={folder}", *options])
        summary = next(Path(folder).glob("*_summary_*.csv")).read_text()
    return 1e3 * float(next(csv.DictReader(summary.splitlines()))["inference_time"])


class Comparison:
    def __init__(self, allot: Path, models: Path) -> None:
        self.allot = allot
        self.models = models

    def read_series(self, name: str, entry: Mapping[str, Any]) -> Series:
        def milliseconds(group: str) -> dict[str, float]:
            if "vela" in entry:
                return {each: vela_ms(networks.model_file(each, self.models), entry["vela"]) for each in entry[group]}
            return {each: 1e3 / figure if entry["unit"] == "fps" else figure for each, figure in entry[group].items()}

        return Series(
            name=name,
            chip=entry.get("chip", name),
            processor=entry.get("processor", "npu"),
            source=entry["source"],
            constants=entry["constants"],
            fitted=milliseconds("fitted"),
            held_out=milliseconds("held_out"),
            least_within_tolerance=entry.get("least_within_tolerance", 0),
        )

    def estimate(self, series: Series, network: str, overrides: Mapping[str, float]) -> Estimate:
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as profile:
            profile.write(f'format = 1\nname = "trial"\nextends = "{series.chip}"\n{as_toml(series, overrides)}')
            profile.flush()
            options = ["--npu", profile.name if overrides else series.chip, "--json", "-q"]
            if series.processor != "npu":
                options += ["--delegates", series.processor]
            plan = json.loads(run([self.allot, "explain", networks.model_file(network, self.models), *options]))
        elsewhere = {row["type"] for row in plan["operators"] if row["device"] not in (series.processor, None)}
        return Estimate(plan["estimate"]["total_us"] / 1e3, sorted(elsewhere))

    def refit(self, series: Series) -> dict[str, float]:
        """Least squares on the logarithms of the fitted networks' times, starting from the built-in constants."""
        profile = tomllib.loads((ROOT / f"delegates/npu/profiles/{series.chip}.toml").read_text())

        def residuals(values: Any) -> list[float]:
            trial = dict(zip(series.constants, values.tolist(), strict=True))
            return [math.log(self.estimate(series, each, trial).ms / ms) for each, ms in series.fitted.items()]

        start = [float(profile[series.processor][key]) for key in series.constants]
        upper = [1 if key == "mac_utilization" else math.inf for key in series.constants]
        best = least_squares(residuals, start, bounds=(1e-3, upper), x_scale=start, diff_step=1e-3, ftol=1e-4).x
        return {key: float(f"{value:.3g}") for key, value in zip(series.constants, best, strict=True)}

    def report(self, series: Series, overrides: Mapping[str, float]) -> bool:
        """Prints the table, and returns whether enough of the held-out networks are within the tolerance."""
        print(f"## {series.name}\n\nReference: {series.source}.\n")
        if overrides:
            print(f"```toml\n{as_toml(series, overrides)}```\n")
        print("| Network | Set | Reference, ms | Simulated, ms | Error |\n|---|---|---:|---:|---:|")
        errors = {}
        for label, references in [("fitted", series.fitted), ("held out", series.held_out)]:
            for network, reference in references.items():
                estimate = self.estimate(series, network, overrides)
                errors[network] = estimate.ms / reference - 1
                note = f" ({', '.join(estimate.fallbacks)} fell back)" if estimate.fallbacks else ""
                print(f"| {network}{note} | {label} | {reference:.4g} | {estimate.ms:.4g} | {errors[network]:+.1%} |")
        held_out = np.abs([errors[network] for network in series.held_out])
        within = int(np.sum(held_out <= TOLERANCE))
        print(
            f"\nHeld out: {within} of {held_out.size} within {TOLERANCE:.0%}, "
            f"root mean square {np.sqrt(np.mean(held_out**2)):.0%}, worst {held_out.max():.0%}.\n",
            flush=True,
        )
        return within >= series.least_within_tolerance


def as_toml(series: Series, constants: Mapping[str, float]) -> str:
    return f"[{series.processor}]\n" + "".join(f"{key} = {value}\n" for key, value in constants.items())


def main() -> int:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="scripts/npu-latencies", description=__doc__)
    parser.add_argument("series", nargs="*", help=f"any of {', '.join(entries)}; all of them by default")
    parser.add_argument("--refit", action="store_true", help="fit the constants again, and compare with those")
    parser.add_argument("--allot", type=Path, default=ROOT / "build/allot", help="the program")
    parser.add_argument("--models", type=Path, default=cache / "allot/networks", help="where to keep the networks")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.series if name not in entries]:
        parser.error(f"there is no series '{unknown[0]}'; there are {', '.join(entries)}")
    if not arguments.allot.is_file():
        parser.error(f"there is no program at {arguments.allot}")

    comparison = Comparison(arguments.allot.resolve(), arguments.models)
    short = []
    for name in arguments.series or entries:
        series = comparison.read_series(name, entries[name])
        if not comparison.report(series, comparison.refit(series) if arguments.refit else {}):
            short.append(name)
    if short:
        print(f"Too few held-out networks are within {TOLERANCE:.0%} on {', '.join(short)}", file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
