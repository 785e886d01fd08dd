#include "cairn/nn/network.h"

#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <future>

#include "refusal.h"

namespace cairn {
namespace {

using testing::HasSubstr;

std::string case_file(const std::string& name) {
  std::ifstream file(CAIRN_CASES "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// What make_cases.py stored: inputs and PyTorch's outputs, at two sizes.
class Reference {
 public:
  Reference(const std::string& name, std::size_t input_count) {
    const std::string bytes = case_file(name + ".floats");
    numbers_.resize(bytes.size() / sizeof(float));
    std::memcpy(numbers_.data(), bytes.data(), bytes.size());
    std::vector<Tensor> all;
    for (std::span<const float> rest = numbers_; !rest.empty();
         rest = rest.subspan(3 + all.back().shape.size())) {
      const TensorShape shape{static_cast<int>(rest[0]), static_cast<int>(rest[1]),
                              static_cast<int>(rest[2])};
      all.push_back({shape, rest.subspan(3, shape.size())});
    }
    const std::size_t half = all.size() / 2;
    for (std::size_t i = 0; i < all.size(); ++i)
      (i % half < input_count ? inputs : outputs)[i / half].push_back(all[i]);
  }

  std::array<std::vector<Tensor>, 2> inputs;
  std::array<std::vector<Tensor>, 2> outputs;

 private:
  std::vector<float> numbers_;
};

std::vector<float> copied(const Tensor& tensor) { return {tensor.values.begin(), tensor.values.end()}; }

double relative_error(const Tensor& result, const Tensor& truth) {
  if (result.shape != truth.shape) return INFINITY;
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < truth.values.size(); ++i) {
    error += std::pow(result.values[i] - truth.values[i], 2);
    size += std::pow(truth.values[i], 2);
  }
  return std::sqrt(error / size);
}

void expect_pytorch(const std::string& name, const std::string& suffix, double tolerance) {
  const Network network(case_file(name + suffix + ".onnx"));
  const Reference reference(name, network.input_shapes().size());
  for (const int size : {0, 1, 0}) {
    const Network::Outputs outputs = network.run(reference.inputs[size]);
    ASSERT_FALSE(reference.outputs[size].empty());
    for (std::size_t i = 0; i < reference.outputs[size].size(); ++i) {
      EXPECT_LT(relative_error(outputs[i], reference.outputs[size][i]), tolerance) << name << " output " << i;
    }
  }
}

onnx::ModelProto case_model(const std::string& name) {
  onnx::ModelProto model;
  model.ParseFromString(case_file(name));
  return model;
}

TEST(Network, FloatsAgreeWithPyTorch) {
  for (const char* name : {"heads", "restorer", "recurrent", "fixed", "mobile"})
    expect_pytorch(name, "", 1e-5);
}

TEST(Network, Int8IsCloseToPyTorch) {
  for (const char* name : {"heads", "restorer", "mobile"}) expect_pytorch(name, "-int8", 0.02);
}

// One 1×1 convolution that sums 16 channels, quantised with a scale of 1.
std::string summing_model(onnx::TensorProto::DataType activations, char weight) {
  onnx::ModelProto model;
  onnx::GraphProto& graph = *model.mutable_graph();
  const auto constant = [&](const char* name, int type, const std::vector<int>& sides,
                            const std::string& bytes) {
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(type);
    for (const int side : sides) tensor.add_dims(side);
    tensor.set_raw_data(bytes);
  };
  const auto node = [&](const char* type, const std::vector<const char*>& inputs, const char* output) {
    onnx::NodeProto& added = *graph.add_node();
    added.set_op_type(type);
    for (const char* input : inputs) added.add_input(input);
    added.add_output(output);
  };
  constant("one", onnx::TensorProto::FLOAT, {}, std::string("\0\0\x80\x3f", 4));
  constant("zero", activations, {}, std::string(1, 0));
  constant("whole", onnx::TensorProto::INT8, {8, 16, 1, 1}, std::string(128, weight));
  node("QuantizeLinear", {"x", "one", "zero"}, "bytes");
  node("DequantizeLinear", {"bytes", "one", "zero"}, "rounded");
  node("DequantizeLinear", {"whole", "one"}, "weights");
  node("Conv", {"rounded", "weights"}, "y");
  graph.add_output()->set_name("y");
  graph.add_input()->set_name("x");
  onnx::TypeProto::Tensor& type = *graph.mutable_input(0)->mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  for (const int side : {1, 16, 2, 2}) type.mutable_shape()->add_dim()->set_dim_value(side);
  return model.SerializeAsString();
}

TEST(Network, TheLargestProductsDoNotSaturate) {
  for (const auto& [type, largest] :
       {std::pair{onnx::TensorProto::UINT8, 255}, {onnx::TensorProto::INT8, 127}}) {
    for (const int weight : {63, -63, 127}) {
      const std::vector<float> input(64, static_cast<float>(largest));
      const Network network(summing_model(type, static_cast<char>(weight)));
      EXPECT_THAT(copied(network.run({{{16, 2, 2}, input}})[0]), testing::Each(16 * largest * weight));
    }
  }
}

TEST(Network, ThreadsGetTheSameBytes) {
  const Network network(case_file("heads-int8.onnx"));
  const Reference reference("heads", 1);
  const std::array expected{copied(network.run(reference.inputs[0])[1]),
                            copied(network.run(reference.inputs[1])[1])};
  const auto work = [&] {
    for (int i = 0; i < 200; ++i) EXPECT_EQ(copied(network.run(reference.inputs[i % 2])[1]), expected[i % 2]);
  };
  const std::array others{std::async(std::launch::async, work), std::async(std::launch::async, work)};
  work();
}

TEST(Network, OutputsOutliveLaterRunsAndTheNetwork) {
  const Reference reference("fixed", 1);
  auto network = std::make_unique<Network>(case_file("fixed.onnx"));
  const Network::Outputs first = network->run(reference.inputs[0]);
  const Network::Outputs second = network->run(reference.inputs[1]);
  network.reset();
  EXPECT_LT(relative_error(first[0], reference.outputs[0][0]), 1e-5);
  EXPECT_LT(relative_error(second[0], reference.outputs[1][0]), 1e-5);
}

TEST(Network, NamesAnUnsupportedOperator) {
  onnx::ModelProto model = case_model("heads.onnx");
  model.mutable_graph()->mutable_node(1)->set_op_type("InstanceNormalization");
  EXPECT_THAT(refusal([&] { Network{model.SerializeAsString()}; }),
              HasSubstr("operator InstanceNormalization"));
}

TEST(Network, RefusesADamagedFile) {
  EXPECT_THAT(refusal([] { Network{case_file("heads.onnx").substr(0, 999)}; }),
              HasSubstr("not an ONNX model"));
  onnx::ModelProto model = case_model("heads.onnx");
  model.mutable_graph()->mutable_initializer(0)->clear_raw_data();
  EXPECT_THAT(refusal([&] { Network{model.SerializeAsString()}; }), HasSubstr("not all there"));
}

TEST(Network, RefusesInputsThatItCannotTake) {
  const auto message = [](const std::string& name, TensorShape shape) {
    const std::vector<float> zeros(shape.size());
    return refusal([&] { std::ignore = Network(case_file(name)).run({{shape, zeros}}); });
  };
  EXPECT_THAT(message("recurrent.onnx", {2, 8, 8}), HasSubstr("takes 3 inputs"));
  EXPECT_THAT(message("heads.onnx", {2, 8, 8}), HasSubstr("'in0' is 1×0×0"));
  EXPECT_THAT(message("fixed.onnx", {1, 5, 4}), HasSubstr("'in0' is 1×4×5"));
  EXPECT_THAT(message("heads.onnx", {1, 1, 1}), HasSubstr("too small"));
  EXPECT_THAT(message("heads.onnx", {1, 12, 12}), HasSubstr("Concat"));
}

}  // namespace
}  // namespace cairn
