#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Between frames that have no times.
constexpr Stamp kDefaultPeriod = std::chrono::milliseconds(100);

struct TimedFrame {
  std::size_t file = 0;  ///< Index into the names given.
  Stamp stamp{};
};

/// Sorts as text in numeric order, since every run of digits is padded to one width.
std::string numeric_key(std::string_view stem);

/// The last number in a name, with its fraction: `12.5`, or `SECONDS_NANOSECONDS`.
std::string last_number(std::string_view stem);

/// The last number in a file's name, without padding.
std::string number_in(const std::filesystem::path& path);

/// Whether the numbers in the names are timestamps rather than a count.
bool names_are_times(std::span<const std::string> stems);

/// Puts files, named by `stems` without their endings, in numeric order. Their stamps come from `times_file`,
/// else from names that are timestamps, else are 0.1 s apart.
std::vector<TimedFrame> order_frames(std::span<const std::string> stems,
                                     const std::optional<std::filesystem::path>& times_file, Notes& notes);

}  // namespace cairn
