"""DeepVO's losses: the step, its uncertainty, and optical flow where the simulator gives it."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from training.deepvo.clips import FRAMES, RecordedClips, augment, simulate
from training.deepvo.network import DeepVo
from training.deepvo.recording import Recording
from training.layers import convolution, doubled
from training.loop import Figures, Pool, Task, low_precision
from training.tensors import chance
from training.textures import Textures

KAPPA = 100.0  # metres a radian


def step_error(motion: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """Metres and radians. They are not squared, because a recording's truth has outliers."""
    translation, rotation = (part.norm(dim=-1) for part in (motion - truth).chunk(2, -1))
    return translation, rotation


def pairs_of(frames: Tensor) -> Tensor:
    return torch.stack([frames[..., :-1, :, :], frames[..., 1:, :, :]], -3)


class DeepVoTask(Task):
    def __init__(
        self,
        size: str,
        textures: Textures,
        recordings: Sequence[Recording],
        share: float,
        batch: int,
        pool: int,
    ) -> None:
        """`share` of each batch comes from the recordings, and the rest from the simulator."""
        super().__init__()
        self.name, self.network = f"deepvo-{size}", DeepVo(size)
        self._recorded = RecordedClips(recordings) if recordings else None
        self._simulated = max(1, round(batch * (1 - share))) if recordings else batch
        self._batch, self._drives = batch, Pool(pool, 2 * batch, partial(simulate, textures))
        channels = self.network.channels
        self.flow = nn.Sequential(
            convolution(channels[3] + channels[5], 64, 1), nn.Conv2d(64, 2, 3, padding=1)
        )
        self.register_buffer("state", torch.zeros(batch, 4 * self.network.units))

    def renew_data(self) -> None:
        self._drives.renew()

    def examples(self) -> tuple[Tensor, Tensor, Tensor]:
        frames, nearness, poses = self._drives.draw(self._simulated)
        if self._recorded and self._batch > self._simulated:
            real_frames, real_poses = self._recorded.draw(self._batch - self._simulated)
            frames, poses = torch.cat([frames, real_frames]), torch.cat([poses, real_poses])
            nearness = torch.cat([nearness, torch.zeros(len(real_frames), *nearness.shape[1:])])
        return augment(frames, nearness, poses)

    def forward(self) -> Figures:
        frames, truth, true_flow = self.examples()
        simulated = self._simulated * (FRAMES - 1)
        with low_precision():
            fine = self.network.layers[:4](pairs_of(frames).flatten(0, 1))
            coarse = self.network.layers[4:6](fine)
            features = self.network.layers[6:](coarse)
            flow = self.flow(torch.cat([fine, doubled(coarse)], 1)[:simulated])
        flow_error = (8 * flow.float() - true_flow[:simulated]).norm(dim=1)

        # Half of the clips start from another clip's last state, as if they came late in a long stream.
        state, outputs = self.state * chance(0.5, self._batch, 1), []
        for pair in features.float().reshape(self._batch, FRAMES - 1, -1).unbind(1):
            *output, state = self.network.step(pair, state)
            outputs.append(output)
        self.state.copy_(state.detach())
        motion, log_sigma = (torch.stack(part, 1) for part in zip(*outputs, strict=True))

        translation, rotation = (part.mean() for part in step_error(motion, truth))
        # Errors that last through a clip are what drift is made of.
        lasting = step_error(motion.mean(1), truth.mean(1))
        drift = lasting[0].mean() + KAPPA * lasting[1].mean()
        # Laplace's likelihood, whose deviation is sqrt(2) times its scale.
        surprise = (log_sigma + 2**0.5 * (motion.detach() - truth).abs() / log_sigma.exp()).mean()
        loss = translation + KAPPA * rotation + drift + 0.05 * surprise + (1 + flow_error).log().mean()
        return {"loss": loss, "metres": translation, "degrees": rotation.rad2deg(), "flow": flow_error.mean()}

    def validate(self) -> float | None:
        if self._recorded is None:
            return None
        errors = []
        for frames, truth in self._recorded.kept_aside():
            state = torch.zeros(1, 4 * self.network.units)
            features = torch.cat(
                [self.network.layers(part).flatten(1) for part in pairs_of(frames).split(128)]
            )
            for pair, step in zip(features[:, None], truth, strict=True):
                motion, _, state = self.network.step(pair, state)
                translation, rotation = step_error(motion[0], step)
                errors.append(translation + KAPPA * rotation)
        error = torch.stack(errors).nanmean()
        return float(error) if error.isfinite() else None
