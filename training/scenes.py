"""Random rooms and drives for the ray caster. Lengths are in metres, and y points down."""

import torch
from torch import Tensor

from training.geometry import make_pose, rotation_from_vector, turn
from training.render import Boxes
from training.tensors import chance, constant, log_uniform, random_sign, uniform
from training.textures import Textures

CAMERA_HEIGHT = 1.65  # above the road: the only thing that gives a drive its scale
ROAD_STEP = 0.5  # between the points of a road's centre line
ROAD_POINTS = 240
ROAD_START = 30  # the point at which the car starts


def _dressed(textures: Textures, centre: Tensor, half_size: Tensor, turned: Tensor, density: float) -> Boxes:
    faces = (*centre.shape[:2], 6)
    return Boxes(
        centre,
        half_size,
        rotation_from_vector(turned),
        textures.pick(*faces),
        density * log_uniform(0.45, 2.2, *faces),
        uniform(0.2, 0.7, *faces[:2], 1) * uniform(0.8, 1.2, *faces),
        uniform(0.02, 1.6, *faces).clamp(max=1),
    )


def rooms(textures: Textures, count: int, things: int = 40) -> Boxes:
    """Cluttered rooms and halls, for a camera near the origin that looks along z."""
    size = uniform(2, 5, count, 1, 3) * constant(1, 0.5, 1.4)
    yaw = uniform(-0.8, 0.8, count, 1, 1) * constant(0, 1, 0)
    walls = _dressed(textures, size * constant(0, -0.2, 0.3), size, yaw, 90)
    distance = uniform(1.6, 6, count, things, 1)
    centre = distance * (uniform(-1, 1, count, things, 3) * constant(0.9, 0.6, 0) + constant(0, 0.1, 1))
    half_size = distance * log_uniform(0.008, 0.22, count, things, 3)
    tumble = torch.randn(count, things, 3) * chance(0.3, count, things, 1)
    return walls + _dressed(textures, centre, half_size, yaw + tumble, 130)


def _wander(count: int, length: int, knots: int) -> Tensor:
    values = torch.randn(count, 1, knots)
    return torch.nn.functional.interpolate(values, length, mode="linear", align_corners=True)[:, 0]


class Drives:
    """A car on each of `count` flat, winding roads, among houses, trees, poles and other cars."""

    def __init__(self, textures: Textures, count: int, frames: int) -> None:
        self._textures, self._count = textures, count
        pace = uniform(0, 1.6, count, 1) + chance(0.2, count, 1) * uniform(0, 1, count, 1)
        speed = (pace + 0.025 * torch.randn(count, 1) * torch.arange(frames)).clamp(min=0)
        speed *= chance(0.97, count, 1) * (1 + 0.015 * torch.randn(count, frames))
        bend = log_uniform(0.001, 0.1, count, 1) / (0.6 + pace**2)  # radians a metre
        near = (-torch.arange(ROAD_POINTS) / 120).exp()
        heading = (ROAD_STEP * bend * near * _wander(count, ROAD_POINTS, 12) * 1.5).cumsum(1)
        ahead = torch.stack([heading.sin(), torch.zeros_like(heading), heading.cos()], -1)
        self._road = torch.cat([(ROAD_STEP * ahead).cumsum(1), heading[..., None]], -1)
        self._half_width = uniform(2.2, 7, count, 1)

        axle, heading = self._on_road(speed.cumsum(1), torch.zeros(count, 1))
        body = make_pose(rotation_from_vector(heading), axle)
        sway = torch.stack([_wander(count, frames, frames // 2 + 1) for _ in range(3)], -1)
        sway *= constant(0.003, 0.0005, 0.004) * uniform(0, 1.5, count, 1, 1)
        tilt = torch.randn(count, 1, 3) * constant(0.006, 0, 0.015)
        mount = turn(tilt + sway)
        mount[..., 1, 3] = -CAMERA_HEIGHT + 0.02 * torch.randn(count, 1) + 2 * sway[..., 0]
        mount[..., 2, 3] = uniform(0.6, 1.5, count, 1)
        self.world_from_camera = body @ mount

        traffic, self._traffic_step = self._traffic()
        self._boxes = traffic + self._land() + self._roadside()

    def boxes(self, frame: int) -> Boxes:
        moved = self._boxes.centre.clone()
        moved[:, : self._traffic_step.shape[1]] += frame * self._traffic_step
        return Boxes(**{**vars(self._boxes), "centre": moved})

    def _on_road(self, along: Tensor, aside: Tensor) -> tuple[Tensor, Tensor]:
        """Points on the ground, and the road's heading there as a rotation vector."""
        place = (ROAD_START + along / ROAD_STEP).clamp(0, ROAD_POINTS - 1.001)[..., None]
        before, after = (self._road.take_along_dim(place.long() + n, 1) for n in (0, 1))
        point, heading = before.lerp(after, place.frac()).split(3, -1)
        right = torch.cat([heading.cos(), torch.zeros_like(heading), -heading.sin()], -1)
        return point + aside[..., None] * right, heading * constant(0, 1, 0)

    def _row(self, number: int, size: Tensor, setback: float, lift: float = 0, tumble: float = 0.03) -> Boxes:
        """Things of about half size `size` along both sides. In some scenes most are missing."""
        shape = (self._count, number)
        half_size = size * log_uniform(0.55, 1.7, *shape, 3)
        clearance = self._half_width + half_size[..., 0] + setback * torch.rand(shape) ** 2
        centre, heading = self._on_road(85 * torch.rand(shape) ** 1.4, random_sign(*shape) * clearance)
        missing = torch.rand(shape) > uniform(0, 1.6, self._count, 1)
        centre[..., 1] = 100 * missing - 0.9 * half_size[..., 1] - lift * torch.rand(shape)
        return _dressed(self._textures, centre, half_size, heading + tumble * torch.randn(*shape, 3), 40)

    def _roadside(self) -> Boxes:
        foliage = self._row(36, constant(1, 1, 1), 12, lift=5, tumble=1)
        foliage += self._row(14, constant(0.7, 0.6, 1.5), 5, tumble=0.4)
        foliage += self._row(10, constant(4, 5, 5), 50, tumble=0.5)
        foliage.tile.copy_(
            self._textures.pick_clouds(*foliage.tile.shape).where(foliage.tile % 2 < 1, foliage.tile)
        )
        foliage.brightness.mul_(uniform(0.35, 1, self._count, 1, 1))
        houses, fences = self._row(10, constant(4, 3.5, 6), 18), self._row(5, constant(0.1, 0.6, 5), 4)
        parked, poles = self._row(8, constant(0.85, 0.75, 2), 1), self._row(12, constant(0.1, 2.5, 0.1), 6)
        verges = self._row(10, constant(2, 0.05, 7), 1, tumble=0.004)
        banks = self._row(4, constant(4, 0.3, 8), 4, tumble=0.12)
        return foliage + houses + fences + parked + poles + verges + banks + self._markings()

    def _markings(self) -> Boxes:
        shape = (self._count, 8)
        along = uniform(0, 8, self._count, 1) + torch.arange(8) * uniform(4, 9, self._count, 1)
        centre, heading = self._on_road(along, uniform(-2.5, 2.5, self._count, 1).expand(shape))
        centre[..., 1] = 1.0 * chance(0.5, self._count, 1)
        half_size = constant(0.07, 0.004, 1.5) * log_uniform(0.6, 1.8, self._count, 1, 3).expand(*shape, 3)
        markings = _dressed(self._textures, centre, half_size, heading, 40)
        markings.brightness.fill_(0.8)
        markings.contrast.mul_(0.2)
        return markings

    def _traffic(self) -> tuple[Boxes, Tensor]:
        shape = (self._count, 2)
        centre, heading = self._on_road(uniform(8, 50, *shape), random_sign(*shape) * uniform(2.2, 4, *shape))
        centre[..., 1] = 100 * chance(0.65, *shape) - 0.8
        half_size = constant(0.85, 0.75, 2) * log_uniform(0.85, 1.3, *shape, 3)
        cars = _dressed(self._textures, centre, half_size, heading, 60)
        return cars, cars.world_from_box[..., 2] * uniform(-1.5, 1.5, *shape, 1)

    def _land(self) -> Boxes:
        """One box around everything: its floor is the road, its walls the horizon, and its lid the sky."""
        count = self._count
        half_size = constant(400, 0, 400) + constant(0, 1, 0) * uniform(7, 30, count, 1, 1)
        yaw = uniform(-3, 3, count, 1, 1) * constant(0, 1, 0)
        land = _dressed(self._textures, half_size * constant(0, -1, 0), half_size, yaw, 1)
        land.texels_per_metre.mul_(constant(3, 3, 0.3, 35, 3, 3))
        land.brightness[..., 2] = uniform(0.6, 2.5, count, 1)
        land.contrast[..., 2] *= 0.2
        land.contrast[..., 3] = log_uniform(0.04, 0.6, count, 1)
        land.tile[..., 3] = self._textures.pick_clouds(count, 1).where(
            chance(0.7, count, 1), land.tile[..., 3]
        )
        return land
