#pragma once

#include <optional>

#include "cairn/deepvo/odometer.h"
#include "cairn/features/extractor.h"
#include "cairn/run/job.h"

namespace cairn {

/// The network that the job's options name, if the job has a use for it: one camera, and no loaded map.
/// Throws InputError if it is needed but cannot be had.
std::optional<Odometer> open_odometer(const Job& job, const Rig& rig);

/// The height above the road of the camera that this network was made for, if that is known.
inline std::optional<double> trained_height(const Options& options) {
  return options.deepvo == "auto" ? std::optional(kShippedCameraHeight) : std::nullopt;
}

/// For views of which only the image is wanted.
class NoFeatures final : public Extractor {
 public:
  [[nodiscard]] Features extract(const GreyImage& /*image*/, int /*count*/) const override { return {}; }
  [[nodiscard]] int match_distance() const override { return 0; }
};

}  // namespace cairn
