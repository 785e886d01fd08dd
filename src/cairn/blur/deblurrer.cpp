#include "cairn/blur/deblurrer.h"

#include "cairn/core/image_mat.h"
#include "cairn/vision/smear.h"

namespace cairn {
namespace {

constexpr float kHeavySmear = 8;    // Pixels. The score misses blur that never lets up.
constexpr double kLeastGain = 1.2;  // Restored detail is partly invented.
constexpr int kLongestPause = 16;   // Frames.
constexpr std::size_t kExamples = 3;
constexpr int kExampleWidth = 320;
constexpr int kExampleHeight = 240;

GreyImage middle_of(const GreyImage& image) {
  GreyImage middle(std::min(image.width, kExampleWidth), std::min(image.height, kExampleHeight));
  as_mat(image)(
      {(image.width - middle.width) / 2, (image.height - middle.height) / 2, middle.width, middle.height})
      .copyTo(as_mat(middle));
  return middle;
}

}  // namespace

Fix Deblurrer::track(std::shared_ptr<const View>& view, BlurLog& log,
                     const std::function<Fix(const View&)>& attempt) {
  Fix raw = attempt(*view);
  if (raw.firm()) failures_ = to_skip_ = 0;
  const bool blurred = log.blurred() || smear_ > kHeavySmear;
  if (!restores_ || !blurred || raw.firm() || to_skip_-- > 0) return raw;

  std::shared_ptr<const View> restored = restore(*view);
  Fix fix = attempt(*restored);
  if (!fix.holds() || (raw.holds() && fix.merit() < kLeastGain * raw.merit())) {
    failures_ = std::min(failures_ + 1, kLongestPause);
    to_skip_ = failures_ - 1;
    return raw;
  }
  failures_ = to_skip_ = 0;
  keep_example(fix.merit() - raw.merit(), *view, *restored);
  view = std::move(restored);
  log.restored = true;
  return fix;
}

void Deblurrer::learn(LandmarkMap& map, const View& view, const Fix& fix, const Twist& velocity,
                      BlurLog& log) {
  if (!log.restored) shutter_.observe(map, view, fix, velocity);
  constexpr double kShortestShutter = 1e-5;  // Not 0, or landmarks would not keep the patches that time it.
  map.calibration.shutter = std::max(shutter_.seconds(), kShortestShutter);
  log.smear = smear_ =
      middle_smear(view.rig.camera, map.keyframes.back().depth, fix.exposure.pace * map.calibration.shutter);
}

std::shared_ptr<const View> Deblurrer::restore(const View& view) {
  if (!restorer_) {
    restorer_.emplace();
    extractor_ = make_extractor(features_);
  }
  const std::shared_ptr<const View> previous = view.previous.lock();
  const std::shared_ptr<const View> next = view.next.lock();
  Frame frame = view.frame;
  for (GreyImage Frame::*image : {&Frame::grey, &Frame::right}) {
    frame.*image = restorer_->restore((previous ? *previous : view).frame.*image, view.frame.*image,
                                      (next ? *next : view).frame.*image);
  }
  return std::make_shared<View>(std::move(frame), view.rig, *extractor_);
}

void Deblurrer::keep_example(double gain, const View& before, const View& after) {
  examples_.emplace_back(
      gain, Restoration{before.frame.frame, middle_of(before.frame.grey), middle_of(after.frame.grey)});
  if (examples_.size() > kExamples)
    examples_.erase(std::ranges::min_element(examples_, {}, &std::pair<double, Restoration>::first));
}

std::vector<Restoration> Deblurrer::examples() const {
  std::vector<Restoration> restorations;
  restorations.reserve(examples_.size());
  for (const auto& [gain, restoration] : examples_) restorations.push_back(restoration);
  return restorations;
}

}  // namespace cairn
