#include "cairn/live/outgoing.h"

#include <bit>

namespace cairn::live {
namespace {

// The counterpart of bag::Wire, in this machine's byte order.
class Cdr {
 public:
  template <typename Value>
  void put(Value value) {
    bytes_.append(-(bytes_.size() - kPreamble) % sizeof(Value), '\0');
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(Value));
  }

  void count(std::size_t number) { put(static_cast<std::uint32_t>(number)); }

  void text(std::string_view value) {
    count(value.size() + 1);
    bytes_.append(value).push_back('\0');
  }

  void header(Stamp stamp, std::string_view frame) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(stamp);
    put(static_cast<std::int32_t>(seconds.count()));
    put(static_cast<std::uint32_t>((stamp - seconds).count()));
    text(frame);
  }

  void numbers(std::span<const double> values) {
    for (const double value : values) put(value);
  }

  void pose(const Pose& value) {
    const Eigen::Quaterniond turn = Eigen::Quaterniond(value.linear()).normalized();
    numbers({value.translation().data(), 3});
    numbers({turn.coeffs().data(), 4});
  }

  // Made exactly symmetric, so that rows and columns are the same.
  void covariance(const Matrix6d& value) {
    const Matrix6d symmetric = (value + value.transpose()) / 2;
    numbers({symmetric.data(), 36});
  }

  void pose_with_covariance(const Motion& motion) {
    Matrix6d turn = Matrix6d::Zero();
    turn.topLeftCorner<3, 3>() = turn.bottomRightCorner<3, 3>() = motion.parent_from_child.linear();
    pose(motion.parent_from_child);
    covariance(turn * motion.covariance * turn.transpose());
  }

  std::string finish() && { return std::move(bytes_); }

 private:
  static constexpr std::size_t kPreamble = 4;
  std::string bytes_{0, std::endian::native == std::endian::little ? 1 : 0, 0, 0};
};

}  // namespace

std::string pose_message(const bag::Header& header, const Motion& motion) {
  Cdr cdr;
  cdr.header(header.stamp, header.frame);
  cdr.pose_with_covariance(motion);
  return std::move(cdr).finish();
}

std::string odometry_message(const bag::Header& header, std::string_view child, const Motion& motion) {
  Cdr cdr;
  cdr.header(header.stamp, header.frame);
  cdr.text(child);
  cdr.pose_with_covariance(motion);
  cdr.numbers({motion.velocity.data(), 6});
  cdr.covariance(motion.velocity_covariance);
  return std::move(cdr).finish();
}

std::string transforms_message(std::span<const bag::Transform> transforms) {
  Cdr cdr;
  cdr.count(transforms.size());
  for (const auto& [parent, child, parent_from_child, stamp] : transforms) {
    cdr.header(stamp, parent);
    cdr.text(child);
    cdr.pose(parent_from_child);
  }
  return std::move(cdr).finish();
}

std::string path_message(const bag::Header& header, std::span<const StampedPose> path) {
  Cdr cdr;
  cdr.header(header.stamp, header.frame);
  cdr.count(path.size());
  for (const auto& [stamp, pose] : path) {
    cdr.header(stamp, header.frame);
    cdr.pose(pose);
  }
  return std::move(cdr).finish();
}

std::string cloud_message(const bag::Header& header, const MapSample& sample) {
  constexpr std::uint8_t kFloat32 = 7;
  constexpr std::array<std::string_view, 4> kFields = {"x", "y", "z", "rgb"};
  const std::size_t fields = sample.colours.empty() ? 3 : 4;
  const std::size_t bytes = sample.points.size() * fields * sizeof(float);
  Cdr cdr;
  cdr.header(header.stamp, header.frame);
  cdr.count(1);
  cdr.count(sample.points.size());
  cdr.count(fields);
  for (std::size_t i = 0; i < fields; ++i) {
    cdr.text(kFields[i]);
    cdr.count(i * sizeof(float));
    cdr.put(kFloat32);
    cdr.count(1);
  }
  cdr.put(std::endian::native == std::endian::big);
  cdr.count(fields * sizeof(float));
  cdr.count(bytes);  // Of the row, and then of the data.
  cdr.count(bytes);
  for (std::size_t i = 0; i < sample.points.size(); ++i) {
    const auto [x, y, z] = sample.points[i].position;
    const Eigen::Vector3d at =
        sample.turn.transpose() * (sample.step * Eigen::Vector3d(x, y, z) + sample.centre);
    for (const double coordinate : at) cdr.put(static_cast<float>(coordinate));
    if (sample.colours.empty()) continue;
    const auto [red, green, blue] = sample.colours[i];
    cdr.put(static_cast<std::uint32_t>(red << 16 | green << 8 | blue));
  }
  cdr.put(true);  // All points are finite.
  return std::move(cdr).finish();
}

}  // namespace cairn::live
