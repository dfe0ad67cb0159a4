"""Runs a model on the simulated NPU and the CPU, and prints where each part ran. Usage: run_model.py MODEL"""

import sys

import allot
import numpy as np

interpreter = allot.Interpreter(model_path=sys.argv[1], delegates="npu,cpu")
interpreter.allocate_tensors()
first = interpreter.get_input_details()[0]
interpreter.set_tensor(first["index"], np.full(first["shape"], 100, first["dtype"]))
interpreter.invoke()

for segment in interpreter.plan()["segments"]:
    print(f"{segment['delegate']} ran {len(segment['operators'])} of the operators")
for position, output in enumerate(interpreter.get_output_details()):
    print(f"output {position}: {interpreter.get_tensor(output['index']).shape}")
