#include "cairn/io/trajectory_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "cairn/core/text.h"
#include "cairn/io/point_times.h"
#include "cairn/io/text_table.h"

namespace cairn {
namespace {

// Admits a rotation rounded to two decimals, but not numbers that mean something else.
constexpr double kRotationTolerance = 0.05;

// The columns of time, x, y, z, qx, qy, qz and qw.
using Columns = std::array<std::size_t, 8>;
constexpr Columns kTum = {0, 1, 2, 3, 4, 5, 6, 7};
constexpr Columns kEuroc = {0, 1, 2, 3, 5, 6, 7, 4};

// Where a name such as `tx`, `q_rs_w` or `pose.orientation.x` belongs in `Columns`.
std::optional<std::size_t> role_of(std::string_view name) {
  const std::size_t axis = std::string_view("xyzw").find(name.back());
  if (axis == std::string_view::npos)
    return is_time_name(name) ? std::optional<std::size_t>(0) : std::nullopt;
  if (name.starts_with('q') || contains(name, "orientation") || contains(name, "rot")) return 4 + axis;
  // Velocities and biases end in an axis too.
  const bool position =
      name.size() == 1 || name.starts_with('p') || name.starts_with('t') || contains(name, "position");
  return position && axis < 3 ? std::optional(1 + axis) : std::nullopt;
}

std::optional<Columns> named_columns(const TextTable& table) {
  const std::vector<std::string>& names = table.header();
  // Pandas writes a first column of row numbers, with no name.
  if (names.size() != table.columns() && names.size() + 1 != table.columns()) return std::nullopt;
  const bool indexed = names.size() < table.columns() && table.rows().front().cells.front() == "0";
  Columns columns{};
  for (std::size_t role = 0; role < columns.size(); ++role) {
    const auto name = std::ranges::find(names, std::optional(role), role_of);
    if (name == names.end()) return std::nullopt;
    columns[role] = static_cast<std::size_t>(name - names.begin()) + (indexed ? 1 : 0);
  }
  return columns;
}

Columns unnamed_columns(const TextTable& table) {
  constexpr std::size_t kEurocColumns = 17;
  const bool wide = table.columns() >= kTum.size();
  if (table.columns() == kEurocColumns ||
      (wide && table.comma_separated() && table.stamps(0).unit.digits == 0)) {
    return kEuroc;
  }
  if (table.columns() == kTum.size()) return kTum;
  throw table.error(
      table.rows().front(),
      fmt::format("{} columns, but a trajectory has 8 (TUM: time x y z qx qy qz qw), 12 (KITTI) or "
                  "17 (EuRoC), with decimal points",
                  table.columns()));
}

Trajectory read_quaternions(const TextTable& table, const Columns& columns) {
  const std::vector<Stamp> stamps = table.stamps(columns[0]).values;
  Trajectory poses;
  for (const TextTable::Row& row : table.rows()) {
    const auto value = [&](std::size_t role) { return table.number(row, columns[role]); };
    const Eigen::Quaterniond rotation(value(7), value(4), value(5), value(6));
    if (std::abs(rotation.norm() - 1) > kRotationTolerance) {
      throw table.error(row, fmt::format("the quaternion has length {:.3g}, not 1; are the columns "
                                         "time x y z qx qy qz qw?",
                                         rotation.norm()));
    }
    Pose pose(rotation.normalized());
    pose.translation() = Eigen::Vector3d{value(1), value(2), value(3)};
    poses.push_back({stamps[poses.size()], pose});
  }
  return poses;
}

Trajectory read_matrices(const TextTable& table) {
  Trajectory poses;
  for (const TextTable::Row& row : table.rows()) {
    Pose pose = Pose::Identity();
    for (int i = 0; i < 12; ++i) pose(i / 4, i % 4) = table.number(row, static_cast<std::size_t>(i));
    const Pose rigid = orthonormalized(pose);
    if (!rigid.linear().isApprox(pose.linear(), kRotationTolerance)) {
      throw table.error(row,
                        "12 values, but not KITTI's 3x4 matrix of a rotation and a position, row by row");
    }
    poses.push_back({Stamp{}, rigid});
  }
  return poses;
}

}  // namespace

TrajectoryFile read_trajectory(const std::filesystem::path& path) {
  const TextTable table(path);
  if (const std::optional<Columns> columns = named_columns(table)) return {read_quaternions(table, *columns)};
  if (table.columns() == 12) return {read_matrices(table), false};
  return {read_quaternions(table, unnamed_columns(table))};
}

std::string format_tum(const Trajectory& trajectory) {
  std::string text;
  for (const auto& [stamp, pose] : trajectory) {
    const Eigen::Vector3d p = pose.translation();
    const Eigen::Quaterniond q(pose.linear());
    text += fmt::format("{} {} {} {} {} {} {} {}\n", format_stamp(stamp), p.x(), p.y(), p.z(), q.x(), q.y(),
                        q.z(), q.w());
  }
  return text;
}

}  // namespace cairn
