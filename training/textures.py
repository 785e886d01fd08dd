"""Photographs and patterns in one mip-mapped atlas, so that every pixel may sample a different one."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample

from training import patterns
from training.images import PHOTO_SIDE as SIDE
from training.images import Image
from training.tensors import constant

LEVELS = 7
CELL_WIDTH = SIDE * 3 // 2  # a tile, with its smaller levels stacked on its right


def _squares(photo: Image) -> list[Image]:
    """The two ends of a photograph, which overlap unless it is very long."""
    return [photo[:SIDE, :SIDE], photo[-SIDE:, -SIDE:]]


class Textures:
    def __init__(self, photos: Sequence[Image], seed: int) -> None:
        random = np.random.default_rng(seed)
        self._clouds = max(2, len(photos) // 12)
        kinds = [patterns.clouds, patterns.shapes, patterns.lettering, patterns.panels]
        images = [kind(random) for kind in kinds for _ in range(self._clouds)]
        images += [square for photo in photos for square in _squares(photo)]
        self._count, self._columns = len(images), math.ceil(math.sqrt(len(images)))
        tiles = torch.as_tensor(np.stack(images)) / 255
        cells = torch.zeros(self._columns**2, SIDE, CELL_WIDTH)
        cells[: self._count, :, :SIDE] = tiles
        for _ in range(1, LEVELS):
            tiles = avg_pool2d(tiles, 2)
            size = tiles.shape[-1]
            cells[: self._count, SIDE - 2 * size : SIDE - size, SIDE : SIDE + size] = tiles
        rows = cells.unflatten(0, (self._columns, self._columns)).transpose(1, 2)
        self._atlas = rows.reshape(1, 1, self._columns * SIDE, self._columns * CELL_WIDTH)

    def pick(self, *shape: int) -> Tensor:
        """Numbers of random tiles, as floats."""
        return torch.randint(self._count, shape).float()

    def pick_clouds(self, *shape: int) -> Tensor:
        return torch.randint(self._clouds, shape).float()

    def sample(self, tile: Tensor, position: Tensor, footprint: Tensor) -> Tensor:
        """Grey values at `position` (batch x rows x columns x 2). Tiles repeat in mirror image.

        `position` and `footprint`, the width of a sample, are in texels.
        """
        folded = 1 - ((position / SIDE) % 2 - 1).abs()
        row = ((tile + 0.5) / self._columns).floor()
        corner = torch.stack([(tile - row * self._columns) * CELL_WIDTH, row * SIDE], -1)
        level = footprint.log2().clamp(0, LEVELS - 1.001)
        fine = level.floor()
        return self._level(corner, folded, fine).lerp(self._level(corner, folded, fine + 1), level - fine)

    def _level(self, corner: Tensor, folded: Tensor, level: Tensor) -> Tensor:
        size = (SIDE / level.exp2())[..., None]
        offset = (level > 0)[..., None] * (SIDE - size * constant(0, 2))
        texel = corner + offset + (folded * size).clamp(min=0.5).minimum(size - 0.5)
        grid = texel * constant(2 / self._atlas.shape[-1], 2 / self._atlas.shape[-2]) - 1
        values = grid_sample(self._atlas, grid.flatten(0, 1)[None], align_corners=False)
        return values.view(grid.shape[:-1])
