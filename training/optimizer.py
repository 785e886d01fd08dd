"""Muon for weight matrices and Adam for the rest, with all state on the device."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
WEIGHT_DECAY = 0.03


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1 (Jordan et al. 2024)."""
    tall = matrices.shape[-2] > matrices.shape[-1]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(-2, -1), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()


class Optimizer:
    """PyTorch's own Muon takes no convolutions."""

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self.rate = torch.zeros(())
        self.parameters = [p for p in parameters if p.requires_grad]
        self._groups: dict[tuple[int, int], list[Tensor]] = {}
        others: list[Tensor] = []
        for parameter in self.parameters:
            shape = len(parameter), parameter[0].numel()
            (self._groups.setdefault(shape, []) if min(shape) >= 16 else others).append(parameter)
        self._momenta = [torch.zeros(len(group), *shape) for shape, group in self._groups.items()]
        self._adam = torch.optim.Adam(others, self.rate, betas=(0.9, 0.99), capturable=self.rate.is_cuda)

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        for parameter in self.parameters:  # one bad batch must not end a run
            parameter.grad.nan_to_num_(0, 0, 0)
        torch.nn.utils.clip_grad_norm_(self.parameters, 5.0)
        self._adam.step()
        for (shape, group), momentum in zip(self._groups.items(), self._momenta, strict=True):
            gradient = torch.stack([parameter.grad.reshape(shape) for parameter in group])
            momentum.lerp_(gradient, 1 - MOMENTUM)
            # This scale gives a step the size of Adam's, so one rate serves both.
            updates = _orthogonalised(gradient.lerp(momentum, MOMENTUM)) * (0.2 * max(shape) ** 0.5)
            for parameter, update in zip(group, updates, strict=True):
                change = update.reshape(parameter.shape).add(parameter, alpha=WEIGHT_DECAY)
                parameter.addcmul_(change, self.rate, value=-1)

    def state_dict(self) -> dict[str, object]:
        return {"momenta": self._momenta, "adam": self._adam.state_dict()["state"]}

    def load_state_dict(self, state: dict[str, list[Tensor]]) -> None:
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(saved)
        self._adam.load_state_dict({**self._adam.state_dict(), "state": state["adam"]})
        self._adam.param_groups[0]["lr"] = self.rate
