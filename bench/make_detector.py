"""Writes a YOLOv5s-shaped int8 model with box decoding, top-k and suppression inside. Its weights are random."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from networks import yolo
from networks.builder import PROBABILITY, Bounds, Network
from networks.writer import Array

ANCHORS = [[10, 13, 16, 30, 33, 23], [30, 61, 62, 45, 59, 119], [116, 90, 156, 198, 373, 326]]
CANDIDATES = 1000
DETECTIONS = 100
COORDINATES = (-1, 2)  # In fractions of the picture.


class Tail:
    """Tensors are known by their indices."""

    def __init__(self, net: Network) -> None:
        self.writer = net.writer

    def op(
        self,
        kind: str,
        inputs: Sequence[int],
        shape: Sequence[int],
        like: Bounds | str | None = None,
        options: Any = None,
    ) -> int:
        """The result spans some bounds, has a plain type, or else is quantized as the first input."""
        if isinstance(like, str):
            result = self.writer.unquantized(kind.lower(), shape, like)
        else:
            result = self.writer.activation(kind.lower(), shape, *(like or (0, 0)))
        if like is None:
            self.writer.share_range([result, inputs[0]])
        self.writer.operator(kind, inputs, [result], options)
        return result

    def constant(self, values: Array) -> int:
        scale = np.abs(values).max() / 127
        return self.writer.weights(np.rint(values / scale).astype(np.int8), np.array([scale]))

    def reshape(self, x: int, shape: Sequence[int]) -> int:
        return self.op("RESHAPE", [x, self.writer.integers(shape)], shape)

    def gather(self, x: int, rows: int, shape: Sequence[int], element_type: str | None = None) -> int:
        return self.op("GATHER", [x, rows], shape, element_type, schema.GatherOptionsT())

    def concat(self, parts: Sequence[int], shape: Sequence[int], axis: int) -> int:
        self.writer.share_range(parts)
        return self.op("CONCATENATION", parts, shape, None, schema.ConcatenationOptionsT(axis=axis))

    def decode(self, head: int, cells: int, anchors: Sequence[int]) -> tuple[int, int]:
        """The corners and the class scores of one level."""
        count = 3 * cells**2
        rows = self.reshape(head, (1, count, 5 + yolo.CLASSES))

        def columns(first: int, width: int) -> int:
            begin, size = self.writer.integers((0, 0, first)), self.writer.integers((1, count, width))
            return self.op("SLICE", [rows, begin, size], (1, count, width))

        def pairs(kind: str, a: int, b: int, bounds: Bounds = COORDINATES) -> int:
            return self.op(kind, [a, b], (1, count, 2), bounds, getattr(schema, f"{kind.title()}OptionsT")())

        grid = np.indices((cells, cells, 3))[1::-1].reshape(2, 1, -1).transpose(1, 2, 0)
        shifts = pairs("MUL", columns(0, 2), self.constant(np.array([2 / cells])), (0, 2 / cells))
        centres = pairs("ADD", shifts, self.constant((grid - 0.5) / cells))
        roots = columns(2, 2)
        priors = np.tile(np.reshape(anchors, (1, 3, 2)), (1, cells**2, 1)) * 2 / yolo.SIZE
        halves = pairs("MUL", pairs("MUL", roots, roots, PROBABILITY), self.constant(priors))
        corners = self.concat([pairs("SUB", centres, halves), pairs("ADD", centres, halves)], (1, count, 4), 2)
        factors = [columns(5, yolo.CLASSES), columns(4, 1)]
        return corners, self.op("MUL", factors, (1, count, yolo.CLASSES), PROBABILITY, schema.MulOptionsT())

    def select(self, corners: int, scores: int, count: int) -> list[int]:
        """Boxes, classes, scores and their count."""
        writer = self.writer
        by_class = self.reshape(scores, (count, yolo.CLASSES))
        best = self.op("REDUCE_MAX", [by_class, writer.integers(1)], (count,), None, schema.ReducerOptionsT())
        top, rows = writer.activation("top", (CANDIDATES,), 0, 0), writer.unquantized("rows", (CANDIDATES,), "int32")
        writer.share_range([top, best])
        writer.operator("TOPK_V2", [best, writer.integers(CANDIDATES)], [top, rows])

        top_corners = self.gather(self.reshape(corners, (count, 4)), rows, (CANDIDATES, 4))
        boxes = self.op("DEQUANTIZE", [top_corners], (CANDIDATES, 4), "float32")
        ranked = self.op("DEQUANTIZE", [top], (CANDIDATES,), "float32")
        kept, found = writer.unquantized("kept", (DETECTIONS,), "int32"), writer.unquantized("found", (), "int32")
        limits = [writer.integers(DETECTIONS), writer.real(0.45), writer.real(0.25)]
        writer.operator("NON_MAX_SUPPRESSION_V4", [boxes, ranked, *limits], [kept, found])

        kept_scores = self.gather(by_class, self.gather(rows, kept, (DETECTIONS,), "int32"), (DETECTIONS, yolo.CLASSES))
        to_int32 = schema.ArgMaxOptionsT(schema.TensorType.INT32)
        classes = self.op("ARG_MAX", [kept_scores, writer.integers(1)], (DETECTIONS,), "int32", to_int32)
        final_scores = self.op("DEQUANTIZE", [self.gather(top, kept, (DETECTIONS,))], (DETECTIONS,), "float32")
        return [self.gather(boxes, kept, (DETECTIONS, 4), "float32"), classes, final_scores, found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output

    net = yolo.yolov5(32, 1)
    tail = Tail(net)
    grids = [head.values.shape[1] for head in net.outputs]
    levels = list(map(tail.decode, (head.index for head in net.outputs), grids, ANCHORS))
    count = sum(3 * cells**2 for cells in grids)
    corners = tail.concat([level[0] for level in levels], (1, count, 4), 1)
    scores = tail.concat([level[1] for level in levels], (1, count, yolo.CLASSES), 1)
    output.write_bytes(net.writer.serialize([net.input.index], tail.select(corners, scores, count)))


if __name__ == "__main__":
    main()
