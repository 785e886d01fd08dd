#pragma once

#include <tbb/task_group.h>

#include <functional>
#include <memory>

#include "cairn/core/detection.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Anything that finds objects in a frame.
struct Spotter {
  std::vector<std::string> classes;
  std::function<std::vector<Detection>(const Frame&)> detect;
};

/// Finds a view's objects, with the labels of a map, at once or beside other work.
class ObjectWatch {
 public:
  /// Appends to `map_classes` those of the spotter's that it lacks.
  ObjectWatch(Spotter spotter, std::vector<std::string>& map_classes);
  ObjectWatch(const ObjectWatch&) = delete;
  ObjectWatch& operator=(const ObjectWatch&) = delete;
  ~ObjectWatch();

  std::vector<Detection> look(const View& view);

  /// The same on any free thread. Call `collect` next.
  void start(std::shared_ptr<const View> view);
  std::vector<Detection> collect();

  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  Spotter spotter_;
  std::vector<std::uint16_t> map_labels_;
  tbb::task_group task_;
  std::vector<Detection> found_;
  double seconds_ = 0;
};

/// A pixel as fractions of the image, which boxes are in, and back.
inline Eigen::Vector2f fractions_of(const Camera& camera, const Eigen::Vector2f& pixel) {
  return (pixel.array() + 0.5F) / Eigen::Array2i(camera.width, camera.height).cast<float>();
}
inline Eigen::Vector2f pixel_at(const Camera& camera, float x, float y) {
  return Eigen::Array2f(x, y) * Eigen::Array2i(camera.width, camera.height).cast<float>() - 0.5F;
}

}  // namespace cairn
