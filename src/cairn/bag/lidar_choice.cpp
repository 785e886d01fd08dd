#include "cairn/bag/topic_choice.h"
#include "cairn/bag/topic_stream.h"
#include "cairn/core/text.h"

namespace cairn::bag {
namespace {

struct CloudTopic {
  const Topic* topic = nullptr;
  std::string frame{};
  bool coloured = false;

  [[nodiscard]] bool in_world() const {
    const std::string name = lower_case(frame.substr(frame.find_last_of('/') + 1));
    return name == "map" || name == "odom" || name == "world" || name == "camera_init";
  }

  // Neither a depth camera's cloud nor a map. Converters also label a LiDAR's own frame `map`.
  [[nodiscard]] bool from_lidar() const {
    if (contains(frame, "optical") || contains(topic->name, "depth")) return false;
    if (coloured && (contains(frame, "cam") || contains(topic->name, "cam"))) return false;
    return !in_world() || !contains(lower_case(topic->name), "map");
  }
};

CloudTopic describe_clouds(Bag& bag, const Topic& topic) {
  try {
    return from_first_message(bag, topic, [&](Opened& opened) {
      const Cloud cloud = read_cloud(opened.wire, topic.type);
      const auto is_rgb = [](const Field& field) { return field.name.starts_with("rgb"); };
      return CloudTopic{&topic, opened.header.frame, std::ranges::any_of(cloud.fields, is_rgb)};
    });
  } catch (const InputError&) {
    return {&topic};  // If it is chosen, reading it says why.
  }
}

}  // namespace

void ask_if_several(const Bag& bag, const std::vector<const Topic*>& topics, std::string_view kind,
                    std::string_view option) {
  if (topics.size() < 2) return;
  throw InputError("{}: it has several {} topics: {}; choose one with {}", bag.name(), kind,
                   list_topics(topics), option);
}

const Topic* choose_lidar(Bag& bag, const Options& options) {
  const bool automatic = options.mode == "auto";
  if (!automatic && options.mode != "lidar") return nullptr;
  if (!options.lidar_topic.empty()) {
    return &bag.named("--lidar-topic", options.lidar_topic, {Type::kPointCloud, Type::kLivox});
  }
  if (automatic && !(options.image_topic + options.right_topic + options.depth_topic).empty()) return nullptr;

  std::vector<CloudTopic> clouds;
  for (const Topic* topic : bag.topics_of({Type::kPointCloud, Type::kLivox})) {
    clouds.push_back(describe_clouds(bag, *topic));
  }
  const bool has_images = !bag.topics_of({Type::kImage, Type::kCompressedImage}).empty();
  if (automatic && has_images && std::ranges::none_of(clouds, &CloudTopic::from_lidar)) return nullptr;
  if (clouds.empty()) {
    std::vector<const Topic*> all;
    for (const Topic& topic : bag.topics()) all.push_back(&topic);
    throw InputError(
        "{}: it has no PointCloud2 or Livox CustomMsg{}; {}. Its topics are: {}", bag.name(),
        automatic ? ", and no Image or CompressedImage" : "",
        has_images ? "leave --mode out" : "record one, or convert a LiDAR's packets with its driver",
        list_topics(all));
  }

  narrow(clouds, std::mem_fn(&CloudTopic::from_lidar));
  narrow(clouds, [](const CloudTopic& cloud) { return !cloud.in_world(); });
  narrow(clouds, [](const CloudTopic& cloud) { return cloud.topic->count > 1; });
  std::vector<const Topic*> topics;
  for (const CloudTopic& cloud : clouds) topics.push_back(cloud.topic);
  ask_if_several(bag, topics, "LiDAR", "--lidar-topic");
  if (clouds[0].in_world()) {
    bag.notes().add(fmt::format("{} is labelled with the frame '{}', but is taken to be in the sensor's",
                                topics[0]->name, clouds[0].frame));
  }
  return topics[0];
}

}  // namespace cairn::bag
