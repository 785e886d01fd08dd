#include "cairn/io/image_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>

#include "cairn/core/text.h"
#include "cairn/io/image_file.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

struct CameraFolders {
  std::string_view name;
  std::string_view first;
  std::string_view right{};
  std::size_t first_camera = 0;
};

constexpr std::array<CameraFolders, 14> kCameraFolders = {{
    {"KITTI odometry folder", "image_0", "image_1"},
    {"KITTI odometry folder", "image_2", "image_3", 2},
    {"KITTI raw folder", "image_00/data", "image_01/data"},
    {"KITTI raw folder", "image_02/data", "image_03/data", 2},
    {"EuRoC folder", "mav0/cam0/data", "mav0/cam1/data"},
    {"EuRoC folder", "cam0/data", "cam1/data"},
    {"folder", "cam0", "cam1"},
    {"folder", "left", "right"},
    {"folder", "rgb"},
    {"folder", "color"},
    {"folder", "colour"},
    {"folder", "images"},
    {"folder", "data"},
    {"folder", ""},
}};

ImageFiles list_images(const fs::path& folder) {
  ImageFiles files{folder.has_filename() ? folder : folder.parent_path(), {}};
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (is_image_file(path) && !path.filename().native().starts_with('.') && !entry.is_directory()) {
      files.paths.push_back(path);
    }
  }
  return files;
}

// Keeps the files of the commonest format, less any such as preview.png among numbered ones.
void drop_strays(ImageFiles& files, Notes& notes) {
  const auto format = [](const fs::path& path) { return lower_case(path.extension().native().substr(0, 3)); };
  const auto numbered = [](const fs::path& path) {
    return std::ranges::any_of(path.stem().native(), is_digit);
  };
  const auto count = std::ssize(files.paths);
  if (count == 0) return;
  if (2 * std::ranges::count_if(files.paths, numbered) > count)
    std::erase_if(files.paths, std::not_fn(numbered));
  std::map<std::string, std::size_t> counts;
  for (const fs::path& path : files.paths) ++counts[format(path)];
  const std::string usual =
      std::ranges::max_element(counts, {}, [](const auto& n) { return n.second; })->first;
  std::erase_if(files.paths, [&](const fs::path& path) { return format(path) != usual; });
  if (std::ssize(files.paths) < count) {
    notes.add(fmt::format("images in {} ignored for another format or no number in their name: {}",
                          files.folder.string(), count - std::ssize(files.paths)));
  }
}

// Where two cameras share a folder, as `7.color.png` and `7.depth.png`, takes out those named with `word`.
ImageFiles split_off(ImageFiles& files, std::string_view word) {
  const auto named = [&](const fs::path& path) {
    return contains(lower_case(path.filename().native()), word);
  };
  ImageFiles others{files.folder, {}};
  if (std::ranges::all_of(files.paths, named)) return others;
  std::ranges::copy_if(files.paths, std::back_inserter(others.paths), named);
  std::erase_if(files.paths, named);
  // A few such files are strays.
  if (4 * others.paths.size() < files.paths.size()) others.paths.clear();
  return others;
}

// If the images' folder is one camera's part of a layout, that says which camera, and how far up the layout's
// times and calibration may lie: one level, or three for KITTI's `DATE/DRIVE/image_00/data`.
void find_homes(ImageLayout& layout) {
  fs::path home = fs::absolute(layout.first.folder).lexically_normal();
  if (!home.has_filename()) home = home.parent_path();
  const std::string path = lower_case(home.native());
  const auto is = [&](std::string_view name) {
    return !name.empty() && path.ends_with("/" + std::string(name));
  };
  const auto* known = std::ranges::find_if(
      kCameraFolders, [&](const CameraFolders& folders) { return is(folders.first) || is(folders.right); });
  int levels = 0;
  if (known != kCameraFolders.end()) {
    layout.first_camera = known->first_camera + (is(known->right) ? 1 : 0);
    levels = contains(known->first, "/") ? 3 : 1;
  }
  for (int level = 0; level <= levels; ++level, home = home.parent_path()) layout.homes.push_back(home);
}

}  // namespace

std::optional<ImageLayout> find_image_layout(const fs::path& input, Notes& notes) {
  if (!fs::is_directory(input)) return std::nullopt;
  std::map<std::string, fs::path> children;
  for (const fs::directory_entry& entry : fs::directory_iterator(input)) {
    const fs::path name = entry.path().filename();
    if (entry.is_directory()) children[lower_case(name.native())] = name;
  }
  const auto inside = [&](std::string_view name) {
    const auto child = children.find(std::string(name));
    return list_images(input / (child == children.end() ? fs::path(name) : child->second));
  };
  for (const CameraFolders& folders : kCameraFolders) {
    ImageLayout layout{std::string(folders.name), inside(folders.first), {}, {}};
    if (layout.first.paths.empty()) continue;
    layout.labels = split_off(layout.first, "label");
    for (const char* name : {"labels", "label", "semantic"}) {
      if (layout.labels.paths.empty()) layout.labels = inside(name);
    }
    layout.right = folders.right.empty() ? split_off(layout.first, "right") : inside(folders.right);
    layout.depth = inside("depth");
    if (layout.depth.paths.empty()) layout.depth = split_off(layout.first, "depth");
    for (ImageFiles* files : {&layout.first, &layout.right, &layout.depth}) drop_strays(*files, notes);
    find_homes(layout);
    return layout;
  }
  return std::nullopt;
}

}  // namespace cairn
