#include "cairn/bag/bag_platform.h"

#include <tuple>

#include "cairn/bag/topic_stream.h"
#include "cairn/core/pose_text.h"
#include "cairn/core/text.h"

namespace cairn::bag {
namespace {

// Odometry also comes from SLAM, satellites and simulators, so only these names are taken for wheels.
bool is_named_for_wheels(const Topic* topic) {
  const std::string name = "/" + lower_case(topic->name);
  for (const std::string_view other : {"truth", "/gt", "_gt", "gps", "gnss", "mocap", "slam", "lio", "vio",
                                       "lidar", "laser", "visual", "camera", "zed", "icp", "rtabmap"}) {
    if (contains(name, other)) return false;
  }
  return contains(name, "wheel") || name.ends_with("/odom");
}

ImuSample read_sample(Opened& opened, const ImuSample& /*kind*/) { return read_imu(opened.wire); }

OdometrySample read_sample(Opened& opened, const OdometrySample& /*kind*/) {
  return {.odom_from_base = read_odometry(opened.wire).odom_from_base};
}

template <typename Sample>
MotionSource<Sample> open_source(Bag& bag, const Topic& topic, FrameTree& tree, const TrackedSensor& sensor,
                                 const std::optional<Pose>& given) {
  const std::string frame = from_first_message(bag, topic, [&](Opened& opened) {
    if (topic.type == Type::kOdometry) return read_odometry(opened.wire).base_frame;
    read_imu(opened.wire);
    return opened.header.frame;
  });
  const auto stream = std::make_shared<TopicStream>(bag, topic, bag.notes(), topic.name + " sample");
  const auto next = [&bag, &topic, stream]() -> std::optional<Sample> {
    while (const std::optional<Stamped> item = stream->next()) {
      if (item->stray) continue;
      try {
        Opened opened(item->message, topic);
        Sample sample = read_sample(opened, Sample{});
        sample.stamp = item->stamp;
        return sample;
      } catch (const InputError&) {
        bag.notes().add(
            fmt::format("{} has samples that are damaged or not finite; they are skipped", topic.name));
      }
    }
    return std::nullopt;
  };
  return {topic.name, given ? given : tree.find(sensor.frame, frame), stream->times(), next};
}

// Of several, prefers one on the frames' clock, then with a known mounting, then named like the sensor.
template <typename Sample>
void add_best(Platform& platform, Bag& bag, FrameTree& tree, const TrackedSensor& sensor,
              std::string_view option, const std::vector<const Topic*>& topics,
              const std::optional<Pose>& given) {
  std::optional<MotionSource<Sample>> best;
  std::tuple<bool, bool, std::ptrdiff_t, std::size_t> best_rank;
  for (const Topic* topic : topics) {
    try {
      MotionSource<Sample> source = open_source<Sample>(bag, *topic, tree, sensor, given);
      const std::tuple rank(source.times.meets(sensor.times), source.sensor_from_source.has_value(),
                            std::ranges::mismatch(topic->name, sensor.topic).in1 - topic->name.begin(),
                            topic->count);
      if (best && rank <= best_rank) continue;
      best = std::move(source);
      best_rank = rank;
    } catch (const InputError& error) {
      bag.notes().add(fmt::format("set aside {}", error.what()));
    }
  }
  if (!best) return;
  if (topics.size() > 1) {
    bag.notes().add(
        fmt::format("{} was chosen from {}; {} chooses another", best->name, list_topics(topics), option));
  }
  if (std::is_same_v<Sample, ImuSample>) best->clock_lead = sensor.imu_time_shift;
  platform.add(std::move(*best), sensor.times, bag.notes());
}

std::vector<const Topic*> candidates(const Bag& bag, std::string_view option, const std::string& value,
                                     Type type) {
  if (value == "none") return {};
  if (!value.empty()) return {&bag.named(option, value, {type})};
  std::vector<const Topic*> topics = bag.topics_of({type});
  if (type == Type::kOdometry)
    std::erase_if(topics, [](const Topic* topic) { return !is_named_for_wheels(topic); });
  return topics;
}

}  // namespace

void fill_platform(Platform& platform, Bag& bag, FrameTree& tree, const TrackedSensor& sensor,
                   const Options& options) {
  const std::optional<Pose> imu_pose = parse_pose(options.imu_pose);
  add_best<ImuSample>(platform, bag, tree, sensor, "--imu-topic",
                      candidates(bag, "--imu-topic", options.imu_topic, Type::kImu),
                      imu_pose ? imu_pose : sensor.sensor_from_imu);
  add_best<OdometrySample>(platform, bag, tree, sensor, "--odometry-topic",
                           candidates(bag, "--odometry-topic", options.odometry_topic, Type::kOdometry),
                           parse_pose(options.odometry_pose));
  platform.set_frames(
      [&tree, frame = sensor.frame](const std::string& other) { return tree.require(frame, other); });
}

}  // namespace cairn::bag
