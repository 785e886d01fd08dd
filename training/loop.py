"""The training loop and the checkpoints that all image networks share."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from training.errors import InputError
from training.optimizer import Optimizer

Figures = dict[str, Tensor]
EAGER_STEPS = 3  # before a CUDA graph is captured, so that libraries have picked their kernels


class Task(nn.Module):
    """A network with its data and loss. It draws only from PyTorch's generator, which the loop seeds."""

    name: str
    network: nn.Module

    def renew_data(self) -> None:
        """Makes new examples, in the same memory as the old ones."""
        raise NotImplementedError

    def forward(self) -> Figures:
        """Draws a batch. Returns its "loss" and other figures, and never waits for the device."""
        raise NotImplementedError

    def validate(self) -> float | None:
        """The error on data kept aside, for tasks that stop early."""
        return None


@dataclass(frozen=True)
class Schedule:
    steps: int
    seconds: float | None = None  # ends the run by the clock instead, which no seed can repeat
    rate: float = 3e-3
    seed: int = 0
    renew_every: int = 1000
    save_every: int = 500
    patience: int = 0  # saves without a better validation before stopping; 0 never stops
    cuda_graph: bool = True


class Pool:
    """Examples that are costly to make, and so are made in chunks and drawn several times."""

    def __init__(self, size: int, chunk: int, make: Callable[[int], tuple[Tensor, ...]]) -> None:
        self._chunk, self._make = min(chunk, size), make
        self._size = size - size % self._chunk
        self._columns: list[Tensor] = []

    def renew(self) -> None:
        for start in range(0, self._size, self._chunk):
            made = self._make(self._chunk)
            self._columns = self._columns or [part.new_empty(self._size, *part.shape[1:]) for part in made]
            for column, part in zip(self._columns, made, strict=True):
                column[start : start + self._chunk] = part

    def draw(self, count: int) -> list[Tensor]:
        rows = torch.randint(self._size, (count,))
        return [column[rows] for column in self._columns]


def low_precision() -> torch.autocast:
    """For the convolutions of a network on a GPU. Geometry and losses stay in float."""
    on_gpu = torch.get_default_device().type == "cuda"
    return torch.autocast("cuda" if on_gpu else "cpu", torch.bfloat16, enabled=on_gpu, cache_enabled=False)


def read_checkpoint(path: Path, name: str | None = None) -> dict[str, Any]:
    try:
        state: dict[str, Any] = torch.load(path, torch.get_default_device(), weights_only=True)
        found = state["name"]
    except (RuntimeError, pickle.UnpicklingError, EOFError, KeyError, IndexError, TypeError) as error:
        raise InputError(f"{path}: not a checkpoint. Give a .pt file that training wrote.") from error
    if name not in (None, found):
        raise InputError(f"{path}: holds {found}, not {name}. Name another file or folder.")
    return state


def read_weights(path: Path, name: str | None = None) -> tuple[str, dict[str, Tensor]]:
    state = read_checkpoint(path, name)
    if "network" not in state:
        raise InputError(f"{path}: is for resuming. Give the weights.pt beside it.")
    scales = state.get("scales", {})
    return state["name"], {key: value * scales.get(key, 1) for key, value in state["network"].items()}


def load_weights(network: nn.Module, path: Path, name: str) -> None:
    try:
        network.load_state_dict(read_weights(path, name)[1])
    except RuntimeError as error:
        raise InputError(f"{path}: has other layers than today's {name}. Start from models/*.pt.") from error


def write_compact_weights(path: Path, name: str, weights: dict[str, Tensor]) -> None:
    """A byte for each weight of a large matrix. Small ones stay exact, as a filter's sum may have to be 0."""
    scales = {
        key: value.abs().amax(tuple(range(1, value.dim())), keepdim=True).clamp(min=1e-12) / 127
        for key, value in weights.items()
        if value.dim() > 1 and len(value) > 1 and value.numel() > 1000
    }
    rounded = {key: (weights[key] / scale).round().to(torch.int8) for key, scale in scales.items()}
    write_checkpoint(path, {"name": name, "network": {**weights, **rounded}, "scales": scales})


def write_checkpoint(path: Path, state: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


class _Stepper:
    """Runs one step; on a GPU as a CUDA graph, since small networks otherwise wait on kernel launches."""

    def __init__(self, task: Task, optimizer: Optimizer, cuda_graph: bool) -> None:
        self._task, self._optimizer = task, optimizer
        self._stream = torch.cuda.Stream() if cuda_graph and optimizer.rate.is_cuda else None
        self._graph: torch.cuda.CUDAGraph | None = None
        self._calls = 0
        self._figures: Figures = {}

    def _step(self) -> None:
        self._optimizer.zero_grad()
        figures = self._task()
        figures["loss"].backward()
        self._optimizer.step()
        self._figures = {name: value.detach() for name, value in figures.items()}

    def __call__(self) -> Figures:
        self._calls += 1
        if self._stream is None:
            self._step()
        elif self._calls <= EAGER_STEPS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._step()
            torch.cuda.synchronize()
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._step()
            self._graph.replay()
        return self._figures


def _seed(schedule: Schedule, stream: int, number: int) -> None:
    """Every step has its own seed, so a resumed run draws what an unbroken one would."""
    torch.manual_seed((schedule.seed * 1_000_000_007 + 3 * number + stream) % 2**63)


def train(task: Task, schedule: Schedule, folder: Path) -> None:
    """Trains, or goes on from `folder`/resume.pt. The best weights so far are in `folder`/weights.pt."""
    folder.mkdir(parents=True, exist_ok=True)
    optimizer = Optimizer(task.parameters())
    run: dict[str, Any] = {"name": task.name, "step": 0, "seconds": 0.0, "best": float("inf"), "stale": 0}
    if (folder / "resume.pt").exists():
        saved = read_checkpoint(folder / "resume.pt", task.name)
        task.load_state_dict(saved["task"])
        optimizer.load_state_dict(saved["optimizer"])
        run = {key: saved[key] for key in run}
    stepper, started, data = (
        _Stepper(task, optimizer, schedule.cuda_graph),
        time.monotonic() - run["seconds"],
        -1,
    )
    recent: list[Tensor] = []

    def progress() -> float:
        return float(run["seconds"] / schedule.seconds if schedule.seconds else run["step"] / schedule.steps)

    while progress() < 1 and not 0 < schedule.patience <= run["stale"]:
        if data != run["step"] // schedule.renew_every:
            data = run["step"] // schedule.renew_every
            _seed(schedule, 0, data)
            with torch.no_grad():
                task.renew_data()
        _seed(schedule, 1, run["step"])
        warm_up = (run["step"] + 1) / min(100, 1 + schedule.steps // 10)
        optimizer.rate.fill_(schedule.rate * min(1, warm_up, (1 - progress()) / 0.7))
        figures = stepper()
        recent.append(torch.stack(list(figures.values())))
        run["step"] += 1
        if run["step"] % 16 == 0:
            recent[-1].cpu()  # keeps the clock from running ahead of the device
        run["seconds"] = time.monotonic() - started
        if run["step"] % schedule.save_every == 0 or progress() >= 1:
            means = dict(zip(figures, torch.stack(recent).mean(0).tolist(), strict=True))
            recent.clear()
            _save(task, optimizer, run, means, folder)


def _save(
    task: Task, optimizer: Optimizer, run: dict[str, Any], means: dict[str, float], folder: Path
) -> None:
    with torch.no_grad():
        error = task.eval().validate()
    task.train()
    if error is not None:
        means["validation"] = error
    if error is None or error < run["best"]:
        run.update(best=run["best"] if error is None else error, stale=0)
        write_checkpoint(folder / "weights.pt", {**run, "network": task.network.state_dict()})
    else:
        run["stale"] += 1
    write_checkpoint(
        folder / "resume.pt", {**run, "task": task.state_dict(), "optimizer": optimizer.state_dict()}
    )
    report = "  ".join(f"{name} {value:.4g}" for name, value in means.items())
    print(f"{task.name}  step {run['step']}  {run['seconds']:.0f} s  {report}", flush=True)
