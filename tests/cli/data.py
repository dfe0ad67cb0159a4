"""Small pictures, arrays and models for the tests of convert and eval."""

import json
import random
import shutil
import struct
import zlib

from harness import EXAMPLE, SCENE

FLOAT = EXAMPLE / "float.tflite"
SHAPES = json.loads((EXAMPLE / "scene.json").read_text())


def put(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def scene(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(SCENE, path)


def flat_png(rgb):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes([0, *rgb]))) + chunk(b"IEND", b"")


def random_npy(peak):
    """An input for the example detector."""
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (96, 96, 3), }".ljust(117) + b"\n"
    rng = random.Random(1)
    values = [rng.uniform(0, peak) for _ in range(96 * 96 * 3)]
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{len(values)}f", *values)


def colour_classifier():
    """An ONNX model whose three scores are a picture's mean red, green and blue."""

    def field(number, *parts):
        data = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
        size = [len(data)] if len(data) < 128 else [len(data) & 127 | 128, len(data) >> 7]
        return bytes([number << 3 | 2, *size]) + data

    def value(name, *shape):
        dimensions = [field(1, bytes([8, size])) for size in shape]
        return field(1, name) + field(2, field(1, b"\x08\x01", field(2, *dimensions)))

    def node(kind, source, result):
        return field(1, field(1, source), field(2, result), field(4, kind))

    nodes = node("GlobalAveragePool", "picture", "means") + node("Flatten", "means", "scores")
    graph = field(7, nodes, field(11, value("picture", 1, 3, 4, 4)), field(12, value("scores", 1, 3)))
    return b"\x08\x08" + graph + field(8, b"\x10\x11")


def yolo_labels(shapes=SHAPES):
    lines = []
    for shape in shapes:
        top, left, bottom, right = shape["box"]
        lines.append(f"{shape['class']} {(left + right) / 2} {(top + bottom) / 2} {right - left} {bottom - top}\n")
    return "".join(lines)


def coco_labels(ids, side=480):
    """`ids` are those of circle, square and triangle."""
    annotations = []
    for shape in SHAPES:
        top, left, bottom, right = (side * edge for edge in shape["box"])
        box = [left, top, right - left, bottom - top]
        annotations.append({"image_id": 1, "category_id": ids[shape["class"]], "bbox": box})
    categories = [{"id": each, "name": name} for each, name in zip(ids, ["circle", "square", "triangle"], strict=True)]
    images = [{"id": 1, "file_name": "scene.png", "width": side, "height": side}]
    return json.dumps({"images": images, "annotations": annotations, "categories": categories})
