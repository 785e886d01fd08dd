#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <optional>

#include "cairn/core/options.h"
#include "cairn/core/stopwatch.h"
#include "cairn/io/file.h"
#include "cairn/slam/outcome.h"

namespace cairn {

constexpr const char* kCheckpoint = "checkpoint";  ///< A folder in the output folder.

/// The files in a job's output folder.
class Outputs {
 public:
  /// Refuses a folder that cannot be written, and writes nothing to an empty path. `with_map` is false when
  /// localising, which changes no map.
  Outputs(const std::filesystem::path& folder, bool with_map, double checkpoint_seconds);

  /// Whether it is time for a checkpoint, and the last one is done.
  [[nodiscard]] bool checkpoint_due() const;

  /// Runs `conclude` on another thread, and writes its trajectory and map to `checkpoint/`.
  void checkpoint(std::function<Outcome()> conclude);

  /// Replaces earlier results only once all the new ones are on the disk, then removes the checkpoint.
  /// Fills in the log's time, by `watch`, and memory.
  void publish(Outcome& outcome, const Options& options, const Stopwatch& watch);

 private:
  std::filesystem::path folder_;
  bool with_map_;
  double checkpoint_seconds_;
  std::optional<StagedFiles> files_;
  Stopwatch since_checkpoint_;
  std::future<void> checkpoint_;
};

}  // namespace cairn
