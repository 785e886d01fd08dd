"""Examples for the deblurrer. Each has four channels: three blurred frames, then the middle one sharp."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d

from training import degrade, scenes
from training.errors import InputError
from training.geometry import Camera, make_pose, rotate, rotation_from_vector
from training.images import PHOTO_SIDE, list_images, read_image
from training.render import GAMMA, Light, render
from training.tensors import chance, constant, log_uniform, pixel_grid, sample, uniform
from training.textures import Textures

SIDE = 192
MARGIN = 16  # rendered around the crop, for what smears into it
CAMERA = Camera(SIDE + 2 * MARGIN, SIDE + 2 * MARGIN, 520)
MAX_SMEAR = 28.0  # pixels
SUB_FRAMES = 32


def _pose(velocity: Tensor, time: Tensor) -> Tensor:
    return make_pose(rotation_from_vector(time * velocity[:, 3:]), time * velocity[:, :3])


def _flow(velocity: Tensor, nearness: Tensor) -> Tensor:
    """Pixels moved during one exposure, to first order."""
    rays = CAMERA.rays()
    points = (
        rotate(_pose(velocity, constant(1)), rays) + nearness[:, 0, ..., None] * velocity[:, None, None, :3]
    )
    return CAMERA.project(points) - CAMERA.project(rays)


def _expose(sharp: Tensor, flow: Tensor) -> Tensor:
    """The mean of sub-frames in linear light, along a path that bends and changes pace a little."""
    count, crop = len(sharp), slice(MARGIN, -MARGIN)
    pixels, flow = pixel_grid(CAMERA.height, CAMERA.width)[crop, crop], flow[:, crop, crop]
    bend = 0.15 * (
        torch.randn(count, 1, 1, 1) * flow.flip(-1) * constant(-1, 1) + torch.randn(count, 1, 1, 1) * flow
    )
    linear, total = sharp**GAMMA, torch.zeros(count, 1, SIDE, SIDE)
    for time in ((np.arange(SUB_FRAMES) + 0.5) / SUB_FRAMES - 0.5).tolist():
        total += sample(linear, pixels.add(flow, alpha=time).add_(bend, alpha=time**2 - 1 / 12))
    return (total / SUB_FRAMES) ** (1 / GAMMA)


def simulate(textures: Textures, count: int) -> tuple[Tensor]:
    """A camera that turns and moves, in rooms and before photographs."""
    smear = MAX_SMEAR * torch.rand(count, 1) ** 1.2 * chance(0.95, count, 1)
    velocity = torch.randn(count, 6) * constant(0.6, 0.6, 0.6, 1, 1, 0.5)
    velocity *= smear / CAMERA.focal / velocity[:, 3:5].norm(dim=1, keepdim=True).clamp(min=0.7)
    period = 1 / uniform(0.35, 1, count, 1)  # between frames, in exposures

    rooms = count // 5
    photos = count - rooms
    boxes, light = scenes.rooms(textures, max(1, rooms)), Light.random(textures, max(1, rooms), 25)
    boxes.texels_per_metre.mul_(1.5)
    tile, zoom = textures.pick(photos, 1, 1), log_uniform(0.65, 1.5, photos, 1, 1)
    roll = rotation_from_vector(uniform(-3.2, 3.2, photos, 1) * chance(0.5, photos, 1) * constant(0, 0, 1))
    middle, gain = PHOTO_SIDE * uniform(0.35, 0.65, photos, 1, 1, 2), log_uniform(0.6, 1.3, count, 1, 1, 1)

    channels = []
    for frame in (-1, 1, 0):
        pace = velocity * (1 + 0.25 * abs(frame) * torch.randn(count, 6))
        pose = _pose((pace + velocity) / 2, frame * period)
        points = rotate(roll @ pose[:photos, :3, :3], CAMERA.rays(2))
        texels = middle + CAMERA.focal * zoom[..., None] * points[..., :2] / points[..., 2:]
        sharp = avg_pool2d(textures.sample(tile, texels, (zoom / 2).expand(texels.shape[:-1]))[:, None], 2)
        nearness = torch.zeros_like(sharp)
        if rooms:
            image, near = render(boxes, light, textures, CAMERA, pose[photos:])
            sharp, nearness = torch.cat([sharp, image]), torch.cat([nearness, max_pool2d(near, 5, 1, 2)])
        # Highlights above 1 clip only after the smear, as they do on a sensor.
        sharp = gain * degrade.sharpen(sharp, constant(0.5)).clamp(min=0)
        channels.append(_expose(sharp, _flow(pace, nearness)))
    previous, following, blurred = channels
    target = sharp[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
    return (torch.cat([previous, blurred, following, target], 1).clamp(0, 1).half(),)


class GoPro:
    """Reads GoPro's layout: at any depth, folders `blur` and `sharp` with the same file names."""

    def __init__(self, folder: Path) -> None:
        self._examples: list[list[Path]] = []
        for blur in sorted(folder.rglob("blur")):
            files = list_images(blur)
            for n, path in enumerate(files):
                sharp = blur.parent / "sharp" / path.name
                if not sharp.exists():
                    raise InputError(f"{sharp}: missing. Each image in blur needs one of its name in sharp.")
                self._examples.append([files[max(n - 1, 0)], path, files[min(n + 1, len(files) - 1)], sharp])
        if not self._examples:
            raise InputError(f"{folder}: no folder named blur. Expected SEQUENCE/blur and SEQUENCE/sharp.")

    def crops(self, count: int) -> tuple[Tensor]:
        crops: list[Tensor] = []
        while len(crops) < count:
            paths = self._examples[int(torch.randint(len(self._examples), ()))]
            images = [read_image(path) for path in paths]
            if len({image.shape for image in images}) > 1 or min(images[0].shape) < SIDE:
                raise InputError(
                    f"{paths[1]}: it, its neighbours and its sharp image need one size, {SIDE} or more."
                )
            for _ in range(4):
                y, x = (int(torch.randint(size - SIDE + 1, ())) for size in images[0].shape)
                crops.append(torch.as_tensor(np.stack([i[y : y + SIDE, x : x + SIDE] for i in images])))
        return ((torch.stack(crops[:count]) / 255).half(),)


def augment(examples: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the network's input and its target."""
    each = (len(examples), 1, 1, 1)
    for axis in (-1, -2):
        examples = examples.flip(axis).where(chance(0.5, *each), examples)
    examples = examples.mT.where(chance(0.5, *each), examples)
    examples = examples.float() ** log_uniform(0.85, 1.2, *each)
    frames, target = examples.contiguous().split(3, 1)
    frames = frames.flip(1).where(chance(0.5, *each), frames)
    # A stream's ends and single pictures have no neighbours.
    frames = frames[:, 1:2].where(chance(0.1, *each) | chance(0.04, len(frames), 3, 1, 1), frames)
    frames = degrade.noise(frames, log_uniform(0.001, 0.014, *each))
    step = torch.where(chance(0.35, *each), log_uniform(0.004, 0.025, *each), 1e-3)
    return degrade.to_eight_bits(degrade.compress(frames, step)), target
