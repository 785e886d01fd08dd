#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/nn/tensor.h"

namespace cairn {

/// Runs an ONNX model on the calling thread. Several threads may run it at once.
class Network {
  struct State;

 public:
  /// The outputs of one run. Their values live as long as this does.
  class Outputs {
   public:
    /// In the model's order.
    const Tensor& operator[](std::size_t index) const { return tensors_->at(index); }
    [[nodiscard]] std::size_t size() const { return tensors_->size(); }

   private:
    friend Network;
    std::shared_ptr<const std::vector<Tensor>> tensors_;
  };

  /// Takes the bytes of the file. Throws InputError if they are no model, or name an unsupported operator.
  explicit Network(std::string_view onnx);

  /// Of each input, in the model's order. A free side is 0.
  [[nodiscard]] std::vector<TensorShape> input_shapes() const;

  /// What the file's author wrote under `key`; empty if nothing.
  [[nodiscard]] std::string metadata(const std::string& key) const;

  /// `inputs` are in the model's order. Throws InputError if the model cannot take them. A size's first run
  /// also compiles the kernels, which takes milliseconds.
  [[nodiscard]] Outputs run(const std::vector<Tensor>& inputs) const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace cairn
