#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/nn/primitives.h"

namespace cairn::nn {

struct Constant {
  std::vector<int> sides;
  std::vector<float> values;  ///< Integers too.
  std::vector<float>
      scales;  ///< Only of quantised weights: what `values` count, for each slice of the first side.
  Element element = Element::kFloat;

  /// `values` times `scales`.
  [[nodiscard]] std::vector<float> dequantised() const;
};

struct Node {
  std::string type;
  std::vector<std::string> inputs;  ///< An optional one that is left out has no name.
  std::vector<std::string> outputs;
  std::map<std::string, std::vector<float>> numbers;
  std::map<std::string, std::string> texts;

  // What later nodes did to the output, before they were fused into this one.
  Activation activation;
  Encoding encoding;

  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < inputs.size() && !inputs[index].empty();
  }
  [[nodiscard]] float number(const std::string& name, float otherwise, std::size_t index = 0) const;
  [[nodiscard]] int integer(const std::string& name, int otherwise, std::size_t index = 0) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise) const;

  /// Unless `holds`, throws InputError: this operator "needs" `what`.
  void require(bool holds, std::string_view what) const;
};

struct Input {
  std::string name;
  TensorShape shape;  ///< A free side is 0.
  bool flat = false;  ///< Has two axes in the model, not four.
};

/// An ONNX graph in plain types.
struct Model {
  std::vector<Input> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Constant> constants;
  std::map<std::string, std::string> metadata;
  std::vector<Node> nodes;  ///< Each after those that it reads.

  /// The node's input, which must be a constant.
  [[nodiscard]] const Constant& constant(const Node& node, std::size_t index) const;
};

/// Throws InputError if the bytes are no ONNX model.
Model read_model(std::string_view onnx);

}  // namespace cairn::nn
