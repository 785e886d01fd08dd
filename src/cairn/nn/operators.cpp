#include "cairn/nn/operators.h"

#include <algorithm>
#include <limits>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn::nn {
namespace {

// Of kind kNone if the node is no activation.
Activation activation_of(const Model& model, const Node& node) {
  if (node.type == "Relu") return {Activation::kRelu};
  if (node.type == "LeakyRelu") return {Activation::kRelu, node.number("alpha", 0.01F)};
  if (node.type == "Elu") return {Activation::kElu, node.number("alpha", 1)};
  if (node.type == "Sigmoid") return {Activation::kSigmoid};
  if (node.type == "Tanh") return {Activation::kTanh};
  if (node.type == "Exp") return {Activation::kExp};
  if (node.type == "HardSwish") return {Activation::kHardSwish, 1.F / 6, 0.5F};
  if (node.type != "Clip") return {};
  constexpr float kLargest = std::numeric_limits<float>::max();
  return {Activation::kClip, node.has_input(1) ? model.constant(node, 1).values[0] : -kLargest,
          node.has_input(2) ? model.constant(node, 2).values[0] : kLargest};
}

// Of QuantizeLinear's output, or DequantizeLinear's input.
Encoding encoding_of(const Model& model, const Node& node) {
  const std::vector<float>& scale = model.constant(node, 1).values;
  const Constant& zero = model.constant(node, 2);
  node.require(scale.size() == 1 && scale[0] > 0 && zero.values[0] == 0 && zero.element != Element::kFloat,
               "one positive scale, and a zero point of 0 in eight bits");
  return {zero.element, scale[0]};
}

void plan_activation(Planner& planner, const Node& node) {
  const Value from = planner.floats(planner.input(node));
  const Value to = planner.allocate(from.shape, {}, from.flat);
  planner.add(activate(activation_of(planner.model, node), from, to));
  planner.define(node, to);
}

// In two steps, as oneDNN 2.6 does not have it.
void plan_hard_sigmoid(Planner& planner, const Node& node) {
  const Value from = planner.floats(planner.input(node));
  const Value to = planner.allocate(from.shape, {}, from.flat);
  planner.add(
      activate({Activation::kLinear, node.number("alpha", 0.2F), node.number("beta", 0.5F)}, from, to));
  planner.add(activate({Activation::kClip, 0, 1}, to, to));
  planner.define(node, to);
}

void plan_identity(Planner& planner, const Node& node) { planner.define(node, planner.input(node)); }

void plan_quantise(Planner& planner, const Node& node) {
  planner.define(node, planner.encoded(planner.input(node), encoding_of(planner.model, node)));
}

// A value carries its scale, and becomes float only where an operator needs that.
void plan_dequantise(Planner& planner, const Node& node) {
  node.require(planner.input(node).encoding == encoding_of(planner.model, node),
               "the scale that made its input");
  plan_identity(planner, node);
}

using Operator = void (*)(Planner&, const Node&);

Operator find_operator(const Model& model, const Node& node) {
  static const std::map<std::string_view, Operator> operators{
      {"Conv", plan_convolution},
      {"ConvTranspose", plan_convolution},
      {"Gemm", plan_linear},
      {"MatMul", plan_linear},
      {"Add", plan_arithmetic},
      {"Sub", plan_arithmetic},
      {"Mul", plan_arithmetic},
      {"Div", plan_arithmetic},
      {"AveragePool", plan_pooling},
      {"MaxPool", plan_pooling},
      {"GlobalAveragePool", plan_mean},
      {"ReduceMean", plan_mean},
      {"ReduceL2", plan_length},
      {"HardSigmoid", plan_hard_sigmoid},
      {"Concat", plan_concat},
      {"Split", plan_split},
      {"Slice", plan_slice},
      {"Gather", plan_gather},
      {"DepthToSpace", plan_shuffle},
      {"SpaceToDepth", plan_shuffle},
      {"Resize", plan_resize},
      {"Flatten", plan_flatten},
      {"Reshape", plan_flatten},
      {"Identity", plan_identity},
      {"QuantizeLinear", plan_quantise},
      {"DequantizeLinear", plan_dequantise},
  };
  if (activation_of(model, node).kind != Activation::kNone) return plan_activation;
  if (operators.contains(node.type)) return operators.at(node.type);
  throw InputError(
      "the network uses the operator {}, which Cairn cannot run; docs/networks.md lists those it can",
      excerpt(node.type));
}

// The node that alone needs `name`, as its first input; or null.
Node* only_reader(Model& model, const std::string& name) {
  Node* reader = nullptr;
  auto reads = std::ranges::count(model.outputs, name);
  for (Node& node : model.nodes) {
    reads += std::ranges::count(node.inputs, name);
    if (node.has_input(0) && node.inputs[0] == name) reader = &node;
  }
  return reads == 1 ? reader : nullptr;
}

}  // namespace

void check_and_fuse(Model& model) {
  for (Node& node : model.nodes) {
    const Operator plan = find_operator(model, node);
    if (plan != plan_convolution && plan != plan_linear && plan != plan_arithmetic) continue;
    Node* next = only_reader(model, node.outputs[0]);
    if (next != nullptr && activation_of(model, *next).kind != Activation::kNone) {
      node.activation = activation_of(model, *next);
      next->type = "Identity";
      next = only_reader(model, next->outputs[0]);
    }
    if (next != nullptr && next->type == "QuantizeLinear") node.encoding = encoding_of(model, *next);
  }
}

Plan compile(const Model& model, const std::vector<TensorShape>& input_shapes) {
  Planner planner(model, input_shapes);
  for (const Node& node : model.nodes) {
    find_operator(model, node)(planner, node);
    planner.retire(node);
  }
  return planner.finish();
}

}  // namespace cairn::nn
