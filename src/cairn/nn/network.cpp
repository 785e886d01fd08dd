#include "cairn/nn/network.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "cairn/core/error.h"
#include "cairn/nn/operators.h"

namespace cairn {

struct Network::State {
  static constexpr std::size_t kMostIdle = 16;

  nn::Model model;
  std::mutex mutex;
  std::list<nn::Plan> idle;  // The last used first.

  // A list of the one plan, which then moves between lists without allocating.
  std::list<nn::Plan> borrow(const std::vector<TensorShape>& shapes) {
    std::list<nn::Plan> plan;
    {
      const std::scoped_lock lock(mutex);
      const auto found = std::ranges::find(idle, shapes, &nn::Plan::input_shapes);
      if (found != idle.end()) plan.splice(plan.end(), idle, found);
    }
    if (plan.empty()) plan.push_back(nn::compile(model, shapes));
    return plan;
  }

  void give_back(std::list<nn::Plan>& plan) {
    const std::scoped_lock lock(mutex);
    idle.splice(idle.begin(), plan);
    if (idle.size() > kMostIdle) idle.pop_back();
  }
};

Network::Network(std::string_view onnx) : state_(std::make_shared<State>()) {
  state_->model = nn::read_model(onnx);
  nn::check_and_fuse(state_->model);
}

std::vector<TensorShape> Network::input_shapes() const {
  std::vector<TensorShape> shapes;
  for (const nn::Input& input : state_->model.inputs) shapes.push_back(input.shape);
  return shapes;
}

std::string Network::metadata(const std::string& key) const {
  const auto found = state_->model.metadata.find(key);
  return found == state_->model.metadata.end() ? "" : found->second;
}

Network::Outputs Network::run(const std::vector<Tensor>& inputs) const {
  const std::vector<nn::Input>& expected = state_->model.inputs;
  if (inputs.size() != expected.size()) {
    throw InputError("the network takes {} inputs, not {}", expected.size(), inputs.size());
  }
  std::vector<TensorShape> shapes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto fits = [](int given, int wanted) { return given > 0 && (wanted == 0 || given == wanted); };
    const TensorShape& given = shapes.emplace_back(inputs[i].shape);
    const TensorShape& wanted = expected[i].shape;
    if (!fits(given.channels, wanted.channels) || !fits(given.height, wanted.height) ||
        !fits(given.width, wanted.width) || inputs[i].values.size() != given.size()) {
      throw InputError(
          "the network's input '{}' is {}×{}×{} (0 is any), and cannot take {} numbers as {}×{}×{}",
          expected[i].name, wanted.channels, wanted.height, wanted.width, inputs[i].values.size(),
          given.channels, given.height, given.width);
    }
  }

  struct Loan {
    std::shared_ptr<State> state;
    std::list<nn::Plan> plan;
    ~Loan() { state->give_back(plan); }
  };
  const nn::OneThread one_thread;
  const auto loan = std::make_shared<Loan>();
  loan->state = state_;
  loan->plan = state_->borrow(shapes);
  const nn::Plan& plan = loan->plan.front();
  for (std::size_t i = 0; i < inputs.size(); ++i) std::ranges::copy(inputs[i].values, plan.inputs[i]);
  for (const nn::Step& step : plan.steps) step();
  Outputs outputs;
  outputs.tensors_ = {loan, &plan.outputs};
  return outputs;
}

}  // namespace cairn
