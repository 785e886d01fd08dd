#include "cairn/io/image_file.h"

#include <turbojpeg.h>

#include <array>
#include <memory>

#include "cairn/core/text.h"
#include "cairn/io/file.h"
#include "cairn/io/in_file.h"
#include "cairn/io/png.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

RawImage decode_jpeg(std::string_view bytes, bool colour) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto check = [&](int status) {
    if (status == 0) return;
    // Webcams pad their frames, which is harmless. Other warnings mean that part of the picture is made up.
    const std::string_view cause = tjGetErrorStr2(decoder.get());
    const bool harmless = contains(cause, "extraneous bytes") || contains(cause, "JFIF revision") ||
                          contains(cause, "Invalid SOS parameters");
    if (!harmless || tjGetErrorCode(decoder.get()) == TJERR_FATAL) {
      throw InputError("a damaged JPEG image: {}", cause);
    }
  };
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int space = 0;
  check(tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &subsampling, &space));
  const auto decode = [&](Channels channels, int format) {
    RawImage image(width, height, channels, Sample::kByte);
    check(tjDecompress2(decoder.get(), data, bytes.size(), image.bytes.data(), width, 0, height, format,
                        TJFLAG_LIMITSCANS));
    return image;
  };
  RawImage grey = decode(Channels::kGrey, TJPF_GRAY);
  if (!colour || space == TJCS_GRAY) return grey;
  RawImage image = decode(Channels::kRgb, TJPF_RGB);
  image.luma = to_grey(std::move(grey));
  return image;
}

// Binary PGM or PPM: the kind, width, height and greatest value, one space, and big-endian samples.
RawImage decode_netpbm(std::string_view bytes) {
  const bool grey = bytes[1] == '5';
  bytes.remove_prefix(2);
  std::array<std::size_t, 3> numbers{};
  for (std::size_t& number : numbers) {
    while (!bytes.empty() && contains(" \t\r\n#", bytes.substr(0, 1))) {
      bytes.remove_prefix(bytes[0] == '#' ? std::min(bytes.find_first_of("\r\n"), bytes.size()) : 1);
    }
    const std::string_view digits = bytes.substr(0, bytes.find_first_not_of("0123456789"));
    number = parse_number<std::size_t>(digits).value_or(0);
    bytes.remove_prefix(digits.size());
  }
  const auto [width, height, most] = numbers;
  if (most == 0 || most > 65535 || bytes.empty())
    throw InputError("a PGM or PPM image with a damaged header");
  const std::string encoding = fmt::format("{}{}", grey ? "mono" : "rgb", most > 255 ? 16 : 8);
  return copy_pixels(
      {.encoding = encoding, .width = width, .height = height, .big_endian = true, .data = bytes.substr(1)});
}

template <typename Decode>
auto decode_file(const fs::path& path, const Decode& decode) {
  const std::string bytes = read_file(path, kMaxImageFileBytes);
  return in_file(path, [&] { return decode(bytes); });
}

}  // namespace

bool is_image_file(const fs::path& path) {
  const std::string ending = lower_case(path.extension().native());
  return ending == ".png" || ending == ".jpg" || ending == ".jpeg" || ending == ".pgm" || ending == ".ppm";
}

RawImage decode_image(std::string_view bytes, bool colour) {
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(bytes, colour);
  if (bytes.starts_with("P5") || bytes.starts_with("P6")) return decode_netpbm(bytes);
  throw InputError("its {} bytes are not a PNG, JPEG or binary PGM or PPM image", bytes.size());
}

RawImage read_image(const fs::path& path, bool colour) {
  return decode_file(path, [&](std::string_view bytes) { return decode_image(bytes, colour); });
}

GreyImage decode_grey(std::string_view bytes) { return to_grey(decode_image(bytes, false)); }
ColourImage decode_colour(std::string_view bytes) { return to_colour(decode_image(bytes)); }
DepthImage decode_depth(std::string_view bytes, double units_per_metre) {
  return to_depth(decode_image(bytes), units_per_metre);
}

GreyImage read_grey(const fs::path& path) { return decode_file(path, decode_grey); }
ColourImage read_colour(const fs::path& path) { return decode_file(path, decode_colour); }
DepthImage read_depth(const fs::path& path, double units_per_metre) {
  return decode_file(path, [&](std::string_view bytes) { return decode_depth(bytes, units_per_metre); });
}

}  // namespace cairn
