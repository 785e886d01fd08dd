#include "cairn/vision/search.h"

#include <Eigen/LU>

#include "cairn/core/parallel.h"
#include "cairn/features/matching.h"
#include "cairn/vision/smear.h"

namespace cairn {
namespace {

constexpr double kWidestAngle = 0.6;  // Its cosine.
constexpr float kRatio = 0.85F;
constexpr int kTriedInCell = 2;
constexpr int kCoarsestLevel = 2;
constexpr std::size_t kCellsInTask = 32;
constexpr float kKeypointReach = 3;  // Pixels, at the keypoint's scale.

// Lengths of smears, in pixels.
constexpr float kLeastSmear = 3;
constexpr float kMostFineSmear = 12;  // This one in the patch's own.
constexpr float kKeypointsSlideFrom = 6;
constexpr float kKeypointSlide = 0.1F;  // As a share of the smear.

struct Nearest {
  int keypoint = -1;
  int distance = 256;
  int rival = 256;  ///< The least distance of a keypoint elsewhere.
};

[[gnu::flatten]] Nearest nearest_keypoint(const Landmark& landmark, const View& view,
                                          const Eigen::Vector2f& pixel, float radius) {
  Nearest nearest;
  const std::vector<Keypoint>& keypoints = view.features.keypoints;
  view.near(pixel, pixel, radius, [&](int i) {
    const Descriptor& descriptor = view.features.descriptors[i];
    const int distance =
        std::min(hamming(descriptor, landmark.descriptor), hamming(descriptor, landmark.recent));
    if (distance >= nearest.rival) return;
    // One corner is often found at several scales.
    if (nearest.keypoint >= 0 &&
        (keypoints[i].pixel - keypoints[nearest.keypoint].pixel).norm() > 2 * kKeypointReach)
      nearest.rival = std::max(distance, nearest.distance);
    if (distance < nearest.distance) nearest = {i, distance, nearest.rival};
  });
  return nearest;
}

int keypoint_at(const Landmark& landmark, const View& view, const Eigen::Vector2f& pixel, float reach) {
  const Nearest nearest = nearest_keypoint(landmark, view, pixel, 2 * reach);
  if (nearest.distance > view.match_distance) return -1;
  const Keypoint& keypoint = view.features.keypoints[nearest.keypoint];
  return (keypoint.pixel - pixel).norm() < reach * keypoint.scale ? nearest.keypoint : -1;
}

// The fine patch is the more exact, and the coarse one survives more blur.
std::optional<Alignment> align_look(const Look& look, const View& view, const Eigen::Vector2f& start,
                                    const Eigen::Matrix2f& warp, const Smears& smears) {
  if (smears.longest() < kLeastSmear) return look.patch.align(view.pyramid, start, warp);
  const Smears lacking = smears.lacking();
  const Eigen::Vector2f smear = warp.inverse() * lacking.look;
  const std::shared_ptr<const Pyramid> coarse = look.coarse.lock();
  if (!coarse) return look.patch.smeared(smear).align(view.pyramid, start, warp, lacking.view);
  for (int level = look.patch.level(); level <= kCoarsestLevel; ++level) {
    if (level < kCoarsestLevel && smears.longest() > kMostFineSmear * static_cast<float>(1 << level))
      continue;
    const Patch patch = level == 0 ? look.patch.smeared(smear) : Patch(*coarse, level, look.pixel, smear);
    if (std::optional<Alignment> found = patch.align(view.pyramid, start, warp, lacking.view)) return found;
  }
  return std::nullopt;
}

std::optional<Sighting> sight(const LandmarkMap& map, const Prospect& prospect, const View& view,
                              const Exposure& exposure) {
  const Landmark& landmark = map.landmarks[prospect.landmark];
  if (!landmark.look) {
    const int keypoint = keypoint_at(landmark, view, prospect.pixel, kKeypointReach);
    if (keypoint < 0) return std::nullopt;
    return Sighting{prospect.landmark, view.measurements[keypoint], keypoint};
  }
  // With its range in doubt, a landmark may be further from its prediction than a patch can slide.
  const int hint =
      keypoint_at(landmark, view, prospect.pixel, landmark.range_error > 0.05 ? 8 : kKeypointReach);
  const Smears smears =
      smears_of(map, *landmark.look, landmark.position, view, exposure, map.calibration.shutter);
  const bool hinted = hint >= 0 && smears.longest() < kKeypointsSlideFrom;
  const std::optional<Alignment> found =
      align_look(*landmark.look, view, hinted ? view.features.keypoints[hint].pixel : prospect.pixel,
                 warp_of(map, *landmark.look, landmark.position, view, exposure), smears);
  const std::optional<Measurement> measurement =
      found ? view.measure(found->pixel, found->covariance + smears.doubt()) : std::nullopt;
  if (!measurement) return std::nullopt;
  const float reach = 2 + kKeypointSlide * smears.longest();
  return Sighting{prospect.landmark, *measurement, keypoint_at(landmark, view, found->pixel, reach)};
}

[[gnu::flatten]] std::optional<Prospect> prospect_of(const LandmarkMap& map, LandmarkId id, const View& view,
                                                     const Exposure& exposure,
                                                     const Eigen::Vector3d& centre) {
  const Landmark& landmark = map.landmarks[id];
  if (landmark.seen.empty()) return std::nullopt;
  std::optional<Eigen::Vector2f> pixel = view.project(exposure.camera_from_world * landmark.position);
  if (pixel && !exposure.sweep.isZero(0))
    pixel = view.project(exposure.see(landmark.position, 1, view.row(*pixel)));
  if (!pixel) return std::nullopt;
  const Eigen::Vector3d before =
      landmark.position - map.keyframes[landmark.seen.back().keyframe].exposure.centre();
  if (!(before.normalized().dot((landmark.position - centre).normalized()) > kWidestAngle))
    return std::nullopt;
  return Prospect{id, *pixel, static_cast<int>(landmark.seen.size())};
}

}  // namespace

std::vector<Prospect> predict(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
                              const Exposure& exposure) {
  const Eigen::Vector3d centre = exposure.centre();
  std::vector<std::optional<Prospect>> all(landmarks.size());
  for_each_index(all.size(),
                 [&](std::size_t i) { all[i] = prospect_of(map, landmarks[i], view, exposure, centre); });
  std::vector<Prospect> prospects;
  for (const std::optional<Prospect>& prospect : all) {
    if (prospect) prospects.push_back(*prospect);
  }
  std::ranges::stable_sort(prospects, std::greater{}, &Prospect::views);
  return prospects;
}

std::vector<Sighting> match_near(const LandmarkMap& map, std::span<const Prospect> prospects,
                                 const View& view, float radius) {
  std::vector<std::pair<int, LandmarkId>> claims(view.measurements.size(), {view.match_distance + 1, 0});
  std::vector<Nearest> found(prospects.size());
  for_each_index(found.size(), [&](std::size_t i) {
    found[i] = nearest_keypoint(map.landmarks[prospects[i].landmark], view, prospects[i].pixel, radius);
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Nearest& nearest = found[i];
    if (static_cast<float>(nearest.distance) < kRatio * static_cast<float>(nearest.rival))
      claims[nearest.keypoint] =
          std::min(claims[nearest.keypoint], {nearest.distance, prospects[i].landmark});
  }
  std::vector<Sighting> sightings;
  for (int i = 0; i < std::ssize(claims); ++i) {
    if (claims[i].first <= view.match_distance)
      sightings.push_back({claims[i].second, view.measurements[i], i});
  }
  return sightings;
}

std::vector<Sighting> match_anywhere(const LandmarkMap& map, std::span<const LandmarkId> landmarks,
                                     const View& view) {
  std::vector<Sighting> sightings;
  for (const DescriptorMatch& match :
       match_descriptors(map.descriptors(landmarks), view.features.descriptors, view.match_distance, 0.9F))
    sightings.push_back({landmarks[match.a], view.measurements[match.b], match.b});
  return sightings;
}

// The surface is taken to face the camera that the look is from.
[[gnu::flatten]] Eigen::Matrix2f warp_of(const LandmarkMap& map, const Look& look,
                                         const Eigen::Vector3d& position, const View& view,
                                         const Exposure& exposure) {
  const Pose& then = map.keyframes[look.keyframe].exposure.camera_from_world;
  const Eigen::Vector3d seen = exposure.camera_from_world * position;
  const Eigen::Matrix<double, 3, 2> steps =
      exposure.camera_from_world.linear() * then.linear().topRows<2>().transpose() * (then * position).z();
  const Eigen::Matrix2d rays = (steps.topRows<2>() - seen.hnormalized() * steps.row(2)) / seen.z();
  return (view.rig.camera.pixels_per_ray(seen.hnormalized()) * rays).cast<float>() * look.rays_per_pixel;
}

Search align_landmarks(const LandmarkMap& map, std::span<const Prospect> prospects, const View& view,
                       const Exposure& exposure) {
  struct Cell {
    int tried = 0;
    int found = 0;
  };
  struct Attempt {
    std::size_t cell;
    int round = 0;
    std::optional<Sighting> sighting{};
  };
  std::vector<Cell> cells(view.grid.size());
  std::vector<Attempt> attempts;
  attempts.reserve(prospects.size());
  for (const Prospect& prospect : prospects)
    attempts.push_back({static_cast<std::size_t>(view.grid.cell(prospect.pixel))});
  std::vector<std::vector<std::size_t>> tasks(chunk_count(cells.size(), kCellsInTask));
  for (std::size_t i = 0; i < attempts.size(); ++i) tasks[attempts[i].cell / kCellsInTask].push_back(i);

  Search search;
  // Where texture is scarce, the cells that have some get a second round.
  for (int round = 1; round <= 2 && std::ssize(search.sightings) < view.grid.size() / 3; ++round) {
    for_each_chunk(tasks.size(), 1, [&](std::size_t task, std::size_t) {
      for (const std::size_t i : tasks[task]) {
        Attempt& attempt = attempts[i];
        Cell& cell = cells[attempt.cell];
        if (attempt.round > 0 || cell.found >= round || cell.tried >= kTriedInCell * round) continue;
        attempt = {attempt.cell, round, sight(map, prospects[i], view, exposure)};
        ++cell.tried;
        cell.found += attempt.sighting ? 1 : 0;
      }
    });
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      if (attempts[i].round != round) continue;
      search.tried.push_back(prospects[i].landmark);
      if (attempts[i].sighting) search.sightings.push_back(*attempts[i].sighting);
    }
  }
  return search;
}

}  // namespace cairn
