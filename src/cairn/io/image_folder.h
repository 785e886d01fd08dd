#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// One camera's files.
struct ImageFiles {
  std::filesystem::path folder;
  std::vector<std::filesystem::path> paths;
  std::vector<Stamp> stamps{};  ///< Empty until put in order.
  bool own_clock = false;       ///< The stamps are this camera's own: neither made up nor shared.
};

struct ImageLayout {
  std::string name;
  ImageFiles first;
  ImageFiles right;
  ImageFiles depth;
  ImageFiles labels{};
  std::size_t first_camera = 0;                ///< Its number, where the layout numbers cameras.
  std::vector<std::filesystem::path> homes{};  ///< Where times and calibration may lie, nearest first.
};

/// Finds the images in the folder `input`, without opening them.
std::optional<ImageLayout> find_image_layout(const std::filesystem::path& input, Notes& notes);

/// Orders and stamps the files, by a list such as `rgb.txt`, a times file in one of `homes`, or their names.
void put_in_order(ImageFiles& files, const std::vector<std::filesystem::path>& homes, Notes& notes);

/// For each of `first`, its partner in `second`: by time if both have their own, else by name.
std::vector<std::optional<std::size_t>> pair_files(const ImageFiles& first, const ImageFiles& second,
                                                   Stamp tolerance, Notes& notes);

}  // namespace cairn
