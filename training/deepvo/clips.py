"""Short clips, simulated or cut from recordings, and the changes of view and light that multiply them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from training import degrade
from training.deepvo.network import CAMERA, centred
from training.deepvo.recording import WIDE_CAMERA, Recording
from training.errors import InputError
from training.geometry import inverse, rotate, turn, vector_from_rotation
from training.render import Light, render
from training.scenes import Drives
from training.tensors import chance, constant, log_uniform, sample, uniform
from training.textures import Textures

FRAMES = 7
FLOW_STRIDE = 8
MAX_SKIP = 2
KEPT_ASIDE = 0.1  # the end of each recording, for choosing the checkpoint


def simulate(textures: Textures, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Returns frames as bytes, coarse inverse depths, and poses."""
    drives, light = Drives(textures, count, FRAMES), Light.random(textures, count, 6)
    poses = drives.world_from_camera
    views = [render(drives.boxes(n), light, textures, WIDE_CAMERA, poses[:, n]) for n in range(FRAMES)]
    images, nearness = (torch.cat(part, 1) for part in zip(*views, strict=True))
    return (255 * images).round().byte(), avg_pool2d(nearness, FLOW_STRIDE), poses


def steps_of(world_from_camera: Tensor) -> Tensor:
    """Each previous_from_current along the last batch axis, as a translation and a rotation vector."""
    steps = inverse(world_from_camera[..., :-1, :, :]) @ world_from_camera[..., 1:, :, :]
    return torch.cat([steps[..., :3, 3], vector_from_rotation(steps[..., :3, :3])], -1)


class RecordedClips:
    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._frames = torch.as_tensor(np.stack([frame for r in recordings for frame in r.frames]))
        self._poses = torch.as_tensor(np.concatenate([r.world_from_camera for r in recordings]))
        self._kept_aside: list[slice] = []
        starts, first, span = [], 0, MAX_SKIP * (FRAMES - 1) + 1
        for recording in recordings:
            known = np.isfinite(recording.world_from_camera[:, 0, 0])
            split = len(known) - max(2, round(KEPT_ASIDE * len(known)))
            starts += [first + n for n in range(split - span + 1) if known[n : n + span].all()]
            self._kept_aside.append(slice(first + split, first + len(known)))
            first += len(known)
        if not starts:
            raise InputError(f"No recording has {span} frames in a row with poses before its last tenth.")
        self._starts = torch.tensor(starts)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Frames and poses. Some clips skip frames, which doubles their speed."""
        start = self._starts[torch.randint(len(self._starts), (count, 1))]
        index = start + torch.arange(FRAMES) * torch.where(chance(0.25, count, 1), MAX_SKIP, 1)
        poses = self._poses[index]
        poses[..., :3, 3] -= poses[:, :1, :3, 3].clone()  # floats are only ever local
        return self._frames[index], poses.float()

    def kept_aside(self) -> list[tuple[Tensor, Tensor]]:
        """The network's input frames and the true steps, NaN where unknown, of each recording's end."""
        pixels = WIDE_CAMERA.project(CAMERA.rays())
        return [
            (centred(sample(self._frames[None, part] / 255, pixels))[0], steps_of(self._poses[part]).float())
            for part in self._kept_aside
        ]


def augment(frames: Tensor, nearness: Tensor, poses: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Reverses, mirrors, turns and relights clips. Returns input frames, steps, and each step's flow."""
    count = len(frames)
    each = (count, 1, 1, 1)
    backwards, mirrored = chance(0.12, *each), chance(0.5, *each)
    frames, nearness, poses = (part.flip(1).where(backwards, part) for part in (frames, nearness, poses))
    frames, nearness = (part.flip(-1).where(mirrored, part) for part in (frames, nearness))
    mirror = constant(-1, 1, 1, 1)
    poses = (mirror[:, None] * poses * mirror).where(mirrored, poses)

    mounting = torch.randn(count, 1, 3) * constant(0.01, 0.015, 0.012)
    shake = (
        torch.randn(count, FRAMES, 3).cumsum(1) * constant(0.003, 0.004, 0.003) * torch.rand(count, 1, 1) ** 2
    )
    camera_from_view = turn(mounting + shake)
    poses = poses @ camera_from_view
    directions = rotate(camera_from_view.flatten(0, 1), CAMERA.rays())
    pixels = WIDE_CAMERA.project(directions)
    images = sample(frames.flatten(0, 1)[:, None] / 255, pixels).view(count, FRAMES, CAMERA.height, -1)

    def cells(field: Tensor) -> Tensor:
        return field[:, ::FLOW_STRIDE, ::FLOW_STRIDE]

    rays = cells(CAMERA.rays())
    near = (
        sample(nearness.flatten(0, 1)[:, None], cells(pixels), FLOW_STRIDE)[:, 0] * cells(directions)[..., 2]
    )
    near = near.unflatten(0, (count, FRAMES))[:, :-1].flatten(0, 1)[..., None]
    next_from_this = (inverse(poses[:, 1:]) @ poses[:, :-1]).flatten(0, 1)
    moved = rotate(next_from_this, rays) + near * next_from_this[:, None, None, :3, 3]
    flow = (CAMERA.project(moved) - CAMERA.project(rays)).clamp(-64, 64).movedim(-1, 1)

    images = degrade.exposure(images) * (1 + 0.015 * torch.randn(count, FRAMES, 1, 1))
    images = degrade.noise(
        degrade.sharpen(images, uniform(-0.4, 1.3, *each)), log_uniform(0.001, 0.012, *each)
    )
    return centred(images.clamp(0, 1)), steps_of(poses), flow
