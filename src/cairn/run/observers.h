#pragma once

#include <algorithm>
#include <vector>

#include "cairn/run/job.h"

namespace cairn {

/// Tells several observers, in order. Any of them can stop the job.
class Observers : public Observer {
 public:
  /// Null ones are left out.
  Observers(std::initializer_list<Observer*> all) : all_(all) { std::erase(all_, nullptr); }

  void note(const std::string& text) override {
    for (Observer* observer : all_) observer->note(text);
  }
  void began(const std::shared_ptr<const Progress>& progress) override {
    for (Observer* observer : all_) observer->began(progress);
  }
  void tracked(const Estimate& estimate) override {
    for (Observer* observer : all_) observer->tracked(estimate);
  }
  void frame(const FrameLog& log, std::size_t done, std::size_t total) override {
    for (Observer* observer : all_) observer->frame(log, done, total);
  }
  [[nodiscard]] bool stop_requested() const override {
    return std::ranges::any_of(all_, &Observer::stop_requested);
  }

 private:
  std::vector<Observer*> all_;
};

}  // namespace cairn
