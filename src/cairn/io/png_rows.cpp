#include "cairn/io/png_rows.h"

#include <isa-l/igzip_lib.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <string>

namespace cairn {
namespace {

// The image's one zlib stream, which the IDAT chunks cut into pieces. Its own checksum covers it.
std::string join_data_chunks(std::string_view file) {
  constexpr std::size_t kFraming = 12;  // Length, type and CRC.
  std::string stream;
  stream.reserve(file.size());
  for (file.remove_prefix(8); file.size() >= kFraming;) {
    std::size_t length = 0;
    for (const char byte : file.substr(0, 4)) length = length << 8 | static_cast<std::uint8_t>(byte);
    if (length > file.size() - kFraming) break;
    if (file.substr(4, 4) == "IDAT") stream.append(file.substr(8, length));
    file.remove_prefix(length + kFraming);
  }
  return stream;
}

// Written with masks: on camera images, branches here are mispredicted half of the time.
int paeth(int left, int above, int corner) {
  const int off_left = std::abs(above - corner);
  const int off_above = std::abs(left - corner);
  const int off_corner = std::abs(left + above - 2 * corner);
  const int other = above ^ ((above ^ corner) & -static_cast<int>(off_corner < off_above));
  return left ^ ((left ^ other) & -static_cast<int>(std::min(off_above, off_corner) < off_left));
}

// Undoes a filter of the PNG specification's section 9. Each of a pixel's bytes is filtered by itself, so
// `Swap` can put them in this machine's order on the way.
template <std::size_t Bytes, std::size_t Swap, typename Predict>
void unfilter_row(const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out, std::size_t length,
                  Predict predict) {
  std::array<std::uint8_t, Bytes> left{};
  std::array<std::uint8_t, Bytes> corner{};
#pragma GCC unroll 4
  for (std::size_t x = 0; x < length; x += Bytes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Bytes; ++i) {
      const std::uint8_t up = above[x + i];
      left[i] = static_cast<std::uint8_t>(in[x + (i ^ Swap)] + predict(left[i], up, corner[i]));
      corner[i] = up;
      out[x + i] = left[i];
    }
  }
}

template <std::size_t Bytes, std::size_t Swap = 0>
bool unfilter(const std::uint8_t* in, RawImage& image) {
  const std::size_t length = image.row_bytes();
  const std::vector<std::uint8_t> zeros(length);
  const std::uint8_t* above = zeros.data();
  std::uint8_t* out = image.bytes.data();
  for (int y = 0; y < image.height; ++y, in += length + 1, above = out, out += length) {
    const auto undo = [&](auto predict) { unfilter_row<Bytes, Swap>(in + 1, above, out, length, predict); };
    switch (*in) {
      case 0:
        undo([](int, int, int) { return 0; });
        break;
      case 1:
        undo([](int left, int, int) { return left; });
        break;
      case 2:
        undo([](int, int up, int) { return up; });
        break;
      case 3:
        undo([](int left, int up, int) { return (left + up) >> 1; });
        break;
      case 4:
        undo([](int left, int up, int corner) { return paeth(left, up, corner); });
        break;
      default:
        return false;
    }
  }
  return true;
}

}  // namespace

bool decode_png_rows(std::string_view file, RawImage& image) {
  const std::size_t pixel_bytes = image.row_bytes() / image.width;
  if (pixel_bytes > 4) return false;
  std::string stream = join_data_chunks(file);
  const std::size_t size = image.bytes.size() + image.height;  // Each row opens with its filter's number.
  const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(stream.data());
  state->avail_in = static_cast<std::uint32_t>(stream.size());
  state->next_out = filtered.get();
  state->avail_out = static_cast<std::uint32_t>(size);
  if (isal_inflate_stateless(state.get()) != ISAL_DECOMP_OK || state->avail_out != 0) return false;
  switch (pixel_bytes) {
    case 1:
      return unfilter<1>(filtered.get(), image);
    case 2:
      return unfilter < 2, std::endian::native == std::endian::little ? 1 : 0 > (filtered.get(), image);
    case 3:
      return unfilter<3>(filtered.get(), image);
    default:
      return unfilter<4>(filtered.get(), image);
  }
}

}  // namespace cairn
