#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <optional>

#include "cairn/net/http.h"
#include "cairn/run/job.h"
#include "cairn/view/pace.h"

namespace cairn {

/// Serves, on 127.0.0.1 only, a page that shows the job that it observes. While no page asks, it does no
/// work.
class ViewServer final : public Observer {
 public:
  /// Without a `port`, it takes the usual one, or else any that is free; 0 takes any. Throws InputError if it
  /// cannot.
  ViewServer(std::string input, std::optional<int> port);

  [[nodiscard]] std::string url() const;

  void began(const std::shared_ptr<const Progress>& progress) override;
  void frame(const FrameLog& log, std::size_t done, std::size_t total) override;

  /// If a page is open, this waits a moment for it to replace itself with the job's report.
  void hand_over(const std::filesystem::path& report);

 private:
  using Text = std::shared_ptr<const std::string>;

  net::HttpReply answer(const net::HttpRequest& request);
  net::HttpReply status_reply();
  net::HttpReply scene_reply(const net::HttpRequest& request);
  net::HttpReply report_reply();
  void renew_scene();

  const std::string input_;

  std::mutex mutex_;
  std::shared_ptr<const Progress> progress_;
  std::size_t frames_ = 0;
  std::size_t total_ = 0;
  std::size_t tracked_ = 0;
  std::string lost_;
  double rate_ = 0;
  Stopwatch since_first_;
  std::optional<Stopwatch> since_asked_;
  Text report_;
  bool report_sent_ = false;
  std::condition_variable handed_;

  std::mutex scene_mutex_;
  Pace pace_{0.4};
  Text scene_;
  std::size_t scene_number_ = 0;  ///< The count of frames when it was made.

  std::unique_ptr<net::HttpServer> server_;  ///< Last, so that its threads end first.
};

}  // namespace cairn
