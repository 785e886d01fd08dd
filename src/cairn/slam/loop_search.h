#pragma once

#include <optional>

#include "cairn/slam/atlas.h"

namespace cairn {

/// The local map as seen from the scan's pose.
PlaceView view_of(const LocalMap& local, const Tracking& tracking);

/// The scan as verification wants it. It must be in the local map already.
Probe make_probe(const LocalMap& local, const PreparedScan& scan, const Tracking& tracking);

/// Looks for an earlier keyframe that the newest one revisits, and verifies it. The scan is the newest
/// keyframe's.
std::optional<Match> find_loop(const Atlas& atlas, const LocalMap& local, const PreparedScan& scan,
                               const Tracking& tracking);

/// The same, among the pieces that the newest keyframe is not connected to.
std::optional<Match> find_other_piece(const Atlas& atlas, const LocalMap& local, const PreparedScan& scan,
                                      const Tracking& tracking);

}  // namespace cairn
