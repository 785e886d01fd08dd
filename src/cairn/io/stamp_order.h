#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Judges a stream's stamps one by one.
class StampOrder {
 public:
  /// The stamps that must follow a step back, without catching up, for it to count as a jump of the clock.
  static constexpr std::size_t kLookAhead = 3;

  /// `item` is what the notes call the things stamped.
  explicit StampOrder(std::string item = "frame") : item_(std::move(item)) {}

  /// Whether the first of `ahead` is repeated or out of order. Up to `kLookAhead` later stamps follow it.
  bool next_is_stray(std::span<const Stamp> ahead, Notes& notes);

  /// Notes the totals.
  void finish(Notes& notes) const;

 private:
  std::string item_;
  Stamp last_ = Stamp::min();
  std::size_t seen_ = 0;
  std::size_t jumps_ = 0;
  std::size_t strays_ = 0;
  std::size_t first_stray_ = 0;
};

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
