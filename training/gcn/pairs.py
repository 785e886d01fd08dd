"""Pairs of views with a known warp between them.

A batch is pairs x 2 x ...; `other` swaps the two views of each pair once that is flattened.
"""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d

from training import degrade, scenes
from training.geometry import Camera, inverse, make_pose, rotate, rotation_from_vector, transform, turn
from training.images import PHOTO_SIDE
from training.render import OVERSAMPLING, Boxes, Light, render
from training.tensors import chance, constant, inside, log_uniform, sample, uniform
from training.textures import Textures

CAMERA = Camera(256, 192, 260)
UNSEEN = -1e4  # the warp of a pixel that the other view does not show


def other(views: Tensor) -> Tensor:
    return views.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)


def _interleaved(first: Tensor, second: Tensor) -> Tensor:
    return torch.stack([first, second], 1).flatten(0, 1)


def photo_views(textures: Textures, count: int) -> tuple[Tensor, Tensor]:
    """Two homographies of one photograph."""
    views, spread = 2 * count, uniform(0.2, 1.5, count, 1).repeat_interleave(2, 0)
    roll = (uniform(-3.2, 3.2, count, 1) * chance(0.35, count, 1)).repeat_interleave(2, 0)
    roll = roll + 0.19 * spread * torch.randn(views, 1).clamp(-2, 2)
    zoom = log_uniform(0.75, 1.7, count, 1).repeat_interleave(2, 0)
    zoom = zoom * (0.21 * spread * torch.randn(views, 1).clamp(-2, 2)).exp()
    shape = torch.eye(2) + 0.07 * spread[..., None] * torch.randn(views, 2, 2)
    mirror = torch.where(chance(0.5, count, 1, 1), constant(-1, 1), 1).repeat_interleave(2, 0)
    middle = uniform(0.4, 0.6, count, 2).repeat_interleave(2, 0) * PHOTO_SIDE + 12 * torch.randn(views, 2)
    homography = torch.eye(3).repeat(views, 1, 1)
    homography[:, :2, :2] = rotation_from_vector(roll * constant(0, 0, 1))[:, :2, :2] @ shape * mirror
    homography[:, :2, :2] *= CAMERA.focal * zoom[..., None]
    homography[:, 2, :2] = 0.15 * spread * torch.randn(views, 2).clamp(-2, 2)
    homography[:, :2] += middle[..., None] * homography[:, 2:]

    points = rotate(homography, CAMERA.rays(OVERSAMPLING))
    footprint = zoom[..., None] / OVERSAMPLING / points[..., 2] ** 1.5
    tile = textures.pick(count, 1, 1).repeat_interleave(2, 0)
    images = textures.sample(tile, points[..., :2] / points[..., 2:], footprint)[:, None]
    warp = CAMERA.project(rotate(torch.linalg.inv(other(homography)) @ homography, CAMERA.rays()))
    return avg_pool2d(images, OVERSAMPLING), warp


def _scene_views(
    textures: Textures, boxes: Boxes, poses: list[Tensor], shade: float
) -> tuple[Tensor, Tensor]:
    """Two renderings, often under different light. Depth and pose give the warp and what is hidden."""
    count = len(poses[0])
    changed = chance(0.5, count)
    first, second = Light.random(textures, count, shade), Light.random(textures, count, shade)
    second.shade_depth.mul_(changed[:, None, None])
    first.shade_depth.mul_(changed[:, None, None])
    before = render(boxes, first, textures, CAMERA, poses[0])
    after = render(boxes.relit(changed * uniform(0, 0.6, count)), second, textures, CAMERA, poses[1])
    images, nearness = (_interleaved(*both) for both in zip(before, after, strict=True))
    world_from_camera = _interleaved(*poses)
    # At an outline, the corner belongs to the nearer surface.
    nearness = max_pool2d(nearness, 3, 1, 1)
    points = transform(
        inverse(other(world_from_camera)) @ world_from_camera, CAMERA.rays() / nearness[:, 0, ..., None]
    )
    warp = CAMERA.project(points)
    seen = (sample(other(nearness), warp)[:, 0] * points[..., 2] - 1).abs() < 0.06
    return images, warp.where(seen[..., None], UNSEEN)


def _room_views(textures: Textures, count: int) -> tuple[Tensor, Tensor]:
    poses, spread = [], uniform(0.15, 1.3, count, 1)
    for _ in range(2):
        position = spread * torch.randn(count, 3).clamp(-2, 2) * constant(0.3, 0.15, 0.35)
        towards = torch.stack([position[:, 1], -position[:, 0], torch.zeros(count)], -1) / 3.5
        look = towards + spread * torch.randn(count, 3) * constant(0.05, 0.06, 0.16) - constant(0.1, 0, 0)
        poses.append(make_pose(rotation_from_vector(look), position))
    return _scene_views(textures, scenes.rooms(textures, count), poses, 12)


def _drive_views(textures: Textures, count: int) -> tuple[Tensor, Tensor]:
    drives, side = scenes.Drives(textures, count, 4), turn(torch.randn(count, 3) * constant(0.03, 0.35, 0))
    poses = [drives.world_from_camera[:, n] @ side @ turn(0.04 * torch.randn(count, 3)) for n in (0, 3)]
    return _scene_views(textures, drives.boxes(0), poses, 6)


def make_pairs(textures: Textures, count: int) -> tuple[Tensor, Tensor]:
    """Returns clean images, and warps as 2 x height x width."""
    rooms, drives = max(1, count // 4), max(1, count // 8)
    parts = [photo_views(textures, max(1, count - rooms - drives)), _room_views(textures, rooms)]
    parts.append(_drive_views(textures, drives))
    images, warp = (torch.cat(part)[: 2 * count] for part in zip(*parts, strict=True))
    warp = warp.where(inside(warp, CAMERA.height, CAMERA.width, 2)[..., None], UNSEEN)
    return images.half().unflatten(0, (-1, 2)), warp.movedim(-1, 1).unflatten(0, (-1, 2))


def degraded(images: Tensor) -> tuple[Tensor, Tensor]:
    """Returns what a poor camera sees under another light, and what a perfect one would.

    Sizes are for half resolution: a smear of 16 pixels here is 32 in the camera's frame.
    """
    each = (len(images), 1, 1, 1)
    darkness = chance(0.3, *each) * uniform(0.3, 1.1, *each)
    lit = degrade.night(degrade.exposure(images), darkness)
    length = chance(0.3, *each) * 17 * torch.rand(each) ** 1.5
    sigma = chance(0.25, *each) * log_uniform(0.4, 2.6, *each)
    images = degrade.sharpen(degrade.blur(lit, length, sigma), chance(0.4, *each) * uniform(0, 1, *each))
    images = degrade.noise(images, log_uniform(0.001, 0.015, *each) * (1 + 1.5 * darkness))
    images = degrade.compress(
        images, torch.where(chance(0.2, *each), log_uniform(0.01, 0.13, *each), 1e-3), 4
    )
    # Cameras and viewers often lift a night picture's shadows.
    lift = 1 - darkness * uniform(0, 0.5, *each)
    return degrade.to_eight_bits(images.clamp(min=0) ** lift), lit**lift
