#pragma once

// What the sources of the public interface share.

#include <atomic>
#include <future>
#include <mutex>

#include "cairn/api/distance_field.h"
#include "cairn/run.h"
#include "cairn/run/stream.h"

namespace cairn {

struct [[gnu::visibility("hidden")]] api::Map::State {
  State(std::filesystem::path its_name, NeuralMap its_map)
      : name(std::move(its_name)), map(std::move(its_map)) {}

  std::filesystem::path name;  ///< Its file, or words for messages.
  NeuralMap map;
  mutable std::mutex indexing{};
  mutable std::unique_ptr<const DistanceField> field{};
};

api::Pose to_public(const Pose& pose);
api::Vector to_public(const Eigen::Vector3d& vector);

/// Of the given keyframes, which are in order: their neural points, or else their landmarks.
std::vector<api::Vector> points_of(const NeuralMap& map, std::span<const KeyframeId> keyframes);

Job job_for(std::string input, const api::Settings& settings);
inline Task task_for(const api::Settings& settings) {
  return settings.localize ? Task::kLocalize : Task::kMap;
}
api::Result result_of(Outcome outcome, const api::Settings& settings);

/// Passes a job's news to the caller's functions, and stops the job if they throw.
class Relay final : public Observer {
 public:
  /// Keeps a reference to `settings`.
  explicit Relay(const api::Settings& settings) : settings_(settings) {}

  void note(const std::string& text) override;
  void began(const std::shared_ptr<const Progress>& progress) override;
  void tracked(const Estimate& estimate) override;
  [[nodiscard]] bool stop_requested() const override { return stop; }

  [[nodiscard]] std::optional<api::Estimate> latest() const;
  [[nodiscard]] std::shared_ptr<const Progress> progress() const;
  void throw_if_failed() const;

  std::atomic<bool> stop = false;

 private:
  template <typename News>
  void pass_on(const std::function<void(const News&)>& listener, const News& news);

  const api::Settings& settings_;
  mutable std::mutex mutex_;
  std::optional<api::Estimate> latest_;
  std::shared_ptr<const Progress> progress_;
  std::exception_ptr failure_;
};

/// Runs `work` on another thread, so that this one can call `while_waiting`. If that throws, it sets `stop`
/// and lets the work end.
template <typename Work>
auto interruptibly(const api::WhileWaiting& while_waiting, std::atomic<bool>& stop, const Work& work) {
  if (!while_waiting) return work();
  auto result = std::async(std::launch::async, work);
  try {
    while (result.wait_for(kWhileBlockedEvery) != std::future_status::ready) while_waiting();
  } catch (...) {
    stop = true;
    result.wait();
    throw;
  }
  return result.get();
}

}  // namespace cairn
