#include <fmt/core.h>

#include <Eigen/Geometry>

#include "cairn/slam/camera_slam.h"
#include "figures.h"

namespace cairn::bench {
namespace {

constexpr double kFalseBeyond = 0.15;  // Metres.

Eigen::Affine3d truth_from_map(const std::filesystem::path& data, const Trajectory& path) {
  Eigen::Matrix3Xd estimated(3, path.size());
  Eigen::Matrix3Xd real(3, path.size());
  for (Eigen::Index i = 0; i < estimated.cols(); ++i) {
    estimated.col(i) = path[i].world_from_sensor.translation();
    real.col(i) = desk_truth(data, path[i].stamp).translation();
  }
  return Eigen::Affine3d(Eigen::umeyama(estimated, real));
}

}  // namespace

// Frames of the second half are each looked for afresh in a map of the first.
void measure_places(const std::filesystem::path& data, const Detector& detector) {
  const Options options{.dense = false};
  const std::unique_ptr<Extractor> extractor = make_extractor(options.features);
  std::optional<CameraSlam> slam;
  walk_desk(data, ":306", [&](Frame frame, const Rig& rig) {
    if (!slam) {
      NeuralMap empty;
      empty.sparse.features = options.features;
      slam.emplace(rig, options, std::move(empty));
      slam->watch({detector.classes(), [&](const Frame& seen) { return detector.detect(seen.colour); }});
    }
    slam->add(std::make_shared<View>(std::move(frame), rig, *extractor));
  });
  Outcome mapped = conclude(std::move(*slam).finish());
  const Eigen::Affine3d alignment = truth_from_map(data, mapped.log.trajectory());
  CameraSession session{CameraAtlas(std::move(mapped.map), false), {}};
  const CameraPlaces places(session.atlas, options);

  std::array<Eigen::Array4i, kLamps.size()> counts;
  counts.fill(Eigen::Array4i::Zero());
  int frames = 0;
  walk_desk(data, "306::4", [&](const Frame& frame, const Rig& rig) {
    ++frames;
    const Eigen::Vector3d truth = desk_truth(data, frame.stamp).translation();
    const auto right = [&](const std::optional<Fix>& fix) {
      return fix && (alignment * fix->exposure.centre() - truth).norm() < kFalseBeyond;
    };
    for (std::size_t lamp = 0; lamp < kLamps.size(); ++lamp) {
      Frame relit = frame;
      kLamps[lamp].shine_on(relit);
      const View view(std::move(relit), rig, *extractor);
      const std::optional<Fix> words = places.relocalise(session.atlas, view, std::nullopt);
      const std::optional<Fix> objects =
          places.relocalise_by_objects(session, view, detector.detect(view.frame.colour));
      counts[lamp] += Eigen::Array4i(right(words), right(objects), right(words ? words : objects),
                                     (words && !right(words)) || (objects && !right(objects)));
    }
  });
  fmt::print("\n{:24}{:>8}{:>8}{:>8}{:>8}\n", fmt::format("recognised, of {}", frames), "words", "objects",
             "both", "false");
  for (std::size_t lamp = 0; lamp < kLamps.size(); ++lamp) {
    const Eigen::Array4i& count = counts[lamp];
    fmt::print("{:24}{:8}{:8}{:8}{:8}\n", kLamps[lamp].name, count[0], count[1], count[2], count[3]);
  }
}

}  // namespace cairn::bench
