#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cairn/core/detection.h"
#include "cairn/core/image.h"
#include "cairn/core/pose.h"

namespace cairn {

/// How blurred a camera's frame was.
struct BlurLog {
  float score = 0;      ///< Higher is sharper. 0 if it was not measured, or the image has no texture.
  float threshold = 0;  ///< The score below which a frame of this scene counts as blurred.
  float smear = 0;      ///< Pixels that the scene moved while the shutter was open, by the tracker.
  bool restored = false;

  [[nodiscard]] bool blurred() const { return score < threshold; }
};

/// The middle of a frame as it was recorded, and as it was tracked.
struct Restoration {
  std::size_t frame = 0;
  GreyImage before;
  GreyImage after;
};

/// What became of one input frame.
struct FrameLog {
  std::size_t frame = 0;
  Stamp stamp{};
  std::string lost;  ///< Why it has no pose in the trajectory, or empty.
  Pose world_from_sensor = Pose::Identity();
  Pose before_loops = Pose::Identity();  ///< By odometry alone, from the same start.
  double overlap = 0;                    ///< The share of the scan that lay on the map.
  double rms = 0;                        ///< Of those points' distances to it, in metres.
  std::vector<Twist> unobserved;         ///< Motions in the sensor's frame that only the prediction gave.
  double seconds = 0;                    ///< Spent tracking, mapping and closing loops.
  BlurLog blur{};
};

struct LoopLog {
  std::size_t from = 0;  ///< The later input frame.
  std::size_t to = 0;    ///< The earlier one.
  std::string detector;
  bool to_loaded_map = false;  ///< `to` is a frame of the recording that made the map, not of this one.
};

/// A thing that several keyframes detected.
struct ObjectLog {
  std::string name;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();  ///< In the trajectory's frame.
  std::size_t keyframes = 0;
  float score = 0;  ///< Their best.
};

/// The boxes by which a frame was recognised, in a loop or after it was lost.
struct ObjectMatchLog {
  struct Pair {
    std::string name;
    Box from{};
    Box to{};
  };

  LoopLog frames{};
  bool loop = true;
  float similarity = 0;
  std::vector<Pair> pairs{};
  GreyImage picture{};  ///< A small copy of the later frame, or empty.
};

struct StageTime {
  std::string name;
  double seconds = 0;  ///< Stages overlap, so their sum can exceed the run's time.
};

/// Consecutive input frames, both ends included.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
  std::string reason;  ///< That of the first.
};

/// Where a run's unit of length came from.
enum class Scale : std::uint8_t {
  kMeasured,
  kLearned,  ///< Metres as DeepVO estimates them.
  kUnknown,
};

/// Everything that the summary and the report tell about a run.
struct RunLog {
  std::string input;
  std::size_t frames_chosen = 0;
  std::vector<FrameLog> frames;  ///< In order; fewer than chosen if some were dropped or the run was stopped.
  std::vector<LoopLog> loops;
  std::vector<StageTime> stages;
  std::vector<std::string> notes;
  std::vector<Restoration> restorations{};  ///< A few examples.
  std::vector<ObjectLog> objects{};
  std::vector<ObjectMatchLog> object_matches{};
  double seconds = 0;
  double peak_memory_mb = 0;
  Scale scale = Scale::kMeasured;
  std::size_t dropped = 0;  ///< Frames of a live sensor that there was no time for, or that never arrived.

  [[nodiscard]] Trajectory trajectory() const;
  [[nodiscard]] std::size_t tracked() const;
  [[nodiscard]] std::vector<Stretch> lost_stretches() const;
  [[nodiscard]] std::vector<Stretch> degenerate_stretches() const;
};

}  // namespace cairn
