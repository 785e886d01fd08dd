#include "cairn/io/stereo_rectifier.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

struct View {
  const Camera& camera;
  Eigen::Matrix3d camera_from_rectified;

  [[nodiscard]] Eigen::Vector3d direction(const Camera& rectified, const Eigen::Vector2d& pixel) const {
    return camera_from_rectified * (pixel - rectified.centre).cwiseQuotient(rectified.focal).homogeneous();
  }

  [[nodiscard]] bool sees(const Eigen::Vector3d& direction) const {
    const Eigen::Vector2d ray = direction.hnormalized();
    const Eigen::Array2d pixel = camera.pixel(ray);
    const bool inside =
        (pixel >= 0).all() && (pixel <= Eigen::Array2d(camera.width - 1, camera.height - 1)).all();
    // The way back differs where the distortion has folded.
    return direction.z() > 0 && inside && (camera.ray(pixel) - ray).norm() < 1e-3;
  }

  [[nodiscard]] bool fills(const Camera& rectified) const {
    constexpr int kSteps = 32;
    const Eigen::Array2d last(rectified.width - 1, rectified.height - 1);
    for (int step = 0; step <= kSteps; ++step) {
      const double t = 1.0 * step / kSteps;
      for (const Eigen::Array2d& edge : {Eigen::Array2d(t, 0), {t, 1.0}, {0.0, t}, {1.0, t}}) {
        if (!sees(direction(rectified, edge * last))) return false;
      }
    }
    return true;
  }
};

void check_baseline(const Eigen::Vector3d& right) {
  const char* fault =
      right.norm() < 1e-4                   ? "so the baseline is zero; give a stereo calibration"
      : -right.x() > right.tail<2>().norm() ? "so the cameras are swapped; exchange left and right"
      : right.x() <= right.tail<2>().norm() ? "not beside it; turn the images and the calibration"
                                            : nullptr;
  if (fault == nullptr) return;
  throw InputError(
      "the right camera is at x {:.4f}, y {:.4f}, z {:.4f} m from the left one, {}, or use --mode mono",
      right.x() + 0.0, right.y() + 0.0, right.z() + 0.0, fault);
}

Camera widest_common_camera(const std::array<View, 2>& views) {
  const Camera& left = views[0].camera;
  Eigen::Vector2d middle_ray = Eigen::Vector2d::Zero();
  for (const View& view : views) {
    const Eigen::Vector2d ray =
        view.camera.ray({(view.camera.width - 1) / 2.0, (view.camera.height - 1) / 2.0});
    middle_ray += (view.camera_from_rectified.transpose() * ray.homogeneous()).hnormalized() / 2;
  }
  // A wider start would blur the middle of a fisheye's image to stretch its rim.
  constexpr double kWidest = 0.85;
  constexpr double kNarrowest = 3;
  Camera camera{.width = left.width, .height = left.height};
  for (double zoom = kWidest; zoom < kNarrowest; zoom *= 1.005) {
    camera.focal.setConstant(zoom * left.focal.mean());
    camera.centre = Eigen::Vector2d(left.width - 1, left.height - 1) / 2 - camera.focal.x() * middle_ray;
    if (views[0].fills(camera) && views[1].fills(camera)) return camera;
  }
  const Eigen::AngleAxisd turn(views[0].camera_from_rectified * views[1].camera_from_rectified.transpose());
  throw InputError(
      "the cameras, turned {:.1f} degrees from each other, share too little view to rectify; check the "
      "calibration, or use --mode mono",
      turn.angle() / kDegree);
}

}  // namespace

StereoRectifier::StereoRectifier(const Camera& left, const Camera& right, const Pose& left_from_right) {
  const Eigen::Vector3d baseline = left_from_right.translation();
  check_baseline(baseline);
  rig_ = {.mode = CameraMode::kStereo, .camera = left, .baseline = baseline.norm()};
  // KITTI's colour pair, though rectified, is stated with millimetres of offset up and forwards.
  const bool rectified =
      !left.distorted() && !right.distorted() && left.width == right.width && left.height == right.height &&
      left.focal.isApprox(right.focal, 1e-6) && left.centre.isApprox(right.centre, 1e-6) &&
      left_from_right.linear().isIdentity(1e-6) && baseline.tail<2>().norm() < 0.015 * baseline.x();
  if (rectified) return;

  const Eigen::Vector3d x = baseline.normalized();
  const Eigen::Vector3d y =
      (Eigen::Vector3d::UnitZ() + left_from_right.linear().col(2)).cross(x).normalized();
  Eigen::Matrix3d left_from_rectified;
  left_from_rectified << x, y, x.cross(y);
  const std::array<View, 2> views = {
      {{left, left_from_rectified}, {right, left_from_right.linear().transpose() * left_from_rectified}}};
  rig_.rectified_from_camera = left_from_rectified.transpose();
  rig_.camera = widest_common_camera(views);

  cv::Mat sources(left.height, left.width, CV_32FC2);
  for (std::size_t side = 0; side < views.size(); ++side) {
    for (int row = 0; row < sources.rows; ++row) {
      for (int column = 0; column < sources.cols; ++column) {
        const Eigen::Vector2d ray = views[side].direction(rig_.camera, {column, row}).hnormalized();
        const Eigen::Vector2f source = views[side].camera.pixel(ray).cast<float>();
        sources.at<cv::Vec2f>(row, column) = {source.x(), source.y()};
      }
    }
    cv::convertMaps(sources, cv::noArray(), maps_[side].whole, maps_[side].fraction, CV_16SC2);
  }
}

void StereoRectifier::apply(Frame& frame) const {
  const auto remap = [&]<typename Pixel>(Image<Pixel>& image, const Map& map) {
    if (image.empty() || !needed()) return;
    Image<Pixel> result(rig_.camera.width, rig_.camera.height);
    cv::remap(as_mat(image), as_mat(result), map.whole, map.fraction, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    image = std::move(result);
  };
  remap(frame.grey, maps_[0]);
  remap(frame.colour, maps_[0]);
  remap(frame.right, maps_[1]);
}

void check_left_and_right(const GreyImage& left, const GreyImage& right) {
  constexpr int kPatch = 15;
  constexpr int kGrid = 10;
  const int reach = left.width / 8;
  const int spare_width = left.width - 2 * reach - kPatch;
  if (spare_width <= 0 || left.height <= kPatch) return;
  int leftwards = 0;
  int rightwards = 0;
  cv::Mat scores;
  for (int cell = 0; cell < kGrid * kGrid; ++cell) {
    const int x = spare_width * (cell % kGrid) / (kGrid - 1);
    const int y = (left.height - kPatch) * (cell / kGrid) / (kGrid - 1);
    cv::matchTemplate(as_mat(right)(cv::Rect(x, y, 2 * reach + kPatch, kPatch)),
                      as_mat(left)(cv::Rect(x + reach, y, kPatch, kPatch)), scores, cv::TM_CCOEFF_NORMED);
    // Only a match that is good on one side and poor on the other counts, so patterns and far things do not.
    const float* score = scores.ptr<float>();
    const float to_left = *std::max_element(score, score + reach + 1);
    const float to_right = *std::max_element(score + reach, score + 2 * reach + 1);
    if (std::max(to_left, to_right) < 0.9F || std::abs(to_left - to_right) < 0.15F) continue;
    ++(to_left > to_right ? leftwards : rightwards);
  }
  if (rightwards >= 8 && rightwards > 4 * leftwards) {
    throw InputError(
        "by it, {} of {} matched patches lie further right in the right image, so the left and right images "
        "are "
        "swapped; exchange them",
        rightwards, rightwards + leftwards);
  }
}

}  // namespace cairn
