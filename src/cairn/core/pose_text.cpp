#include "cairn/core/pose_text.h"

#include <cmath>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

template <typename Refusal>
std::vector<double> read_numbers(std::string_view text, const Refusal& refusal) {
  std::vector<double> n;
  for (std::string_view word; !(word = take_word(text, " \t,")).empty();) {
    const std::optional<double> number = parse_number<double>(word);
    if (!number || !(std::abs(*number) < 1e8))
      throw refusal(fmt::format("'{}' is no usable number", excerpt(word)));
    n.push_back(*number);
  }
  return n;
}

}  // namespace

std::optional<Pose> parse_pose(std::string_view text) {
  const auto refusal = [text](std::string_view cause) {
    return InputError("'{}' is not a pose: {}; give x,y,z,yaw or x,y,z,qx,qy,qz,qw", excerpt(text), cause);
  };
  const std::vector<double> n = read_numbers(text, refusal);
  if (n.empty()) return std::nullopt;
  if (n.size() != 4 && n.size() != 7) throw refusal(fmt::format("it has {} numbers", n.size()));
  const Eigen::Quaterniond turn =
      n.size() == 7 ? Eigen::Quaterniond(n[6], n[3], n[4], n[5])
                    : Eigen::Quaterniond(Eigen::AngleAxisd(n[3] * kDegree, Eigen::Vector3d::UnitZ()));
  if (std::abs(turn.norm() - 1) > 0.05) throw refusal("its quaternion is not of unit length");
  return Eigen::Translation3d(n[0], n[1], n[2]) * turn.normalized();
}

std::optional<Eigen::AlignedBox3f> parse_box(std::string_view text) {
  const auto refusal = [text](std::string_view cause) {
    return InputError("'{}' is not a box: {}; give two opposite corners as x,y,z,x,y,z", excerpt(text),
                      cause);
  };
  const std::vector<double> n = read_numbers(text, refusal);
  if (n.empty()) return std::nullopt;
  if (n.size() != 6) throw refusal(fmt::format("it has {} numbers", n.size()));
  return Eigen::AlignedBox3f(Eigen::Vector3d(n.data()).cast<float>().eval())
      .extend(Eigen::Vector3d(&n[3]).cast<float>().eval());
}

}  // namespace cairn
