#pragma once

#include <array>

#include "bag_writer.h"
#include "cairn/bag/open_input.h"
#include "io/folder_fixture.h"

namespace cairn::bag {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Milliseconds into a recording made in 2023.
inline Stamp at(std::int64_t milliseconds) {
  return std::chrono::seconds(1'700'000'000) + std::chrono::milliseconds(milliseconds);
}

inline Written recorded_at(Stamp recorded, Written message) {
  message.recorded = recorded;
  return message;
}

/// Points (x, i, 0) of 14 bytes with, unaligned, a time in ms that runs over 100.
inline Written cloud(const std::string& topic, Stamp stamp, float x = 5, const std::string& frame = "lidar",
                     std::size_t points = 3) {
  return {topic, "sensor_msgs/PointCloud2", stamp, [=](Out& out) {
            out.header(stamp, frame).u32(1).u32(points).u32(4);
            out.text("t").u32(0).put(std::uint8_t{4}).u32(1);
            for (int axis = 0; axis < 3; ++axis)
              out.text({"xyz"[axis]}).u32(2 + 4 * axis).put(std::uint8_t{7}).u32(1);
            Out data;
            for (std::size_t i = 0; i < points; ++i) {
              data.put(static_cast<std::uint16_t>(100 * i / (points - 1)), x, static_cast<float>(i), 0.0F);
            }
            out.put(false).u32(14).u32(0).block(data.bytes).put(true);
          }};
}

inline Written imu(const std::string& topic, Stamp stamp, double up = 9.8, const std::string& frame = "imu") {
  return {topic, "sensor_msgs/Imu", stamp, [=](Out& out) {
            out.header(stamp, frame);
            std::array<double, 37> values{};
            values[13] = 0.25;
            values[27] = up;
            for (const double value : values) out.put(value);
          }};
}

inline Written odometry(const std::string& topic, Stamp stamp, double x) {
  return {topic, "nav_msgs/Odometry", stamp, [=](Out& out) {
            out.header(stamp, "odom").text("base_link").put(x, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0);
            for (int i = 0; i < 36 + 6 + 36; ++i) out.put(0.0);
          }};
}

/// The child lies `x` along its parent's x axis, and is turned about z by `yaw` radians.
inline Written transform(const std::string& topic, Stamp stamp, const std::string& parent,
                         const std::string& child, double x, double yaw = 0) {
  return {topic, "tf2_msgs/TFMessage", stamp, [=](Out& out) {
            out.u32(1)
                .header(stamp, parent)
                .text(child)
                .put(x, 0.0, 0.0, 0.0, 0.0, std::sin(yaw / 2), std::cos(yaw / 2));
          }};
}

inline Written image(const std::string& topic, Stamp stamp, const std::string& encoding, std::size_t width,
                     std::size_t height, const std::string& data, const std::string& frame = "camera") {
  return {topic, "sensor_msgs/Image", stamp, [=](Out& out) {
            out.header(stamp, frame)
                .u32(height)
                .u32(width)
                .text(encoding)
                .put(false)
                .u32(data.size() / height)
                .block(data);
          }};
}

inline Written compressed(const std::string& topic, Stamp stamp, const std::string& format,
                          const std::string& data) {
  return {topic, "sensor_msgs/CompressedImage", stamp,
          [=](Out& out) { out.header(stamp, "camera").text(format).block(data); }};
}

struct Lenses {
  std::size_t width = 32;
  std::size_t height = 24;
  double focal = 30;
  double k1 = 0;
  double baseline = 0;
  std::size_t binning = 0;
};

inline Written camera_info(const std::string& topic, const Lenses& lens = {}) {
  return {topic, "sensor_msgs/CameraInfo", at(500), [=](Out& out) {
            const double f = lens.focal;
            const double cx = (static_cast<double>(lens.width) - 1) / 2;
            const double cy = (static_cast<double>(lens.height) - 1) / 2;
            out.header(at(500), "camera")
                .u32(lens.height)
                .u32(lens.width)
                .text("plumb_bob")
                .u32(5)
                .put(lens.k1, 0.0, 0.0, 0.0, 0.0);
            out.put(f, 0.0, cx, 0.0, f, cy, 0.0, 0.0, 1.0).put(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
            out.put(f, 0.0, cx, -f * lens.baseline, 0.0, f, cy, 0.0, 0.0, 0.0, 1.0, 0.0);
            out.u32(lens.binning).u32(lens.binning).put(0, 0, 0, 0, false);
          }};
}

inline std::string all_notes(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += note + "\n";
  return text;
}

inline std::vector<Scan> all_scans(Recording& recording) {
  std::vector<Scan> scans;
  while (std::optional<Scan> scan = recording.next()) scans.push_back(std::move(*scan));
  return scans;
}

class BagTest : public FolderTest {
 protected:
  std::filesystem::path save(const Messages& messages, const Layout& layout = {}) {
    std::filesystem::path path = folder() / ("test" + layout.ending());
    write_bag(path, messages, layout);
    return path;
  }

  std::unique_ptr<Recording> lidar(const std::filesystem::path& path) {
    return std::get<std::unique_ptr<Recording>>(open_input(path, options_));
  }
  std::unique_ptr<CameraRecording> camera(const std::filesystem::path& path) {
    return std::get<std::unique_ptr<CameraRecording>>(open_input(path, options_));
  }
  std::string refused(const std::filesystem::path& path) {
    return refusal([&] { open_input(path, options_); });
  }

  Options options_;
};

}  // namespace cairn::bag
