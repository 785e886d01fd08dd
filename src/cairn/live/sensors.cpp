#include "cairn/live/sensors.h"

#include "cairn/bag/bag_platform.h"
#include "cairn/bag/camera_setup.h"

namespace cairn::live {
namespace {

// Without /tf: a bag's reader takes what stays the same there for fixed, as a parked robot's odometry does.
std::unique_ptr<bag::BagFile> hold_trays(const std::vector<Tray*>& trays) {
  std::vector<bag::HeldChannel> channels;
  for (const Tray* tray : trays) {
    if (tray->type == bag::Type::kTransforms && !tray->of_static_transforms()) continue;
    channels.push_back({{tray->name.topic, tray->name.type, bag::Encoding::kCdr}, {}});
    for (const auto& [stamp, bytes, missed] : tray->waiting)
      channels.back().messages.emplace_back(stamp, bytes);
  }
  return bag::hold_messages("ROS 2 topics", std::move(channels));
}

// The counts in a bag's notes would be those of the first moment only.
std::string without_counts(std::string note) {
  constexpr std::string_view kDigits = "0123456789";
  for (std::size_t open = 0; (open = note.find(" (", open)) != std::string::npos; ++open) {
    const std::size_t after = note.find_first_not_of(kDigits, open + 2);
    if (after == std::string::npos || note.compare(after, 8, " message") != 0) continue;
    note.erase(open, note.find(')', after) + 1 - open);
  }
  return note;
}

}  // namespace

Sensors choose_sensors(const std::string& name, const std::vector<Tray*>& trays, const Options& options) {
  const auto tray_of = [&](const std::string& topic, bag::Type type) {
    return *std::ranges::find_if(trays, [&](const Tray* tray) {
      return tray->type == type && bag::printable_name(tray->name.topic) == topic;
    });
  };
  bag::Bag sample(name, hold_trays(trays));
  bag::FrameTree tree(sample);
  Sensors sensors;
  bag::TrackedSensor tracked;
  if (const bag::Topic* scans = bag::choose_lidar(sample, options)) {
    sensors.first = tray_of(scans->name, scans->type);
    sensors.frame = bag::frame_of(sample, *scans);
    sample.notes().add(fmt::format("scans: {} in the frame '{}'", scans->name, sensors.frame));
  } else {
    const bag::CameraSetup cameras = bag::set_up_cameras(sample, tree, options);
    const auto& [mode, first, second] = cameras.topics;
    sensors.first = tray_of(first.topic->name, first.topic->type);
    if (cameras.topics.paired()) sensors.second = tray_of(second.topic->name, second.topic->type);
    sensors.mode = mode;
    sensors.tolerance = cameras.topics.tolerance();
    sensors.frame = first.frame;
    sensors.setup.calibration = cameras.calibration;
    if (!cameras.calibration.cameras.empty()) {
      tracked.sensor_from_imu = cameras.calibration.cameras[0].camera_from_imu;
      tracked.imu_time_shift = cameras.calibration.cameras[0].imu_time_shift;
    }
  }

  tracked.topic = sensors.first->name.topic;
  tracked.frame = sensors.frame;
  for (const Received& message : sensors.first->waiting)
    tracked.times.include({message.stamp, message.stamp});
  Platform platform;
  bag::fill_platform(platform, sample, tree, tracked, options);
  if (const auto* imu = platform.imu()) {
    sensors.imu = tray_of(imu->name, bag::Type::kImu);
    sensors.setup.imu = Mount{imu->name, imu->sensor_from_source};
  }
  if (const auto* wheels = platform.wheels()) {
    sensors.wheels = tray_of(wheels->name, bag::Type::kOdometry);
    sensors.setup.wheels = Mount{wheels->name, wheels->sensor_from_source};
  }
  if (!options.base_frame.empty()) {
    sensors.setup.sensor_from = [base = platform.sensor_from(options.base_frame)](const std::string&) {
      return base;
    };
  }
  for (const std::string& note : sample.notes().lines()) sensors.notes.push_back(without_counts(note));
  return sensors;
}

}  // namespace cairn::live
