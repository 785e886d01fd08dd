"""Reads an SSD that TensorFlow's Object Detection API wrote for TFLite, such as Google's SSD-MobileNet."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tflite
import torch
from flatbuffers import flexbuffers
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad

from training.errors import InputError
from training.ssd.detector import Detector, Level

ELEMENTS = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.INT32: np.int32,
    tflite.TensorType.UINT8: np.uint8,
}
ACTIVATIONS = {
    tflite.ActivationFunctionType.NONE: (-np.inf, np.inf),
    tflite.ActivationFunctionType.RELU: (0.0, np.inf),
    tflite.ActivationFunctionType.RELU6: (0.0, 6.0),
}


class _Graph:
    """Tensors are known by their numbers."""

    def __init__(self, data: bytes) -> None:
        self._model = tflite.Model.GetRootAsModel(data)
        self._graph = self._model.Subgraphs(0)
        self.input = int(self._graph.Inputs(0))
        operators = [self._graph.Operators(i) for i in range(self._graph.OperatorsLength())]
        self.makers = {int(operator.Outputs(0)): operator for operator in operators}

    def kind(self, tensor: int) -> str:
        """Of the operator that makes it."""
        code = self._model.OperatorCodes(self.makers[tensor].OpcodeIndex())
        return str(
            code.CustomCode().decode() if code.CustomCode() else tflite.opcode2name(code.BuiltinCode())
        )

    def sources(self, tensor: int) -> list[int]:
        return [int(number) for number in self.makers[tensor].InputsAsNumpy()]

    def options(self, tensor: int, options: Any) -> Any:
        table = self.makers[tensor].BuiltinOptions()
        options.Init(table.Bytes, table.Pos)
        return options

    def shape(self, tensor: int) -> list[int]:
        return [int(side) for side in self._graph.Tensors(tensor).ShapeAsNumpy()]

    def _encoding(self, tensor: int) -> tuple[float, int] | None:
        if self._graph.Tensors(tensor).Type() not in ELEMENTS:
            raise InputError("is quantised in a way that cannot be read. Give the uint8 or the float model.")
        encoding = self._graph.Tensors(tensor).Quantization()
        return (encoding.Scale(0), encoding.ZeroPoint(0)) if encoding and encoding.ScaleLength() else None

    def constant(self, tensor: int) -> Tensor:
        scale, zero = self._encoding(tensor) or (1, 0)
        stored = self._graph.Tensors(tensor)
        numbers = self._model.Buffers(stored.Buffer()).DataAsNumpy().view(ELEMENTS[stored.Type()])
        return torch.tensor((numbers.astype(float) - zero) * scale).float().view(self.shape(tensor))

    def limits(self, tensor: int, activation: int) -> tuple[float, float]:
        """A network that was trained with quantisation relies on its bytes saturating."""
        low, high = ACTIVATIONS[activation]
        if encoding := self._encoding(tensor):
            scale, zero = encoding
            return max(low, -zero * scale), min(high, (255 - zero) * scale)
        return low, high

    def heads(self, tensor: int) -> list[int]:
        """The convolutions whose outputs are laid end to end in it."""
        kind = self.kind(tensor)
        if kind == "CONCATENATION":
            return [head for source in self.sources(tensor) for head in self.heads(source)]
        return self.heads(self.sources(tensor)[0]) if kind in ("RESHAPE", "LOGISTIC", "SOFTMAX") else [tensor]


class _Convolution(nn.Module):
    def __init__(self, graph: _Graph, tensor: int, order: Sequence[int] | None) -> None:
        super().__init__()
        source, weights, bias = graph.sources(tensor)
        depthwise = graph.kind(tensor) == "DEPTHWISE_CONV_2D"
        options = graph.options(
            tensor, tflite.DepthwiseConv2DOptions() if depthwise else tflite.Conv2DOptions()
        )
        kernel = graph.constant(weights).permute((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
        rows = list(order or range(len(kernel)))
        self.weight, self.bias = (
            nn.Parameter(kernel[rows].contiguous()),
            nn.Parameter(graph.constant(bias)[rows]),
        )
        self.sources, self._groups = [source], graph.shape(source)[3] if depthwise else 1
        self._stride = options.StrideH(), options.StrideW()
        self._dilation = options.DilationHFactor(), options.DilationWFactor()
        self._limits = graph.limits(tensor, options.FusedActivationFunction())
        self._padding: list[int] = []
        for axis in (1, 0):  # TensorFlow puts the odd pixel after the image
            reach = (kernel.shape[2 + axis] - 1) * self._dilation[axis] + 1
            covered = (graph.shape(tensor)[1 + axis] - 1) * self._stride[axis] + reach
            missing = max(0, covered - graph.shape(source)[1 + axis])
            self._padding += [missing // 2, missing - missing // 2]

    def forward(self, x: Tensor) -> Tensor:
        x = pad(x, self._padding) if any(self._padding) else x
        return _limit(
            conv2d(x, self.weight, self.bias, self._stride, 0, self._dilation, self._groups), self._limits
        )


class _Sum(nn.Module):
    def __init__(self, graph: _Graph, tensor: int) -> None:
        super().__init__()
        self.sources = graph.sources(tensor)
        self._limits = graph.limits(
            tensor, graph.options(tensor, tflite.AddOptions()).FusedActivationFunction()
        )

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return _limit(a + b, self._limits)


def _limit(x: Tensor, limits: tuple[float, float]) -> Tensor:
    low, high = (limit if np.isfinite(limit) else None for limit in limits)
    return x if low is None else x.clamp(low, high)


class _Network(nn.Module):
    def __init__(self, graph: _Graph, offsets: list[int], logits: list[int]) -> None:
        super().__init__()
        self._input = graph.input
        self._outputs = [head for pair in zip(offsets, logits, strict=True) for head in pair]
        self.layers = nn.ModuleDict()
        for tensor in graph.makers:
            kind = graph.kind(tensor)
            if kind in ("CONV_2D", "DEPTHWISE_CONV_2D"):
                # TensorFlow's offsets have y before x.
                order = [i ^ 1 for i in range(graph.shape(tensor)[3])] if tensor in offsets else None
                self.layers[str(tensor)] = _Convolution(graph, tensor, order)
            elif kind == "ADD":
                self.layers[str(tensor)] = _Sum(graph, tensor)
        for tensor in (
            *self._outputs,
            *(source for layer in self.layers.values() for source in layer.sources),
        ):
            if tensor != graph.input and str(tensor) not in self.layers:
                raise InputError(f"uses {graph.kind(tensor)}. Give an SSD on MobileNet v1 or v2.")

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        values = {self._input: image}
        for tensor, layer in self.layers.items():
            values[int(tensor)] = layer(*(values[source] for source in layer.sources))
        return tuple(values[head] for head in self._outputs)


def _read(graph: _Graph, classes: Sequence[str]) -> Detector:
    last = next((t for t in graph.makers if graph.kind(t) == "TFLite_Detection_PostProcess"), None)
    if last is None:
        raise InputError("has no TFLite_Detection_PostProcess. Give an SSD that was exported with it.")
    settings = flexbuffers.Loads(graph.makers[last].CustomOptionsAsNumpy().tobytes())
    encodings, scores, anchors = graph.sources(last)
    offsets = graph.heads(encodings)
    shapes = [(rows, columns, channels // 4) for _, rows, columns, channels in map(graph.shape, offsets)]
    boxes = graph.constant(anchors)[:, [1, 0, 3, 2]].split([int(np.prod(shape)) for shape in shapes])
    _, height, width, _ = graph.shape(graph.input)
    return Detector(
        _Network(graph, offsets, graph.heads(scores)),
        (width, height),
        classes,
        [Level.of(level.view(*shape, 4)) for level, shape in zip(boxes, shapes, strict=True)],
        mean=[128 / 255] * 3,
        deviation=[128 / 255] * 3,
        scores="softmax" if graph.kind(scores) == "SOFTMAX" else "sigmoid",
        variances=[1 / settings[f"{name}_scale"] for name in "xywh"],
        suppression=settings["nms_iou_threshold"],
    )


def read_tflite(path: Path, classes: Sequence[str]) -> Detector:
    try:
        return _read(_Graph(path.read_bytes()), classes)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (struct.error, AttributeError, KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: is damaged, or not an SSD. Copy it again.") from error
