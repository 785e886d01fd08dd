#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "cairn/core/frame.h"
#include "cairn/core/pose.h"
#include "cairn/core/random.h"

namespace cairn {

/// Solid boxes, painted by position, and the frames that a rig takes of them. Up is z.
struct BoxScene {
  std::vector<Eigen::AlignedBox3d> boxes{{Eigen::Vector3d(-50, -50, -1), Eigen::Vector3d(50, 50, 0)}};
  Rig rig{CameraMode::kRgbd, {320, 240, {260, 260}, {159.5, 119.5}}};
  double noise = 0.0015;  ///< Of a depth, over its square.
  std::function<Eigen::Vector3d(const Eigen::Vector3d&)> paint = [](const Eigen::Vector3d& at) {
    // As in photographs, brightness changes faster than hue.
    const double light = 128 + 40 * std::sin(60 * at.x()) + 40 * std::sin(60 * at.y());
    return Eigen::Vector3d(light + 40 * std::sin(10 * at.x()), light, light - 40);
  };

  void add_box(const Eigen::Vector3d& low, const Eigen::Vector3d& high) { boxes.emplace_back(low, high); }

  [[nodiscard]] Frame frame(const Pose& world_from_camera) const {
    const Camera& camera = rig.camera;
    const bool stereo = rig.mode == CameraMode::kStereo;
    Frame frame;
    frame.grey = frame.right = {camera.width, camera.height};
    if (!stereo) {
      frame.colour = {camera.width, camera.height};
      frame.depth = {camera.width, camera.height};
    }
    Random random(std::lround(1e6 * world_from_camera.matrix().sum()));
    for (int y = 0; y < camera.height; ++y) {
      for (int x = 0; x < camera.width; ++x) {
        const Eigen::Vector3d way = world_from_camera.linear() * camera.ray({x, y}).homogeneous();
        const auto [depth, colour] = cast(world_from_camera.translation(), way);
        frame.grey.row(y)[x] = colour[0];
        if (stereo) {
          frame.right.row(y)[x] =
              cast(world_from_camera * Eigen::Vector3d(rig.baseline, 0, 0), way).second[0];
        } else {
          frame.colour.row(y)[x] = colour;
          frame.depth.row(y)[x] = static_cast<float>(depth + noise * depth * depth * random.normal());
        }
      }
    }
    return frame;
  }

 private:
  [[nodiscard]] std::pair<double, Rgb> cast(const Eigen::Vector3d& from, const Eigen::Vector3d& way) const {
    double nearest = std::numeric_limits<double>::infinity();
    for (const Eigen::AlignedBox3d& box : boxes) {
      const Eigen::Array3d a = (box.min() - from).array() / way.array();
      const Eigen::Array3d b = (box.max() - from).array() / way.array();
      const double enter = a.min(b).maxCoeff();
      if (enter > 0 && enter < a.max(b).minCoeff()) nearest = std::min(nearest, enter);
    }
    if (std::isinf(nearest)) return {};
    const Eigen::Vector3<std::uint8_t> colour = paint(from + nearest * way).cast<std::uint8_t>();
    return {nearest, {colour[0], colour[1], colour[2]}};
  }
};

/// A level camera at `from` that looks at `target`.
inline Pose looking(const Eigen::Vector3d& from, const Eigen::Vector3d& target) {
  const Eigen::Vector3d forward = (target - from).normalized();
  const Eigen::Vector3d right = forward.cross(Eigen::Vector3d::UnitZ()).normalized();
  Pose pose{Eigen::Translation3d(from)};
  pose.linear() << right, forward.cross(right), forward;
  return pose;
}

}  // namespace cairn
