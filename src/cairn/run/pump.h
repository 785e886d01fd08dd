#pragma once

#include <functional>
#include <optional>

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

  void tell(Observer& observer, const std::string& note) {
    notes.push_back(note);
    observer.note(note);
  }
};

/// Calls `next` until it gives nothing, up to `ahead` frames before they are used. A frame that cannot be
/// read is skipped with a note; throws InputError if the first many cannot, or all.
FeedReport pump(std::size_t total, std::size_t ahead, Observer& observer,
                const std::function<std::optional<Work>()>& next);

}  // namespace cairn
