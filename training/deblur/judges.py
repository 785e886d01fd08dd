"""The two networks that judge restored images in training."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

from training.errors import InputError

FEATURE_MODEL = "timm/resnet18.a1_in1k"


def patch_critic() -> nn.Sequential:
    """Scores patches of 46 pixels. It has no normalisation, which would upset the gradient penalty."""
    layers: list[nn.Module] = []
    for inputs, outputs in ((1, 32), (32, 64), (64, 128)):
        layers += [nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(128, 1, 4))


class Features:
    """The stem and first block of a pretrained ResNet-18."""

    def __init__(self, path: Path | None) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        self._layers = []
        try:
            weights = load_file(path or hf_hub_download(FEATURE_MODEL, "model.safetensors"))
            for conv, norm in (("conv1", "bn1"), *((f"layer1.0.conv{n}", f"layer1.0.bn{n}") for n in (1, 2))):
                scale = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
                bias = weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]
                kernel = weights[f"{conv}.weight"] * scale[:, None, None, None]
                self._layers.append([part.to(torch.get_default_device()) for part in (kernel, bias)])
        except (SafetensorError, KeyError) as error:
            raise InputError(
                f"{path}: not the weights of {FEATURE_MODEL}. Give its model.safetensors."
            ) from error

    def __call__(self, images: Tensor) -> Tensor:
        (kernel, bias), first, second = self._layers
        stem = max_pool2d(
            conv2d((images - 0.45) / 0.225, kernel.sum(1, keepdim=True), bias, 2, 3).relu(), 3, 2, 1
        )
        return (stem + conv2d(conv2d(stem, *first, padding=1).relu(), *second, padding=1)).relu()
