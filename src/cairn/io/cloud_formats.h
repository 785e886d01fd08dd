#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/io/cloud.h"

namespace cairn {

/// Each parser returns a view into `bytes` or, for text and compressed data, into `scratch`.
Cloud parse_pcd(std::string_view bytes, std::string& scratch);
Cloud parse_ply(std::string_view bytes, std::string& scratch);

/// The text header that opens a PCD or PLY file.
struct CloudHeader {
  std::vector<std::vector<std::string_view>> lines;  ///< The words of each line that has any.
  std::string_view body;
};

/// Reads up to and including the line that starts with `last_keyword`.
CloudHeader split_header(std::string_view bytes, std::string_view last_keyword);

/// A count in a header, below 2^32 so that products of two cannot overflow. `what` names it in a refusal.
std::size_t parse_count(std::string_view word, std::string_view what);

/// Reads `points` lines of `columns` numbers. Each of `fields` gives its column as its `offset`.
Cloud parse_text_points(std::string_view text, std::size_t points, std::size_t columns,
                        std::vector<Field> fields, std::string& scratch);

}  // namespace cairn
