#pragma once

#include "cairn/bag/bag.h"
#include "cairn/io/recording.h"

namespace cairn::bag {

/// The scans of `topic`, a PointCloud2 or Livox CustomMsg.
std::unique_ptr<Recording> open_lidar_bag(std::shared_ptr<Bag> bag, const Topic& topic,
                                          const Options& options);

}  // namespace cairn::bag
