#include "cairn/view/view_server.h"

#include <httplib.h>

#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/file.h"
#include "cairn/report/page_template.h"
#include "cairn/report/report.h"
#include "cairn/run/progress.h"
#include "cairn/view/pace.h"

namespace cairn {
namespace {

constexpr const char* kLoopbackAddress = "127.0.0.1";
constexpr const char* kHtml = "text/html; charset=utf-8";
constexpr std::size_t kMostViewedPoses = 5'000;
constexpr std::size_t kMostViewedPoints = 300'000;
constexpr std::size_t kServingThreads = 4;
constexpr std::chrono::seconds kLongestSilence{2};  // A hidden tab asks once a second.

using Text = std::shared_ptr<const std::string>;

// A site that has pointed its own name at 127.0.0.1 still sends that name. The port is free, for tunnels.
bool names_this_machine(const std::string& host) {
  const std::size_t colon = host.ends_with(']') ? std::string::npos : host.rfind(':');
  if (colon != std::string::npos && !parse_number<std::uint16_t>(host.substr(colon + 1))) return false;
  const std::string name = lower_case(host.substr(0, colon));
  return name == kLoopbackAddress || name == "localhost" || name == "[::1]";
}

// Through a provider, since the library would spend seconds on compressing a plain body.
void send_text(httplib::Response& response, const Text& text, const char* type,
               const std::function<void(bool)>& sent = nullptr) {
  const auto provide = [text](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
    return offset < text->size() && sink.write(text->data() + offset, std::min(size, text->size() - offset));
  };
  response.set_content_provider(text->size(), type, provide, sent);
}

}  // namespace

class ViewServer::Site {
 public:
  Site(std::string input, std::optional<int> port) : input_(std::move(input)) {
    route();
    const int wanted = port.value_or(kUsualPort);
    if (wanted != 0 && server_.bind_to_port(kLoopbackAddress, wanted)) port_ = wanted;
    if (port_ <= 0 && port.value_or(0) == 0) port_ = server_.bind_to_any_port(kLoopbackAddress);
    if (port_ <= 0) {
      throw InputError("cannot serve the view on {}:{}; is that port taken? Choose another with --view-port",
                       kLoopbackAddress, wanted);
    }
    thread_ = std::jthread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    while (!server_.is_running() && !ended_) std::this_thread::yield();  // Until then, `stop` does nothing.
  }

  ~Site() { server_.stop(); }

  [[nodiscard]] int port() const { return port_; }

  void begin(const std::shared_ptr<const Progress>& progress) {
    const std::scoped_lock lock(mutex_);
    progress_ = progress;
  }

  void count(const FrameLog& log, std::size_t done, std::size_t total) {
    const std::scoped_lock lock(mutex_);
    if (frames_ == 0) since_first_.lap();
    frames_ = done;
    total_ = total;
    tracked_ += log.lost.empty() ? 1 : 0;
    lost_ = log.lost;
    rate_ = done > 1 ? static_cast<double>(done - 1) / since_first_.seconds() : 0;
  }

  void hand_over(const std::filesystem::path& report) {
    std::unique_lock lock(mutex_);
    if (!since_asked_ || from_seconds(since_asked_->seconds()) > kLongestSilence) return;
    report_ = std::make_shared<const std::string>(read_file(report));
    handed_.wait_for(lock, kLongestSilence, [&] { return report_sent_; });
  }

 private:
  void route() {
    server_.new_task_queue = [] { return new httplib::ThreadPool(kServingThreads); };
    // The library's own choice lets two programs share a port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    // An idle connection, such as browsers open in advance, delays the program's end by this long.
    server_.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_read_timeout(1, 0);
    server_.set_default_headers({{"Cache-Control", "no-store"},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"}});
    server_.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
      const bool local = names_this_machine(request.get_header_value("Host"));
      if (local && request.method == "GET") return httplib::Server::HandlerResponse::Unhandled;
      response.status = local ? 405 : 403;
      response.set_content("This page answers only GET, and only as 127.0.0.1 or localhost.\n", "text/plain");
      return httplib::Server::HandlerResponse::Handled;
    });
    const auto page = std::make_shared<const std::string>(view_page());
    server_.Get("/", [page](const auto& /*request*/, auto& response) { send_text(response, page, kHtml); });
    server_.Get("/status", [this](const auto& /*request*/, auto& response) { send_status(response); });
    server_.Get("/scene", [this](const auto& request, auto& response) { send_scene(request, response); });
    server_.Get("/report.html", [this](const auto& /*request*/, auto& response) { send_report(response); });
  }

  void send_status(httplib::Response& response) {
    const std::scoped_lock lock(mutex_);
    since_asked_.emplace();
    const nlohmann::json status{{"input", input_},
                                {"frames", frames_},
                                {"total", total_},
                                {"tracked", tracked_},
                                {"lost", lost_},
                                {"rate", rate_},
                                {"finished", report_ != nullptr}};
    const std::string text = status.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    send_text(response, std::make_shared<const std::string>(text), "application/json");
  }

  // A scene's number is the count of frames when it was made. All pages share the newest.
  void send_scene(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(scene_mutex_);
    if (pace_.due()) renew_scene();
    const std::string number = std::to_string(scene_number_);
    if (!scene_ || request.get_param_value("after") == number) {
      response.status = 204;
      return;
    }
    response.set_header("Scene-Number", number);
    send_text(response, scene_, "application/octet-stream");
  }

  void renew_scene() {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Progress> progress = progress_;
    const std::size_t frames = frames_;
    lock.unlock();  // A sketch waits for the frame in hand, which ends in `count`.
    if (!progress || frames == scene_number_) return;
    pace_.run([&] {
      const Sketch sketch = progress->sketch(kMostViewedPoses, kMostViewedPoints);
      if (sketch.path.empty() && sketch.map.keyframes.empty()) return;
      scene_ = std::make_shared<const std::string>(format_scene(sketch.path, sketch.map, kMostViewedPoints));
      scene_number_ = frames;
    });
  }

  void send_report(httplib::Response& response) {
    std::unique_lock lock(mutex_);
    const Text report = report_;
    lock.unlock();
    if (!report) {
      response.status = 404;
      return;
    }
    send_text(response, report, kHtml, [this](bool /*whole*/) {
      const std::scoped_lock sending(mutex_);
      report_sent_ = true;
      handed_.notify_all();
    });
  }

  const std::string input_;
  int port_ = 0;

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
  std::size_t scene_number_ = 0;

  httplib::Server server_;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

ViewServer::ViewServer(std::string input, std::optional<int> port)
    : site_(std::make_unique<Site>(std::move(input), port)) {}

ViewServer::~ViewServer() = default;

std::string ViewServer::url() const { return fmt::format("http://{}:{}/", kLoopbackAddress, site_->port()); }

void ViewServer::began(const std::shared_ptr<const Progress>& progress) { site_->begin(progress); }

void ViewServer::frame(const FrameLog& log, std::size_t done, std::size_t total) {
  site_->count(log, done, total);
}

void ViewServer::hand_over(const std::filesystem::path& report) { site_->hand_over(report); }

}  // namespace cairn
