"""Turns a model's convolutions to int8, by ONNX's QuantizeLinear and DequantizeLinear."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from training.rounding import Array, round_weights, window_moments

Feed = dict[str, Array]

# With fewer, a layer is faster in floats.
FEWEST_CHANNELS = 4
MOVES = {"Concat", "Split", "Slice", "Gather", "DepthToSpace", "SpaceToDepth"}


@dataclass
class Statistics:
    """Of one tensor, with an entry for each sample."""

    peaks: list[float] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)
    signed: bool = False


def evaluate(model: onnx.ModelProto, feeds: Sequence[Feed]) -> Iterator[Feed]:
    """The outputs for each feed, computed as the graph is written."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    names = [value.name for value in model.graph.output]
    for feed in feeds:
        yield dict(zip(names, session.run(names, feed), strict=True))


def quantise(model: onnx.ModelProto, feeds: Sequence[Feed], keep_float: Sequence[int]) -> None:
    graph = model.graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    kept = [convolutions[index] for index in keep_float]
    chosen = [
        node
        for node in convolutions
        if node not in kept and _input_channels(node, constants) >= FEWEST_CHANNELS
    ]
    if not chosen:
        return
    families, moves = _families(graph, chosen)
    statistics = _observe(model, list(families), feeds)

    nodes: list[onnx.NodeProto] = []

    def add_round_trip(name: str) -> None:
        family = [statistics[member] for member in families[name]]
        signed = any(member.signed for member in family)
        # The few samples with the highest peaks are clipped, so that all the others get finer steps.
        peak = max(float(np.quantile(member.peaks, 0.9)) for member in family)
        constants[f"{name}.scale"] = np.array(max(peak, 1e-6) / (127 if signed else 255), np.float32)
        constants[f"{name}.zero"] = np.array(0, np.int8 if signed else np.uint8)
        encoding = [f"{name}.scale", f"{name}.zero"]
        nodes.append(helper.make_node("QuantizeLinear", [name, *encoding], [f"{name}.bytes"]))
        nodes.append(helper.make_node("DequantizeLinear", [f"{name}.bytes", *encoding], [f"{name}.rounded"]))

    inputs = {value.name for value in graph.input}
    for name in sorted(inputs & families.keys()):
        add_round_trip(name)
    for node in graph.node:
        integers = node in chosen or node in moves
        if node in chosen:
            nodes.append(_round_layer(node, constants, statistics[node.input[0]].values))
        # If all of a tensor's readers take the bytes, its floats are never stored. An input has them anyway.
        node.input[:] = [
            f"{name}.rounded" if name in families and (integers or name not in inputs) else name
            for name in node.input
        ]
        nodes.append(node)
        for name in node.output:
            if name in families:
                add_round_trip(name)

    read = {name for node in nodes for name in node.input}
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items() if name in read]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, initializers))


def _groups(node: onnx.NodeProto) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == "group"), 1)


def _input_channels(node: onnx.NodeProto, constants: Feed) -> int:
    return int(constants[node.input[1]].shape[1]) * _groups(node)


def _families(
    graph: onnx.GraphProto, convolutions: list[onnx.NodeProto]
) -> tuple[dict[str, set[str]], list[onnx.NodeProto]]:
    """For each tensor to quantise, those that share its scale; and the nodes that can then move bytes."""
    families = {node.input[0]: {node.input[0]} for node in convolutions}
    outputs = {value.name for value in graph.output}
    moves = []
    for node in reversed(graph.node):
        nearest = node.op_type == "Resize" and any(attribute.s == b"nearest" for attribute in node.attribute)
        if (nearest or node.op_type in MOVES) and all(
            name in families and name not in outputs for name in node.output
        ):
            moves.append(node)
            sources = node.input if node.op_type == "Concat" else node.input[:1]
            family = {member for name in (*sources, *node.output) for member in families.get(name, {name})}
            families.update(dict.fromkeys(sorted(family), family))
    return families, moves


def _observe(model: onnx.ModelProto, names: list[str], feeds: Sequence[Feed]) -> dict[str, Statistics]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.ClearField("output")
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    statistics: dict[str, Statistics] = defaultdict(Statistics)
    for results in evaluate(probe, feeds):
        for name, values in results.items():
            statistics[name].peaks.append(float(np.abs(values).max()))
            statistics[name].values.append(values)
            statistics[name].signed |= bool(values.min() < 0)
    return statistics


def _round_layer(node: onnx.NodeProto, constants: Feed, inputs: Sequence[Array]) -> onnx.NodeProto:
    """Rewires `node` to the node returned. Its bias takes up the mean of the rounding error."""
    weights = constants[node.input[1]]
    dilations = next((list(each.ints) for each in node.attribute if each.name == "dilations"), [1, 1])
    means, covariances = window_moments(inputs, weights.shape[2:], dilations, _groups(node))
    grouped = weights.reshape(_groups(node), len(weights) // _groups(node), -1)
    whole, scales = round_weights(grouped, covariances)
    shift = ((grouped - whole * scales) @ means[..., None]).flatten()

    name = node.output[0]
    constants[f"{name}.weight.bytes"] = whole.reshape(weights.shape).astype(np.int8)
    constants[f"{name}.weight.scale"] = scales.flatten().astype(np.float32)
    constants[f"{name}.bias"] = (shift + (constants[node.input[2]] if len(node.input) > 2 else 0)).astype(
        np.float32
    )
    node.input[1:] = [f"{name}.weight", f"{name}.bias"]
    return helper.make_node(
        "DequantizeLinear", [f"{name}.weight.bytes", f"{name}.weight.scale"], [f"{name}.weight"], axis=0
    )
