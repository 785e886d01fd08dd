"""Batched poses and pinhole cameras. Frames are optical: x right, y down, z ahead."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from training.tensors import constant, pixel_grid


def rotation_from_vector(vector: Tensor) -> Tensor:
    angle = vector.norm(dim=-1)[..., None, None]
    x, y, z = vector.unbind(-1)
    zero = torch.zeros_like(x)
    cross = torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).unflatten(-1, (3, 3))
    half_turns = angle / torch.pi
    return torch.eye(3) + half_turns.sinc() * cross + 0.5 * (half_turns / 2).sinc() ** 2 * cross @ cross


def vector_from_rotation(rotation: Tensor) -> Tensor:
    """Holds for turns well under 180 degrees."""
    skew = (rotation - rotation.mT) / 2
    axis = torch.stack([skew[..., 2, 1], skew[..., 0, 2], skew[..., 1, 0]], -1)
    cosine = (rotation.diagonal(dim1=-2, dim2=-1).sum(-1) - 1) / 2
    return axis / (torch.atan2(axis.norm(dim=-1), cosine) / torch.pi).sinc()[..., None]


def make_pose(rotation: Tensor, position: Tensor) -> Tensor:
    return pad(torch.cat([rotation, position[..., None]], -1), (0, 0, 0, 1)) + constant(0, 0, 0, 1).diag()


def turn(vector: Tensor) -> Tensor:
    """The pose that only rotates."""
    return make_pose(rotation_from_vector(vector), torch.zeros_like(vector))


def inverse(pose: Tensor) -> Tensor:
    rotation = pose[..., :3, :3].mT
    return make_pose(rotation, -(rotation @ pose[..., :3, 3:])[..., 0])


def rotate(matrix: Tensor, points: Tensor) -> Tensor:
    """Applies the top left 3 x 3 of one matrix to each image of points (batch x rows x columns x 3)."""
    x, y, z = matrix[:, None, None, :3, :3].unbind(-1)
    return (x * points[..., :1]).addcmul_(y, points[..., 1:2]).addcmul_(z, points[..., 2:])


def transform(pose: Tensor, points: Tensor) -> Tensor:
    return rotate(pose, points) + pose[:, None, None, :3, 3]


@dataclass(frozen=True)
class Camera:
    """A pinhole whose axis passes through the middle of the image."""

    width: int
    height: int
    focal: float

    def _centre(self) -> Tensor:
        return constant((self.width - 1) / 2, (self.height - 1) / 2)

    def rays(self, oversampling: int = 1) -> Tensor:
        """1 x rows x columns x 3, with z = 1."""
        pixels = pixel_grid(self.height, self.width, oversampling)
        return pad((pixels - self._centre()) / self.focal, (0, 1), value=1.0)[None]

    def project(self, points: Tensor) -> Tensor:
        return self.focal * points[..., :2] / points[..., 2:].clamp(min=1e-4) + self._centre()
