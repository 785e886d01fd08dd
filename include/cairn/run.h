#pragma once

#include "cairn/settings.h"

namespace cairn::api {

struct Result {
  std::vector<FramePose> trajectory;  ///< The tracked frames, after all corrections.
  std::string summary;                ///< The text of `summary.json`.
  Map map;                            ///< After localising, the one that was given.

  /// The text of `trajectory.tum`.
  [[nodiscard]] CAIRN_PUBLIC std::string tum() const;
};

/// Does what `cairn run` or `cairn localize` does with a recording. If `while_waiting` throws, the job stops
/// and writes what it has before the exception goes on.
CAIRN_PUBLIC Result run(const std::filesystem::path& input, const Settings& settings = {});

CAIRN_PUBLIC std::string version();

}  // namespace cairn::api
