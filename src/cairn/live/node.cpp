#include "cairn/live/node.h"

#include "cairn/core/text.h"
#include "cairn/live/intake.h"
#include "cairn/live/publisher.h"
#include "cairn/live/survey.h"
#include "cairn/net/module.h"
#include "cairn/run/observers.h"
#include "cairn/slam/outcome.h"

namespace cairn::live {
namespace {

constexpr std::chrono::milliseconds kIdlePoll{50};
constexpr std::size_t kWaitingScans = 4;
constexpr std::size_t kWaitingImages = 8;

// A stop ends the intake instead, so that every frame that came is either tracked or counted.
struct StreamObservers final : Observers {
  using Observers::Observers;
  [[nodiscard]] bool stop_requested() const override { return false; }
};

// As ROS 2 has them: letters, digits and underscores between slashes, with no digit first.
std::string checked_prefix(std::string_view given) {
  std::string prefix;
  for (std::string_view rest = given, part; !(part = take_word(rest, "/")).empty();) {
    const auto allowed = [](unsigned char c) { return c == '_' || std::isalnum(c) != 0; };
    if (is_digit(part[0]) || !std::ranges::all_of(part, allowed)) {
      throw InputError(
          "--namespace is '{}', but ROS 2 allows only letters, digits and _, with no digit first",
          excerpt(given));
    }
    prefix += fmt::format("/{}", part);
  }
  return prefix;
}

Settings checked_settings(Settings settings) {
  settings.prefix = checked_prefix(settings.prefix);
  for (std::string* frame : {&settings.map_frame, &settings.odom_frame})
    frame->erase(0, frame->find_first_not_of('/'));
  if (settings.map_frame.empty() || settings.odom_frame.empty() || settings.map_frame == settings.odom_frame)
    throw InputError("--map-frame and --odom-frame must be two different names");
  return settings;
}

// What can be refused is, before the wait for a sensor. The map is then in memory when the first frame comes.
Job prepared_job(Job job, Task task) {
  if (FrameSlice(job.options.frames).counts_from_end())
    throw InputError("frames is '{}', but a live stream has no end to count from", job.options.frames);
  if (!job.options.calib.empty()) read_calibration(job.options.calib);
  job.options.frames = Options{}.frames;  // The intake chooses them.
  return checked_for_pushing(std::move(job), task);
}

// A best-effort message is lost whole if one of its packets finds the socket's buffer full.
void warn_of_small_buffers(Observer& observer) {
  const std::size_t limit = socket_buffer_limit().value_or(kEnoughSocketBytes);
  if (limit >= kEnoughSocketBytes) return;
  observer.note(
      fmt::format("the kernel limits socket buffers to {} kB, which can lose large scans and images; raise "
                  "that with 'sudo "
                  "sysctl -w net.core.rmem_max=16777216'",
                  limit / 1024));
}

std::string tracked_frame(const Sensors& sensors, const Options& options, const Settings& settings) {
  if (!options.base_frame.empty())
    return options.base_frame.substr(options.base_frame.starts_with('/') ? 1 : 0);
  if (!options.base_pose.empty()) return "base_link";
  const std::string& frame = sensors.frame;
  return frame.empty() || frame == settings.map_frame || frame == settings.odom_frame ? "cairn_sensor"
                                                                                      : frame;
}

void hear_transforms(Inbox& inbox, FrameHistory& history) {
  for (Tray* tray : inbox.trays()) {
    while (tray->type == bag::Type::kTransforms && !tray->waiting.empty()) {
      const Received message = tray->pop();
      try {
        bag::Wire wire(message.bytes.view, bag::Encoding::kCdr);
        for (bag::Transform& transform : bag::read_transforms(wire)) {
          if (tray->of_static_transforms()) transform.stamp = {};  // So each replaces the last.
          history.add(transform);
        }
      } catch (const InputError&) {
        // Its frames stay as they were.
      }
    }
  }
}

}  // namespace

RunLog run_node(const Job& job, Task task, const Network& network, Settings settings, Observer& observer) {
  settings = checked_settings(std::move(settings));
  const Job prepared = prepared_job(job, task);
  const std::unique_ptr<net::Participant> participant =
      net::load_module().join(network.domain, network.configuration);
  FrameHistory history;
  Publisher publisher(*participant, task, settings, history);
  observer.note(fmt::format("listening in {}; Ctrl-C saves and ends", network.name()));
  for (const std::string& warning : participant->take_warnings()) observer.note("Cyclone DDS: " + warning);
  warn_of_small_buffers(observer);

  Inbox inbox(*participant, settings.reliable, topics_wanted(job.options));
  Sensors sensors = survey(job.input, inbox, job.options, observer);
  inbox.keep_only({sensors.first, sensors.second, sensors.imu, sensors.wheels});
  publisher.follow(tracked_frame(sensors, job.options, settings));
  sensors.setup.live = true;
  sensors.setup.capacity = sensors.first->of_scans() ? kWaitingScans : kWaitingImages;

  StreamObservers observers{&publisher, &observer};
  Stream stream(prepared, task, sensors.setup, observers);
  Intake intake(std::move(sensors), stream, job.options);
  std::string attachment;
  while (!observer.stop_requested() && !intake.done()) {
    hear_transforms(inbox, history);
    const bool more = intake.step();
    if (const std::string note = publisher.attachment_note(); std::exchange(attachment, note) != note)
      stream.note(note);
    if (!intake.done()) inbox.collect(more ? std::chrono::milliseconds{} : kIdlePoll);
  }
  intake.finish();
  return std::move(stream.finish().log);
}

}  // namespace cairn::live
