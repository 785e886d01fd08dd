#include "cairn/sim/camera_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cairn/io/image_file.h"
#include "cairn/io/stamp_text.h"

namespace cairn::sim {
namespace {

constexpr double kLargestUnit = 65535;

std::string png_name(const char* folder, std::size_t frame) {
  return fmt::format("{}/{:06}.png", folder, frame);
}

/// TUM's, unless the range then overflows 16 bits.
double units_per_metre(const CameraScenario& scenario) {
  return std::min(5000.0, std::floor(kLargestUnit / scenario.max_depth_m));
}

Image<std::uint16_t> in_units(const DepthImage& depth, double scale) {
  Image<std::uint16_t> image(depth.width, depth.height);
  std::ranges::transform(depth.pixels, image.pixels.begin(), [&](float metres) {
    const double units = std::round(metres * scale);
    return static_cast<std::uint16_t>(units <= kLargestUnit ? units : 0);
  });
  return image;
}

std::string ros_calibration(const Camera& camera) {
  const auto& k = camera.distortion;
  const bool rational = k[5] != 0 || k[6] != 0 || k[7] != 0;
  const auto [model, count] = camera.lens == Lens::kFisheye ? std::pair("equidistant", 4)
                              : rational                    ? std::pair("rational_polynomial", 8)
                                                            : std::pair("plumb_bob", 5);
  return fmt::format(
      "image_width: {}\nimage_height: {}\ncamera_name: simulated\n"
      "camera_matrix:\n  rows: 3\n  cols: 3\n  data: [{}, 0, {}, 0, {}, {}, 0, 0, 1]\n"
      "distortion_model: {}\ndistortion_coefficients:\n  rows: 1\n  cols: {}\n  data: [{}]\n",
      camera.width, camera.height, camera.focal.x(), camera.centre.x(), camera.focal.y(), camera.centre.y(),
      model, count, fmt::join(std::span(k).first(count), ", "));
}

std::string kitti_calibration(const Rig& rig) {
  const Camera& camera = rig.camera;
  const auto projection = [&](double shift) {
    return fmt::format("{} 0 {} {} 0 {} {} 0 0 0 1 0", camera.focal.x(), camera.centre.x(), shift,
                       camera.focal.y(), camera.centre.y());
  };
  return fmt::format("P0: {}\nP1: {}\n", projection(0), projection(-camera.focal.x() * rig.baseline));
}

/// A line for each frame: its time and, given a `folder`, its image there.
std::string frame_list(const CameraSimulation& simulation, const char* folder = nullptr) {
  std::string text;
  for (std::size_t frame = 0; frame < simulation.size(); ++frame) {
    text += format_stamp(simulation.stamp(frame));
    if (folder != nullptr) text += ' ' + png_name(folder, frame);
    text += '\n';
  }
  return text;
}

}  // namespace

Files image_files(const CameraSimulation& simulation, std::size_t frame) {
  const Frame seen = simulation.frame(frame);
  if (simulation.rig().mode == CameraMode::kStereo) {
    return {{png_name("image_0", frame), encode_png(seen.grey)},
            {png_name("image_1", frame), encode_png(seen.right)}};
  }
  Files files{
      {png_name("rgb", frame), seen.colour.empty() ? encode_png(seen.grey) : encode_png(seen.colour)}};
  if (!seen.depth.empty()) {
    files[png_name("depth", frame)] =
        encode_png(in_units(seen.depth, units_per_metre(simulation.scenario())));
  }
  return files;
}

Files text_files(const CameraSimulation& simulation) {
  const Rig& rig = simulation.rig();
  if (rig.mode == CameraMode::kStereo) {
    return {{"times.txt", frame_list(simulation)}, {"calib.txt", kitti_calibration(rig)}};
  }
  Files files{{"rgb.txt", frame_list(simulation, "rgb")}, {"camera.yaml", ros_calibration(rig.camera)}};
  if (rig.mode == CameraMode::kRgbd) {
    files["depth.txt"] = frame_list(simulation, "depth");
    files["camera.yaml"] += fmt::format("depth_scale: {}\n", units_per_metre(simulation.scenario()));
  }
  return files;
}

}  // namespace cairn::sim
