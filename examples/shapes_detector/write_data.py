"""Writes generated pictures for `allot convert` and `allot eval`: calibration/, and validation/ with YOLO's labels."""

import argparse
from pathlib import Path

from PIL import Image

# isort: split
from pictures import HELD_OUT_SEED, TRAINING_SEED, Shape, random_pictures

SIZE = 96


def yolo_line(shape: Shape) -> str:
    top, left, bottom, right = shape.box
    fractions = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    return f"{shape.class_index} {' '.join(f'{fraction:.5f}' for fraction in fractions)}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--calibration", type=int, default=300, help="how many pictures")
    parser.add_argument("--validation", type=int, default=1000, help="how many pictures")
    arguments = parser.parse_args()
    calibration, images, labels = (
        arguments.folder / name for name in ("calibration", "validation/images", "validation/labels")
    )
    for folder in (calibration, images, labels):
        folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(random_pictures(TRAINING_SEED, arguments.calibration, SIZE)):
        Image.fromarray(picture.pixels).save(calibration / f"{index:04}.png")
    for index, picture in enumerate(random_pictures(HELD_OUT_SEED, arguments.validation, SIZE)):
        Image.fromarray(picture.pixels).save(images / f"{index:04}.png")
        (labels / f"{index:04}.txt").write_text("".join(map(yolo_line, picture.shapes)))


if __name__ == "__main__":
    main()
