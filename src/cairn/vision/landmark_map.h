#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cairn/core/descriptor.h"
#include "cairn/core/pose_edge.h"
#include "cairn/vision/patch.h"
#include "cairn/vision/self_calibration.h"

namespace cairn {

using LandmarkId = std::uint32_t;

/// How a landmark looked from one keyframe.
struct Look {
  Patch patch;
  KeyframeId keyframe;
  Eigen::Matrix2f rays_per_pixel;
  Eigen::Vector2f pixel = Eigen::Vector2f::Zero();

  /// The keyframe's image without its finest level, for views in which detail is blurred away. Only recent
  /// keyframes keep it, and only if blur is minded.
  std::weak_ptr<const Pyramid> coarse{};
};

struct Landmark {
  struct Seen {
    KeyframeId keyframe;
    Measurement measurement;
  };

  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  Descriptor descriptor{};  ///< In the last keyframe that had a keypoint on it.
  Descriptor recent{};      ///< The same for any frame.
  std::vector<Seen> seen;   ///< The first is its host, which it moves with. Empty once it is removed.
  std::shared_ptr<const Look> look;  ///< Null in a loaded map, until it is seen again.
  float range_error = 0;             ///< Of its distance from the host, as a share of that.
  std::uint32_t expected = 0;        ///< Frames in which it was looked for.
  std::uint32_t found = 0;
  std::uint8_t grey = 0;
  bool fixed = false;    ///< It came with a loaded map.
  bool movable = false;  ///< It was seen on a person or a vehicle.
};

/// A keyframe, as the camera tracker sees it.
struct Vantage {
  Exposure exposure;
  std::size_t frame = 0;
  Stamp stamp{};
  double depth = 1;  ///< The median of its landmarks.
  double unit = 1;   ///< By how much loops have stretched the map here since it was made.
  bool fixed = false;
  Twist velocity = Twist::Zero();  ///< Per second, in its own frame. Times the readout, it is the sweep.
  std::vector<LandmarkId> landmarks{};

  /// How different the scene looks from another pose: about the angle by which its points shift.
  [[nodiscard]] double distance_to(const Pose& camera_from_world) const;
};

/// What a sensor other than the features knows of the step between two keyframes.
struct Link {
  KeyframeId a;
  KeyframeId b;
  Pose a_from_b;
  Matrix6d information;  ///< Of the error e in a_from_b * exp(e).
};

/// Landmarks, keyframes, and which saw which. Numbers are never reused.
struct LandmarkMap {
  std::vector<Landmark> landmarks;
  std::vector<Vantage> keyframes;
  std::vector<Link> links;  ///< In the order of `b`.
  SelfCalibration calibration;

  [[nodiscard]] KeyframeId newest() const { return keyframes.size() - 1; }

  /// Does nothing if the keyframe has seen it already.
  void observe(LandmarkId id, KeyframeId keyframe, const Measurement& measurement);
  void forget(LandmarkId id, KeyframeId keyframe);
  void remove(LandmarkId id);

  struct Neighbour {
    KeyframeId keyframe;
    int shared;
  };

  /// The keyframes that saw any of these landmarks, those with the most first.
  [[nodiscard]] std::vector<Neighbour> neighbours(std::span<const LandmarkId> seen) const;

  /// What these keyframes saw, in order.
  [[nodiscard]] std::vector<LandmarkId> seen_from(std::span<const KeyframeId> ids) const;

  [[nodiscard]] std::vector<Descriptor> descriptors(std::span<const LandmarkId> ids) const;

  void set_velocity(KeyframeId id, const Twist& velocity) {
    keyframes[id].velocity = velocity;
    keyframes[id].exposure.sweep = velocity * calibration.readout;
  }

  /// Sets a keyframe's `depth`, if it has landmarks.
  void update_depth(KeyframeId id);

  /// Gives each keyframe a new pose and stretches the map around it. Landmarks follow their hosts.
  void deform(std::span<const Pose> world_from_cameras, std::span<const double> stretches);
};

}  // namespace cairn
