#include "cairn/io/label_formats.h"

#include <cstring>

#include "cairn/io/cloud.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/in_file.h"
#include "cairn/io/png.h"

namespace cairn {
namespace {

constexpr std::size_t kPointLabelBytes = 4;

RawImage decode_label_image(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xD8")) throw InputError("JPEG alters class numbers; save labels as PNG");
  return bytes.starts_with("\x89PNG") ? decode_png(bytes, /*raw_numbers=*/true) : decode_image(bytes);
}

// Many programs save a grey image with three equal channels.
std::vector<ClassId> class_numbers(const RawImage& image) {
  const auto sample_bytes = static_cast<std::size_t>(image.sample);
  const std::size_t pixel_bytes = image.row_bytes() / image.width;
  std::vector<ClassId> labels(image.bytes.size() / pixel_bytes);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::uint8_t* pixel = &image.bytes[i * pixel_bytes];
    if (image.channels != Channels::kGrey && std::memcmp(pixel, pixel + sample_bytes, 2 * sample_bytes) != 0)
      throw InputError("it holds colours, not class numbers; save it as a grey or palette PNG");
    labels[i] = image.sample == Sample::kWord ? pixel[0] | pixel[1] << 8 : pixel[0];
  }
  return labels;
}

}  // namespace

std::vector<ClassId> read_point_labels(const std::filesystem::path& path, std::size_t points) {
  const std::string bytes = read_file(path, kMaxCloudPoints * kPointLabelBytes);
  if (bytes.size() != points * kPointLabelBytes) {
    throw InputError(
        "{}: it has {} bytes, but its scan's {} points need {}; write one uint32 for each point, in the "
        "scan's order",
        path.string(), bytes.size(), points, points * kPointLabelBytes);
  }
  std::vector<ClassId> labels(points);
  for (std::size_t i = 0; i < points; ++i)
    std::memcpy(&labels[i], &bytes[i * kPointLabelBytes], sizeof(ClassId));
  return labels;
}

std::vector<ClassId> read_label_image(const std::filesystem::path& path, int width, int height) {
  const std::string bytes = read_file(path, kMaxImageFileBytes);
  return in_file(path, [&] {
    const RawImage image = decode_label_image(bytes);
    if (image.width != width || image.height != height) {
      throw InputError("it is {}x{}, but the colour images are {}x{}; resize it by nearest neighbour",
                       image.width, image.height, width, height);
    }
    return class_numbers(image);
  });
}

}  // namespace cairn
