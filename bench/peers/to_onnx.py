"""Converts pairs of paths, TFLITE ONNX..., with tf2onnx. A model that does not convert leaves an empty file."""

import logging
import sys
from pathlib import Path

import tf2onnx


def convert(source: str) -> bytes:
    try:
        model, _ = tf2onnx.convert.from_tflite(source, opset=17)
    except Exception as error:  # It has no exception type of its own.
        print(f"{source} does not convert to ONNX: {error!r}", file=sys.stderr)
        return b""
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    for source, target in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        partial = Path(target).with_suffix(".partial")
        partial.write_bytes(convert(source))
        partial.replace(target)
