#pragma once

#include "cairn/core/stopwatch.h"
#include "cairn/run/job.h"

namespace cairn::app {

/// Shows a job's notes and progress on standard error, and turns the first Ctrl-C into a request to stop.
class Console : public Observer {
 public:
  Console();
  ~Console() override;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(const std::string& text) override;
  void frame(const FrameLog& log, std::size_t done, std::size_t total) override;
  [[nodiscard]] bool stop_requested() const override;

  /// Prints how the job went, and returns the exit status.
  int conclude(const RunLog& log, const Job& job);

 private:
  void clear_bar();

  bool terminal_;
  bool bar_shown_ = false;
  bool lost_ = false;
  Stopwatch since_start_;
  Stopwatch since_bar_;
};

}  // namespace cairn::app
