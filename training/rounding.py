"""Rounds a layer's weights to small integers, so that its outputs change least on typical inputs."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import unfold

Array = NDArray[np.float32]

# Without VNNI, two products with a byte are added in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 63
MOST_WINDOWS = 1500  # from each sample
DAMPING = 0.02  # of the mean variance, as a few samples do not show all that inputs can do


def window_moments(
    inputs: Sequence[Array], kernel: Sequence[int], dilations: Sequence[int], groups: int
) -> tuple[Array, Array]:
    """For each group, the mean and covariance of the values that a kernel covers."""
    reach = [(size - 1) * step // 2 for size, step in zip(kernel, dilations, strict=True)]
    columns = []
    for values in inputs:
        windows = unfold(torch.from_numpy(values), tuple(kernel), tuple(dilations), tuple(reach))[0]
        columns.append(windows[:, :: 1 + windows.shape[1] // MOST_WINDOWS].clone())
    sampled = torch.cat(columns, 1).unflatten(0, (groups, -1))
    means = sampled.mean(-1)
    sampled -= means[..., None]
    return means.numpy(), (sampled @ sampled.mT / sampled.shape[-1]).numpy()


def _scales(weights: Array) -> Array:
    """For each channel, the step that rounds best. Weights that were bytes before often stay exact."""
    peaks = np.maximum(np.abs(weights).max(axis=-1, keepdims=True), 1e-6)
    steps = np.arange(LARGEST_WEIGHT, LARGEST_WEIGHT // 2, -1, dtype=np.float32)
    errors = [
        np.square(weights - np.round(weights / scales) * scales).sum(axis=-1, keepdims=True)
        for scales in (peaks / count for count in steps)
    ]
    return np.asarray(peaks / steps[np.argmin(errors, axis=0)], np.float32)


def round_weights(weights: Array, covariances: Array) -> tuple[Array, Array]:
    """Returns integers and their scales, for weights as groups x outputs x inputs.

    Inputs are rounded in turn, and those still to come make up for each error as far as they vary with it
    (GPTQ, Frantar et al. 2023).
    """
    scales = _scales(weights)
    count = weights.shape[-1]
    variance = covariances.trace(axis1=1, axis2=2)[:, None, None] / count
    damped = covariances + (DAMPING * variance + 1e-12) * np.eye(count)
    spill = np.linalg.cholesky(np.linalg.inv(damped))
    whole = weights / scales
    errors = np.zeros(whole.shape)
    for i in range(count):
        wanted = whole[..., i] - (errors[..., :i] @ spill[:, i, :i, None])[..., 0]
        whole[..., i] = wanted.round().clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        errors[..., i] = (wanted - whole[..., i]) / spill[:, i, i, None]
    return whole, scales
