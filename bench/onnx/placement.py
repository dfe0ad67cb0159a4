"""Compares Allot's placement of ONNX models on a Rockchip NPU with that of rknn-toolkit2, which keeps them in fp16.

Usage: placement.py MODEL.onnx... [--chip rk3588]
An operator is on the CPU if a layer of the toolkit's table that is named after it, or after its output, is.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx

LEAST_AGREEMENT = 0.92
CONVERT = """
import sys
from rknn.api import RKNN
toolkit = RKNN(verbose=True)
toolkit.config(target_platform=sys.argv[2])
toolkit.load_onnx(model=sys.argv[1])
toolkit.build(do_quantization=False)
"""


def cpu_layers(path: Path, chip: str) -> list[tuple[str, str]]:
    """Their types and names, without those that only hand tensors in and out."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", CONVERT, str(path.resolve()), chip]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    log = done.stdout + done.stderr
    table = log.partition("Network Layer Information Table")[2].partition("Feature Tensor Information Table")[0]
    rows = re.findall(r"\] \d+ +(\S+) +\S+ +(CPU|NPU|GPU) .* \w+:(\S+) *$", table, re.MULTILINE)
    if not rows:
        sys.exit(f"The toolkit does not convert {path}:\n{log[-2000:]}")
    return [(kind, name) for kind, place, name in rows if place != "NPU" and not kind.endswith("putOperator")]


def agreement(path: Path, allot: str, chip: str) -> float:
    nodes = onnx.load(path, load_external_data=False).graph.node
    names = {name: index for index, node in enumerate(nodes) for name in (node.name, *node.output) if name}
    theirs = set()
    for kind, layer in cpu_layers(path, chip):
        known = [name for name in names if layer.startswith(name)]
        if known:
            theirs.add(names[max(known, key=len)])
        else:
            print(f"  The toolkit has a {kind} on the CPU, {layer}, that is named after no operator")
    command = [allot, "explain", str(path), "--npu", chip, "--allow-fp16", "--json", "-q"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["operators"]
    # What Allot folds away takes no place with either, and would only flatter the share.
    placed = [row for row in rows if row["status"] != "folded" or row["index"] in theirs]
    differing = [row for row in placed if (row["device"] == "cpu") != (row["index"] in theirs)]
    for row in differing:
        who = "Allot" if row["device"] == "cpu" else "the toolkit"
        print(f"  {row['type']}({row['node']}): on the CPU only with {who}")
    share = 1 - len(differing) / len(placed)
    print(f"{path.stem}: {share:.1%} of {len(placed)} agree; the toolkit has {len(theirs)} on the CPU")
    return share


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--allot", default="build/allot")
    parser.add_argument("--chip", default="rk3588")
    arguments = parser.parse_args()
    shares = [agreement(path, arguments.allot, arguments.chip) for path in arguments.models]
    return 0 if min(shares) >= LEAST_AGREEMENT else 1


if __name__ == "__main__":
    sys.exit(main())
