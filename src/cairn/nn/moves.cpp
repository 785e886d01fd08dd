#include <algorithm>
#include <cmath>
#include <numeric>

#include "cairn/nn/operators.h"
#include "cairn/nn/rearrangement.h"

namespace cairn::nn {
namespace {

void require_channel_axis(const Node& node, const Value& value, float axis) {
  node.require(axis == 1 || axis == (value.flat ? -1.F : -3.F), "to work along the channels");
}

// Pixel by pixel.
Rearrangement between(const Value& from, const Value& to) {
  return {from.shape.height, from.shape.width, Rearrangement::cells_of(from.shape),
          Rearrangement::cells_of(to.shape)};
}

Value select_channels(Planner& planner, const Node& node, const std::vector<float>& channels) {
  const Value from = planner.input(node);
  Value to = planner.allocate({static_cast<int>(channels.size()), from.shape.height, from.shape.width},
                              from.encoding, from.flat);
  Rearrangement moves = between(from, to);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    node.require(channels[i] >= 0 && channels[i] < static_cast<float>(from.shape.channels),
                 "channels that its input has");
    moves.copy(static_cast<std::size_t>(channels[i]), i);
  }
  planner.add(moves.step(from, to));
  return to;
}

std::vector<float> counting(float first, float end) {
  std::vector<float> numbers(end > first ? static_cast<std::size_t>(end - first) : 0);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace

void plan_concat(Planner& planner, const Node& node) {
  const Value first = planner.input(node);
  require_channel_axis(node, first, node.number("axis", 0));
  TensorShape shape{0, first.shape.height, first.shape.width};
  Encoding encoding = first.encoding;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Value part = planner.input(node, i);
    node.require(part.shape.height == shape.height && part.shape.width == shape.width,
                 "parts of one size, which this size of input does not give");
    shape.channels += part.shape.channels;
    if (part.encoding != encoding) encoding = {};
  }
  const Value to = planner.allocate(shape, encoding, first.flat);
  for (std::size_t i = 0, filled = 0; i < node.inputs.size(); ++i) {
    const Value part = planner.encoded(planner.input(node, i), encoding);
    Rearrangement moves = between(part, to);
    moves.copy(0, filled, part.shape.channels);
    planner.add(moves.step(part, to));
    filled += part.shape.channels;
  }
  planner.define(node, to);
}

void plan_split(Planner& planner, const Node& node) {
  require_channel_axis(node, planner.input(node), node.number("axis", 0));
  const auto channels = static_cast<float>(planner.input(node).shape.channels);
  std::vector<float> sizes(node.outputs.size(),
                           std::ceil(channels / static_cast<float>(node.outputs.size())));
  if (node.has_input(1)) sizes = planner.model.constant(node, 1).values;
  node.require(sizes.size() == node.outputs.size() && std::ranges::min(sizes) > 0, "a size for each part");
  float first = 0;
  for (std::size_t i = 0; i < sizes.size(); first += sizes[i++]) {
    planner.define(node,
                   select_channels(planner, node, counting(first, std::min(first + sizes[i], channels))), i);
  }
}

void plan_slice(Planner& planner, const Node& node) {
  const auto only = [&](std::size_t index) {
    const std::vector<float>& values = planner.model.constant(node, index).values;
    node.require(values.size() == 1, "to work along the channels");
    return values[0];
  };
  require_channel_axis(node, planner.input(node), only(3));
  node.require(!node.has_input(4) || only(4) == 1, "a step of 1");
  const auto channels = static_cast<float>(planner.input(node).shape.channels);
  const auto bound = [&](float index) {
    return std::clamp(index < 0 ? index + channels : index, 0.F, channels);
  };
  planner.define(node, select_channels(planner, node, counting(bound(only(1)), bound(only(2)))));
}

void plan_gather(Planner& planner, const Node& node) {
  require_channel_axis(node, planner.input(node), node.number("axis", 0));
  node.require(planner.model.constant(node, 1).sides.size() == 1, "a list of indices");
  planner.define(node, select_channels(planner, node, planner.model.constant(node, 1).values));
}

void plan_shuffle(Planner& planner, const Node& node) {
  const Value from = planner.input(node);
  const bool to_space = node.type == "DepthToSpace";
  const int side = node.integer("blocksize", 0);
  const auto [channels, height, width] = from.shape;
  node.require(
      side > 0 && (to_space ? channels % (side * side) == 0 : height % side == 0 && width % side == 0),
      "an input that its blocks divide");
  const TensorShape deep =
      to_space ? from.shape : TensorShape{channels * side * side, height / side, width / side};
  const TensorShape wide = {deep.channels / (side * side), deep.height * side, deep.width * side};
  const Value to = planner.allocate(to_space ? wide : deep, from.encoding, false);

  Rearrangement moves(deep.height, deep.width, Rearrangement::cells_of(from.shape, to_space ? 1 : side),
                      Rearrangement::cells_of(to.shape, to_space ? side : 1));
  const bool channels_outermost = node.text("mode", "DCR") == "CRD";
  for (int pixel = 0; pixel < side * side; ++pixel) {
    for (int channel = 0; channel < wide.channels; ++channel) {
      const int in_deep =
          channels_outermost ? channel * side * side + pixel : pixel * wide.channels + channel;
      const int in_wide = (pixel / side * wide.width + pixel % side) * wide.channels + channel;
      moves.copy(to_space ? in_deep : in_wide, to_space ? in_wide : in_deep);
    }
  }
  planner.add(moves.step(from, to));
  planner.define(node, to);
}

void plan_resize(Planner& planner, const Node& node) {
  node.require(!node.has_input(3), "scales, not sizes");
  const std::vector<float>& scales = planner.model.constant(node, 2).values;
  const float scale = scales.back();
  node.require(scales == std::vector{1.F, 1.F, scale, scale} && scale >= 1 && scale <= 64 &&
                   scale == std::floor(scale),
               "one whole factor for height and width");
  const std::string mode = node.text("mode", "nearest");
  const std::string grid = node.text("coordinate_transformation_mode", "half_pixel");
  const bool nearest = mode == "nearest" && grid == "asymmetric" && node.text("nearest_mode", "") == "floor";
  node.require(nearest || (mode == "linear" && grid == "half_pixel"),
               "to be nearest, or linear without aligned corners");

  const int side = static_cast<int>(scale);
  const Value from = nearest ? planner.input(node) : planner.floats(planner.input(node));
  const auto [channels, height, width] = from.shape;
  const Value to = planner.allocate({channels, height * side, width * side}, from.encoding, false);
  Rearrangement moves(height, width, Rearrangement::cells_of(from.shape),
                      Rearrangement::cells_of(to.shape, side));
  for (int pixel = 0; pixel < side * side; ++pixel) {
    moves.copy(0, static_cast<std::size_t>(channels) * (pixel / side * to.shape.width + pixel % side),
               channels);
  }
  planner.add(nearest ? moves.step(from, to) : interpolate(from, to));
  planner.define(node, to);
}

void plan_flatten(Planner& planner, const Node& node) {
  const Value from = planner.input(node);
  const std::size_t size = from.shape.size();
  if (node.type == "Reshape") {
    const std::vector<float>& sides = planner.model.constant(node, 1).values;
    node.require(sides.size() == 2 && std::abs(sides[0]) == 1 &&
                     (sides[1] == -1 || sides[1] == static_cast<float>(size)),
                 "to make one row of its input");
  } else {
    require_channel_axis(node, from, node.number("axis", 1));
  }
  const Value to = planner.allocate({static_cast<int>(size), 1, 1}, from.encoding, true);
  const std::size_t channels = from.shape.channels;
  Rearrangement moves(1, static_cast<int>(size / channels), {0, channels}, {0, 1});
  for (std::size_t channel = 0; channel < channels; ++channel)
    moves.copy(channel, channel * (size / channels));
  planner.add(moves.step(from, to));
  planner.define(node, to);
}

}  // namespace cairn::nn
