#include "cairn/nn/plan.h"

#include <algorithm>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn::nn {

Planner::Planner(const Model& source, const std::vector<TensorShape>& input_shapes) : model(source) {
  plan_.input_shapes = input_shapes;
  for (std::size_t i = 0; i < input_shapes.size(); ++i) {
    const Value& value = values_[model.inputs[i].name] = allocate(input_shapes[i], {}, model.inputs[i].flat);
    plan_.inputs.push_back(reinterpret_cast<float*>(value.data));
  }
  for (const Node& node : model.nodes) {
    for (const std::string& name : node.inputs) last_reader_[name] = &node;
  }
  for (const std::string& name : model.outputs) last_reader_[name] = nullptr;
}

Value Planner::allocate(const TensorShape& shape, const Encoding& encoding, bool flat) {
  constexpr double kMostElements = 1 << 28;
  if (std::min({shape.channels, shape.height, shape.width}) < 1 ||
      static_cast<double>(shape.channels) * shape.height * shape.width > kMostElements) {
    throw InputError("the input is too small or too large for the network, in which it becomes {}×{}×{}",
                     shape.channels, shape.height, shape.width);
  }
  // The smallest free block that will do: reuse keeps a run in the cache.
  const std::size_t lines = shape.size() * encoding.bytes() / sizeof(Plan::Line) + 1;
  const std::shared_ptr<Plan::Block>* best = nullptr;
  for (const std::shared_ptr<Plan::Block>& block : plan_.blocks) {
    const bool fits = block.use_count() == 1 && block->size() >= lines;
    if (fits && (best == nullptr || block->size() < (*best)->size())) best = &block;
  }
  if (best == nullptr) best = &plan_.blocks.emplace_back(std::make_shared<Plan::Block>(lines));
  return {{shape, encoding, reinterpret_cast<std::byte*>((*best)->data())}, flat, *best};
}

Value Planner::input(const Node& node, std::size_t index) const {
  node.require(node.has_input(index) && values_.contains(node.inputs[index]),
               fmt::format("a computed tensor as input {}", index));
  return values_.at(node.inputs[index]);
}

Value Planner::operand(const Node& node, std::size_t index, bool flat) {
  if (!node.has_input(index) || !model.constants.contains(node.inputs[index])) return input(node, index);
  const Constant& constant = model.constant(node, index);
  const int size = static_cast<int>(constant.values.size());
  const auto channel_axis = std::ssize(constant.sides) - (flat ? 1 : 3);
  node.require(size == 1 || (channel_axis >= 0 && constant.sides[channel_axis] == size),
               "a constant to be one number, or one for each channel");
  Value value = allocate({size, 1, 1}, {}, flat);
  add([numbers = constant.dequantised(), to = reinterpret_cast<float*>(value.data)] {
    std::ranges::copy(numbers, to);
  });
  return value;
}

Value Planner::encoded(const Value& value, const Encoding& encoding) {
  if (value.encoding == encoding) return value;
  Value result = allocate(value.shape, encoding, value.flat);
  add(convert(value, result));
  return result;
}

void Planner::retire(const Node& node) {
  for (const std::string& name : node.inputs) {
    if (last_reader_[name] == &node) values_.erase(name);
  }
}

Plan Planner::finish() {
  for (const std::string& name : model.outputs) {
    if (!values_.contains(name))
      throw InputError("the network never computes its output '{}'", excerpt(name));
    const Value& value = values_[name] = floats(values_[name]);
    plan_.outputs.push_back({value.shape, {reinterpret_cast<const float*>(value.data), value.shape.size()}});
  }
  return std::move(plan_);
}

}  // namespace cairn::nn
