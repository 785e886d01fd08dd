// The Stanford PLY format. Only the vertices are read.

#include <algorithm>
#include <array>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_formats.h"

namespace cairn {
namespace {

struct Element {
  std::string_view name;
  std::size_t count = 0;
  std::vector<Field> fields;
  std::size_t step = 0;  // Bytes or, for text, columns.
  bool has_list = false;
};

FieldType parse_type(std::string_view word) {
  struct Spelling {
    std::string_view classic;
    std::string_view sized;
    FieldType type;
  };
  constexpr std::array<Spelling, 10> kTypes = {{
      {"char", "int8", {FieldType::kSigned, 1}},
      {"uchar", "uint8", {FieldType::kUnsigned, 1}},
      {"short", "int16", {FieldType::kSigned, 2}},
      {"ushort", "uint16", {FieldType::kUnsigned, 2}},
      {"int", "int32", {FieldType::kSigned, 4}},
      {"uint", "uint32", {FieldType::kUnsigned, 4}},
      {"int64", "int64", {FieldType::kSigned, 8}},
      {"uint64", "uint64", {FieldType::kUnsigned, 8}},
      {"float", "float32", {FieldType::kFloat, 4}},
      {"double", "float64", {FieldType::kFloat, 8}},
  }};
  for (const Spelling& spelling : kTypes) {
    if (word == spelling.classic || word == spelling.sized) return spelling.type;
  }
  throw InputError("its header has a property of the unknown type '{}'", excerpt(word));
}

std::string_view parse_format(const CloudHeader& header) {
  for (const auto& words : header.lines) {
    if (words[0] != "format" || words.size() < 2) continue;
    if (words[1] == "ascii" || words[1] == "binary_little_endian" || words[1] == "binary_big_endian") {
      return words[1];
    }
  }
  throw InputError("its header gives no format of ascii, binary_little_endian or binary_big_endian");
}

std::vector<Element> parse_elements(const CloudHeader& header, bool text) {
  std::vector<Element> elements;
  for (const auto& words : header.lines) {
    if (words[0] != "element" && words[0] != "property") continue;
    if (words.size() < 3 || (words[0] == "property" && elements.empty())) {
      throw InputError("its header has an incomplete or misplaced '{}' line", words[0]);
    }
    if (words[0] == "element") {
      elements.push_back({words[1], parse_count(words[2], "an element's size"), {}});
    } else if (words[1] == "list") {
      elements.back().has_list = true;
    } else {
      Element& element = elements.back();
      const FieldType type = parse_type(words[1]);
      element.fields.push_back({std::string(words[2]), type, element.step});
      element.step += text ? 1 : type.size;
    }
  }
  return elements;
}

void skip(const Element& element, bool text, std::string_view& body) {
  if (text) {
    for (std::size_t i = 0; i < element.count && !body.empty(); ++i) take_line(body);
  } else {
    body.remove_prefix(std::min(element.count * element.step, body.size()));
  }
}

}  // namespace

Cloud parse_ply(std::string_view bytes, std::string& scratch) {
  const CloudHeader header = split_header(bytes, "end_header");
  const std::string_view format = parse_format(header);
  const bool text = format == "ascii";
  std::string_view body = header.body;
  for (Element& element : parse_elements(header, text)) {
    const bool vertices = element.name == "vertex";
    if (element.has_list && element.count > 0 && (vertices || !text)) {
      throw InputError("element '{}' has a list property in or before the vertices; save the points alone",
                       excerpt(element.name));
    }
    if (!vertices) {
      skip(element, text, body);
      continue;
    }
    check_point_count(element.count);
    if (text) return parse_text_points(body, element.count, element.step, std::move(element.fields), scratch);
    for (Field& field : element.fields) field.stride = element.step;
    return {.fields = std::move(element.fields),
            .data = body,
            .width = element.count,
            .big_endian = format == "binary_big_endian"};
  }
  throw InputError("its header has no 'vertex' element, so it holds no points");
}

}  // namespace cairn
