#include "cairn/io/cloud_file.h"

#include <array>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_formats.h"
#include "cairn/io/file.h"

namespace cairn {
namespace {

// Points of `Floats` floats each, with x, y and z first and no header.
template <std::size_t Floats>
Cloud parse_floats(std::string_view bytes, std::string& /*scratch*/) {
  constexpr std::size_t kStep = Floats * sizeof(float);
  if (bytes.size() % kStep != 0) {
    throw InputError(
        "its {} bytes are not whole points of {} floats: it is cut short or misnamed "
        "(KITTI's .bin has 4 floats a point, nuScenes' .pcd.bin 5)",
        bytes.size(), Floats);
  }
  return {.fields = {{"x", {}, 0, kStep}, {"y", {}, 4, kStep}, {"z", {}, 8, kStep}},
          .data = bytes,
          .width = bytes.size() / kStep};
}

// The first match wins, so `.pcd.bin` comes before `.bin`.
constexpr std::array<CloudFormat, 4> kFormats = {{
    {".pcd.bin", "nuScenes", parse_floats<5>},
    {".bin", "KITTI", parse_floats<4>},
    {".pcd", "PCD", parse_pcd},
    {".ply", "PLY", parse_ply},
}};

}  // namespace

const CloudFormat* cloud_format(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().native());
  for (const CloudFormat& format : kFormats) {
    if (name.ends_with(format.ending)) return &format;
  }
  return nullptr;
}

std::string cloud_endings() {
  std::string endings;
  for (const CloudFormat& format : kFormats)
    endings.append(endings.empty() ? "" : ", ").append(format.ending);
  return endings;
}

Scan CloudFileReader::read(const std::filesystem::path& path, Stamp stamp, Notes& notes,
                           const Labeller& labeller) {
  const CloudFormat* format = cloud_format(path);
  if (format == nullptr) throw InputError("{}: not a cloud file ({})", path.string(), cloud_endings());
  const std::string_view bytes = read_file(path, kMaxFileBytes, bytes_);
  try {
    const Cloud cloud = format->parse(bytes, scratch_);
    check_point_count(cloud.width, cloud.height);
    return decode_cloud(cloud, stamp, notes,
                        labeller ? labeller(cloud.width * cloud.height) : std::vector<ClassId>());
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace cairn
