"""Prints the table of docs/fix.md: the simulated time before and after `allot fix`, for each model on each chip."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

CHIPS = ["rk3588", "rk3576", "rk3566", "edgetpu", "ethos-u55", "ethos-u65"]


def cell(allot: str, model: Path, chip: str, kept: set[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [allot, "fix", str(model), "--npu", chip, "--threads", "1", "--json", "-o", f"{folder}/fixed.tflite"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    names = {rewrite["name"] for rewrite in report["rewrites"] if rewrite["kept"]}
    kept |= names
    before, after = (
        f"{figures['estimated_us'] / 1000:.3g}{'*' * (figures['board_failures'] > 0)}".replace("*", r"\*")
        for figures in (report["before"], report["after"])
    )
    return f"{before} → **{after}**" if names else before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="each is named after its folder")
    parser.add_argument("--allot", default="build/allot")
    arguments = parser.parse_args()
    print(f"| Model | {' | '.join(CHIPS)} | Rewrites |\n|---|{'---:|' * len(CHIPS)}---|")
    for model in arguments.models:
        kept: set[str] = set()
        cells = [cell(arguments.allot, model, chip, kept) for chip in CHIPS]
        print(f"| {model.parent.name} | {' | '.join(cells)} | {', '.join(sorted(kept))} |", flush=True)


if __name__ == "__main__":
    main()
