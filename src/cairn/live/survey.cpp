#include "cairn/live/survey.h"

#include <fmt/format.h>

#include "cairn/core/stopwatch.h"

namespace cairn::live {
namespace {

constexpr std::chrono::milliseconds kSurveyPoll{20};
constexpr double kQuietDiscovery = 0.4;  // Seconds without a new publisher, after which the rest are known.
constexpr double kSilentTopic = 1;       // Seconds after the first frame, to wait for the other topics.
constexpr double kLastTry = 4;           // The same, for what a choice still lacks, such as a CameraInfo.
constexpr double kBetweenTries = 0.25;
constexpr double kBetweenNotes = 2;

std::string joined(const std::vector<std::string>& names) {
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

bool asks_for_lidar(const Options& options) {
  return options.mode == "lidar" || (options.mode == "auto" && !options.lidar_topic.empty());
}

bool asks_for_camera(const Options& options) {
  const bool named = !(options.image_topic + options.right_topic + options.depth_topic).empty();
  return !asks_for_lidar(options) && (options.mode != "auto" || named);
}

// What the choice cannot do without; empty if nothing.
std::string awaited(const std::vector<Tray*>& trays, const Options& options) {
  const auto heard = [&](const auto& fits) {
    return std::ranges::any_of(trays,
                               [&](const Tray* tray) { return !tray->waiting.empty() && fits(*tray); });
  };
  std::vector<std::string> names = {options.lidar_topic};
  if (asks_for_camera(options)) names = {options.image_topic, options.right_topic, options.depth_topic};
  names.insert(names.end(), {options.imu_topic, options.odometry_topic});
  for (const std::string& named : names) {
    if (named.empty() || named == "none") continue;
    if (!heard([&](const Tray& tray) { return bag::same_topic(tray.name.topic, named); }))
      return bag::printable_name(named);
  }
  if (heard([](const Tray& tray) { return tray.of_frames(); })) return {};
  return options.mode == "auto" ? "scans or images" : options.mode == "lidar" ? "scans" : "images";
}

std::string describe_wait(const std::string& what, const std::vector<Tray*>& trays) {
  std::vector<std::string> heard;
  std::vector<std::string> silent;
  for (const Tray* tray : trays) {
    if (tray->type != bag::Type::kTransforms)
      (tray->waiting.empty() ? silent : heard).push_back(bag::printable_name(tray->name.topic));
  }
  if (heard.empty() && silent.empty()) return fmt::format("waiting for {}; no such topic is published", what);
  return fmt::format("waiting for {}; heard: {}; published, but silent: {}", what, joined(heard),
                     joined(silent));
}

bool all_heard(const std::vector<Tray*>& trays) {
  return std::ranges::none_of(trays, [](const Tray* tray) {
    return tray->waiting.empty() && (tray->type != bag::Type::kTransforms || tray->of_static_transforms());
  });
}

}  // namespace

Inbox::Filter topics_wanted(const Options& options) {
  return [options](const Tray& tray, const net::Offer& offer) {
    // A cloud that is latched is some other program's map.
    if (tray.of_scans())
      return !asks_for_camera(options) &&
             (!offer.quality.latched || bag::same_topic(offer.name.topic, options.lidar_topic));
    if (tray.of_images() || tray.type == bag::Type::kCameraInfo) return !asks_for_lidar(options);
    if (tray.type == bag::Type::kImu) return options.imu_topic != "none";
    if (tray.type == bag::Type::kOdometry) return options.odometry_topic != "none";
    return offer.name.topic == "/tf" || tray.of_static_transforms();
  };
}

Sensors survey(const std::string& name, Inbox& inbox, const Options& options, Observer& observer) {
  Stopwatch since_offer;
  Stopwatch since_note;
  Stopwatch since_frames;
  double next_try = 0;
  std::string said;
  while (true) {
    if (inbox.collect(kSurveyPoll)) since_offer.lap();
    const std::vector<Tray*> trays = inbox.trays();
    const bool stopping = observer.stop_requested();
    if (const std::string what = awaited(trays, options); !what.empty()) {
      since_frames.lap();
      if (!stopping && since_note.seconds() < kBetweenNotes) continue;
      since_note.lap();
      const std::string wait = describe_wait(what, trays);
      if (stopping) throw InputError("{}: nothing was written, as it was still {}", name, wait);
      if (std::exchange(said, wait) != wait) observer.note(wait);
      continue;
    }
    const double waited = since_frames.seconds();
    const bool settled =
        waited > kSilentTopic || (since_offer.seconds() > kQuietDiscovery && all_heard(trays));
    if (!stopping && (!settled || waited < next_try)) continue;
    try {
      return choose_sensors(name, trays, options);
    } catch (const InputError&) {
      if (stopping || waited > kLastTry) throw;
      next_try = waited + kBetweenTries;
    }
  }
}

}  // namespace cairn::live
