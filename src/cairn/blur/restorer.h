#pragma once

#include "cairn/core/image.h"
#include "cairn/nn/network.h"

namespace cairn {

/// Takes motion blur out of a frame, with the shipped network.
class Restorer {
 public:
  Restorer();

  /// A neighbour that is missing may be empty.
  [[nodiscard]] GreyImage restore(const GreyImage& previous, const GreyImage& blurred,
                                  const GreyImage& next) const;

 private:
  Network network_;
};

}  // namespace cairn
