#include "cairn/bag/camera_setup.h"

#include "cairn/bag/bag_calibration.h"
#include "cairn/bag/image_messages.h"
#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"

namespace cairn::bag {
namespace {

// How far into the time that both topics cover a first whole frame is looked for.
constexpr std::size_t kMostFramesTried = 300;

std::pair<RawImage, RawImage> read_first_frame(Bag& bag, const CameraTopics& topics) {
  Notes unheard;
  TopicStream firsts(bag, *topics.first.topic, unheard);
  const TimeSpan own = firsts.times();
  const TimeSpan other = topics.paired() ? TopicStream(bag, *topics.second.topic, unheard).times() : own;
  std::optional<Partners> partners;
  if (topics.paired()) partners.emplace(partners_of(bag, topics, unheard));
  std::string failure;
  for (std::size_t tried = 0; tried < kMostFramesTried && own.meets(other);) {
    const std::optional<Stamped> item = firsts.next();
    if (!item) break;
    tried += item->stamp >= other.first ? 1 : 0;
    const std::optional<Stamped> partner = partners && !item->stray ? partners->find(*item) : std::nullopt;
    if (partners && !partner) continue;
    try {
      return {load_image(bag, topics.first, item).decode(false),
              load_image(bag, topics.second, partner).decode(false)};
    } catch (const InputError& error) {
      if (failure.empty()) failure = error.what();
    }
  }
  if (!failure.empty()) throw InputError("{}; nor can the frames after it be read", failure);
  throw InputError(
      "{}: no two images are within {:g} ms of each other: {} runs from {:.3f} to {:.3f} s, and {} from "
      "{:.3f} to {:.3f} s; stamp both by one clock, or use --mode mono",
      bag.name(), 1e3 * to_seconds(topics.tolerance()), topics.first.topic->name, to_seconds(own.first),
      to_seconds(own.last), topics.paired() ? topics.second.topic->name : "", to_seconds(other.first),
      to_seconds(other.last));
}

}  // namespace

RawImage StoredImage::decode(bool colour) const {
  if (label.empty()) return {};
  return in_file(label, [&] { return decode_image_message(message, colour); });
}

StoredImage load_image(const Bag& bag, const ImageTopic& images, const std::optional<Stamped>& item) {
  if (!item) return {};
  const std::string label = fmt::format("{}: {}, message {}", bag.name(), images.topic->name, item->index);
  return in_file(label, [&] {
    Opened opened(item->message, *images.topic);
    return StoredImage{label, opened.bytes, read_image(opened.wire, images.topic->type)};
  });
}

Partners partners_of(Bag& bag, const CameraTopics& topics, Notes& notes) {
  return {{bag, *topics.second.topic, notes, topics.second.topic->name + " image"}, topics.tolerance()};
}

CameraSetup set_up_cameras(Bag& bag, FrameTree& tree, const Options& options) {
  std::optional<Calibration> file;
  std::vector<std::string> calibrated;
  if (!options.calib.empty()) {
    file = read_calibration(options.calib);
    for (const CameraCalibration& camera : file->cameras) calibrated.push_back(camera.topic);
  }
  const CameraTopics topics = choose_cameras(bag, options, calibrated);
  bag.notes().add(
      fmt::format("images: {} in the frame '{}'", list_topics({topics.first.topic}), topics.first.frame));
  if (topics.paired()) {
    bag.notes().add(fmt::format("{}: {}", topics.mode == CameraMode::kStereo ? "right images" : "depth",
                                list_topics({topics.second.topic})));
  }
  auto [first, second] = read_first_frame(bag, topics);
  Calibration calibration =
      calibrate_cameras(bag, tree, topics, std::move(file), first, second, needs_calibration(options));
  return {topics, std::move(calibration), std::move(first), std::move(second)};
}

}  // namespace cairn::bag
