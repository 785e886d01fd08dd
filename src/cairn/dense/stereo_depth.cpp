#include "cairn/dense/stereo_depth.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr int kWidest = 640;
constexpr int kBlock = 9;
constexpr float kDisparityNoise = 0.2F;  // Pixels of the reduced image.
constexpr int kSteps = cv::StereoMatcher::DISP_SCALE;

// Depth times disparity, in the reduced image.
float depth_disparity(const Rig& rig) {
  return static_cast<float>(rig.camera.focal.x() * rig.baseline / stereo_reduction(rig.camera));
}

cv::Mat reduced(const GreyImage& image, int factor) {
  const cv::Size size(image.width / factor, image.height / factor);
  cv::Mat result;
  cv::resize(as_mat(image)(cv::Rect({}, size * factor)), result, size, 0, 0, cv::INTER_AREA);
  return result;
}

}  // namespace

int stereo_reduction(const Camera& camera) { return std::max((camera.width + kWidest - 1) / kWidest, 1); }

DepthImage stereo_depth(const Rig& rig, const Frame& frame) {
  const int factor = stereo_reduction(rig.camera);
  if (frame.right.empty() || std::min(frame.grey.width, frame.grey.height) / factor <= 2 * kBlock) return {};
  DepthImage depth(frame.grey.width / factor, frame.grey.height / factor);
  const auto matcher = cv::StereoBM::create((depth.width / 160 + 1) * 16, kBlock);
  matcher->setUniquenessRatio(10);
  matcher->setSpeckleWindowSize(100);
  matcher->setSpeckleRange(kSteps);
  cv::Mat disparity;
  matcher->compute(reduced(frame.grey, factor), reduced(frame.right, factor), disparity);
  const float product = kSteps * depth_disparity(rig);
  std::transform(
      disparity.begin<std::int16_t>(), disparity.end<std::int16_t>(), depth.pixels.begin(),
      [&](std::int16_t steps) { return steps >= kSteps ? product / static_cast<float>(steps) : 0; });
  return depth;
}

float stereo_noise(const Rig& rig) { return kDisparityNoise / depth_disparity(rig); }

}  // namespace cairn
