#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Marks the stamps that are repeated or out of order. A clock that jumps for good is only noted.
std::vector<bool> find_stray_stamps(std::span<const Stamp> stamps, Notes& notes);

/// The frames that `slice` chooses from the `count` of `input`. Refuses a slice that chooses none.
std::vector<std::size_t> slice_frames(const std::filesystem::path& input, std::size_t count,
                                      const std::string& slice);

struct ChosenFrames {
  std::vector<std::size_t> frames;
  std::size_t dropped = 0;  ///< Chosen too, but left out for their stamps.
};

/// The same, less the frames whose stamps are strays.
ChosenFrames choose_frames(const std::filesystem::path& input, std::span<const Stamp> stamps,
                           const std::string& slice, Notes& notes);

}  // namespace cairn
