#include "cairn/export/binary.h"

#include <fmt/core.h>

#include "cairn/core/text.h"

namespace cairn {
namespace {

// Spaces at the end of a comment take up what the counts leave.
std::string padded(std::string_view up_to_comment, std::string_view rest) {
  constexpr std::size_t kHeaderBytes = 224;
  return fmt::format("{:<{}}\n{}", up_to_comment, kHeaderBytes - 1 - rest.size(), rest);
}

}  // namespace

std::string file_ending(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

std::string pcd_header(std::uint32_t points) {
  return padded("# Cairn, metres",
                fmt::format("VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH {0}\n"
                            "HEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {0}\nDATA binary\n",
                            points));
}

std::string ply_header(std::size_t vertices, std::optional<std::size_t> faces) {
  std::string elements =
      fmt::format("element vertex {}\nproperty float x\nproperty float y\nproperty float z\n", vertices);
  if (faces) elements += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", *faces);
  return padded("ply\nformat binary_little_endian 1.0\ncomment Cairn, metres", elements + "end_header\n");
}

}  // namespace cairn
