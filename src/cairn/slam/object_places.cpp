#include "cairn/slam/object_places.h"

#include "cairn/slam/object_watch.h"

namespace cairn {
namespace {

constexpr float kParallax = 0.08F;  // Of the image's width: how far landmarks stray from the objects' shift.
constexpr std::size_t kMostPictures = 40;
constexpr int kPictureWidth = 320;

// Fix::recognises asks for a larger share, lest one poster pass for a place. Here the objects vouch for the
// rest of the view, whose landmarks may not be found in another light.
bool confirms(const Fix& fix) { return fix.confirmed >= 40 && fix.share() > 0.05; }

GreyImage small_copy(const GreyImage& image) {
  const int step = (image.width + kPictureWidth - 1) / kPictureWidth;
  GreyImage small(image.width / step, image.height / step);
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) small.row(y)[x] = image.row(y * step)[std::ptrdiff_t{x} * step];
  }
  return small;
}

}  // namespace

std::optional<Fix> track_by_objects(const LandmarkMap& map, const LayoutCandidate& candidate,
                                    std::span<const LandmarkId> landmarks, const View& view) {
  const Camera& camera = view.rig.camera;
  const Vantage& keyframe = map.keyframes[candidate.keyframe];
  std::vector<Prospect> prospects =
      predict(map, keyframe.landmarks, view, {keyframe.exposure.camera_from_world});
  for (Prospect& prospect : prospects) {
    const Eigen::Vector2f then = fractions_of(camera, prospect.pixel);
    const Box now = candidate.match.b_from_a({then.x(), then.y(), then.x(), then.y()});
    prospect.pixel = pixel_at(camera, now.left, now.top);
  }
  const std::optional<PoseFit> fit =
      find_pose(map, match_near(map, prospects, view, kParallax * static_cast<float>(camera.width)));
  Fix fix = fit ? track_from(map, landmarks, view, fit->exposure, kDegree) : Fix{};
  // A roll, or another lens, moves the landmarks in a way that boxes do not show.
  if (!confirms(fix)) fix = track_at(map, candidate.keyframe, landmarks, view);
  if (!confirms(fix)) return std::nullopt;
  return fix;
}

void log_object_match(CameraSession& session, const LayoutCandidate& candidate, const View& view, bool loop) {
  const CameraAtlas& atlas = session.atlas;
  ObjectMatchLog& log = session.object_matches.emplace_back();
  log.frames = {view.frame.frame, atlas.sparse().keyframes[candidate.keyframe].frame, "objects",
                candidate.keyframe < atlas.loaded()};
  log.loop = loop;
  log.similarity = candidate.match.similarity;
  for (const auto& [then, now] : candidate.match.pairs)
    log.pairs.push_back({atlas.dense().sparse.object_classes[now.label], now.box, then.box});
  if (session.object_matches.size() <= kMostPictures) log.picture = small_copy(view.frame.grey);
}

std::optional<std::string> object_note(const CameraAtlas& atlas, bool has_detector) {
  if (!has_detector)
    return "object loops are off; to turn them on, give an SSD with --detector FILE (docs/objects.md)";
  const auto loaded = std::span(atlas.dense().keyframes).first(atlas.loaded());
  if (!loaded.empty() && std::ranges::all_of(loaded, [](const Keyframe& old) { return old.objects.empty(); }))
    return "the loaded map has no objects to be found by; to add them, make it with --detector";
  return std::nullopt;
}

}  // namespace cairn
