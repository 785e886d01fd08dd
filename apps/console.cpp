#include "console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace cairn::app {
namespace {

constexpr int kMostlyLost = 3;
constexpr std::size_t kBarWidth = 30;
constexpr std::size_t kStretchesShown = 5;

std::atomic<bool> interrupted = false;

void interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
}

void print_stretches(std::string_view what, const std::vector<Stretch>& stretches) {
  for (std::size_t i = 0; i < std::min(stretches.size(), kStretchesShown); ++i) {
    fmt::print("{} frames {} to {}: {}\n", what, stretches[i].first, stretches[i].last, stretches[i].reason);
  }
  if (stretches.size() > kStretchesShown)
    fmt::print("... and {} more; see summary.json\n", stretches.size() - kStretchesShown);
}

}  // namespace

Console::Console() : terminal_(isatty(STDERR_FILENO) != 0) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, interrupt);
}

Console::~Console() { clear_bar(); }

void Console::note(const std::string& text) {
  clear_bar();
  fmt::print(stderr, "{}\n", text);
}

void Console::frame(const FrameLog& log, std::size_t done, std::size_t total) {
  if (!log.lost.empty() && !lost_) note(fmt::format("lost at frame {}: {}", log.frame, log.lost));
  lost_ = !log.lost.empty();
  // A log file gets a line now and then instead of a moving bar.
  if (done == 1 && total == 0) since_start_.lap();  // It may have waited long for a sensor.
  if (since_bar_.seconds() < (terminal_ ? 0.1 : 10) && done != total) return;
  since_bar_.lap();
  const double rate = static_cast<double>(done) / since_start_.seconds();
  const std::string bar =
      total == 0 ? fmt::format("{} frames{}", done, done > 1 ? fmt::format(", {:.0f} a second", rate) : "")
                 : fmt::format("[{:<{}}] {}/{} frames, {:.0f} a second, {:.0f} s left",
                               std::string(kBarWidth * done / total, '='), kBarWidth, done, total, rate,
                               static_cast<double>(total - done) / rate);
  fmt::print(stderr, "{}{}{}", terminal_ ? "\r\x1b[K" : "", bar, terminal_ ? "" : "\n");
  bar_shown_ = terminal_;
}

bool Console::stop_requested() const { return interrupted; }

int Console::conclude(const RunLog& log, const Job& job) {
  clear_bar();
  fmt::print("Tracked {} of {} frames in {:.1f} s; loops closed: {}\n", log.tracked(), log.frames_chosen,
             log.seconds, log.loops.size());
  if (log.dropped > 0) fmt::print("Dropped {} of them\n", log.dropped);
  if (log.scale == Scale::kLearned)
    fmt::print("In metres as DeepVO estimates them, which holds only on a vehicle like its model's\n");
  if (log.scale == Scale::kUnknown) fmt::print("Not in metres: the scale is unknown\n");
  print_stretches("Lost", log.lost_stretches());
  print_stretches("Kept the prediction in", log.degenerate_stretches());
  fmt::print("Report: {}\n", (job.output / "report.html").string());
  return 2 * log.tracked() < (interrupted ? log.frames.size() : log.frames_chosen - log.dropped) ? kMostlyLost
                                                                                                 : 0;
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace cairn::app
