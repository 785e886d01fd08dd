#pragma once

#include "cairn/deepvo/step.h"
#include "cairn/slam/camera_atlas.h"

namespace cairn {

/// One input frame, with its pose relative to a keyframe, so that it follows corrections.
struct CameraFrame {
  FrameLog log;
  KeyframeId keyframe = 0;
  Pose camera_from_keyframe = Pose::Identity();  ///< In the keyframe's first unit of length.
  Pose odom_from_camera = Pose::Identity();
  int run = 0;
  std::vector<Sighting>
      sightings{};  ///< Kept for a while, to fit the pose again once its landmarks are better.

  void place(const LandmarkMap& map, KeyframeId reference, const Pose& camera_from_world);
  [[nodiscard]] Pose camera_from_world(const LandmarkMap& map) const;
};

/// What camera SLAM has gathered from one recording.
struct CameraSession {
  CameraAtlas atlas;
  Rig rig;
  std::vector<CameraFrame> frames{};
  std::vector<Step> steps{};               ///< DeepVO's, for as many of the frames as it ran on.
  std::optional<double> trained_height{};  ///< Of the camera that its model was made for, if known.
  bool finished = false;                   ///< A snapshot is concluded without the final bundle adjustment.
  double tracking_seconds = 0;
  double mapping_seconds = 0;
  double loop_seconds = 0;
  double dense_seconds = 0;
  double deepvo_seconds = 0;
  double object_seconds = 0;
  std::vector<Restoration> restorations{};
  std::vector<ObjectMatchLog> object_matches{};
  std::optional<std::string> object_note{};

  /// Fits some frames' poses to their landmarks as they are now, and lets go of their sightings.
  void polish(std::size_t first, std::size_t end);

  /// Gives the keyframe that a frame became, if any, the velocity that the frames around it show.
  void update_velocity(std::size_t index);

  /// A tracked frame's velocity, from the frames on either side.
  [[nodiscard]] Twist velocity(std::size_t index) const;
};

/// Adjusts the whole bundle, fits the frames to it, and assembles the pieces.
Outcome conclude(CameraSession session);

}  // namespace cairn
