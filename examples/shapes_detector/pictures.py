"""Generates pictures of circles, squares and triangles with their true boxes. Run it to write the demo's scene."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

LABELS = ("circle", "square", "triangle")

# One random stream per use, so that no picture serves two of them.
TRAINING_SEED, HELD_OUT_SEED, SCENE_SEED = 1, 2, 3

CORNER_COUNTS = {"circle": 96, "square": 4, "triangle": 3}
MIN_RADIUS, MAX_RADIUS = 0.08, 0.24  # Of the circumscribed circle, as a fraction of the picture.
MIN_CONTRAST = 70  # Distance in RGB between a shape and the background at its centre.
SUPERSAMPLING = 3  # Pillow draws polygons without anti-aliasing.


@dataclass(frozen=True)
class Shape:
    class_index: int
    corners: Floats  # [n, 2] as (y, x) fractions of the picture.
    colour: Floats

    @property
    def box(self) -> Floats:
        """(y1, x1, y2, x2) as fractions of the picture."""
        return np.concatenate([self.corners.min(axis=0), self.corners.max(axis=0)])


@dataclass(frozen=True)
class Picture:
    pixels: Bytes  # [size, size, 3]
    shapes: list[Shape]


def outline(label: str, centre: tuple[float, float], radius: float, rotation: float) -> Floats:
    angles = rotation + np.linspace(0, 2 * np.pi, CORNER_COUNTS[label], endpoint=False)
    return np.asarray(np.array(centre) + radius * np.stack([np.sin(angles), np.cos(angles)], axis=1), np.float32)


def gradient(size: int, start: Floats, end: Floats, angle: float) -> Floats:
    steps = np.linspace(0, 1, size)
    ramp = np.sin(angle) * steps[:, None] + np.cos(angle) * steps[None, :]
    ramp = (ramp - ramp.min()) / np.ptp(ramp)
    return np.asarray(start + ramp[..., None] * (end - start), np.float32)


def blotches(rng: np.random.Generator, size: int, cells: int, strength: float) -> Floats:
    """Smooth coloured noise around zero."""
    coarse = Image.fromarray(rng.integers(0, 256, (cells, cells, 3), np.uint8))
    smooth = np.asarray(coarse.resize((size, size), Image.Resampling.BICUBIC), np.float32)
    return np.asarray((smooth / 127.5 - 1) * strength, np.float32)


def to_bytes(pixels: Floats) -> Bytes:
    return np.asarray(np.rint(pixels).clip(0, 255), np.uint8)


def paint(background: Floats, shapes: list[Shape]) -> Bytes:
    canvas = Image.fromarray(to_bytes(background))
    mask_size = canvas.width * SUPERSAMPLING
    for shape in shapes:
        mask = Image.new("L", (mask_size, mask_size))
        ImageDraw.Draw(mask).polygon([(x, y) for y, x in (shape.corners * mask_size).tolist()], fill=255)
        canvas.paste(tuple(to_bytes(shape.colour).tolist()), mask=mask.reduce(SUPERSAMPLING))
    return np.asarray(canvas)


def random_colour(rng: np.random.Generator) -> Floats:
    return rng.uniform(0, 255, 3).astype(np.float32)


def random_shapes(rng: np.random.Generator, background: Floats) -> list[Shape]:
    """Up to five shapes, wholly inside the picture. They may touch, but none hides much of another."""
    wanted = rng.integers(1, 6)
    shapes: list[Shape] = []
    taken: list[tuple[float, float, float]] = []
    for _ in range(40):
        radius = rng.uniform(MIN_RADIUS, MAX_RADIUS)
        y, x = rng.uniform(radius, 1 - radius, 2)
        colour = random_colour(rng)
        crowded = any(np.hypot(y - other_y, x - other_x) < 0.9 * (radius + other) for other_y, other_x, other in taken)
        behind = background[int(y * len(background)), int(x * len(background))]
        if crowded or np.linalg.norm(colour - behind) < MIN_CONTRAST:
            continue
        class_index = int(rng.integers(len(LABELS)))
        corners = outline(LABELS[class_index], (y, x), radius, rng.uniform(0, 2 * np.pi))
        shapes.append(Shape(class_index, corners, colour))
        taken.append((y, x, radius))
        if len(shapes) == wanted:
            break
    return shapes


def random_picture(rng: np.random.Generator, size: int) -> Picture:
    background = gradient(size, random_colour(rng), random_colour(rng), rng.uniform(0, 2 * np.pi))
    background += blotches(rng, size, cells=int(rng.integers(3, 12)), strength=rng.uniform(0, 30))
    shapes = random_shapes(rng, background)
    grain = rng.standard_normal((size, size, 3), np.float32) * np.float32(rng.uniform(0, 12))
    return Picture(to_bytes(paint(background, shapes) + grain), shapes)


def random_pictures(seed: int, count: int, size: int) -> list[Picture]:
    rng = np.random.default_rng(seed)
    return [random_picture(rng, size) for _ in range(count)]


def scene(size: int = 480) -> Picture:
    """The demo's picture: a fixed layout and palette, without the grain that would bloat a PNG."""
    layout = [
        ("circle", (0.24, 0.74), 0.15, 0.0, (255, 209, 102)),
        ("triangle", (0.30, 0.27), 0.20, -1.35, (6, 214, 160)),
        ("square", (0.72, 0.22), 0.17, 0.5, (239, 91, 121)),
        ("triangle", (0.72, 0.80), 0.15, -0.7, (244, 241, 232)),
        ("circle", (0.66, 0.53), 0.09, 0.0, (120, 205, 250)),
    ]
    shapes = [
        Shape(LABELS.index(label), outline(label, centre, radius, rotation), np.array(colour, np.float32))
        for label, centre, radius, rotation, colour in layout
    ]
    background = gradient(size, np.array((20, 33, 72), np.float32), np.array((84, 62, 128), np.float32), angle=1.2)
    background += blotches(np.random.default_rng(SCENE_SEED), size, cells=4, strength=6)
    return Picture(paint(background, shapes), shapes)


def main() -> None:
    folder = Path(__file__).parent
    picture = scene()
    Image.fromarray(picture.pixels).save(folder / "scene.png", optimize=True)
    truth = [
        {
            "class": shape.class_index,
            "label": LABELS[shape.class_index],
            "box": [round(edge, 4) for edge in shape.box.tolist()],
        }
        for shape in picture.shapes
    ]
    (folder / "scene.json").write_text("[\n" + ",\n".join(f"  {json.dumps(row)}" for row in truth) + "\n]\n")
    (folder / "labels.txt").write_text("".join(f"{label}\n" for label in LABELS))


if __name__ == "__main__":
    main()
