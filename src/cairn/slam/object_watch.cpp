#include "cairn/slam/object_watch.h"

#include "cairn/core/error.h"
#include "cairn/core/stopwatch.h"
#include "cairn/objects/boxes.h"

namespace cairn {

ObjectWatch::ObjectWatch(Spotter spotter, std::vector<std::string>& map_classes)
    : spotter_(std::move(spotter)) {
  for (const std::string& name : spotter_.classes) {
    const auto label = static_cast<std::size_t>(std::ranges::find(map_classes, name) - map_classes.begin());
    if (label >= UINT16_MAX)
      throw InputError("the map has too many classes of objects; use its own detector");
    if (label == map_classes.size()) map_classes.push_back(name);
    map_labels_.push_back(static_cast<std::uint16_t>(label));
  }
}

ObjectWatch::~ObjectWatch() {
  try {
    task_.wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the run has already failed.
  }
}

std::vector<Detection> ObjectWatch::look(const View& view) {
  const Stopwatch watch;
  std::vector<Detection> found = spotter_.detect(view.frame);
  for (Detection& detection : found) detection.label = map_labels_.at(detection.label);
  // What a mask hides travels with the camera, and would make all places alike.
  if (const auto& mask = view.rig.mask) {
    std::erase_if(found, [&](const Detection& detection) {
      const Eigen::Vector2f pixel =
          pixel_at(view.rig.camera, centre_x(detection.box), centre_y(detection.box));
      return mask->row(static_cast<int>(pixel.y()))[static_cast<int>(pixel.x())] == 0;
    });
  }
  seconds_ += watch.seconds();
  return found;
}

void ObjectWatch::start(std::shared_ptr<const View> view) {
  task_.run([this, view = std::move(view)] { found_ = look(*view); });
}

std::vector<Detection> ObjectWatch::collect() {
  task_.wait();
  return std::move(found_);
}

}  // namespace cairn
