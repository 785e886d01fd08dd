#include "cairn/slam/learned_steps.h"

#include "cairn/core/stopwatch.h"

namespace cairn {

std::optional<Comparison> compare_steps(const CameraSession& session, std::size_t first, std::size_t end) {
  const LandmarkMap& map = session.atlas.sparse();
  std::vector<Pose> tracked;
  for (std::size_t i = first; i < end; ++i) {
    if (session.steps[i].kind == Step::Kind::kBlind) return std::nullopt;
    const CameraFrame& previous = session.frames[i - 1];
    const CameraFrame& current = session.frames[i];
    if (!previous.log.lost.empty() || !current.log.lost.empty() || previous.run != current.run)
      return std::nullopt;
    tracked.push_back(previous.camera_from_world(map) * current.camera_from_world(map).inverse());
  }
  return compare(std::span(session.steps).subspan(first, end - first), tracked,
                 map.keyframes[session.frames[first].keyframe].depth);
}

StepRecorder::~StepRecorder() {
  try {
    task_.wait();
  } catch (
      ...) {  // NOLINT(bugprone-empty-catch): the run has already failed, or `collect` would have waited.
  }
}

void StepRecorder::add(std::shared_ptr<const View> view, CameraSession& session) {
  collect(session);
  if (trust_.hopeless()) return;
  task_.run([this, view = std::move(view)] {
    const Stopwatch watch;
    step_ = odometer_.add(view->frame);
    seconds_ += watch.seconds();
  });
}

void StepRecorder::collect(CameraSession& session) {
  task_.wait();
  if (!step_) return;
  session.steps.push_back(*std::exchange(step_, {}));
  session.deepvo_seconds = seconds_;
  const std::size_t end = session.steps.size();
  if (end == 1 || (end - 1) % kComparedSteps != 0) return;
  if (const auto comparison = compare_steps(session, end - kComparedSteps, end)) trust_.add(*comparison);
}

}  // namespace cairn
