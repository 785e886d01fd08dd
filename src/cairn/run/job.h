#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "cairn/core/run_log.h"
#include "cairn/io/recording.h"

namespace cairn {

/// Hears how a job is going. Calls never overlap, but may come from any thread.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void note(const std::string& /*text*/) {}
  virtual void frame(const FrameLog& /*log*/, std::size_t /*done*/, std::size_t /*total*/) {}

  /// True ends the job early, with everything so far written.
  [[nodiscard]] virtual bool stop_requested() const { return false; }
};

/// A recording in, a folder of results out.
struct Job {
  std::string input;                     ///< Its name, for messages.
  std::function<AnyRecording()> open{};  ///< Unset: `open_input(input, options)`.
  std::filesystem::path output{};
  std::filesystem::path map{};    ///< To extend or to localise in, or empty.
  std::filesystem::path cloud{};  ///< Where to write all points, or empty.
  Options options{};
};

/// Both throw InputError, before touching earlier results, if the job cannot be done at all.
RunLog run_slam(const Job& job, Observer& observer);
RunLog run_localization(const Job& job, Observer& observer);

}  // namespace cairn
