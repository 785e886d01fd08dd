#include <algorithm>
#include <cmath>
#include <numeric>

#include "cairn/nn/operators.h"
#include "cairn/nn/rearrangement.h"

namespace cairn::nn {
namespace {

Window window_of(const Node& node, const std::array<int, 2>& size) {
  node.require(node.text("auto_pad", "NOTSET") == "NOTSET" && node.integer("output_padding", 0, 0) == 0 &&
                   node.integer("output_padding", 0, 1) == 0 && !node.numbers.contains("output_shape"),
               "its padding given by 'pads' alone");
  Window window{size};
  for (int axis = 0; axis < 2; ++axis) {
    window.stride[axis] = node.integer("strides", 1, axis);
    window.dilation[axis] = node.integer("dilations", 1, axis);
    window.before[axis] = node.integer("pads", 0, axis);
    window.after[axis] = node.integer("pads", 0, axis + 2);
    node.require(std::min({size[axis], window.stride[axis], window.dilation[axis]}) > 0 &&
                     std::min(window.before[axis], window.after[axis]) >= 0,
                 "a window of positive size");
  }
  return window;
}

TensorShape shape_after(const Window& window, const TensorShape& from, int channels,
                        bool transposed = false) {
  const auto side = [&](int axis, int length) {
    const int excess =
        (window.size[axis] - 1) * window.dilation[axis] + 1 - window.before[axis] - window.after[axis];
    if (transposed) return (length - 1) * window.stride[axis] + excess;
    return length < excess ? 0 : (length - excess) / window.stride[axis] + 1;
  };
  return {channels, side(0, from.height), side(1, from.width)};
}

// Of a reduction of an image, from 0 and in order.
std::vector<float> axes_of(const Planner& planner, const Node& node) {
  std::vector<float> axes =
      node.numbers.contains("axes") ? node.numbers.at("axes") : planner.model.constant(node, 1).values;
  for (float& axis : axes) axis += axis < 0 ? 4 : 0;
  std::ranges::sort(axes);
  return axes;
}

// In integers if the input and the weights are, and cannot overflow; otherwise in floats.
void plan_filter(Planner& planner, const Node& node, Filter filter) {
  const Constant& weights = planner.model.constant(node, 1);
  Value from = planner.input(node);
  const int channels = weights.sides[filter.inputs_first ? 1 : 0];
  node.require(filter.groups > 0 && channels % filter.groups == 0 &&
                   from.shape.channels == weights.sides[filter.inputs_first ? 0 : 1] * filter.groups,
               "weights that fit its input's channels");
  filter.bias =
      node.has_input(2) ? planner.model.constant(node, 2).dequantised() : std::vector<float>(channels);
  node.require(std::ssize(filter.bias) == channels, "a bias for each channel");

  const bool integers =
      from.encoding.quantised() && !weights.scales.empty() && !filter.inputs_first &&
      std::ranges::all_of(weights.values, [](float w) { return std::abs(w) <= kLargestWeight; });
  if (integers) {
    filter.weights = weights.values;
    filter.scales = weights.scales;
  } else {
    filter.weights = weights.dequantised();
    from = planner.floats(from);
  }
  const Value to = planner.allocate(shape_after(filter.window, from.shape, channels, filter.transposed),
                                    integers ? node.encoding : Encoding{}, from.flat);
  planner.add(convolve(std::move(filter), node.activation, from, to));
  planner.define(node, to);
}

Value broadcast(Planner& planner, const Value& from, const TensorShape& shape) {
  if (from.shape == shape) return from;
  Value to = planner.allocate(shape, from.encoding, from.flat);
  Rearrangement moves(shape.height, shape.width, Rearrangement::cells_of(from.shape),
                      Rearrangement::cells_of(shape));
  for (int channel = 0; channel < shape.channels; ++channel)
    moves.copy(channel % from.shape.channels, channel);
  planner.add(moves.step(from, to));
  return to;
}

}  // namespace

void plan_convolution(Planner& planner, const Node& node) {
  const std::vector<int>& sides = planner.model.constant(node, 1).sides;
  node.require(sides.size() == 4 && !planner.input(node).flat, "an image");
  Filter filter;
  filter.window = window_of(node, {sides[2], sides[3]});
  filter.groups = node.integer("group", 1);
  filter.inputs_first = filter.transposed = node.type == "ConvTranspose";
  node.require(!filter.transposed || filter.groups == 1, "one group");
  plan_filter(planner, node, filter);
}

void plan_linear(Planner& planner, const Node& node) {
  node.require(planner.input(node).flat && planner.model.constant(node, 1).sides.size() == 2 &&
                   node.integer("transA", 0) == 0 && node.number("alpha", 1) == 1 &&
                   node.number("beta", 1) == 1,
               "a row times a constant matrix, unscaled");
  Filter filter;
  filter.inputs_first = node.integer("transB", 0) == 0;
  plan_filter(planner, node, filter);
}

void plan_arithmetic(Planner& planner, const Node& node) {
  const bool constant_first = node.has_input(0) && planner.model.constants.contains(node.inputs[0]);
  const bool flat = planner.input(node, constant_first ? 1 : 0).flat;
  Value a = planner.operand(node, 0, flat);
  Value b = planner.operand(node, 1, flat);
  TensorShape shape;
  for (const auto side : {&TensorShape::channels, &TensorShape::height, &TensorShape::width}) {
    shape.*side = std::max(a.shape.*side, b.shape.*side);
    node.require(
        a.flat == b.flat && (a.shape.*side == b.shape.*side || std::min(a.shape.*side, b.shape.*side) == 1),
        "operands of one size, which this size of input does not give");
  }
  a = broadcast(planner, planner.floats(a), shape);
  b = planner.floats(b);
  const Arithmetic arithmetic = node.type == "Add"   ? Arithmetic::kAdd
                                : node.type == "Sub" ? Arithmetic::kSubtract
                                : node.type == "Mul" ? Arithmetic::kMultiply
                                                     : Arithmetic::kDivide;
  const Value to = planner.allocate(shape, {}, flat);
  planner.add(combine(arithmetic, node.activation, a, b, to));
  planner.define(node, to);
}

void plan_pooling(Planner& planner, const Node& node) {
  const Value from = planner.floats(planner.input(node));
  node.require(!from.flat, "an image");
  Window window = window_of(node, {node.integer("kernel_shape", 0, 0), node.integer("kernel_shape", 0, 1)});
  if (node.integer("ceil_mode", 0) != 0) {
    node.require(node.type == "MaxPool" && window.after == std::array{0, 0} &&
                     window.stride[0] <= window.size[0] && window.stride[1] <= window.size[1],
                 "no 'ceil_mode', unless it takes maxima without padding or gaps");
    window.after = {window.stride[0] - 1, window.stride[1] - 1};
  }
  const Pooling mean = node.integer("count_include_pad", 0) == 0 ? Pooling::kMean : Pooling::kMeanWithPadding;
  const Value to = planner.allocate(shape_after(window, from.shape, from.shape.channels), {}, false);
  planner.add(pool(node.type == "MaxPool" ? Pooling::kMax : mean, window, from, to));
  planner.define(node, to);
}

void plan_mean(Planner& planner, const Node& node) {
  const Value from = planner.floats(planner.input(node));
  node.require(
      !from.flat && (node.type != "ReduceMean" || axes_of(planner, node) == std::vector<float>{2, 3}),
      "to average over height and width");
  const Value to = planner.allocate({from.shape.channels, 1, 1}, {}, node.integer("keepdims", 1) == 0);
  planner.add(pool(Pooling::kMean, {{from.shape.height, from.shape.width}}, from, to));
  planner.define(node, to);
}

void plan_length(Planner& planner, const Node& node) {
  const Value from = planner.floats(planner.input(node));
  node.require(
      !from.flat && axes_of(planner, node) == std::vector<float>{1} && node.integer("keepdims", 1) != 0,
      "to work along the channels, and keep that axis");
  const Value to = planner.allocate({1, from.shape.height, from.shape.width}, {}, false);
  planner.add([pixels = reinterpret_cast<const float*>(from.data), channels = from.shape.channels,
               lengths = std::span(reinterpret_cast<float*>(to.data), to.shape.size())] {
    const float* pixel = pixels;
    for (float& length : lengths) {
      length = std::sqrt(std::transform_reduce(pixel, pixel + channels, pixel, 0.F));
      pixel += channels;
    }
  });
  planner.define(node, to);
}

}  // namespace cairn::nn
