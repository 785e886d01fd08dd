#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cairn/core/detection.h"
#include "cairn/core/options.h"
#include "cairn/dense/colour_store.h"
#include "cairn/dense/depth_tracking.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// Builds the coloured neural map of one unbroken stretch of RGB-D or stereo tracking, and tracks against it.
/// Poses are those of the optical frame of the rig's images, which for stereo is the rectified one.
class DenseMapper {
 public:
  /// With a `voxel_size` of 0 it is that of the options, or else follows from the first depth.
  DenseMapper(const Rig& rig, Options options, float voxel_size = 0,
              const Decoder& decoder = shipped_decoder());

  /// Maps a keyframe, which its points are then anchored to. `velocity` is the camera's twist a second, and
  /// places a depth image that was taken at another moment than the frame.
  void integrate(const Frame& frame, KeyframeId keyframe, const Pose& odom_from_camera,
                 const Twist& velocity = Twist::Zero());

  /// Learns classes from the labels of a frame between keyframes, if the last keyframe had none.
  void label(const Frame& frame, const Pose& odom_from_camera, const Twist& velocity = Twist::Zero());

  /// Learns classes from the objects, if any, that were detected in the keyframe just integrated.
  void label(KeyframeId keyframe, std::span<const Detection> objects);

  /// Registers a frame's depth to the local map, from guesses in order of likelihood. Nothing if
  /// unconvincing.
  [[nodiscard]] std::optional<DepthPose> track(const Frame& frame, std::span<const Pose> guesses) const;

  /// Moves the points that have left the local map to their keyframes, which `map` must have by now.
  void store_left(NeuralMap& map);

  /// Adds copies of all the points that `store_left` has not moved, or of one in `stride`.
  void store_all(NeuralMap& map, std::size_t stride = 1) const;

  /// About how many those are.
  [[nodiscard]] std::size_t unstored() const { return local_ ? local_->field().points().size() : 0; }

  /// 0 until it is known.
  [[nodiscard]] float voxel_size() const { return voxel_size_; }

 private:
  struct Anchor {
    KeyframeId keyframe;
    Pose odom_from_camera;
    Pose camera_from_scan;
  };
  struct Departure {
    AnchoredPoint anchored;
    Swatch swatch;
  };

  [[nodiscard]] PointImage within_range(PointImage points) const;
  void learn_labels(const Frame& frame, const PointImage& points, const Pose& odom_from_camera,
                    const Pose& camera_from_depth);
  [[nodiscard]] ColourStore::Name name_of(const AnchoredPoint& anchored) const;
  void store(const AnchoredPoint& anchored, const Swatch& swatch, const ColourEncoder& encoder,
             NeuralMap& map) const;

  DepthGrid grid_;
  Options options_;
  float voxel_size_;
  Decoder decoder_;
  std::optional<LocalMap> local_;
  ColourStore colours_;
  DepthView last_;
  bool last_labelled_ = false;
  std::vector<Anchor> anchors_;  ///< For each scan of the local map.
  std::vector<Departure> left_;
};

}  // namespace cairn
