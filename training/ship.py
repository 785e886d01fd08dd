"""Turns trained weights into an ONNX file, with typical inputs to set the ranges of int8."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from training.deblur import triples
from training.deblur.network import Generator
from training.deepvo import clips
from training.deepvo.network import DeepVo
from training.deepvo.recording import Recording
from training.deepvo.task import pairs_of
from training.export import Sample, export
from training.gcn import pairs
from training.gcn.network import Gcn, standardise
from training.loop import load_weights, read_weights
from training.textures import Textures

SAMPLES = 32
GCN_DETECTOR = (0, 1, 2, 3)  # these convolutions stay in float: faint spots are lost in 8 bits


def _each(batch: Tensor) -> list[Sample]:
    return [(part.contiguous(),) for part in batch.split(1)]


def _deepvo_samples(network: DeepVo, textures: Textures, recordings: Sequence[Recording]) -> list[Sample]:
    if recordings:
        frames, poses = clips.RecordedClips(recordings).draw(SAMPLES // 4)
        nearness = torch.zeros(*frames.shape[:2], 1, 1)
    else:
        frames, nearness, poses = clips.simulate(textures, SAMPLES // 4)
    samples: list[Sample] = []
    for clip in pairs_of(clips.augment(frames, nearness, poses)[0]):
        state = torch.zeros(1, 4 * network.units)
        for pair in clip.split(1):
            samples.append((pair, state))
            state = network(pair, state)[2]
    return samples


def ship(
    weights: Path, output: Path, textures: Textures, recordings: Sequence[Recording], int8: bool
) -> dict[str, float]:
    """Returns each output's relative error against PyTorch."""
    name, _ = read_weights(weights)
    kind, _, size = name.partition("-")
    network: nn.Module = Gcn(size) if kind == "gcn" else DeepVo(size) if kind == "deepvo" else Generator()
    load_weights(network.eval(), weights, name)
    torch.manual_seed(0)
    with torch.no_grad():
        if kind == "gcn":
            images = pairs.photo_views(textures, SAMPLES // 2)[0]
            samples = _each(standardise(pairs.degraded(images)[0]))
            names = ["image"], ["score", "descriptors"]
        elif kind == "deepvo":
            samples = _deepvo_samples(network, textures, recordings)
            names = ["pair", "state"], ["motion", "log_sigma", "next_state"]
        else:
            samples = _each(triples.augment(triples.simulate(textures, SAMPLES)[0])[0])
            names = ["frames"], ["residual"]
    return export(
        network, output, samples, *names, int8=int8, keep_float=GCN_DETECTOR if kind == "gcn" else ()
    )
