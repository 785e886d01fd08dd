"""Rewrites tests/nn/cases: small seeded networks, with PyTorch's outputs.

NAME.floats holds, for each of two sizes of image, the inputs and then the outputs: each as its channels,
height and width, then its numbers with the channels last.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.export import export

CASES = Path(__file__).parent / "cases"


class Heads(nn.Module):
    """A trunk with two heads."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(1, 8, 4, 2, 1, bias=False), nn.BatchNorm2d(8), nn.ReLU())
        self.fine = nn.Sequential(nn.Conv2d(8, 12, 4, 2, 1), nn.ELU(), nn.Conv2d(12, 8, 3, 1, 1), nn.ReLU())
        self.coarse = nn.Sequential(nn.Conv2d(8, 8, 3, 2, 1), nn.ReLU(), nn.Upsample(scale_factor=2))
        self.score = nn.Sequential(nn.Conv2d(8, 16, 1), nn.PixelShuffle(4), nn.Sigmoid())
        self.describe = nn.Conv2d(16, 10, 1)
        self.first[1].running_mean.normal_()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(self.first(image))
        return self.score(fine), self.describe(torch.cat([fine, self.coarse(fine)], 1))


class Restorer(nn.Module):
    """An encoder and decoder with groups and skips."""

    def __init__(self) -> None:
        super().__init__()
        self.enter = nn.Conv2d(12, 12, 3, 1, 1, groups=3)
        self.skip = nn.Conv2d(12, 12, 3, 1, 1, groups=12)
        self.deep = nn.Conv2d(12, 8, 3, 1, 2, dilation=2)
        self.up = nn.ConvTranspose2d(8, 12, 4, 2, 1)
        self.leave = nn.Conv2d(12, 8, (1, 3), 1, (0, 1))

    def forward(self, frames: Tensor) -> tuple[Tensor, ...]:
        near = functional.leaky_relu(self.enter(functional.pixel_unshuffle(frames, 2)), 0.2)
        near = functional.relu(near + self.skip(near))
        deep = self.deep(functional.avg_pool2d(near, 2) - functional.max_pool2d(near, 3, 2, 1))
        wide = functional.interpolate(deep, scale_factor=2, mode="bilinear")
        change = functional.pixel_shuffle(self.leave(near + self.up(deep)) * wide, 2).tanh()
        return ((frames[:, 1:2] + change).clamp(-1, 1),)


class Recurrent(nn.Module):
    """Convolutions and one step of an LSTM."""

    def __init__(self) -> None:
        super().__init__()
        self.see = nn.Conv2d(2, 6, 7, 2, 3)
        self.cell = nn.LSTMCell(6, 5)
        self.out = nn.Linear(5, 3, bias=False)
        self.gain = nn.Parameter(torch.rand(6, 1, 1) + 1)

    def forward(self, pair: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
        seen = functional.adaptive_avg_pool2d(self.see(pair).relu() / self.gain, 1).flatten(1)
        hidden, cell = self.cell(seen, (hidden, cell))
        return 1 - self.out(hidden).exp(), hidden, cell


class Mobile(nn.Module):
    """What the backbones of detectors add."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.ZeroPad2d((0, 1, 0, 1)), nn.Conv2d(3, 16, 3, 2), nn.Hardswish())
        self.separable = nn.Sequential(nn.Conv2d(16, 16, 3, 1, 1, groups=16), nn.ReLU6(), nn.Conv2d(16, 8, 1))
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 8, 1), nn.Hardsigmoid())
        self.first[1].weight.data *= 4
        self.separable[0].weight.data *= 4

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        features = self.separable(self.first(image))
        pooled = functional.max_pool2d(features * self.gate(features), 2, ceil_mode=True)
        return (pooled / torch.linalg.vector_norm(pooled, dim=1, keepdim=True),)


def write(name: str, model: nn.Module, channels: list[int], sizes: list[tuple[int, int]], int8: bool) -> None:
    samples = [
        (torch.rand(1, channels[0], *size) * 2 - 1, *(torch.randn(1, count) for count in channels[1:]))
        for size in sizes
    ]
    with torch.no_grad():
        results = [model.eval()(*sample) for sample in samples]
    results = [(result,) if torch.is_tensor(result) else result for result in results]
    numbers = []
    for sample, result in zip(samples, results, strict=True):
        for tensor in (*sample, *result):
            image = tensor[0] if tensor.dim() == 4 else tensor.reshape(-1, 1, 1)
            numbers += [np.array(image.shape), image.permute(1, 2, 0).flatten().numpy()]
    np.concatenate(numbers).astype("<f4").tofile(CASES / f"{name}.floats")
    inputs = [f"in{i}" for i in range(len(channels))]
    outputs = [f"out{i}" for i in range(len(results[0]))]
    export(model, CASES / f"{name}.onnx", samples, inputs, outputs, int8=False)
    if int8:
        print(name, export(model, CASES / f"{name}-int8.onnx", samples, inputs, outputs))


def main() -> None:
    torch.manual_seed(1)
    CASES.mkdir(exist_ok=True)
    write("heads", Heads(), [1], [(16, 24), (32, 8)], int8=True)
    write("restorer", Restorer(), [3], [(12, 16), (20, 8)], int8=True)
    write("recurrent", Recurrent(), [2, 5, 5], [(9, 14), (12, 7)], int8=False)
    write(
        "fixed",
        nn.Sequential(nn.Conv2d(1, 3, 3), nn.Flatten(), nn.Linear(18, 4)),
        [1],
        [(4, 5)] * 2,
        int8=False,
    )
    write("mobile", Mobile(), [3], [(14, 10), (12, 18)], int8=True)


if __name__ == "__main__":
    main()
