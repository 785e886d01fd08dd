#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cairn/io/file.h"
#include "cairn/io/raw_image.h"

namespace cairn {

constexpr std::size_t kMaxImageFileBytes = 512 * kMebibyte;

/// Whether the ending is that of a PNG, JPEG, PGM or PPM file, in upper or lower case.
bool is_image_file(const std::filesystem::path& path);

/// The format follows from the bytes. Without `colour`, the result may be grey, if that is quicker.
RawImage decode_image(std::string_view bytes, bool colour = true);
RawImage read_image(const std::filesystem::path& path, bool colour = true);

GreyImage decode_grey(std::string_view bytes);
ColourImage decode_colour(std::string_view bytes);
DepthImage decode_depth(std::string_view bytes, double units_per_metre);

GreyImage read_grey(const std::filesystem::path& path);
ColourImage read_colour(const std::filesystem::path& path);
DepthImage read_depth(const std::filesystem::path& path, double units_per_metre);

std::string encode_png(const GreyImage& image);
std::string encode_png(const Image<std::uint16_t>& image);
std::string encode_png(const ColourImage& image);

}  // namespace cairn
