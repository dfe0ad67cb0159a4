"""Compiles models from before and after `allot fix` with the vendor's compiler, and lists what it leaves on the CPU.

The folder holds pairs named REWRITE.NUMBER.CHIP.original.tflite and .fixed.tflite, which the test
Fix.EachRewriteMakesItsFallbackDisappear writes to the folder that ALLOT_KEEP_FIXES names.
"""

import argparse
import tempfile
from pathlib import Path

import models
from compiler import Compiler, NotConverted, Place
from rknn_compiler import Rknn
from vela_compiler import Vela

COMPILERS: dict[str, tuple[type[Rknn | Vela], str]] = {"ethos-u65": (Vela, "ethos-u65-256"), "rk3588": (Rknn, "rk3588")}


def left_on_cpu(compiler: Compiler, file: Path) -> str:
    model = models.unpack(file.read_bytes())
    models.tag(model)
    operators = model.subgraphs[0].operators
    try:
        places = compiler.place(model, range(len(operators)))
    except NotConverted as error:
        return f"not converted: {error}"
    return ", ".join(models.type_of(model, operators[i]) for i in places if places[i] == Place.CPU) or "nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chip", choices=COMPILERS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    kind, target = COMPILERS[arguments.chip]
    with tempfile.TemporaryDirectory() as cache:
        compiler = kind(target, Path(cache))
        print(f"{compiler}\n\n| Rewrite | On the CPU before | After |\n|---|---|---|")
        for original in sorted(arguments.folder.glob(f"*.{arguments.chip}.original.tflite")):
            fixed = original.with_name(original.name.replace(".original.", ".fixed."))
            cells = [
                f"`{original.name.partition('.')[0]}`",
                *(left_on_cpu(compiler, each) for each in (original, fixed)),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
