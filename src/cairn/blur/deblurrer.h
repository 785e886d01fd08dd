#pragma once

#include <functional>

#include "cairn/blur/restorer.h"
#include "cairn/blur/score.h"
#include "cairn/blur/shutter.h"

namespace cairn {

/// What `--deblur` adds to tracking.
class Deblurrer {
 public:
  /// `features` names the views' extractor. Unless it `restores`, it only scores them and times the shutter.
  Deblurrer(std::string features, bool restores) : features_(std::move(features)), restores_(restores) {}

  /// Call it for every view, in order.
  BlurLog judge(const View& view) { return gauge_.judge(view.pyramid[1]); }

  /// Tracks a view. If it is blurred and tracks poorly, and does better once restored, `view` is replaced.
  Fix track(std::shared_ptr<const View>& view, BlurLog& log, const std::function<Fix(const View&)>& attempt);

  /// Updates the map's shutter time from a fix that holds. `velocity` is the camera's.
  void learn(LandmarkMap& map, const View& view, const Fix& fix, const Twist& velocity, BlurLog& log);

  /// Those that gained most, in the order of their frames.
  [[nodiscard]] std::vector<Restoration> examples() const;

 private:
  std::shared_ptr<const View> restore(const View& view);
  void keep_example(double gain, const View& before, const View& after);

  std::string features_;
  bool restores_;
  BlurGauge gauge_;
  ShutterTimer shutter_;
  std::optional<Restorer> restorer_;  ///< Most runs never need this or the next.
  std::unique_ptr<Extractor> extractor_;
  float smear_ = 0;   ///< Of the last frame that was tracked.
  int failures_ = 0;  ///< Restorations in a row that did not help.
  int to_skip_ = 0;
  std::vector<std::pair<double, Restoration>> examples_;
};

}  // namespace cairn
