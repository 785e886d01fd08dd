#include "cairn/nn/model.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstring>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn::nn {
namespace {

constexpr std::int64_t kLongestSide = 1 << 24;

template <typename Number, typename Field>
std::vector<float> numbers_of(const onnx::TensorProto& tensor, const Field& field) {
  if (!tensor.has_raw_data()) return {field.begin(), field.end()};
  std::vector<Number> raw(tensor.raw_data().size() / sizeof(Number));
  std::copy_n(tensor.raw_data().data(), raw.size() * sizeof(Number), reinterpret_cast<char*>(raw.data()));
  return {raw.begin(), raw.end()};
}

Constant read_constant(const onnx::TensorProto& tensor) {
  Constant constant;
  switch (tensor.data_type()) {
    case onnx::TensorProto::FLOAT:
      constant.values = numbers_of<float>(tensor, tensor.float_data());
      break;
    case onnx::TensorProto::INT64:
      constant.values = numbers_of<std::int64_t>(tensor, tensor.int64_data());
      break;
    case onnx::TensorProto::INT8:
      constant.values = numbers_of<std::int8_t>(tensor, tensor.int32_data());
      constant.element = Element::kSigned;
      break;
    case onnx::TensorProto::UINT8:
      constant.values = numbers_of<std::uint8_t>(tensor, tensor.int32_data());
      constant.element = Element::kUnsigned;
      break;
    default:
      throw InputError("the network's tensor '{}' is not float, int64, int8 or uint8",
                       excerpt(tensor.name()));
  }
  double size = 1;
  for (const std::int64_t side : tensor.dims()) {
    size *= constant.sides.emplace_back(static_cast<int>(std::clamp<std::int64_t>(side, 0, kLongestSide)));
  }
  if (size != static_cast<double>(constant.values.size())) {
    throw InputError("the network's tensor '{}' is not all there; export it as one file",
                     excerpt(tensor.name()));
  }
  return constant;
}

Input read_input(const onnx::ValueInfoProto& value) {
  const onnx::TensorShapeProto& shape = value.type().tensor_type().shape();
  const auto side = [&](int axis) {
    if (axis >= shape.dim_size()) return 1;
    return static_cast<int>(std::clamp<std::int64_t>(shape.dim(axis).dim_value(), 0, kLongestSide));
  };
  if (value.type().tensor_type().elem_type() != onnx::TensorProto::FLOAT || side(0) > 1 ||
      (shape.dim_size() != 2 && shape.dim_size() != 4)) {
    throw InputError("the network's input '{}' must be float, and 1×C or 1×C×H×W", excerpt(value.name()));
  }
  return {value.name(), {side(1), side(2), side(3)}, shape.dim_size() == 2};
}

Node read_node(const onnx::NodeProto& proto) {
  Node node;
  const bool standard = proto.domain().empty() || proto.domain() == "ai.onnx";
  node.type = standard ? proto.op_type() : proto.domain() + "." + proto.op_type();
  node.inputs.assign(proto.input().begin(), proto.input().end());
  node.outputs.assign(proto.output().begin(), proto.output().end());
  node.require(!node.outputs.empty(), "an output");
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    if (attribute.has_s()) node.texts[attribute.name()] = attribute.s();
    std::vector<float>& numbers = node.numbers[attribute.name()];
    numbers.assign(attribute.ints().begin(), attribute.ints().end());
    if (attribute.has_i()) numbers = {static_cast<float>(attribute.i())};
    if (attribute.has_f()) numbers = {attribute.f()};
  }
  return node;
}

// Quantised weights are a constant, which keeps its integers.
Constant with_scales(const Model& model, const Node& node) {
  Constant weights = model.constant(node, 0);
  weights.scales = model.constant(node, 1).values;
  const std::size_t slices = weights.sides.empty() ? 1 : weights.sides[0];
  if (weights.scales.size() == 1) {
    weights.scales.resize(slices, float{weights.scales[0]});
  } else {
    node.require(node.integer("axis", 1) == 0 && weights.scales.size() == slices,
                 "scales along the first axis");
  }
  node.require(!node.has_input(2) || std::ranges::all_of(model.constant(node, 2).values, std::logical_not{}),
               "a zero point of 0");
  return weights;
}

}  // namespace

std::vector<float> Constant::dequantised() const {
  std::vector<float> result = values;
  if (scales.empty()) return result;
  const std::size_t slice = values.size() / scales.size();
  for (std::size_t i = 0; i < result.size(); ++i) result[i] *= scales[i / slice];
  return result;
}

float Node::number(const std::string& name, float otherwise, std::size_t index) const {
  const auto found = numbers.find(name);
  return found != numbers.end() && index < found->second.size() ? found->second[index] : otherwise;
}

int Node::integer(const std::string& name, int otherwise, std::size_t index) const {
  const float value = number(name, static_cast<float>(otherwise), index);
  require(std::abs(value) <= 4096, "attributes of at most 4096");
  return static_cast<int>(value);
}

std::string Node::text(const std::string& name, const std::string& otherwise) const {
  return texts.contains(name) ? texts.at(name) : otherwise;
}

void Node::require(bool holds, std::string_view what) const {
  if (holds) return;
  throw InputError("the network's operator {} (for '{}') needs {}", excerpt(type),
                   outputs.empty() ? "" : excerpt(outputs[0]), what);
}

const Constant& Model::constant(const Node& node, std::size_t index) const {
  node.require(node.has_input(index) && constants.contains(node.inputs[index]) &&
                   !constants.at(node.inputs[index]).values.empty(),
               fmt::format("a constant as input {}", index));
  return constants.at(node.inputs[index]);
}

Model read_model(std::string_view onnx) {
  constexpr int kOldestOperatorSet = 13;  // Before it, several inputs were attributes.
  onnx::ModelProto proto;
  if (onnx.size() > INT_MAX || !proto.ParseFromArray(onnx.data(), static_cast<int>(onnx.size())) ||
      proto.graph().output().empty()) {
    throw InputError("the network is not an ONNX model of under 2 GB; export it with training/export.py");
  }
  for (const onnx::OperatorSetIdProto& set : proto.opset_import()) {
    if (set.domain().empty() && set.version() < kOldestOperatorSet) {
      throw InputError("the network has ONNX opset {}; export it with {} or later", set.version(),
                       kOldestOperatorSet);
    }
  }
  Model model;
  for (const onnx::StringStringEntryProto& entry : proto.metadata_props())
    model.metadata[entry.key()] = entry.value();
  for (const onnx::TensorProto& tensor : proto.graph().initializer()) {
    model.constants[tensor.name()] = read_constant(tensor);
  }
  for (const onnx::ValueInfoProto& input : proto.graph().input()) {
    if (!model.constants.contains(input.name())) model.inputs.push_back(read_input(input));
  }
  for (const onnx::ValueInfoProto& output : proto.graph().output()) model.outputs.push_back(output.name());
  for (const onnx::NodeProto& source : proto.graph().node()) {
    Node node = read_node(source);
    if (node.type == "Constant" && source.attribute_size() == 1 && source.attribute(0).has_t()) {
      model.constants[node.outputs[0]] = read_constant(source.attribute(0).t());
    } else if (node.type == "DequantizeLinear" && node.has_input(0) &&
               model.constants.contains(node.inputs[0])) {
      model.constants[node.outputs[0]] = with_scales(model, node);
    } else {
      model.nodes.push_back(std::move(node));
    }
  }
  return model;
}

}  // namespace cairn::nn
