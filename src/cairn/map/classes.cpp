#include "cairn/map/classes.h"

#include <algorithm>
#include <cmath>

namespace cairn {

float first_class_probability(const ClassFeature& feature, const Eigen::Vector3f& position) {
  const float odds = static_cast<float>(feature.odds) / ClassFeature::kStepsPerOdds +
                     Eigen::Vector3<std::int8_t>::Map(feature.slope.data()).cast<float>().dot(position);
  return 1 / (1 + std::exp(-odds));
}

ClassId decode_class(const SurfelIndex& index, std::span<const ClassFeature> features,
                     const Eigen::Vector3f& at, const Eigen::Vector3f& normal, float reach) {
  struct Share {
    ClassId label = kNoClass;
    float weight = 0;
  };
  std::array<Share, std::size_t{2} * SurfelIndex::kBlended> shares;
  const auto credit = [&](ClassId label, float weight) {
    Share& share =
        *std::ranges::find_if(shares, [&](const Share& s) { return s.label == label || s.weight == 0; });
    share = {label, share.weight + weight};
  };
  index.blend(at, normal, [&](std::uint32_t surfel, const Eigen::Vector3f& position, float weight) {
    if (position.norm() > reach) return;
    const float first = first_class_probability(features[surfel], position);
    credit(features[surfel].classes[0], weight * first);
    credit(features[surfel].classes[1], weight * (1 - first));
  });
  return std::ranges::max(shares, {}, &Share::weight).label;
}

}  // namespace cairn
