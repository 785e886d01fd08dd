#include "cairn/export/binary.h"

#include <fmt/core.h>

#include "cairn/core/text.h"

namespace cairn {
namespace {

// Spaces at the end of a comment take up what the counts leave.
std::string padded(std::string_view up_to_comment, const PointFields& fields, std::string_view rest) {
  const std::size_t header_bytes =
      (fields.coloured || !fields.metric ? 304 : 224) + (fields.labelled ? 32 : 0);
  return fmt::format("{:<{}}\n{}",
                     fmt::format("{} Cairn, {}", up_to_comment, fields.metric ? "metres" : "unknown scale"),
                     header_bytes - 1 - rest.size(), rest);
}

}  // namespace

std::string file_ending(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

std::string pcd_header(const PointFields& fields, std::uint32_t points) {
  const auto row = [&](std::string_view position, std::string_view colour, std::string_view label) {
    return fmt::format("{}{}{}\n", position, fields.coloured ? colour : "", fields.labelled ? label : "");
  };
  const std::string columns = row("FIELDS x y z", " rgb", " label") + row("SIZE 4 4 4", " 4", " 4") +
                              row("TYPE F F F", " F", " U") + row("COUNT 1 1 1", " 1", " 1");
  return padded(
      "#", fields,
      fmt::format("VERSION 0.7\n{0}WIDTH {1}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {1}\nDATA binary\n",
                  columns, points));
}

std::string ply_header(const PointFields& fields, std::size_t vertices, std::optional<std::size_t> faces) {
  std::string elements =
      fmt::format("element vertex {}\nproperty float x\nproperty float y\nproperty float z\n", vertices);
  if (fields.coloured) elements += "property uchar red\nproperty uchar green\nproperty uchar blue\n";
  if (fields.labelled) elements += "property ushort label\n";
  if (faces) elements += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", *faces);
  return padded("ply\nformat binary_little_endian 1.0\ncomment", fields, elements + "end_header\n");
}

}  // namespace cairn
