#pragma once

#include <mutex>
#include <thread>

#include "cairn/live/frame_history.h"
#include "cairn/live/participant.h"
#include "cairn/live/settings.h"
#include "cairn/run/job.h"

namespace cairn::live {

/// Publishes the results of the job that it observes: poses at once, and the path and map on a thread of its
/// own.
class Publisher final : public Observer {
 public:
  Publisher(Participant& participant, Task task, Settings settings, const FrameHistory& history);

  /// The frame that estimates are of. Set it before the job starts.
  void follow(std::string frame) { frame_ = std::move(frame); }

  void began(const std::shared_ptr<const Progress>& progress) override;
  void tracked(const Estimate& estimate) override;

  /// How the poses enter tf, in words; empty until the first has.
  [[nodiscard]] std::string attachment_note() const;

 private:
  void publish_sketches(const std::stop_token& stop, const Progress& progress) const;

  Task task_;
  Settings settings_;
  const FrameHistory& history_;
  std::string frame_;
  Publication odometry_;
  Publication pose_;
  Publication path_;
  Publication cloud_;
  std::optional<Publication> transforms_;
  std::optional<Estimate> last_;  ///< Unless that frame was lost.

  mutable std::mutex mutex_;
  std::string note_;
  std::optional<Stamp> placed_at_;  ///< The latest frame with a pose in the map.
  std::jthread sketcher_;
};

}  // namespace cairn::live
