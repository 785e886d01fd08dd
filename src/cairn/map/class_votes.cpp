#include "cairn/map/class_votes.h"

#include <algorithm>
#include <cmath>

#include "cairn/map/classes.h"

namespace cairn {
namespace {

constexpr float kPriorWeight = 0.02F;    // Of a label's weight, given to each of the two classes.
constexpr float kTightestClass = 0.03F;  // Voxels squared.

}  // namespace

// A fourth class wears the lightest tally down before it takes its place (Misra and Gries), so stray labels
// cannot push out a common one.
void ClassVotes::add(ClassId label, const Eigen::Vector3f& offset, float weight) {
  std::size_t place = 0;
  while (place + 1 < tallies_.size() && tallies_[place].label != label) ++place;
  Tally& tally = tallies_[place];
  if (tally.label != label) {
    if (tally.weight > weight) {
      const float left = 1 - weight / tally.weight;
      tally = {tally.label, left * tally.weight, left * tally.offsets, left * tally.squares};
      return;
    }
    tally = {label};
  }
  tally.weight += weight;
  tally.offsets += weight * offset;
  tally.squares += weight * offset.squaredNorm();
  for (; place > 0 && tallies_[place].weight > tallies_[place - 1].weight; --place)
    std::swap(tallies_[place], tallies_[place - 1]);
}

// Linear discriminant analysis, with one round spread for both classes. Labels that merely flicker have the
// same mean, and so give odds without a border.
ClassFeature ClassVotes::feature(const Eigen::Quaternionf& field_from_point) const {
  const Tally& first = tallies_[0];
  const Tally& second = tallies_[1];
  if (first.weight == 0) return {};
  if (second.weight == 0) return only_class(first.label);

  const Eigen::Vector3f first_mean = first.offsets / first.weight;
  const Eigen::Vector3f second_mean = second.offsets / second.weight;
  const float scatter =
      first.squares - first.offsets.dot(first_mean) + second.squares - second.offsets.dot(second_mean);
  const float spread = std::max(scatter / (first.weight + second.weight) / 2, kTightestClass);
  const Eigen::Vector3f slope = (first_mean - second_mean) / spread;
  const float odds = std::log((first.weight + kPriorWeight) / (second.weight + kPriorWeight)) -
                     slope.dot(first_mean + second_mean) / 2;

  // Shrinking all four numbers alike leaves the border where it is.
  Eigen::Vector4f steps;
  steps << ClassFeature::kStepsPerOdds * odds, field_from_point.conjugate() * slope;
  steps *= 127 / std::max(steps.cwiseAbs().maxCoeff(), 127.0F);
  ClassFeature result{{first.label, second.label}, static_cast<std::int8_t>(std::lrint(steps[0]))};
  for (int axis = 0; axis < 3; ++axis)
    result.slope[axis] = static_cast<std::int8_t>(std::lrint(steps[axis + 1]));
  return result;
}

}  // namespace cairn
