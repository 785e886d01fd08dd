#include "cairn/deepvo/odometer.h"

#include <algorithm>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr TensorShape kPair{2, RoadView::kHeight, RoadView::kWidth};
constexpr double kLeastContrast = 2.0 / 255;  // The standard deviation of an image that is not blank.
constexpr double kLeastCorrelation = 0.4;
constexpr double kMostIntervals = 3.5;  // Between two frames that the network can still relate.

double contrast(const Image<float>& view) {
  return cv::norm(as_mat(view)) / std::sqrt(static_cast<double>(view.pixels.size()));
}

double correlation(const Image<float>& a, const Image<float>& b) {
  return as_mat(a).dot(as_mat(b)) / (cv::norm(as_mat(a)) * cv::norm(as_mat(b)));
}

}  // namespace

Odometer::Odometer(const Camera& camera, std::string_view onnx)
    : road_view_(camera), network_(onnx), pair_(kPair.size()) {
  const auto fits = [&] {
    const std::vector<TensorShape> inputs = network_.input_shapes();
    if (inputs.size() != 2 || inputs[0].channels != kPair.channels) return false;
    state_.resize(inputs[1].channels);
    const TensorShape state{inputs[1].channels};
    const Network::Outputs outputs = network_.run({{kPair, pair_}, {state, state_}});
    return outputs[0].shape == TensorShape{6} && outputs[1].shape == TensorShape{6} &&
           outputs[2].shape == state;
  };
  try {
    if (fits()) return;
  } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): too few outputs, refused below.
  }
  throw InputError("its inputs and outputs are not DeepVO's; give a model that its trainer exported");
}

Step Odometer::add(const Frame& frame) {
  Step step{.seconds = to_seconds(frame.stamp - stamp_.value_or(frame.stamp))};
  stamp_ = frame.stamp;
  const bool adjacent = usual_seconds_ == 0 || step.seconds < kMostIntervals * usual_seconds_;
  if (step.seconds > 0) {
    const double seconds = adjacent ? step.seconds : kMostIntervals * usual_seconds_;
    usual_seconds_ += (usual_seconds_ == 0 ? 1 : 0.2) * (seconds - usual_seconds_);
  }

  Image<float> view = road_view_.resample(frame.grey);
  if (contrast(view) < kLeastContrast) view = {};
  if (adjacent && !view.empty() && !previous_.empty()) infer(view, step);
  previous_ = std::move(view);
  return step;
}

void Odometer::infer(const Image<float>& view, Step& step) {
  cv::merge(std::array{as_mat(previous_), as_mat(view)},
            cv::Mat(kPair.height, kPair.width, CV_32FC2, pair_.data()));
  const Network::Outputs outputs =
      network_.run({{kPair, pair_}, {{static_cast<int>(state_.size())}, state_}});
  const Twist motion = Eigen::Vector<float, 6>::Map(outputs[0].values.data()).cast<double>();
  if (!motion.allFinite()) return;
  std::ranges::copy(outputs[2].values, state_.begin());
  step.kind = correlation(previous_, view) < kLeastCorrelation ? Step::Kind::kCut : Step::Kind::kKnown;
  step.previous_from_current = Eigen::Translation3d(motion.head<3>()) *
                               Eigen::AngleAxisd(motion.tail<3>().norm(), motion.tail<3>().normalized());
  step.deviation = std::exp(outputs[1].values[2]);
}

}  // namespace cairn
