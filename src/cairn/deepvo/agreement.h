#pragma once

#include "cairn/deepvo/step.h"

namespace cairn {

/// The network and geometry are compared over this many steps at a time.
constexpr std::size_t kComparedSteps = 10;

struct Comparison {
  enum class Verdict : std::uint8_t {
    kStill,  ///< Both say that the camera stood.
    kAgree,
    kUntrained,  ///< The network is unsure, or the pace is one at which its lengths mean little.
    kDisagree,
  };

  Verdict verdict = Verdict::kStill;
  double metres = 0;  ///< From the start to the end, by the network.
  double units = 0;   ///< The same by geometry.
};

/// `tracked` is geometry's previous_from_current for each of `steps`, and `depth` the scene's in its units.
Comparison compare(std::span<const Step> steps, std::span<const Pose> tracked, double depth);

/// Whether comparisons show a camera on a road vehicle.
class Trust {
 public:
  void add(const Comparison& comparison);

  [[nodiscard]] bool earned() const;

  /// It is not worth running the network any longer.
  [[nodiscard]] bool hopeless() const;

  /// Nothing speaks against the network, though too little may speak for it.
  [[nodiscard]] bool consistent() const;

 private:
  double agreed_metres_ = 0;
  double metres_ = 0;
  double doubt_ = 0;
};

}  // namespace cairn
