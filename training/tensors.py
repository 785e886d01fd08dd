"""Random draws and small helpers on the default device.

Nothing here reads a value back or copies to the device twice, so a training step can be a CUDA graph.
"""

import functools
import math

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate


@functools.cache
def _constant(values: tuple[float, ...], device: torch.device) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)


def constant(*values: float) -> Tensor:
    """A shared vector: never write to it."""
    return _constant(values, torch.get_default_device())


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def random_sign(*shape: int) -> Tensor:
    return 2.0 * chance(0.5, *shape) - 1


def smooth_noise(like: Tensor, cell: int) -> Tensor:
    """One field for each image, of about unit variance, that changes over `cell` pixels."""
    count, _, height, width = like.shape
    knots = torch.randn(count, 1, height // cell + 2, width // cell + 2)
    return 1.4 * interpolate(knots, (height, width), mode="bilinear")


def pixel_grid(height: int, width: int, oversampling: int = 1) -> Tensor:
    """The (x, y) of every sample, as height x width x 2. Pixel centres are at whole numbers."""
    x, y = ((torch.arange(n * oversampling) + 0.5) / oversampling - 0.5 for n in (width, height))
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1)


def sample(images: Tensor, pixels: Tensor, stride: int = 1) -> Tensor:
    """Bilinear samples at `pixels` (batch x rows x columns x 2) of maps with a cell every `stride` pixels."""
    size = constant(images.shape[-1] * stride, images.shape[-2] * stride)
    return grid_sample(images, (2 * pixels + 1) / size - 1, padding_mode="border", align_corners=False)


def inside(pixels: Tensor, height: int, width: int, margin: float = 0) -> Tensor:
    return ((pixels >= margin) & (pixels <= constant(width, height) - 1 - margin)).all(-1)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
