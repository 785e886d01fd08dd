"""The deblurrer's losses. The generator and its critic take their steps together."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.func import functional_call
from torch.nn.functional import avg_pool2d

from training.deblur.judges import patch_critic
from training.deblur.network import Generator
from training.deblur.triples import GoPro, augment, simulate
from training.loop import Figures, Pool, Task, low_precision
from training.textures import Textures

PIXEL_WEIGHT = 100.0
FEATURE_WEIGHT = 10.0
CRITIC_WEIGHT = 0.01  # small, since invented detail misleads a tracker
PENALTY_WEIGHT = 10.0
JUDGED = 8  # images of each batch that the critic and the feature network see


def _rms(error: Tensor) -> Tensor:
    return (error.square().mean((1, 2, 3)) + 1e-6).sqrt()


class DeblurTask(Task):
    def __init__(
        self,
        textures: Textures,
        gopro: GoPro | None,
        features: Callable[[Tensor], Tensor],
        batch: int,
        pool: int,
    ) -> None:
        super().__init__()
        self.name, self.network, self.critic = "deblur", Generator(), patch_critic()
        sources: list[Callable[[int], tuple[Tensor]]] = [partial(simulate, textures)]
        sources += [gopro.crops] if gopro else []
        self._pools = [Pool(max(1, pool // len(sources)), 4 * batch, source) for source in sources]
        self._features, self._batch = features, max(1, batch // len(sources))

    def renew_data(self) -> None:
        for pool in self._pools:
            pool.renew()

    def examples(self) -> tuple[Tensor, Tensor]:
        return augment(torch.stack([pool.draw(self._batch)[0] for pool in self._pools], 1).flatten(0, 1))

    def forward(self) -> Figures:
        frames, target = self.examples()
        with low_precision():
            coarse, fine = self.network.stages(frames)
        wanted = target - frames[:, 1:2]
        error = _rms(fine.float() - wanted)
        pixel = error.mean() + 0.2 * _rms(coarse.float() - avg_pool2d(wanted, 2)).mean()

        restored, sharp = (frames[:, 1:2] + fine)[:JUDGED], target[:JUDGED]
        seen, expected = self._features(restored), self._features(sharp)
        feature = (seen - expected).square().mean() / expected.square().mean()
        frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooled = functional_call(self.critic, frozen, restored).mean()
        critic = self._critic_loss(restored.detach(), sharp)

        loss = PIXEL_WEIGHT * pixel + FEATURE_WEIGHT * feature - CRITIC_WEIGHT * fooled + 0.01 * critic
        gain = 20 * (_rms(wanted) / error).log10().mean()
        return {"loss": loss, "pixel": pixel, "feature": feature, "critic": critic, "gain_db": gain}

    def _critic_loss(self, restored: Tensor, sharp: Tensor) -> Tensor:
        """WGAN-GP (Gulrajani et al. 2017), on the middle of each image."""
        restored, sharp = restored[..., 48:-48, 48:-48], sharp[..., 48:-48, 48:-48]
        between = restored.lerp(sharp, torch.rand(len(sharp), 1, 1, 1)).requires_grad_()
        (slope,) = torch.autograd.grad(self.critic(between).mean((1, 2, 3)).sum(), between, create_graph=True)
        penalty = (slope.flatten(1).norm(dim=1) - 1).square().mean()
        fake, real = self.critic(torch.cat([restored, sharp])).chunk(2)
        return fake.mean() - real.mean() + PENALTY_WEIGHT * penalty + 1e-3 * real.square().mean()
