#pragma once

#include <filesystem>
#include <span>

#include "cairn/core/options.h"
#include "cairn/io/platform.h"

namespace cairn {

/// EuRoC's `imu0/data.csv`, in the first of `folders` that has one.
std::optional<std::filesystem::path> find_imu_file(const std::vector<std::filesystem::path>& folders);

/// Rows of time, angular velocity and acceleration, as they are stored.
std::vector<ImuSample> read_imu_file(const std::filesystem::path& path);

/// The tracked sensor, as an IMU's reader needs to know it.
struct ImuContext {
  std::span<const Stamp> frames;
  std::optional<Pose> sensor_from_imu{};
  Stamp time_shift{};  ///< The IMU's clock less the sensor's.
};

/// A file that cannot be read is set aside with a note, since the frames can be tracked without it.
void add_imu_file(Platform& platform, const std::filesystem::path& path, const ImuContext& sensor,
                  const Options& options, Notes& notes);

}  // namespace cairn
