#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cairn/run/job.h"

namespace cairn {

/// Serves, on 127.0.0.1 only, a page that shows the job that it observes. While no page asks, it does no
/// work.
class ViewServer final : public Observer {
 public:
  static constexpr int kUsualPort = 8473;

  /// Without a `port`, it takes the usual one, or else any that is free; 0 takes any. Throws InputError if it
  /// cannot.
  ViewServer(std::string input, std::optional<int> port);
  ~ViewServer() override;
  ViewServer(const ViewServer&) = delete;
  ViewServer& operator=(const ViewServer&) = delete;

  [[nodiscard]] std::string url() const;

  void began(const std::shared_ptr<const Progress>& progress) override;
  void frame(const FrameLog& log, std::size_t done, std::size_t total) override;

  /// If a page is open, this waits a moment for it to replace itself with the job's report.
  void hand_over(const std::filesystem::path& report);

 private:
  class Site;
  std::unique_ptr<Site> site_;
};

}  // namespace cairn
