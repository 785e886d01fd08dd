#pragma once

#include <optional>
#include <vector>

#include "cairn/core/frame.h"
#include "cairn/deepvo/road_view.h"
#include "cairn/deepvo/step.h"
#include "cairn/nn/network.h"

namespace cairn {

constexpr double kShippedCameraHeight = 1.65;  ///< Metres above the road, in all that the model learned from.

/// DeepVO on a stream of frames.
class Odometer {
 public:
  /// `onnx` is the bytes of a model. Throws InputError if its inputs and outputs are not DeepVO's.
  Odometer(const Camera& camera, std::string_view onnx);

  /// The first step is blind.
  Step add(const Frame& frame);

 private:
  void infer(const Image<float>& view, Step& step);

  RoadView road_view_;
  Network network_;
  std::vector<float> pair_;
  std::vector<float> state_;
  Image<float> previous_;  ///< Empty if it was blank.
  std::optional<Stamp> stamp_;
  double usual_seconds_ = 0;
};

}  // namespace cairn
