"""Runs .tflite models on a simulated NPU, a GPU and the CPU, and says why each operator runs where it does.

`Interpreter` takes the place of `tf.lite.Interpreter`. The log goes to the logger "allot".
"""

from . import _native
from ._builder import BoxAxis, ModelBuilder
from ._interpreter import Interpreter, SignatureRunner
from ._native import Error
from ._tools import bench, compare, explain

__all__ = ["BoxAxis", "Error", "Interpreter", "ModelBuilder", "SignatureRunner", "bench", "compare", "explain"]
__version__ = _native.VERSION
