"""Rewrites the two detectors beside it, whose weights are set, not trained."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from training.ssd.detector import Detector, Level, write


class Cells(nn.Module):
    """One level, which sees only a cell's mean colour."""

    def __init__(self, cell: int, offsets: list[float], weights: Tensor, biases: list[float]) -> None:
        super().__init__()
        self.cell = cell
        self.offsets, self.logits = nn.Conv2d(3, len(offsets), 1), nn.Conv2d(3, len(biases), 1)
        self.offsets.weight.data.zero_()
        self.offsets.bias.data = torch.tensor(offsets).float()
        self.logits.weight.data = weights.float().view(-1, 3, 1, 1)
        self.logits.bias.data = torch.tensor(biases).float()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        colours = avg_pool2d(image, self.cell)
        return self.offsets(colours), self.logits(colours)


def main() -> None:
    folder, plain = Path(__file__).parent, ([0.0] * 3, [1.0] * 3)
    # In each of 4 x 4 cells, red is a cup and blue a book. Two boxes answer, the second less surely.
    colours = torch.tensor([[0, 0, 0], [8, -8, -8], [0, 0, 0], [-8, -8, 8]])
    blobs = Cells(8, [1, -2, 0, 1, 0, 0, 0, 0], colours.repeat(2, 1), [0, -5, -9, -5, 0, -6, -9, -6])
    level = Level((0.25, 0.25), [[0.2, 0.1], [0.2, 0.12]])
    write(
        Detector(blobs, (32, 32), ["", "cup", "", "book"], [level], *plain), folder / "blobs.onnx", [], False
    )
    # The same four cups, whatever the image.
    cups = Cells(16, [0, 0, 0, 0], torch.zeros(2, 3), [0, 2])
    level = Level((0.5, 0.5), [[0.3, 0.3]])
    write(Detector(cups, (32, 32), ["", "cup"], [level], *plain), folder / "cups.onnx", [], False)


if __name__ == "__main__":
    main()
