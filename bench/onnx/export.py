"""Exports the models that bench/onnx measures from PyTorch, as their users would.

Usage: export.py FOLDER
ResNet-18 and MiniLM have their published weights, and the others seeded random ones.
"""

import shutil
import sys
from pathlib import Path

import timm
import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn


def convolution(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.SiLU())


class Stage(nn.Module):  # type: ignore[misc]
    """Splits its channels, refines one half several times, and joins every version."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.enter = convolution(inputs, outputs)
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(half, half, 3), convolution(half, half, 3)) for _ in range(depth)
        )
        self.leave = convolution((2 + depth) * half, outputs)
        self.sizes, self.residual = [half, half], residual

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.enter(x).split(self.sizes, 1))
        for block in self.blocks:
            parts.append(parts[-1] + block(parts[-1]) if self.residual else block(parts[-1]))
        return self.leave(torch.cat(parts, 1))


class Detector(nn.Module):  # type: ignore[misc]
    """The shape of YOLOv8n at 640x640, with its boxes decoded: [1, 4 + 80, 8400]."""

    def __init__(self) -> None:
        super().__init__()
        widths = [16, 32, 64, 128, 256]
        self.stem = convolution(3, 16, 3, 2)
        self.down = nn.ModuleList(
            nn.Sequential(convolution(a, b, 3, 2), Stage(b, b, depth, True))
            for a, b, depth in zip(widths, widths[1:], (1, 2, 2, 1), strict=False)
        )
        self.pool_in, self.pool_out = convolution(256, 128), convolution(512, 256)
        self.up = nn.ModuleList([Stage(384, 128), Stage(192, 64)])
        self.shrink = nn.ModuleList([convolution(64, 64, 3, 2), convolution(128, 128, 3, 2)])
        self.merge = nn.ModuleList([Stage(192, 128), Stage(384, 256)])
        self.boxes, self.classes = (
            nn.ModuleList(
                nn.Sequential(convolution(c, width, 3), convolution(width, width, 3), nn.Conv2d(width, width, 1))
                for c in widths[2:]
            )
            for width in (64, 80)
        )
        self.expectation = nn.Conv2d(16, 1, 1, bias=False)
        self.expectation.weight.data = torch.arange(16.0).view(1, 16, 1, 1)
        cells = [(x + 0.5, y + 0.5, 640 / n) for n in (80, 40, 20) for y in range(n) for x in range(n)]
        self.centres, self.strides = torch.tensor(cells).T[None].split([2, 1], 1)

    def forward(self, x: Tensor) -> Tensor:
        levels = [self.stem(x)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        pooled = [self.pool_in(levels[4])]
        for _ in range(3):
            pooled.append(nn.functional.max_pool2d(pooled[-1], 5, 1, 2))
        neck = [self.pool_out(torch.cat(pooled, 1))]
        for stage, skip in zip(self.up, (levels[3], levels[2]), strict=True):
            neck.append(stage(torch.cat([nn.functional.interpolate(neck[-1], scale_factor=2.0), skip], 1)))
        heads = [neck[2]]
        for shrink, stage, skip in zip(self.shrink, self.merge, (neck[1], neck[0]), strict=True):
            heads.append(stage(torch.cat([shrink(heads[-1]), skip], 1)))
        rows = [torch.cat([self.boxes[i](y), self.classes[i](y)], 1).view(len(y), 144, -1) for i, y in enumerate(heads)]
        bins, scores = torch.cat(rows, 2).split([64, 80], 1)
        sides = self.expectation(bins.view(-1, 4, 16, 8400).transpose(2, 1).softmax(1)).view(-1, 4, 8400)
        before, after = sides.chunk(2, 1)
        first, last = self.centres - before, self.centres + after
        return torch.cat([torch.cat([(first + last) / 2, last - first], 1) * self.strides, scores.sigmoid()], 1)


class Picker(nn.Module):  # type: ignore[misc]
    """Takes the features of the pixels that an input names."""

    def __init__(self) -> None:
        super().__init__()
        self.features, self.head = convolution(3, 32, 3, 2), nn.Conv1d(32, 16, 1)

    def forward(self, x: Tensor, pixels: Tensor) -> Tensor:
        return self.head(torch.gather(self.features(x).flatten(2), 2, pixels[:, None].expand(-1, 32, -1)))


def export(model: nn.Module, path: Path, side: int, *more: Tensor, trained: bool = False) -> None:
    inputs = (torch.rand(1, 3, side, side), *more)
    if not trained:  # Statistics that fit, or the signal would die out on its way through.
        for layer in model.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 1.0
        with torch.no_grad():
            model.train()(
                *(x.repeat_interleave(2, 0) if i else torch.rand(2, 3, side, side) for i, x in enumerate(inputs))
            )
    names = ["images", "pixels"][: len(inputs)]
    torch.onnx.export(model.eval(), inputs, str(path), opset_version=17, input_names=names, output_names=["output"])


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    export(timm.create_model("resnet18.a1_in1k", pretrained=True), folder / "resnet18.onnx", 224, trained=True)
    export(timm.create_model("mobilenetv3_large_100"), folder / "mobilenet_v3.onnx", 224)
    export(Detector(), folder / "yolov8_shaped.onnx", 640)
    export(timm.create_model("vit_small_patch16_224"), folder / "vit_small.onnx", 224)
    export(Picker(), folder / "gather.onnx", 32, torch.randint(256, (1, 20)))
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), folder / "minilm.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
