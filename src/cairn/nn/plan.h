#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cairn/nn/model.h"

namespace cairn::nn {

/// A model compiled for one size of input, with its memory. It serves one thread at a time.
struct Plan {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  using Block = std::vector<Line>;

  std::vector<TensorShape> input_shapes;
  std::vector<float*> inputs;
  std::vector<Step> steps;
  std::vector<Tensor> outputs;
  std::vector<std::shared_ptr<Block>> blocks;
};

/// A tensor while a plan is made. Later steps take over its memory once no copy of it is left.
struct Value : Buffer {
  bool flat = false;  ///< Has two axes in the model, not four.
  std::shared_ptr<Plan::Block> block;
};

/// What an operator needs to add its steps to a plan.
class Planner {
 public:
  Planner(const Model& source, const std::vector<TensorShape>& input_shapes);

  const Model& model;

  Value allocate(const TensorShape& shape, const Encoding& encoding, bool flat);
  void add(Step step) { plan_.steps.push_back(std::move(step)); }

  /// The node's input, which an earlier node made.
  [[nodiscard]] Value input(const Node& node, std::size_t index = 0) const;
  /// The same, or a constant that is one number or one for each channel.
  Value operand(const Node& node, std::size_t index, bool flat);
  /// Converts if need be.
  Value encoded(const Value& value, const Encoding& encoding);
  Value floats(const Value& value) { return encoded(value, {}); }

  void define(const Node& node, const Value& value, std::size_t index = 0) {
    values_[node.outputs[index]] = value;
  }
  /// Lets go of what `node` was the last to read.
  void retire(const Node& node);
  Plan finish();

 private:
  Plan plan_;
  std::map<std::string, Value> values_;
  std::map<std::string, const Node*> last_reader_;
};

}  // namespace cairn::nn
