#include "cairn/bag/image_messages.h"

#include "cairn/core/text.h"
#include "cairn/io/image_file.h"

namespace cairn::bag {
namespace {

constexpr std::string_view kPngStart = "\x89PNG";

// A CompressedImage's format starts with the encoding that it was made from: `16UC1; png compressed`.
std::string original_encoding(const ImageMessage& image) {
  return lower_case(image.encoding.substr(0, image.encoding.find(';')));
}

// Numbers in nibbles, which fill 32-bit words from the top: three bits each, low ones first, and a flag for
// more.
class RvlNumbers {
 public:
  explicit RvlNumbers(Wire wire) : wire_(wire) {}

  std::uint32_t next() {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 3) {
      if (nibbles_++ % 8 == 0) word_ = wire_.u32();
      const std::uint32_t nibble = word_ >> 28;
      word_ <<= 4;
      value |= (nibble & 7) << shift;
      if (nibble < 8) return value;
    }
    throw InputError("its RVL data has a number of over 32 bits");
  }

 private:
  Wire wire_;
  std::uint32_t word_ = 0;
  std::size_t nibbles_ = 0;
};

// Wilson's RVL: runs of zeros alternate with runs of differences, whose lowest bit is the sign.
RawImage decode_rvl(Wire wire) {
  const std::size_t width = wire.u32();
  RawImage image(width, wire.u32(), Channels::kGrey, Sample::kWord);
  const std::size_t pixels = image.bytes.size() / 2;
  RvlNumbers numbers(wire);
  std::uint16_t value = 0;
  for (std::size_t at = 0; at < pixels;) {
    at += numbers.next();
    const std::size_t end = at + numbers.next();
    if (end > pixels) throw InputError("its RVL data has more pixels than the image");
    for (; at < end; ++at) {
      const std::uint32_t folded = numbers.next();
      value = static_cast<std::uint16_t>(value + ((folded >> 1) ^ -(folded & 1)));
      std::memcpy(&image.bytes[2 * at], &value, 2);
    }
  }
  return image;
}

// Floats are stored as 16 bits of inverse depth. For whole numbers, the header's two floats are left unset.
RawImage decode_compressed_depth(const ImageMessage& message) {
  if (message.data.starts_with(kPngStart)) return decode_image(message.data);
  Wire wire(message.data);
  wire.u32();
  const auto scale = wire.get<float>();
  const auto offset = wire.get<float>();
  RawImage stored =
      contains(message.encoding, "rvl") ? decode_rvl(wire) : decode_image(wire.take(wire.left()));
  if (original_encoding(message) != "32fc1") return stored;
  if (stored.channels != Channels::kGrey || stored.sample != Sample::kWord) {
    throw InputError("its compressed depth is not one channel of 16 bits");
  }
  RawImage metres(stored.width, stored.height, Channels::kGrey, Sample::kFloat);
  for (std::size_t i = 0; i < stored.bytes.size() / 2; ++i) {
    std::uint16_t inverse = 0;
    std::memcpy(&inverse, &stored.bytes[2 * i], 2);
    const float depth = inverse == 0 ? 0 : scale / (static_cast<float>(inverse) - offset);
    std::memcpy(&metres.bytes[4 * i], &depth, 4);
  }
  return metres;
}

}  // namespace

bool is_depth(const ImageMessage& image, std::string_view topic) {
  if (contains(image.encoding, "compressedDepth")) return true;
  const std::string encoding = original_encoding(image);
  const std::string name = lower_case(topic);
  const auto named = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(name, word); });
  };
  if (named({"confidence", "disparity"})) return false;
  if (encoding == "32fc1") return true;
  if (encoding == "16uc1")
    return named({"depth"}) || !named({"/ir", "_ir", "infra", "thermal", "mono", "left", "right"});
  // The bit depth of a PNG is its 25th byte.
  const bool deep_png =
      image.compressed && image.data.starts_with(kPngStart) && image.data.size() > 24 && image.data[24] == 16;
  return (encoding == "mono16" || deep_png) && named({"depth"});
}

bool is_colour(const ImageMessage& image) {
  const std::string encoding = original_encoding(image);
  return !encoding.starts_with("mono") && !encoding.ends_with("c1");
}

RawImage decode_image_message(const ImageMessage& image, bool colour) {
  if (!image.compressed) {
    return copy_pixels({image.encoding, image.width, image.height, image.step, image.big_endian, image.data});
  }
  if (contains(image.encoding, "compressedDepth")) return decode_compressed_depth(image);
  const std::string encoding = original_encoding(image);
  if (!encoding.starts_with("bayer")) return decode_image(image.data, colour);

  // A mosaic is compressed as a grey image.
  RawImage mosaic = decode_image(image.data);
  if (mosaic.channels != Channels::kGrey) return mosaic;
  return copy_pixels({.encoding = encoding,
                      .width = static_cast<std::size_t>(mosaic.width),
                      .height = static_cast<std::size_t>(mosaic.height),
                      .data = {reinterpret_cast<const char*>(mosaic.bytes.data()), mosaic.bytes.size()}});
}

}  // namespace cairn::bag
