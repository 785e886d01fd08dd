#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/stopwatch.h"
#include "cairn/run/job.h"

namespace cairn {

/// One input frame on its way from the recording to the estimator.
struct Work {
  std::vector<std::string> notes{};        ///< All that the reader has inferred so far.
  std::string error{};                     ///< Why it could not be read, if so.
  std::function<void()> prepare{};         ///< Runs beside that of other frames. It may throw InputError.
  std::function<const FrameLog&()> use{};  ///< Runs in order.
  bool usable = true;                      ///< Until one is, the whole input may yet be refused.
  bool needs_next = false;                 ///< It is used only once the next frame has been prepared.
};

struct FeedReport {
  std::vector<std::string> notes;
  std::vector<StageTime> stages;
  bool started = false;  ///< Some frame was usable.

  /// Each note is told once.
  void tell(Observer& observer, const std::string& note) {
    if (std::ranges::count(notes, note) > 0) return;
    notes.push_back(note);
    observer.note(note);
  }
};

/// Takes frames in order, each with the samples that came up to its end.
template <typename Input>
using Consume = std::function<const FrameLog&(const Input&, const MotionSamples&)>;

/// Calls `next` up to `ahead` frames before they are used, until it gives nothing and `source` has no more.
FeedReport pump_work(FrameSource& source, std::size_t ahead, Observer& observer,
                     const std::function<std::optional<Work>()>& next);

/// Reads a recording, and has `plan(frame, follows)` say what to do with each frame; `follows` is whether the
/// one before could be read. One that cannot is skipped with a note. Throws InputError if the first many
/// cannot, or all. The report has one stage, for reading.
template <typename Kind, typename Plan>
FeedReport pump(Kind& recording, std::size_t ahead, Observer& observer, const Plan& plan) {
  StageTime reading{"reading"};
  bool follows = false;
  FeedReport report = pump_work(recording, ahead, observer, [&]() -> std::optional<Work> {
    const Stopwatch watch;
    decltype(recording.next()) frame;
    try {
      frame = recording.next();
    } catch (const InputError& error) {
      follows = false;
      return Work{.error = error.what()};
    }
    reading.seconds += watch.seconds();
    if (!frame) return std::nullopt;
    return plan(std::move(*frame), std::exchange(follows, true));
  });
  report.stages = {reading};
  return report;
}

}  // namespace cairn
