"""What light, lens, sensor and codec do to an image. Batches are N x 1 x height x width, in [0, 1]."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, pad

from training.render import GAMMA
from training.tensors import chance, constant, log_uniform, pixel_grid, smooth_noise, uniform

BLUR_RADIUS = 16


def _each(images: Tensor) -> tuple[int, int, int, int]:
    return len(images), 1, 1, 1


def exposure(images: Tensor) -> Tensor:
    """Ordinary changes of gain, gamma and shading."""
    each = _each(images)
    shading = (uniform(0, 0.2, *each) * smooth_noise(images, 64)).exp()
    toned = images.clamp(min=1e-4) ** log_uniform(0.65, 1.55, *each) * log_uniform(0.6, 1.35, *each)
    return (toned * shading + uniform(-0.04, 0.06, *each)).clamp(0, 1)


def night(images: Tensor, strength: Tensor) -> Tensor:
    """Dark skies, pools of light, hard shadows and lamps. A `strength` of 0 changes nothing."""
    each, (height, width) = _each(images), images.shape[-2:]
    # Bending the tone curve down turns the brightest parts dark, which reverses their outlines.
    knee = uniform(0.55, 0.95, *each)
    folded = images - uniform(1, 4, *each) * chance(0.4, *each) * (strength > 0.5) * (images - knee).relu()
    pools = 0.65 * smooth_noise(images, 56) + 0.25 * smooth_noise(images, 20) - uniform(0, 1, *each)
    edge = smooth_noise(images, 48) + 0.25 * smooth_noise(images, 10) - 0.5
    shadows = uniform(0, 1.1, *each) * (edge * log_uniform(4, 40, *each)).sigmoid()
    gamma = 1 + strength * uniform(-0.2, 0.8, *each)
    lit = folded.clamp(min=0.02) ** gamma * (strength * (pools - shadows)).exp()
    lamps = (len(images), 4, 1, 1)
    x, y = (torch.arange(size) - uniform(0, size, *lamps) for size in (width, height))
    glare = 1 / (1 + (x**2 + y.mT**2) / log_uniform(1, 40, *lamps))
    return (lit + strength * (glare * 2 * chance(0.4, *lamps)).sum(1, keepdim=True)).clamp(0, 1)


def blur(images: Tensor, length: Tensor, sigma: Tensor) -> Tensor:
    """A centred, curved smear and Gaussian defocus, in linear light. Sizes are pixels, one an image."""
    count = len(images)
    time = torch.linspace(-0.5, 0.5, 32)[:, None]
    angle = uniform(0, 2 * torch.pi, count, 1)
    path = time * torch.stack([angle.cos(), angle.sin()], -1) + 0.25 * torch.randn(count, 1, 2) * time**2
    path = length.view(count, 1, 1) * (path - path.mean(1, keepdim=True))
    padded = pad(images**GAMMA, (BLUR_RADIUS,) * 4, mode="replicate")
    height, width = padded.shape[-2:]

    def spectrum(frequency: Tensor, shift: Tensor) -> Tensor:
        gain = (-2 * (torch.pi * sigma.view(count, 1, 1) * frequency) ** 2).exp()
        phase = -2 * torch.pi * shift * frequency
        return torch.complex(gain * phase.cos(), gain * phase.sin())

    rows = spectrum(torch.fft.fftfreq(height), path[..., 1:])
    columns = spectrum(torch.fft.rfftfreq(width), path[..., :1])
    response = (rows.mT @ columns)[:, None] / len(time)
    blurred = torch.fft.irfft2(torch.fft.rfft2(padded) * response, (height, width))
    return blurred[..., BLUR_RADIUS:-BLUR_RADIUS, BLUR_RADIUS:-BLUR_RADIUS].clamp(1e-6, 1) ** (1 / GAMMA)


def sharpen(images: Tensor, amount: Tensor) -> Tensor:
    return images + amount * (images - avg_pool2d(images, 3, 1, 1, count_include_pad=False))


def noise(images: Tensor, sigma: Tensor) -> Tensor:
    """Read and shot noise, white or smeared as by demosaicing."""
    white = torch.randn_like(images)
    grain = white.lerp(2.5 * avg_pool2d(white, 3, 1, 1), torch.rand(_each(images)))
    return images + sigma * grain * (0.5 + images.clamp(min=0)).sqrt()


def compress(images: Tensor, step: Tensor, block: int = 8) -> Tensor:
    """JPEG's damage: block cosine coefficients are rounded, the higher frequencies more coarsely."""
    index = torch.arange(block)
    basis = (torch.pi * (index + 0.5) * index[:, None] / block).cos()
    basis = basis / basis.norm(dim=1, keepdim=True)
    both = (basis[:, None, :, None] * basis[None, :, None, :]).reshape(block**2, block**2)
    steps = step * (1 + (pixel_grid(block, block) * constant(4, 4)).sum(-1).flatten() / block)
    cells = torch.nn.functional.pixel_unshuffle(images.flatten(0, 1)[:, None], block).movedim(1, -1)
    steps = steps.repeat_interleave(images.shape[1], 0)
    rounded = ((cells @ both.T) / steps).round() * steps @ both
    return torch.nn.functional.pixel_shuffle(rounded.movedim(-1, 1), block).reshape(images.shape)


def to_eight_bits(images: Tensor) -> Tensor:
    return (images.clamp(0, 1) * 255).round() / 255
