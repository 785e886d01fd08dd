#pragma once

#include <ctime>
#include <filesystem>
#include <functional>

#include "cairn/core/frame.h"
#include "cairn/core/pose.h"
#include "cairn/objects/detector.h"

namespace cairn::bench {

/// A simulated change of light.
struct Lamp {
  const char* name;
  float left;  ///< The gain at that edge of the image.
  float right;
  std::array<float, 3> tint;
  float gamma;
  float noise;  ///< Levels.

  void shine_on(Frame& frame) const;
};

constexpr std::array<Lamp, 4> kLamps{{{"dim", 0.5, 0.5, {1, 1, 1}, 1, 1},
                                      {"warm", 1, 1, {1, 0.88, 0.7}, 0.8, 0},
                                      {"one side", 0.3, 1.1, {1, 0.92, 0.8}, 1, 2},
                                      {"dark", 0.25, 0.25, {1, 1, 1}, 1, 2}}};

/// Calls `visit` with each of `frames`, a slice of fr1-desk-mono, in colour.
void walk_desk(const std::filesystem::path& data, const std::string& frames,
               const std::function<void(Frame, const Rig&)>& visit);

/// The true pose nearest in time.
Pose desk_truth(const std::filesystem::path& data, Stamp stamp);

inline double cpu_milliseconds() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// docs/objects.md gives the methods.
void measure_time(const std::filesystem::path& data, const Detector& detector);
void measure_boxes(const std::filesystem::path& data, const Detector& detector);
void measure_light(const std::filesystem::path& data, const Detector& detector);
void measure_rules(const std::filesystem::path& data, const Detector& detector);
void measure_index(const std::filesystem::path& data, const Detector& detector);
void measure_places(const std::filesystem::path& data, const Detector& detector);

}  // namespace cairn::bench
