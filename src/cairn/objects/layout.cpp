#include "cairn/objects/layout.h"

#include <array>
#include <cmath>

#include "cairn/objects/boxes.h"

namespace cairn {
namespace {

// A detection weighs by how far its score is above this, so that those which flicker hardly count.
constexpr float kWeightlessScore = 0.45F;
constexpr float kMissWeight = 0.25F;
constexpr float kLeastOverlap = 0.5F;
constexpr float kFarthestShift = 0.5F;
constexpr float kMostZoom = 1.5F;

float weight_of(const Detection& object) { return std::max(object.score - kWeightlessScore, 0.01F); }

struct Pairing {
  float similarity = 0;
  float evidence = 0;  // Ranks the shifts, of which one that fits a single box would otherwise win.
  ViewShift b_from_a{};
  std::size_t count = 0;
  std::array<std::pair<std::uint8_t, std::uint8_t>, Layout::kMostObjects> pairs{};
};

// Boxes are compared in the part of `b`'s image that `a` saw too.
Pairing pair_up(const Layout& a, const Layout& b, const ViewShift& b_from_a) {
  const Box common = intersection(b_from_a(kWholeImage), kWholeImage);
  const auto missed = [&](const Detection& object, const Box& box) {
    return kMissWeight * weight_of(object) * area(intersection(box, common)) / std::max(area(box), 1e-9F);
  };
  Pairing pairing{.b_from_a = b_from_a};
  std::array<bool, Layout::kMostObjects> taken{};
  float total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Box moved = b_from_a(a[i].box);
    std::size_t partner = b.size();
    float best = kLeastOverlap;
    for (std::size_t j = 0; j < b.size(); ++j) {
      if (taken[j] || a[i].label != b[j].label) continue;
      const float shared = overlap(intersection(moved, common), intersection(b[j].box, common));
      if (shared <= best) continue;
      best = shared;
      partner = j;
    }
    if (partner == b.size()) {
      total += missed(a[i], moved);
      continue;
    }
    taken[partner] = true;
    pairing.pairs[pairing.count++] = {i, partner};
    const float weight = weight_of(a[i]) + weight_of(b[partner]);
    pairing.evidence += weight * best;
    total += weight;
  }
  for (std::size_t j = 0; j < b.size(); ++j) total += taken[j] ? 0 : missed(b[j], b[j].box);
  if (pairing.count > 0) pairing.similarity = pairing.evidence / total;
  return pairing;
}

// Least squares on the paired boxes' edges, but for those that the image's border cuts off.
ViewShift fit_shift(const Layout& a, const Layout& b, const Pairing& pairing) {
  constexpr float kBorder = 0.02F;
  constexpr float kCutWeight = 1e-3F;
  constexpr float kZoomStiffness = 0.002F;
  struct Sums {
    float weight = 0, from = 0, to = 0, square = 0, product = 0;
  };
  std::array<Sums, 2> axes;
  for (const auto& [i, j] : std::span(pairing.pairs).first(pairing.count)) {
    std::size_t axis = 0;
    for (const auto edge : {&Box::left, &Box::top, &Box::right, &Box::bottom}) {
      const float from = a[i].box.*edge;
      const float to = b[j].box.*edge;
      const bool cut = std::min(from, to) < kBorder || std::max(from, to) > 1 - kBorder;
      const float weight = (cut ? kCutWeight : 1) * (weight_of(a[i]) + weight_of(b[j]));
      Sums& sums = axes[axis++ % 2];
      sums = {sums.weight + weight, sums.from + weight * from, sums.to + weight * to,
              sums.square + weight * from * from, sums.product + weight * from * to};
    }
  }
  float spread = kZoomStiffness;
  float agreement = kZoomStiffness;
  for (const Sums& sums : axes) {
    spread += sums.square - sums.from * sums.from / sums.weight;
    agreement += sums.product - sums.from * sums.to / sums.weight;
  }
  const float zoom = std::clamp(agreement / spread, 1 / kMostZoom, kMostZoom);
  const auto offset = [&](const Sums& sums) { return (sums.to - zoom * sums.from) / sums.weight; };
  return {zoom, offset(axes[0]), offset(axes[1])};
}

}  // namespace

bool can_move(std::string_view name) {
  constexpr std::array<std::string_view, 27> kMovers{
      "person", "pedestrian", "rider", "cyclist",  "bicycle", "car",  "motorcycle", "motorbike", "bus",
      "train",  "tram",       "truck", "van",      "vehicle", "boat", "airplane",   "forklift",  "bird",
      "cat",    "dog",        "horse", "elephant", "sheep",   "cow",  "bear",       "zebra",     "giraffe"};
  return std::ranges::count(kMovers, name) > 0;
}

Layout::Layout(std::vector<Detection> objects) : objects_(std::move(objects)) {
  std::ranges::stable_sort(objects_, std::greater{}, &Detection::score);
  objects_.resize(std::min(objects_.size(), kMostObjects));
  std::ranges::stable_sort(objects_, {}, [](const Detection& object) {
    return std::pair(object.label, std::hypot(centre_x(object.box), centre_y(object.box)));
  });
}

Layout still_layout(std::span<const Detection> detections, std::span<const std::string> classes) {
  std::vector<Detection> still;
  for (const Detection& detection : detections) {
    if (!can_move(classes[detection.label])) still.push_back(detection);
  }
  return Layout(std::move(still));
}

float strict_similarity(const Layout& a, const Layout& b) {
  if (a.size() != b.size()) return 0;
  float sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i].label != b[i].label) return 0;
    sum += overlap(a[i].box, b[i].box);
  }
  return a.size() == 0 ? 1 : sum / static_cast<float>(a.size());
}

// Any two objects of one class and of like size propose a shift.
LayoutMatch match_layouts(const Layout& a, const Layout& b) {
  Pairing best = pair_up(a, b, {});
  const auto consider = [&](const ViewShift& b_from_a) {
    if (const Pairing other = pair_up(a, b, b_from_a); other.evidence > best.evidence) best = other;
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      const float x = centre_x(b[j].box) - centre_x(a[i].box);
      const float y = centre_y(b[j].box) - centre_y(a[i].box);
      const ViewShift shift{1, x, y};
      if (a[i].label == b[j].label && x * x + y * y < kFarthestShift * kFarthestShift &&
          overlap(shift(a[i].box), b[j].box) > kLeastOverlap)
        consider(shift);
    }
  }
  if (best.count > 0) consider(fit_shift(a, b, best));
  if (best.count < LayoutMatch::kFewestPairs) return {};
  LayoutMatch match{best.similarity, best.b_from_a};
  for (const auto& [i, j] : std::span(best.pairs).first(best.count)) match.pairs.emplace_back(a[i], b[j]);
  return match;
}

}  // namespace cairn
