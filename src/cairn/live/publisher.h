#pragma once

#include <mutex>
#include <thread>

#include "cairn/live/frame_history.h"
#include "cairn/live/settings.h"
#include "cairn/net/dds.h"
#include "cairn/run/job.h"

namespace cairn::live {

/// Publishes the results of the job that it observes: poses at once, and the path and map on a thread of its
/// own.
class Publisher final : public Observer {
 public:
  Publisher(net::Participant& participant, Task task, Settings settings, const FrameHistory& history);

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
  std::unique_ptr<net::Publication> odometry_;
  std::unique_ptr<net::Publication> pose_;
  std::unique_ptr<net::Publication> path_;
  std::unique_ptr<net::Publication> cloud_;
  std::unique_ptr<net::Publication> transforms_;
  std::optional<Estimate> last_;  ///< Unless that frame was lost.

  mutable std::mutex mutex_;
  std::string note_;
  std::optional<Stamp> placed_at_;  ///< The latest frame with a pose in the map.
  std::jthread sketcher_;
};

}  // namespace cairn::live
