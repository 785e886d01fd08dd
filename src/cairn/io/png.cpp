#include "cairn/io/png.h"

#include <spng.h>

#include <cstdlib>
#include <memory>

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/png_rows.h"

namespace cairn {
namespace {

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

void check_png(int error) {
  if (error != 0) throw InputError("a damaged PNG image: {}", spng_strerror(error));
}

template <typename Pixel>
std::string encode(const Image<Pixel>& image, std::uint8_t bits, std::uint8_t colour_type) {
  check_image_size(image.width, image.height);
  const PngContext context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{};
  header.width = image.width;
  header.height = image.height;
  header.bit_depth = bits;
  header.color_type = colour_type;
  check_png(spng_set_ihdr(context.get(), &header));
  check_png(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  // Camera images gain little from trying harder.
  check_png(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, 1));
  check_png(spng_set_option(context.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
  check_png(spng_encode_image(context.get(), image.pixels.data(), image.pixels.size() * sizeof(Pixel),
                              SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int error = 0;
  const std::unique_ptr<void, decltype(&std::free)> buffer(spng_get_png_buffer(context.get(), &size, &error),
                                                           std::free);
  check_png(error);
  return {static_cast<const char*>(buffer.get()), size};
}

// Gives each pixel a byte of its own, from the last, in place. Packed rows start on a byte, high bits first.
void spread_bits(RawImage& image, std::size_t bits) {
  const std::size_t width = image.width;
  const std::size_t row_bytes = (width * bits + 7) / 8;
  for (std::size_t i = image.bytes.size(); i-- > 0;) {
    const std::size_t bit = i % width * bits;
    image.bytes[i] =
        image.bytes[i / width * row_bytes + bit / 8] >> (8 - bits - bit % 8) & ((1U << bits) - 1);
  }
}

}  // namespace

RawImage decode_png(std::string_view bytes, bool raw_numbers) {
  const PngContext context(spng_ctx_new(0), spng_ctx_free);
  check_png(spng_set_chunk_limits(context.get(), 16 * kMebibyte, 64 * kMebibyte));
  check_png(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  check_png(spng_get_ihdr(context.get(), &header));

  const Sample sample = header.bit_depth == 16 ? Sample::kWord : Sample::kByte;
  Channels channels = Channels::kRgb;
  int format = SPNG_FMT_PNG;
  if (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE ||
      (raw_numbers && header.color_type == SPNG_COLOR_TYPE_INDEXED)) {
    channels = Channels::kGrey;
    if (header.bit_depth < 8 && !raw_numbers) format = SPNG_FMT_G8;
  } else if (header.color_type == SPNG_COLOR_TYPE_INDEXED) {
    format = SPNG_FMT_RGB8;
  } else if (header.color_type != SPNG_COLOR_TYPE_TRUECOLOR) {
    channels = Channels::kRgba;
    if (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA)
      format = sample == Sample::kWord ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
  }
  check_image_size(header.width, header.height);
  constexpr std::size_t kBestCompression = 1032;  // Of deflate.
  if (std::size_t{header.width} * header.height * header.bit_depth / 8 > kBestCompression * bytes.size()) {
    throw InputError("a damaged PNG image: {} bytes cannot hold {}x{} pixels", bytes.size(), header.width,
                     header.height);
  }
  RawImage image(header.width, header.height, channels, sample);
  const bool packed = format == SPNG_FMT_PNG && header.bit_depth < 8;
  if (format == SPNG_FMT_PNG && !packed && header.interlace_method == 0 && decode_png_rows(bytes, image))
    return image;
  check_png(spng_decode_image(context.get(), image.bytes.data(), image.bytes.size(), format, 0));
  if (packed) spread_bits(image, header.bit_depth);
  return image;
}

std::string encode_png(const GreyImage& image) { return encode(image, 8, SPNG_COLOR_TYPE_GRAYSCALE); }
std::string encode_png(const Image<std::uint16_t>& image) {
  return encode(image, 16, SPNG_COLOR_TYPE_GRAYSCALE);
}
std::string encode_png(const ColourImage& image) { return encode(image, 8, SPNG_COLOR_TYPE_TRUECOLOR); }

}  // namespace cairn
