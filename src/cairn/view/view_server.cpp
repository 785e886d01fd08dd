#include "cairn/view/view_server.h"

#include <nlohmann/json.hpp>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/file.h"
#include "cairn/net/module.h"
#include "cairn/report/page_template.h"
#include "cairn/report/report.h"
#include "cairn/run/progress.h"

namespace cairn {
namespace {

constexpr const char* kLoopbackAddress = "127.0.0.1";
constexpr int kUsualPort = 8473;
constexpr const char* kHtml = "text/html; charset=utf-8";
constexpr std::size_t kMostViewedPoses = 5'000;
constexpr std::size_t kMostViewedPoints = 300'000;
constexpr std::chrono::seconds kLongestSilence{2};  // A hidden tab asks once a second.

auto shared_text(std::string text) { return std::make_shared<const std::string>(std::move(text)); }

// A site that has pointed its own name at 127.0.0.1 still sends that name. The port is free, for tunnels.
bool names_this_machine(const std::string& host) {
  const std::size_t colon = host.ends_with(']') ? std::string::npos : host.rfind(':');
  if (colon != std::string::npos && !parse_number<std::uint16_t>(host.substr(colon + 1))) return false;
  const std::string name = lower_case(host.substr(0, colon));
  return name == kLoopbackAddress || name == "localhost" || name == "[::1]";
}

}  // namespace

ViewServer::ViewServer(std::string input, std::optional<int> port) : input_(std::move(input)) {
  const auto handler = [this](const net::HttpRequest& request) {
    net::HttpReply reply = answer(request);
    reply.headers.insert({{"Cache-Control", "no-store"},
                          {"X-Content-Type-Options", "nosniff"},
                          {"Cross-Origin-Resource-Policy", "same-origin"}});
    return reply;
  };
  const int wanted = port.value_or(kUsualPort);
  server_ = net::load_module().serve(kLoopbackAddress, wanted, handler);
  if (!server_ && !port) server_ = net::load_module().serve(kLoopbackAddress, 0, handler);
  if (!server_) {
    throw InputError("cannot serve the view on {}:{}; is that port taken? Choose another with --view-port",
                     kLoopbackAddress, wanted);
  }
}

std::string ViewServer::url() const {
  return fmt::format("http://{}:{}/", kLoopbackAddress, server_->port());
}

void ViewServer::began(const std::shared_ptr<const Progress>& progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = progress;
}

void ViewServer::frame(const FrameLog& log, std::size_t done, std::size_t total) {
  const std::scoped_lock lock(mutex_);
  if (frames_ == 0) since_first_.lap();
  frames_ = done;
  total_ = total;
  tracked_ += log.lost.empty() ? 1 : 0;
  lost_ = log.lost;
  rate_ = done > 1 ? static_cast<double>(done - 1) / since_first_.seconds() : 0;
}

void ViewServer::hand_over(const std::filesystem::path& report) {
  std::unique_lock lock(mutex_);
  if (!since_asked_ || from_seconds(since_asked_->seconds()) > kLongestSilence) return;
  report_ = shared_text(read_file(report));
  handed_.wait_for(lock, kLongestSilence, [&] { return report_sent_; });
}

net::HttpReply ViewServer::answer(const net::HttpRequest& request) {
  if (!names_this_machine(request.host))
    return {403, shared_text("This page answers only as 127.0.0.1 or localhost.\n"), "text/plain"};
  if (request.method != "GET") return {405};
  if (request.path == "/") return {200, shared_text(std::string(view_page())), kHtml};
  if (request.path == "/status") return status_reply();
  if (request.path == "/scene") return scene_reply(request);
  return request.path == "/report.html" ? report_reply() : net::HttpReply{404};
}

net::HttpReply ViewServer::status_reply() {
  const std::scoped_lock lock(mutex_);
  since_asked_.emplace();
  const nlohmann::json status{{"input", input_},
                              {"frames", frames_},
                              {"total", total_},
                              {"tracked", tracked_},
                              {"lost", lost_},
                              {"rate", rate_},
                              {"finished", report_ != nullptr}};
  return {200, shared_text(status.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)),
          "application/json"};
}

// All pages share the newest scene, and each says which it has.
net::HttpReply ViewServer::scene_reply(const net::HttpRequest& request) {
  const std::scoped_lock lock(scene_mutex_);
  if (pace_.due()) renew_scene();
  const std::string number = std::to_string(scene_number_);
  if (!scene_ || (request.query.contains("after") && request.query.at("after") == number)) return {204};
  return {200, scene_, "application/octet-stream", {{"Scene-Number", number}}};
}

void ViewServer::renew_scene() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Progress> progress = progress_;
  const std::size_t frames = frames_;
  lock.unlock();  // A sketch waits for the frame in hand, which ends in `frame`.
  if (!progress || frames == scene_number_) return;
  pace_.run([&] {
    const Sketch sketch = progress->sketch(kMostViewedPoses, kMostViewedPoints);
    if (sketch.path.empty() && sketch.map.keyframes.empty()) return;
    scene_ = shared_text(format_scene(sketch.path, sketch.map, kMostViewedPoints));
    scene_number_ = frames;
  });
}

net::HttpReply ViewServer::report_reply() {
  const auto sent = [this] {
    const std::scoped_lock sending(mutex_);
    report_sent_ = true;
    handed_.notify_all();
  };
  const std::scoped_lock lock(mutex_);
  return report_ ? net::HttpReply{200, report_, kHtml, {}, sent} : net::HttpReply{404};
}

}  // namespace cairn
