"""Trains the decoder that all neural points share: `python -m training.sdf_decoder`."""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from training.surface_patches import SurfacePatches, query_points

FEATURES = 8
SIGMOID_SCALE = 0.2  # voxels
PROBES = 96


class Decoder(nn.Module):
    """Local position and feature to signed distance: the tangent plane plus a learned correction."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(3 + FEATURES, hidden)
        self.output = nn.Linear(hidden, 1)

    def forward(self, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the distances and their spatial gradients."""
        inputs = torch.cat([points, features[:, None].expand(-1, points.shape[1], -1)], -1)
        active = self.hidden(inputs).relu()
        gradient = (2 * active * self.output.weight) @ self.hidden.weight[:, :3]
        return points[..., 2] + self.output(active**2)[..., 0], gradient + torch.tensor([0.0, 0.0, 1.0])


class Encoder(nn.Module):
    """Stands in for fitting. It is linear, so the zero feature means the tangent plane."""

    def __init__(self) -> None:
        super().__init__()
        self.probes = query_points(1, PROBES)
        self.project = nn.Linear(PROBES, FEATURES, bias=False)

    def forward(self, patches: SurfacePatches) -> Tensor:
        features: Tensor = self.project(patches.distance(self.probes) - self.probes[..., 2])
        return features


def batch_loss(decoder: Decoder, encoder: Encoder, count: int) -> tuple[Tensor, Tensor]:
    """Returns the loss and the mean absolute error in voxels."""
    patches, points = SurfacePatches(count), query_points(count, 32)
    truth, features = patches.distance(points), encoder(patches)
    distance, gradient = decoder(points, features)
    occupancy = binary_cross_entropy_with_logits(distance / SIGMOID_SCALE, (truth / SIGMOID_SCALE).sigmoid())
    error = (distance - truth).abs().mean()
    eikonal = ((gradient.norm(dim=-1) - 1) ** 2).mean()
    flat = (decoder(points, torch.zeros_like(features))[0] - points[..., 2]).abs().mean()
    # White features let the fitter use a unit Gaussian as its prior.
    whiteness = ((features.T @ features / count - torch.eye(FEATURES)) ** 2).mean()
    return occupancy + error + 0.05 * eikonal + flat + 0.05 * whiteness, error


def train(hidden: int, steps: int) -> Decoder:
    decoder, encoder = Decoder(hidden), Encoder()
    optimizer = torch.optim.Adam([*decoder.parameters(), *encoder.parameters()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        torch.autograd.backward(batch_loss(decoder, encoder, 256)[0])
        optimizer.step()
        schedule.step()
    print(f"mean error on new patches: {batch_loss(decoder, encoder, 20000)[1].item():.4f} voxels")
    return decoder


def export(decoder: Decoder, path: Path) -> None:
    """Writes the numbers in the order of cairn::Decoder: a row for each hidden unit, then the output bias."""
    units = torch.cat([decoder.hidden.weight, decoder.hidden.bias[:, None], decoder.output.weight.T], 1)
    rows = [*units.tolist(), decoder.output.bias.tolist()]
    path.write_text("".join(" ".join(f"{value:.7e}F," for value in row) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hidden", type=int, default=24, help="must equal kHiddenUnits in decoder.h")
    parser.add_argument("--steps", type=int, default=20000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path("models/sdf_decoder.inc"))
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    export(train(args.hidden, args.steps), args.output)


if __name__ == "__main__":
    main()
