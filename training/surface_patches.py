"""Random pieces of surface with exact signed distances, as seen from a neural point.

Lengths are in voxels. Each surface passes near the origin and faces roughly along +z.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def _dot(points: Tensor, direction: Tensor) -> Tensor:
    return (points * direction).sum(-1)


class SurfacePatches:
    """A batch of planes, cylinders, spheres, and convex and concave creases."""

    def __init__(self, count: int) -> None:
        spread = torch.rand(count, 1, 1) ** 2
        tilt = 0.4 * spread * torch.randn(count, 1, 2)
        self.normal = normalize(torch.cat([tilt, torch.ones(count, 1, 1)], -1), dim=-1)
        self.foot = self.normal * 0.2 * torch.rand(count, 1, 1) * torch.randn(count, 1, 1)
        self.tangent = normalize(torch.linalg.cross(self.normal, torch.randn(count, 1, 3)), dim=-1)
        self.kind = torch.multinomial(torch.tensor([0.5, 0.15, 0.1, 0.25]), count, True)[:, None]
        self.convex = torch.where(torch.rand(count, 1) < 0.6, 1.0, -1.0)
        self.radius = 0.7 * 12.0 ** torch.rand(count, 1)
        self.crease_distance = 0.2 + torch.rand(count, 1)
        self.crease_angle = 0.3 + 1.3 * torch.rand(count, 1)

    def distance(self, points: Tensor) -> Tensor:
        """Signed distances of `points` (patches x samples x 3), positive in free space."""
        offset = points - self.foot
        height, along = _dot(offset, self.normal), _dot(offset, self.tangent)
        across_squared = (_dot(offset, offset) - height**2 - along**2).clamp(min=0)
        outward = self.convex * height
        radial_squared = (outward + self.radius) ** 2 + along**2
        cylinder = radial_squared.sqrt() - self.radius
        sphere = (radial_squared + across_squared).sqrt() - self.radius
        face = outward * self.crease_angle.cos() + (along - self.crease_distance) * self.crease_angle.sin()
        shapes = torch.stack([outward, cylinder, sphere, torch.maximum(outward, face)])
        return self.convex * shapes.take_along_dim(self.kind[None], 0)[0]


def query_points(patches: int, samples: int) -> Tensor:
    """Where a neural point is asked for distances: mostly close by, and out to two voxels."""
    near = torch.randn(patches, samples, 3) * torch.tensor([0.6, 0.6, 0.25])
    far = normalize(torch.randn(patches, samples, 3), dim=-1) * 2 * torch.rand(patches, samples, 1).sqrt()
    return torch.where(torch.rand(patches, samples, 1) < 0.15, far, near)
