#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cairn/core/frame.h"
#include "cairn/core/options.h"
#include "cairn/io/time_span.h"

namespace cairn {

struct ScanSummary {
  std::vector<std::string> fields;  ///< Such as `x f4`.
  std::size_t points = 0;           ///< Finite, and not at the origin.
  std::optional<double> sweep_s{};
};

struct ImageSummary {
  int width = 0;
  int height = 0;
  std::string encoding;
};

/// Steps between stamps of over two and a half times the usual one.
struct Gaps {
  std::size_t checked = 0;  ///< The messages looked at, from the first.
  std::size_t count = 0;
  double longest_s = 0;
};

struct StreamSummary {
  std::string name;
  std::string kind = "other";  ///< Or `lidar`, `image`, `depth` or `imu`.
  std::size_t count = 0;
  std::string type{};
  std::string frame{};
  std::optional<TimeSpan> times{};
  std::optional<Gaps> gaps{};
  std::optional<ScanSummary> scan{};    ///< The first.
  std::optional<ImageSummary> image{};  ///< The first.

  [[nodiscard]] std::optional<double> rate_hz() const {
    if (!times || times->last <= times->first) return std::nullopt;
    return static_cast<double>(count - 1) / to_seconds(times->last - times->first);
  }
};

struct MapSummary {
  double voxel_size = 0;
  std::size_t keyframes = 0;
  std::size_t unjoined_keyframes = 0;  ///< Outside the main piece.
  std::size_t recordings = 0;
  std::size_t points = 0;
  std::size_t landmarks = 0;
  std::size_t loops = 0;
  std::string features;
  bool metric = true;
  Eigen::Vector3d extent = Eigen::Vector3d::Zero();  ///< Of the main piece's keyframes.
};

struct Inspection {
  std::string input;
  std::optional<MapSummary> map{};
  std::vector<StreamSummary> streams{};
  std::string mode{};  ///< What `run` would track with; empty if it cannot tell.
  std::optional<Rig> rig{};
  std::vector<std::string> notes{};     ///< What `run` would infer, and what looks wrong.
  std::vector<std::string> problems{};  ///< What would stop a run.
};

/// Describes a recording or map from its indexes and first frames. Refuses what is neither.
Inspection inspect(const std::filesystem::path& input, const Options& options);

std::string format_text(const Inspection& inspection);
std::string format_json(const Inspection& inspection);

}  // namespace cairn
