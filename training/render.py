"""A ray caster for batches of scenes made of textured boxes. It gives exact depth, and so exact flow."""

from dataclasses import dataclass, fields, replace

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, normalize

from training.geometry import Camera, rotate
from training.tensors import chance, log_uniform, uniform
from training.textures import Textures

OVERSAMPLING = 2
GAMMA = 2.2
SHADE_HEIGHT = 6.0  # metres: the sky is never in shade


@dataclass(frozen=True)
class Boxes:
    """Each field is scenes x boxes x ... A box around the camera is seen from within."""

    centre: Tensor
    half_size: Tensor
    world_from_box: Tensor  # rotation
    tile: Tensor  # this and the rest have a value for each of the six faces: -x, +x, -y, +y, -z, +z
    texels_per_metre: Tensor
    brightness: Tensor
    contrast: Tensor

    def __add__(self, other: "Boxes") -> "Boxes":
        return Boxes(*(torch.cat([getattr(self, f.name), getattr(other, f.name)], 1) for f in fields(self)))

    def relit(self, strength: Tensor) -> "Boxes":
        """Changes each face's brightness on its own, so that edges between faces may change sign."""
        change = torch.randn_like(self.brightness) * strength[:, None, None]
        return replace(self, brightness=self.brightness * change.exp())


@dataclass(frozen=True)
class Light:
    """For each scene, a sun and a pattern of shade that it casts."""

    direction: Tensor
    shade_tile: Tensor
    shade_texels_per_metre: Tensor
    shade_depth: Tensor

    @staticmethod
    def random(textures: Textures, count: int, texels_per_metre: float) -> "Light":
        return Light(
            normalize(torch.randn(count, 3), dim=-1),
            textures.pick_clouds(count, 1, 1),
            texels_per_metre * log_uniform(0.3, 3, count, 1, 1),
            uniform(0.1, 0.7, count, 1, 1) * chance(0.45, count, 1, 1),
        )


def nearest_box(origins: Tensor, box_from_camera: Tensor, half_size: Tensor, rays: Tensor) -> Tensor:
    """The number of the box that each ray meets first. `origins` is the camera in each box's frame."""
    nearest = torch.full((len(origins), *rays.shape[1:3]), torch.inf)
    numbers = torch.zeros_like(nearest, dtype=torch.long)
    for number in range(origins.shape[1]):
        step = 1 / rotate(box_from_camera[:, number], rays)
        middle, reach = -origins[:, number, None, None] * step, half_size[:, number, None, None] * step.abs()
        enter, leave = (middle - reach).amax(-1), (middle + reach).amin(-1)
        depth = torch.where(enter > 0, enter, leave)
        closer = (enter < leave) & (depth > 0) & (depth < nearest)
        nearest = torch.where(closer, depth, nearest)
        numbers.masked_fill_(closer, number)
    return numbers


def render(
    boxes: Boxes, light: Light, textures: Textures, camera: Camera, world_from_camera: Tensor
) -> tuple[Tensor, Tensor]:
    """Returns grey images and their inverse depths, each scenes x 1 x height x width."""
    rays, position = camera.rays(OVERSAMPLING), world_from_camera[:, None, :3, 3]
    origins = ((position - boxes.centre)[..., None, :] @ boxes.world_from_box)[..., 0, :]
    box_from_camera = boxes.world_from_box.mT @ world_from_camera[:, None, :3, :3]
    box = nearest_box(origins, box_from_camera, boxes.half_size, rays)
    box += origins.shape[1] * torch.arange(len(origins))[:, None, None]

    def of_box(values: Tensor) -> Tensor:
        return torch.stack([column.take(box) for column in values.flatten(0, 1).unbind(-1)], -1)

    origin, half_size = of_box(origins), of_box(boxes.half_size)
    direction = of_box(box_from_camera[..., 0]) * rays[..., :1] + of_box(box_from_camera[..., 2])
    direction += of_box(box_from_camera[..., 1]) * rays[..., 1:2]
    direction = torch.where(direction.abs() < 1e-9, 1e-9, direction)
    middle, reach = -origin / direction, half_size / direction.abs()
    (enter, enter_axis), (leave, leave_axis) = (middle - reach).max(-1), (middle + reach).min(-1)
    depth = torch.where(enter > 0, enter, leave).clamp(min=1e-3)
    axis = torch.where(enter > 0, enter_axis, leave_axis)[..., None]
    point = origin + depth[..., None] * direction
    face = 6 * box + (2 * axis + (point.gather(-1, axis) > 0))[..., 0]

    # A slanted sample covers a long patch; the exponent trades blur across it against aliasing along it.
    footprint = depth / (camera.focal * OVERSAMPLING) / direction.gather(-1, axis)[..., 0].abs() ** 0.75
    across = torch.where(axis == 0, point[..., 2:], point[..., :1])
    down = torch.where(axis == 1, point[..., 2:], point[..., 1:2])
    density, tile = boxes.texels_per_metre.take(face), boxes.tile.take(face)
    texel = torch.cat([across, down], -1) * density[..., None] + (tile * 97 % 320)[..., None]
    albedo = 1 + boxes.contrast.take(face) * (2 * textures.sample(tile, texel, footprint * density) - 1)

    sun = (light.direction[:, None, None] @ boxes.world_from_box)[..., 0, :]
    lit = boxes.brightness * (1 + 0.3 * torch.stack([-sun, sun], -1).flatten(-2))
    world = position[:, None] + depth[..., None] * rotate(world_from_camera, rays)
    shade_density = light.shade_texels_per_metre
    ground = (world[..., ::2] + world[..., 1:2] * light.direction[:, None, None, ::2]) * shade_density[
        ..., None
    ]
    shade = textures.sample(light.shade_tile, ground, footprint * shade_density)
    shaded = (25 * (shade - 0.5)).sigmoid() * (world[..., 1] > -SHADE_HEIGHT)
    image = albedo * lit.take(face) * (1 - light.shade_depth * shaded)
    linear = avg_pool2d(image[:, None].clamp(0, 1.2) ** GAMMA, OVERSAMPLING)
    return (linear ** (1 / GAMMA)).clamp(max=1), avg_pool2d(1 / depth[:, None], OVERSAMPLING)
