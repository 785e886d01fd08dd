#pragma once

#include <cstdint>

namespace cairn {

/// A rectangle, in fractions of the image's width and height from its top left corner.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  bool operator==(const Box&) const = default;
};

/// An object in an image.
struct Detection {
  std::uint16_t label = 0;  ///< An index into the class names of the detector or map that it came from.
  float score = 0;          ///< From 0 to 1.
  Box box{};

  bool operator==(const Detection&) const = default;
};

}  // namespace cairn
