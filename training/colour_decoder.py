"""Trains the colour decoder that all neural points share: `python -m training.colour_decoder PHOTOS`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageFilter
from torch import Tensor, nn

DETAILS = 13  # kColourDetails in colour.h
UNITS = 24  # ColourDecoder::kUnits
SIDE = 15  # Pixels of a patch, a tenth of a voxel apart.
AXIS = (torch.arange(SIDE) - SIDE // 2) / 10
POSITIONS = torch.cartesian_prod(AXIS, AXIS)
STENCIL = torch.arange(SIDE * SIDE).view(SIDE, SIDE)[1::3, 1::3].flatten()  # Where the mapper samples.
NEARNESS = torch.exp(-(POSITIONS**2).sum(1) / 0.4)  # Far from a point, its neighbours take over.


class ColourDecoder(nn.Module):
    """A position on a point's plane to the colour that each number of its feature adds there."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(2, UNITS)
        self.output = nn.Linear(UNITS, 3 * DETAILS)

    def forward(self, positions: Tensor) -> Tensor:
        """Returns [position, channel, detail]."""
        patterns: Tensor = self.output(self.hidden(positions).relu() ** 2)
        return patterns.view(-1, 3, DETAILS)


def load_patches(folder: Path, per_photo: int = 100) -> Tensor:
    """Returns [patch, position, channel], blurred as the mapper's image pyramid blurs them."""
    patches = []
    for path in sorted(folder.glob("*.jpg")):
        photo = Image.open(path).convert("RGB").filter(ImageFilter.GaussianBlur(1.2))
        pixels = torch.from_numpy(np.array(photo)) / 255
        for i in range(per_photo):
            y, x = (int(torch.randint(size - SIDE, ())) for size in pixels.shape[:2])
            # A point's frame has an arbitrary turn about its normal.
            patches.append(pixels[y : y + SIDE, x : x + SIDE].rot90(i).reshape(-1, 3))
    return torch.stack(patches)


def squared_error(patterns: Tensor, patches: Tensor) -> Tensor:
    """Fits features to the stencil by least squares, as the mapper does, and decodes the whole patches."""
    basis = torch.cat([torch.eye(3).expand(len(POSITIONS), 3, 3), patterns], 2)
    seen = basis[STENCIL].flatten(0, 1)
    encoder = torch.linalg.solve(seen.T @ seen + 1e-5 * torch.eye(seen.shape[1]), seen.T)
    decoded = torch.einsum("pcf,nf->npc", basis, patches[:, STENCIL].flatten(1) @ encoder.T)
    return (((decoded - patches) ** 2).mean((0, 2)) * NEARNESS).sum() / NEARNESS.sum()


def train(patches: Tensor, steps: int) -> ColourDecoder:
    decoder = ColourDecoder()
    optimizer = torch.optim.Adam(decoder.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        batch = patches[torch.randint(len(patches), (256,))]
        torch.autograd.backward(squared_error(decoder(POSITIONS), batch).log())
        optimizer.step()
        schedule.step()
    return decoder


@torch.no_grad()
def export(decoder: ColourDecoder, path: Path) -> None:
    """Writes cairn::ColourDecoder, scaled so that a feature's step is one grey level (RMS) on the stencil."""
    seen = decoder(POSITIONS[STENCIL])
    layer = torch.cat([decoder.output.weight, decoder.output.bias[:, None]], 1).view(3, DETAILS, -1)
    layer[:, :, -1] -= seen.mean(0)
    centred = (seen - seen.mean(0)).flatten(0, 1)
    whitening = torch.linalg.inv(torch.linalg.cholesky(centred.T @ centred / len(centred)))
    hidden = torch.cat([decoder.hidden.weight, decoder.hidden.bias[:, None]], 1)
    rows = [*hidden.tolist(), *(whitening @ layer).flatten(0, 1).tolist()]
    path.write_text("".join(" ".join(f"{value:.6e}F," for value in row) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder with train/*.jpg and val/*.jpg")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path("models/colour_decoder.inc"))
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    decoder = train(load_patches(args.photos / "train"), args.steps)
    new, patterns = load_patches(args.photos / "val"), decoder(POSITIONS).detach()
    for name, used in (("one colour a point", patterns[..., :0]), ("decoded", patterns)):
        print(f"{name}: {255 * squared_error(used, new).sqrt().item():.2f} grey levels RMS on new patches")
    export(decoder, args.output)


if __name__ == "__main__":
    main()
