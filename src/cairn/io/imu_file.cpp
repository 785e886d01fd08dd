#include "cairn/io/imu_file.h"

#include "cairn/core/pose_text.h"
#include "cairn/io/stamp_order.h"
#include "cairn/io/text_table.h"

namespace cairn {

namespace fs = std::filesystem;

std::optional<fs::path> find_imu_file(const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    fs::path path = folder / "imu0" / "data.csv";
    if (std::error_code absent; fs::is_regular_file(path, absent)) return path;
  }
  return std::nullopt;
}

std::vector<ImuSample> read_imu_file(const fs::path& path) {
  const TextTable table(path);
  if (table.columns() < 7) {
    throw table.error(table.rows()[0],
                      "a row needs a time, three angular velocities and three accelerations");
  }
  const std::vector<Stamp> stamps = table.stamps(0).values;
  std::vector<ImuSample> samples;
  for (const TextTable::Row& row : table.rows()) {
    const auto vector = [&](std::size_t first) {
      const double x = table.number(row, first);
      const double y = table.number(row, first + 1);
      return Eigen::Vector3d(x, y, table.number(row, first + 2));
    };
    samples.push_back({stamps[samples.size()], vector(1), vector(4)});
  }
  return samples;
}

void add_imu_file(Platform& platform, const fs::path& path, const ImuContext& sensor, const Options& options,
                  Notes& notes) {
  if (options.imu_topic == "none") return;
  std::vector<ImuSample> samples;
  try {
    samples = read_imu_file(path);
  } catch (const InputError& error) {
    notes.add(fmt::format("set aside {}", error.what()));
    return;
  }
  std::vector<Stamp> stamps(samples.size());
  std::ranges::transform(samples, stamps.begin(), &ImuSample::stamp);
  StampOrder order("IMU sample");
  std::vector<ImuSample> kept;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!order.next_is_stray(std::span(stamps).subspan(i), notes)) kept.push_back(samples[i]);
  }
  order.finish(notes);

  const std::optional<Pose> given = parse_pose(options.imu_pose);
  auto next = [kept = std::move(kept), position = std::size_t{0}]() mutable {
    return position < kept.size() ? std::optional(kept[position++]) : std::nullopt;
  };
  platform.add(MotionSource<ImuSample>{path, given ? given : sensor.sensor_from_imu, TimeSpan::of(stamps),
                                       std::move(next), sensor.time_shift},
               TimeSpan::of(sensor.frames), notes);
}

}  // namespace cairn
