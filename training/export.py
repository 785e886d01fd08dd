"""Writes a PyTorch model as the ONNX file that Cairn runs. docs/networks.md lists the operators."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxscript import opset18

from training.quantise import Feed, evaluate, quantise

Sample = tuple[torch.Tensor, ...]


def export(
    model: torch.nn.Module,
    path: Path,
    samples: Sequence[Sample],
    inputs: Sequence[str],
    outputs: Sequence[str],
    int8: bool = True,
    keep_float: Sequence[int] = (),
    any_size: bool = True,
    metadata: Mapping[str, str] | None = None,
) -> dict[str, float]:
    """Returns each output's RMS error against PyTorch on `samples`, as a share of its RMS.

    `samples` are real inputs, each a batch of one, and set the ranges of int8.
    `keep_float` holds indices of convolutions. Without `any_size`, the file takes only the samples' size.
    """
    model = model.cpu().eval()
    graph = _trace(model, samples[0], inputs, outputs)
    if any_size:
        _free_image_sizes(graph, model, samples[0])
    onnx.helper.set_model_props(graph, dict(metadata or {}))
    if int8:
        quantise(graph, [_feed(graph, sample) for sample in samples], keep_float)
    onnx.checker.check_model(graph)
    errors: dict[str, float] = _errors(graph, model, samples)
    staged = Path(f"{path}.partial")
    staged.write_bytes(graph.SerializeToString())
    staged.replace(path)
    return errors


def _pixel_unshuffle(image: Any, downscale_factor: int) -> Any:
    """PyTorch would write a chain of reshapes. SpaceToDepth differs only in the order of channels."""
    channels = image.shape[1]
    deep = opset18.SpaceToDepth(image, blocksize=downscale_factor)
    if channels == 1:
        return deep
    order = np.arange(channels * downscale_factor**2).reshape(-1, channels).T.flatten()
    return opset18.Gather(deep, opset18.Constant(value_ints=order.tolist()), axis=1)


def _trace(
    model: torch.nn.Module, sample: Sample, inputs: Sequence[str], outputs: Sequence[str]
) -> onnx.ModelProto:
    program = torch.onnx.export(
        model,
        tuple(tensor.clone() for tensor in sample),  # One tensor given twice would become one input.
        input_names=list(inputs),
        output_names=list(outputs),
        opset_version=18,
        dynamo=True,
        verbose=False,
        custom_translation_table={torch.ops.aten.pixel_unshuffle.default: _pixel_unshuffle},
    )
    result: onnx.ModelProto = program.model_proto
    graph = result.graph
    # These hold stack traces, with the paths of the machine that exported.
    for part in (result, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    graph.ClearField("value_info")
    return result


def _free_image_sizes(graph: onnx.ModelProto, model: torch.nn.Module, sample: Sample) -> None:
    """Tracing at one size leaves no arithmetic on shapes. Sizes are freed if the graph holds at another."""
    freed = onnx.ModelProto()
    freed.CopyFrom(graph)
    for value in (*freed.graph.input, *freed.graph.output):
        for axis, side in enumerate(value.type.tensor_type.shape.dim[2:]):
            side.dim_param = f"{value.name}_{'hw'[axis]}"
    larger = tuple(tensor.repeat(1, 1, 2, 2) if tensor.dim() == 4 else tensor for tensor in sample)
    try:
        holds = max(_errors(freed, model, [larger]).values()) < 1e-3
    except Exception:  # PyTorch and ONNX Runtime refuse a size with errors of many unrelated types.
        holds = False
    if holds:
        graph.CopyFrom(freed)


def _feed(graph: onnx.ModelProto, sample: Sample) -> Feed:
    return {value.name: tensor.numpy() for value, tensor in zip(graph.graph.input, sample, strict=True)}


@torch.no_grad()
def _errors(graph: onnx.ModelProto, model: torch.nn.Module, samples: Sequence[Sample]) -> dict[str, float]:
    names = [value.name for value in graph.graph.output]
    squares = np.zeros((len(names), 2))
    for sample, results in zip(samples, evaluate(graph, [_feed(graph, s) for s in samples]), strict=True):
        truths = model(*sample)
        for row, name, truth in zip(
            squares, names, [truths] if torch.is_tensor(truths) else truths, strict=True
        ):
            row += np.square(results[name] - truth.numpy()).sum(), truth.square().sum().item()
    return {
        name: float(np.sqrt(error / max(size, 1e-30)))
        for name, (error, size) in zip(names, squares, strict=True)
    }
