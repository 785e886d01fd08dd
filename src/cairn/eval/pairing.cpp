#include "cairn/eval/pairing.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "cairn/core/error.h"

namespace cairn {
namespace {

constexpr Stamp kTolerance = std::chrono::milliseconds(10);

// The earlier of two that are equally near.
const StampedPose& nearest(const Trajectory& sorted, Stamp stamp) {
  const auto after = std::ranges::lower_bound(sorted, stamp, {}, &StampedPose::stamp);
  if (after == sorted.begin()) return *after;
  const auto before = std::prev(after);
  return after == sorted.end() || stamp - before->stamp <= after->stamp - stamp ? *before : *after;
}

std::string time_range(const Trajectory& sorted) {
  if (sorted.empty()) return "nothing";
  return fmt::format("{:.3f} to {:.3f} s", to_seconds(sorted.front().stamp), to_seconds(sorted.back().stamp));
}

}  // namespace

std::vector<PosePair> pair_by_time(Trajectory estimate, Trajectory truth) {
  std::ranges::stable_sort(estimate, {}, &StampedPose::stamp);
  std::ranges::stable_sort(truth, {}, &StampedPose::stamp);
  const bool estimate_leads = estimate.size() <= truth.size();
  std::vector<PosePair> pairs;
  for (const auto& [stamp, pose] : estimate_leads ? estimate : truth) {
    const auto& [other_stamp, other] = nearest(estimate_leads ? truth : estimate, stamp);
    if (std::chrono::abs(other_stamp - stamp) > kTolerance) continue;
    pairs.push_back(estimate_leads ? PosePair{pose, other} : PosePair{other, pose});
  }
  if (pairs.size() < 2) {
    throw InputError(
        "{} poses pair within {} s, and two are needed: the estimate covers {}, the truth {}; put both on "
        "one "
        "clock",
        pairs.size(), to_seconds(kTolerance), time_range(estimate), time_range(truth));
  }
  return pairs;
}

std::vector<PosePair> pair_by_order(const Trajectory& estimate, const Trajectory& truth) {
  if (estimate.size() != truth.size() || truth.size() < 2) {
    throw InputError(
        "the estimate has {} poses and the truth {}; without times in both they pair line by line, which "
        "needs "
        "equal lengths of two or more",
        estimate.size(), truth.size());
  }
  std::vector<PosePair> pairs;
  pairs.reserve(truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    pairs.push_back({estimate[i].world_from_sensor, truth[i].world_from_sensor});
  }
  return pairs;
}

}  // namespace cairn
