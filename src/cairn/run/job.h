#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "cairn/core/estimate.h"
#include "cairn/core/run_log.h"
#include "cairn/io/recording.h"

namespace cairn {

class Progress;
struct NeuralMap;
struct Outcome;

/// Hears how a job is going. Calls never overlap, but may come from any thread.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void note(const std::string& /*text*/) {}

  /// Before the first frame. The handle may be kept for any time.
  virtual void began(const std::shared_ptr<const Progress>& /*progress*/) {}

  /// For each frame that could be read, as soon as it is tracked or lost: before it is mapped.
  virtual void tracked(const Estimate& /*estimate*/) {}

  /// When all work on that frame is done. `total` is 0 if it is not known.
  virtual void frame(const FrameLog& /*log*/, std::size_t /*done*/, std::size_t /*total*/) {}

  /// True ends the job early, with everything so far written.
  [[nodiscard]] virtual bool stop_requested() const { return false; }
};

/// A recording in, a folder of results out.
struct Job {
  std::string input;                     ///< Its name, for messages.
  std::function<AnyRecording()> open{};  ///< Unset: `open_input(input, options)`.
  std::filesystem::path output{};        ///< Empty: no files are written.
  std::filesystem::path map{};           ///< To extend or to localise in, or empty.
  std::filesystem::path cloud{};         ///< Where to write all points, or empty.
  Options options{};
  std::function<NeuralMap()> open_map{};  ///< Unset: `load_map(map)`. If set, `map` only names it.
};

enum class Task : std::uint8_t { kMap, kLocalize };

/// Throws InputError, before touching earlier results, if the job cannot be done at all.
Outcome run_job(const Job& job, Task task, Observer& observer);

/// The same, for those who need only the log.
RunLog run_slam(const Job& job, Observer& observer);
RunLog run_localization(const Job& job, Observer& observer);

}  // namespace cairn
