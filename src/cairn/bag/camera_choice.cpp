#include "cairn/bag/image_messages.h"
#include "cairn/bag/topic_choice.h"
#include "cairn/bag/topic_stream.h"
#include "cairn/core/text.h"
#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"

namespace cairn::bag {
namespace {

using ImageTopics = std::vector<ImageTopic>;

// Parts of a left camera's name, and what the right one has instead.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kSides = {
    {{"left", "right"},
     {"Left", "Right"},
     {"cam0", "cam1"},
     {"cam_0", "cam_1"},
     {"camera0", "camera1"},
     {"camera_0", "camera_1"},
     {"image_00", "image_01"},
     {"image_02", "image_03"},
     {"infra1", "infra2"},
     {"Infrared_1", "Infrared_2"},
     {"fisheye1", "fisheye2"}}};

// The CameraInfo in the nearest namespace of the images, where no other camera's is.
const Topic* find_info(const Bag& bag, const std::string& base) {
  const std::vector<const Topic*> infos = bag.topics_of({Type::kCameraInfo});
  for (std::string space = base + "/";; space.resize(space.find_last_of('/', space.size() - 2) + 1)) {
    std::vector<const Topic*> near;
    for (const Topic* info : infos) {
      if (info->name == space + "camera_info" || info->name == space + "info/camera_info") return info;
      if (info->name.starts_with(space) && info->name.find('/', space.size()) == std::string::npos)
        near.push_back(info);
    }
    if (near.size() == 1) return near[0];
    if (space.size() < 2) return nullptr;
  }
}

ImageTopic describe_images(Bag& bag, const Topic& topic) {
  ImageTopic images{.topic = &topic, .base = topic.name};
  for (const std::string_view ending : {"/compressed", "/compressedDepth"}) {
    if (topic.name.ends_with(ending)) images.base.resize(topic.name.size() - ending.size());
  }
  images.info = find_info(bag, images.base);
  return from_first_message(bag, topic, [&](Opened& opened) {
    const ImageMessage image = read_image(opened.wire, topic.type);
    // image_transport publishes empty messages where a transport does not suit the encoding.
    if (image.data.empty()) throw InputError("it has no pixels");
    images.frame = opened.header.frame;
    images.depth = is_depth(image, topic.name);
    images.colour = !images.depth && is_colour(image);
    return images;
  });
}

// One topic for each stream: the raw one, where it was also recorded compressed.
ImageTopics list_images(Bag& bag) {
  ImageTopics all;
  for (const Topic* topic : bag.topics_of({Type::kImage, Type::kCompressedImage})) {
    try {
      ImageTopic images = describe_images(bag, *topic);
      if (std::ranges::count(all, images.base, &ImageTopic::base) == 0) all.push_back(std::move(images));
    } catch (const InputError& error) {
      bag.notes().add(fmt::format("set aside {}", error.what()));
    }
  }
  return all;
}

ImageTopics named_images(Bag& bag, std::string_view option, const std::string& name) {
  if (name.empty()) return {};
  return {describe_images(bag, bag.named(option, name, {Type::kImage, Type::kCompressedImage}))};
}

const ImageTopic* right_of(const ImageTopic& left, const ImageTopics& pictures,
                           const std::vector<std::string>& calibrated) {
  std::vector<std::string> names;
  if (calibrated.size() > 1 && calibrated[0] == left.base) names.push_back(calibrated[1]);
  for (const auto& [from, to] : kSides) {
    std::string name = left.base;
    for (std::size_t at = name.find(from); at != std::string::npos; at = name.find(from, at + to.size())) {
      name.replace(at, from.size(), to);
    }
    if (name != left.base) names.push_back(name);
  }
  const auto found = std::ranges::find_first_of(pictures, names, {}, &ImageTopic::base);
  return found == pictures.end() ? nullptr : &*found;
}

ImageTopic only(const Bag& bag, const ImageTopics& choices, std::string_view kind, std::string_view option) {
  std::vector<const Topic*> topics;
  for (const ImageTopic& choice : choices) topics.push_back(choice.topic);
  ask_if_several(bag, topics, kind, option);
  return choices[0];
}

// Of the topics that one camera's driver publishes, keeps the raw colour images: rectifying only blurs them.
void keep_one_a_camera(ImageTopics& pictures) {
  const auto space = [](const ImageTopic& images) {
    return images.base.substr(0, images.base.find_last_of('/') + 1);
  };
  const auto same_camera = [&](const ImageTopic& other) {
    return other.info != nullptr && other.info == pictures[0].info && other.frame == pictures[0].frame &&
           space(other) == space(pictures[0]);
  };
  if (!std::ranges::all_of(pictures, same_camera)) return;
  narrow(pictures, [](const ImageTopic& images) { return images.colour; });
  narrow(pictures, [](const ImageTopic& images) { return !images.rectified(); });
}

}  // namespace

bool ImageTopic::rectified() const {
  return contains(base, "_rect") || contains(base, "/rect") || contains(base, "undistort");
}

CameraTopics choose_cameras(Bag& bag, const Options& options, const std::vector<std::string>& calibrated) {
  ImageTopics pictures;
  ImageTopics depths;
  for (const ImageTopic& images : list_images(bag)) (images.depth ? depths : pictures).push_back(images);
  ImageTopics firsts =
      options.image_topic.empty() ? pictures : named_images(bag, "--image-topic", options.image_topic);
  const ImageTopics given_right = named_images(bag, "--right-topic", options.right_topic);
  if (!options.depth_topic.empty()) {
    depths = named_images(bag, "--depth-topic", options.depth_topic);
  } else if (!given_right.empty() && options.mode == "auto") {
    depths.clear();
  }
  for (const ImageTopics& taken : {depths, given_right}) {
    if (!options.image_topic.empty()) break;
    std::erase_if(firsts, [&](const ImageTopic& first) {
      return std::ranges::count(taken, first.base, &ImageTopic::base) > 0;
    });
  }
  if (firsts.empty()) {
    throw InputError("{}: it has no readable pictures to track with; its topics of images are: {}",
                     bag.name(), list_topics(bag.topics_of({Type::kImage, Type::kCompressedImage})));
  }

  const auto is_left = [&](const ImageTopic& images) {
    return right_of(images, pictures, calibrated) != nullptr;
  };
  const auto is_not_right = [&](const ImageTopic& images) {
    return std::ranges::none_of(pictures, [&](const ImageTopic& left) {
      const ImageTopic* right = right_of(left, pictures, calibrated);
      return right != nullptr && right->topic == images.topic;
    });
  };
  const bool has_right = !given_right.empty() || std::ranges::any_of(firsts, is_left);
  CameraTopics chosen;
  chosen.mode = in_file(bag.name(), [&] { return choose_camera_mode(options, !depths.empty(), has_right); });

  narrow(firsts,
         [&](const ImageTopic& images) { return !calibrated.empty() && images.base == calibrated[0]; });
  if (chosen.mode == CameraMode::kStereo) narrow(firsts, is_left);
  narrow(firsts, is_not_right);
  if (options.calib.empty()) narrow(firsts, [](const ImageTopic& images) { return images.info != nullptr; });
  if (chosen.mode == CameraMode::kRgbd) {
    narrow(firsts, [](const ImageTopic& images) { return images.colour; });
    narrow(firsts, [&](const ImageTopic& images) {
      return std::ranges::count(depths, images.frame, &ImageTopic::frame) > 0;
    });
  }
  keep_one_a_camera(firsts);
  chosen.first = only(bag, firsts, "camera", "--image-topic");

  if (chosen.mode == CameraMode::kRgbd) {
    narrow(depths, [&](const ImageTopic& images) { return images.frame == chosen.first.frame; });
    chosen.second = only(bag, depths, "depth", "--depth-topic");
  } else if (chosen.mode == CameraMode::kStereo) {
    const ImageTopic* right =
        given_right.empty() ? right_of(chosen.first, pictures, calibrated) : given_right.data();
    if (right == nullptr) throw InputError("{}: name the right camera with --right-topic", bag.name());
    chosen.second = *right;
  }
  return chosen;
}

}  // namespace cairn::bag
