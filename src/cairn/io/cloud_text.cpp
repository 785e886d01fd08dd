#include <cstdint>
#include <cstring>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_formats.h"
#include "cairn/io/file.h"
#include "cairn/io/text_table.h"

namespace cairn {

CloudHeader split_header(std::string_view bytes, std::string_view last_keyword) {
  constexpr std::size_t kMaxHeaderBytes = 64 << 10;
  if (bytes.empty()) throw InputError("the file is empty");
  bytes = without_byte_order_mark(bytes);
  const std::string_view head = bytes.substr(0, kMaxHeaderBytes);
  CloudHeader header;
  for (std::string_view rest = head; !rest.empty();) {
    std::string_view line = take_line(rest);
    std::vector<std::string_view> words;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) words.push_back(word);
    if (words.empty()) continue;
    header.lines.push_back(words);
    if (words.front() == last_keyword) {
      header.body = bytes.substr(head.size() - rest.size());
      return header;
    }
  }
  throw InputError("no '{}' line ends its header within {} KiB; it is damaged, or of another format",
                   last_keyword, kMaxHeaderBytes >> 10);
}

std::size_t parse_count(std::string_view word, std::string_view what) {
  const auto count = parse_number<std::uint32_t>(word);
  if (!count) throw InputError("{} is '{}' in its header, which is not a usable count", what, excerpt(word));
  return *count;
}

Cloud parse_text_points(std::string_view text, std::size_t points, std::size_t columns,
                        std::vector<Field> fields, std::string& scratch) {
  const auto cut_short = [points] {
    return InputError("cut short: it has fewer than its {} points", points);
  };
  // A number takes a digit and a separator at the least.
  if (points > 0 && columns > (text.size() + 1) / 2 / points) throw cut_short();
  const std::size_t stride = columns * sizeof(double);
  if (points * stride > kMaxFileBytes)
    throw InputError("too many values for a text cloud; save it as binary");
  scratch.resize(points * stride);

  for (std::size_t point = 0; point < points;) {
    if (text.empty()) throw cut_short();
    std::string_view line = take_line(text);
    std::size_t found = 0;
    for (auto word = take_word(line); !word.empty(); word = take_word(line), ++found) {
      const auto value = parse_number<double>(word);
      if (!value) throw InputError("point {} has '{}' where a number should be", point, excerpt(word));
      if (found < columns)
        std::memcpy(&scratch[point * stride + found * sizeof(double)], &*value, sizeof(double));
    }
    if (found == 0) continue;
    if (found != columns)
      throw InputError("point {} has {} values, but the header declares {}", point, found, columns);
    ++point;
  }
  for (Field& field : fields) {
    field.type = {FieldType::kFloat, sizeof(double)};
    field.offset *= sizeof(double);
    field.stride = stride;
  }
  return {.fields = std::move(fields), .data = scratch, .width = points};
}

}  // namespace cairn
