"""Converts float32 models in every mode, and holds Allot's answers for the results against LiteRT's.

Each CASE is a folder with model.tflite, and with input_0.npy and so on, which serve for calibration too. The figures
are the largest differences from LiteRT's reference kernels, as fractions of the output's peak.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

# isort: split
from allot_command import allot

Arrays = list[NDArray[np.float32]]


def litert(model: Path, inputs: list[Path], kernels: OpResolverType) -> Arrays:
    interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels, num_threads=1)
    interpreter.allocate_tensors()
    for details, path in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], np.load(path))
    interpreter.invoke()
    return [interpreter.get_tensor(details["index"]) for details in interpreter.get_output_details()]


def run(model: Path, inputs: list[Path], delegates: str, folder: Path) -> Arrays:
    files = [word for path in inputs for word in ("--input", path)]
    outputs = allot("run", model, *files, "--delegates", delegates, "--output-dir", folder)["outputs"]
    return [np.load(folder / f"output_{index}.npy") for index in range(len(outputs))]


def difference(tested: Arrays, reference: Arrays) -> str:
    pairs = zip(tested, reference, strict=True)
    return f"{max(np.abs(one - other).max() / max(np.abs(other).max(), 1e-30) for one, other in pairs):.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", metavar="CASE", type=Path, nargs="+")
    print("| Model | Mode | Allot, portable | Allot, CPU | LiteRT's default kernels |\n|---|---|---|---|---|")
    for case in parser.parse_args().cases:
        inputs = sorted(case.resolve().glob("input_*.npy"))
        for mode in ("int8", "int16x8", "dynamic-range", "fp16"):
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                model, samples = folder / "model.tflite", folder / "samples.txt"
                samples.write_text(" ".join(f'"{path}"' for path in inputs))
                allot("convert", case / "model.tflite", "-o", model, "--quantize", mode, "--calibration", samples)
                reference = litert(model, inputs, OpResolverType.BUILTIN_REF)
                answers = [run(model, inputs, delegates, folder) for delegates in ("none", "cpu")]
                answers.append(litert(model, inputs, OpResolverType.AUTO))
            cells = [case.name, mode, *(difference(answer, reference) for answer in answers)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
