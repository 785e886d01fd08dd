#include "cairn/vision/ranging.h"

#include <span>

#include "cairn/vision/smear.h"

namespace cairn {
namespace {

// Depth cameras triangulate too, so their error is constant in inverse depth. This is in 1/m, and includes
// the slow warp across the image that averaging does not remove.
constexpr float kDepthError = 0.01F;
constexpr float kDepthEdge = 0.05F;  // A relative step within five pixels.

// A smeared image's rays err together, by more than their patches show. A depth image smears less.
// Between these lengths of the smear that it lacks, in pixels, a depth's weight grows by kSmearedGain.
constexpr float kMildSmear = 15;
constexpr float kFullSmear = 25;
constexpr float kSmearedGain = 0.8F;
constexpr double kDepthShutter = 0.04;  // Seconds, for its own exposure and readout.

constexpr int kHalfBlock = 4;
constexpr float kMostRivalry = 0.6F;  // The best disparity's misfit, as a share of the next best's.

// The mean depth around a pixel, or nothing at an edge.
std::optional<double> read_depth(const DepthImage& depth, const Eigen::Vector2f& pixel) {
  constexpr int kRadius = 2;
  const Eigen::Array2i at = (pixel.array() + 0.5F).cast<int>();
  if (at.minCoeff() < kRadius || at.x() >= depth.width - kRadius || at.y() >= depth.height - kRadius)
    return std::nullopt;
  float nearest = std::numeric_limits<float>::max();
  float farthest = 0;
  float sum = 0;
  int count = 0;
  for (int y = at.y() - kRadius; y <= at.y() + kRadius; ++y) {
    for (const float metres : std::span(depth.row(y) + at.x() - kRadius, 2 * kRadius + 1)) {
      if (!(metres > 0)) continue;
      nearest = std::min(nearest, metres);
      farthest = std::max(farthest, metres);
      sum += metres;
      ++count;
    }
  }
  if (count < 12 || farthest > nearest * (1 + kDepthEdge)) return std::nullopt;
  return sum / static_cast<float>(count);
}

void add_depth(const View& view, const Twist& velocity, double shutter, const Eigen::Vector2f& pixel,
               Measurement& measurement) {
  // The depth image was taken a little earlier or later, from a little further along.
  const Exposure then{Pose::Identity(), velocity * to_seconds(view.frame.depth_stamp - view.frame.stamp)};
  const Eigen::Vector3d ray = measurement.ray.cast<double>().homogeneous();
  const double guess = read_depth(view.frame.depth, pixel).value_or(std::numeric_limits<double>::infinity());
  const Eigen::Vector3d moved = then.see(ray, 1 / guess, 1);
  const std::optional<Eigen::Vector2f> there = view.project(moved);
  const std::optional<double> depth = there ? read_depth(view.frame.depth, *there) : std::nullopt;
  if (!depth) return;
  measurement.inverse_depth = static_cast<float>(1 / then.place(moved * (*depth / moved.z()), 1).z());
  measurement.depth_weight =
      (1 + kSmearedGain * depth_advantage(view.rig.camera, ray * *depth, velocity, shutter)) / kDepthError;
}

// The whole disparity at which the right image best repeats the block around a pixel, if one stands out.
std::optional<int> search_row(const GreyImage& left, const GreyImage& right, const Eigen::Vector2f& pixel) {
  constexpr int kBlock = 2 * kHalfBlock + 1;
  const Eigen::Array2i corner = (pixel.array() + 0.5F).cast<int>() - kHalfBlock;
  if (corner.minCoeff() < 0 || corner.x() + kBlock > left.width || corner.y() + kBlock > left.height)
    return std::nullopt;
  const int most = std::min(corner.x(), left.width / 7);
  using Bytes =
      Eigen::Map<const Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>, 0, Eigen::OuterStride<>>;
  Eigen::Array<float, kBlock, kBlock> block =
      Bytes(left.row(corner.y()) + corner.x(), kBlock, kBlock, Eigen::OuterStride<>(left.width))
          .cast<float>();
  block -= block.mean();
  const Eigen::ArrayXXf strip = Bytes(right.row(corner.y()) + corner.x() - most, most + kBlock, kBlock,
                                      Eigen::OuterStride<>(right.width))
                                    .cast<float>() -
                                128;

  const Eigen::ArrayXf column_sums = strip.rowwise().sum();
  const Eigen::ArrayXf column_squares = strip.square().rowwise().sum();
  Eigen::ArrayXf products = Eigen::ArrayXf::Zero(most + 1);
  Eigen::ArrayXf sums = products;
  Eigen::ArrayXf squares = products;
  for (int x = 0; x < kBlock; ++x) {
    const auto term = [&](int y) { return block(x, y) * strip.col(y).segment(x, most + 1); };
    for (int y = 0; y < kBlock; y += 3) products += term(y) + term(y + 1) + term(y + 2);
    sums += column_sums.segment(x, most + 1);
    squares += column_squares.segment(x, most + 1);
  }
  Eigen::ArrayXf misfits =
      1 -
      products / ((squares - sums.square() / (kBlock * kBlock)).max(1.F) * (block.square().sum() + 1)).sqrt();
  int best = 0;
  const float least = misfits.minCoeff(&best);
  misfits.segment(std::max(best - 2, 0), std::min(best + 2, most) - std::max(best - 2, 0) + 1) = 2;
  return least < kMostRivalry * misfits.minCoeff() ? std::optional(most - best) : std::nullopt;
}

void add_disparity(const View& view, const Eigen::Vector2f& pixel, std::optional<double> expected,
                   Measurement& measurement) {
  const auto per_inverse_depth = static_cast<float>(view.rig.camera.focal.x() * view.rig.baseline);
  std::optional<float> disparity;
  if (expected)
    disparity = *expected * per_inverse_depth;
  else
    disparity = search_row(view.frame.grey, view.frame.right, pixel);
  if (!disparity) return;
  const std::optional<Alignment> found =
      Patch(view.pyramid, 0, pixel)
          .align(view.right, pixel - Eigen::Vector2f(*disparity, 0), Eigen::Matrix2f::Identity());
  if (!found) return;

  // Where the patch slid off the row, as along a slanted edge, follow its covariance back.
  const Eigen::Vector2f offset = pixel - found->pixel;
  const Eigen::Matrix2f& covariance = found->covariance;
  const float slope = covariance(0, 1) / covariance(1, 1);
  if (offset.y() * offset.y() > kOutlier * covariance(1, 1) + 0.5F) return;
  measurement.inverse_depth = (offset.x() - slope * offset.y()) / per_inverse_depth;
  measurement.depth_weight = per_inverse_depth / std::sqrt(covariance(0, 0) - slope * covariance(0, 1));
}

}  // namespace

float depth_advantage(const Camera& camera, const Eigen::Vector3d& seen, const Twist& velocity,
                      double shutter) {
  const float smear = image_motion(camera, seen, velocity * std::max(shutter - kDepthShutter, 0.0)).norm();
  return std::clamp((smear - kMildSmear) / (kFullSmear - kMildSmear), 0.F, 1.F);
}

void add_range(const View& view, const Twist& velocity, double shutter, std::optional<double> expected,
               Measurement& measurement) {
  const Eigen::Vector2f pixel = view.rig.camera.pixel(measurement.ray.cast<double>()).cast<float>();
  if (!view.frame.depth.empty()) {
    add_depth(view, velocity, shutter, pixel, measurement);
  } else if (!view.right.empty()) {
    add_disparity(view, pixel, expected, measurement);
  }
}

}  // namespace cairn
