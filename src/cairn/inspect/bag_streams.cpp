#include "cairn/bag/image_messages.h"
#include "cairn/bag/topic_stream.h"
#include "cairn/core/stopwatch.h"
#include "cairn/inspect/streams.h"

namespace cairn {
namespace {

using bag::Type;

// Stamps lie inside the messages, so a large or tightly packed bag has only its start checked for gaps.
constexpr double kSecondsForGaps = 1.5;
constexpr std::size_t kAlwaysChecked = 5;

void describe_first(bag::Opened& opened, const bag::Topic& topic, StreamSummary& stream) {
  stream.frame = opened.header.frame;
  if (stream.kind == "lidar") {
    stream.scan = summarise_scan(bag::read_cloud(opened.wire, topic.type), opened.header.stamp);
  } else if (topic.type == Type::kImage || topic.type == Type::kCompressedImage) {
    const bag::ImageMessage message = bag::read_image(opened.wire, topic.type);
    stream.kind = bag::is_depth(message, topic.name) ? "depth" : "image";
    const RawImage image = bag::decode_image_message(message, false);
    stream.image = {image.width, image.height, bag::printable_name(message.encoding)};
  }
}

const char* kind_of(Type type) {
  if (type == Type::kPointCloud || type == Type::kLivox) return "lidar";
  if (type == Type::kImage || type == Type::kCompressedImage) return "image";
  return type == Type::kImu ? "imu" : "other";
}

// A topic whose stamps are being collected.
struct Walk {
  std::size_t stream = 0;
  bag::TopicStream messages;
  std::vector<Stamp> stamps{};
  Stamp recorded = Stamp::min();
  bool ended = false;
};

// Walks the topics side by side, so that each chunk is unpacked once.
void collect_stamps(std::vector<Walk>& walks) {
  const Stopwatch watch;
  while (true) {
    Walk* earliest = nullptr;
    const bool late = watch.seconds() > kSecondsForGaps;
    for (Walk& walk : walks) {
      if (walk.ended || (late && walk.stamps.size() >= kAlwaysChecked)) continue;
      if (earliest == nullptr || walk.recorded < earliest->recorded) earliest = &walk;
    }
    if (earliest == nullptr) return;
    const std::optional<bag::Stamped> item = earliest->messages.next();
    earliest->ended = !item;
    if (!item) continue;
    earliest->recorded = item->message.recorded;
    earliest->stamps.push_back(item->stray && !earliest->stamps.empty() ? earliest->stamps.back()
                                                                        : item->stamp);
  }
}

}  // namespace

std::vector<StreamSummary> bag_streams(const std::filesystem::path& input, Notes& notes) {
  bag::Bag bag(input);
  std::vector<StreamSummary> streams;
  std::vector<Walk> walks;
  Notes unheard;
  for (const bag::Topic& topic : bag.topics()) {
    StreamSummary& stream =
        streams.emplace_back(StreamSummary{topic.name, kind_of(topic.type), topic.count, topic.type_name});
    if (topic.count == 0 || (stream.kind == "other" && topic.type != Type::kOdometry)) continue;
    try {
      bag::from_first_message(bag, topic,
                              [&](bag::Opened& opened) { describe_first(opened, topic, stream); });
      Walk walk{streams.size() - 1, bag::TopicStream(bag, topic, unheard)};
      stream.times = walk.messages.times();
      walks.push_back(std::move(walk));
    } catch (const InputError& error) {
      notes.add(error.what());
    }
  }
  collect_stamps(walks);
  for (const Walk& walk : walks) streams[walk.stream].gaps = find_gaps(walk.stamps);
  for (const std::string& note : bag.notes().lines()) notes.add(note);
  return streams;
}

}  // namespace cairn
