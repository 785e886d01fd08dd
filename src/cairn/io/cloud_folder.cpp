#include "cairn/io/cloud_folder.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_file.h"
#include "cairn/io/frame_times.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

struct Layout {
  std::string_view folder;
  std::string_view name;
};

constexpr std::array<Layout, 4> kLayouts = {{
    {"velodyne", "KITTI odometry folder"},
    {"velodyne_points/data", "KITTI raw folder"},
    {"", "folder"},
    {"data", "folder"},
}};

// The scans in `folder`: the files of its commonest format, less any such as map.pcd among numbered ones.
std::vector<fs::path> list_scans(const fs::path& folder, Notes& notes) {
  if (!fs::is_directory(folder)) return {};
  std::map<const CloudFormat*, std::vector<fs::path>> by_format;
  std::size_t clouds = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const CloudFormat* format = cloud_format(entry.path());
    if (format == nullptr || entry.path().filename().native().starts_with('.') || entry.is_directory())
      continue;
    by_format[format].push_back(entry.path());
    ++clouds;
  }
  if (clouds == 0) return {};
  std::vector<fs::path> scans = std::move(
      std::ranges::max_element(by_format, {}, [](const auto& group) { return group.second.size(); })->second);
  const auto numbered = [](const fs::path& path) {
    return std::ranges::any_of(path.filename().native(), is_digit);
  };
  if (2 * static_cast<std::size_t>(std::ranges::count_if(scans, numbered)) > scans.size()) {
    std::erase_if(scans, [&](const fs::path& path) { return !numbered(path); });
  }
  if (scans.size() < clouds) {
    notes.add(fmt::format("cloud files ignored for another format or no number in their name: {}",
                          clouds - scans.size()));
  }
  return scans;
}

// Scans in `velodyne` or `data` have their times one level up, even when INPUT is that folder itself.
std::optional<fs::path> find_times_file(const fs::path& folder) {
  std::vector<fs::path> places = {folder};
  fs::path whole = fs::absolute(folder).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  if (whole.filename() == "velodyne" || whole.filename() == "data") places.push_back(whole.parent_path());
  for (const fs::path& place : places) {
    for (const char* name : {"times.txt", "timestamps.txt"}) {
      if (fs::exists(place / name)) return place / name;
    }
  }
  return std::nullopt;
}

CloudFiles put_in_order(const std::vector<fs::path>& paths, const std::optional<fs::path>& times_file,
                        Notes& notes) {
  std::vector<std::string> stems;
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    stems.push_back(name.substr(0, name.size() - cloud_format(path)->ending.size()));
  }
  CloudFiles files;
  for (const TimedFrame& frame : order_frames(stems, times_file, notes)) {
    files.paths.push_back(paths[frame.file]);
    files.stamps.push_back(frame.stamp);
  }
  return files;
}

}  // namespace

CloudFiles find_cloud_files(const fs::path& input, Notes& notes) {
  if (!fs::exists(input)) throw InputError("{}: no such file or folder", input.string());
  if (!fs::is_directory(input)) {
    const CloudFormat* format = cloud_format(input);
    if (format == nullptr) {
      throw InputError("{}: not a known kind of recording; give a cloud file ({}) or a folder of them",
                       input.string(), cloud_endings());
    }
    notes.add(fmt::format("layout: a single {} scan", format->name));
    return put_in_order({input}, std::nullopt, notes);
  }
  for (const Layout& layout : kLayouts) {
    const fs::path folder = input / layout.folder;
    const std::vector<fs::path> scans = list_scans(folder, notes);
    if (scans.empty()) continue;
    notes.add(
        fmt::format("layout: {} of {} {} scans", layout.name, scans.size(), cloud_format(scans[0])->name));
    return put_in_order(scans, find_times_file(folder), notes);
  }
  throw InputError(
      "{}: no cloud files ({}) in it, in velodyne/ or in velodyne_points/data/; give the folder that holds "
      "the "
      "scans",
      input.string(), cloud_endings());
}

std::size_t count_cloud_files(const fs::path& input) {
  if (!fs::is_directory(input)) return cloud_format(input) == nullptr ? 0 : 1;
  Notes unused;
  for (const Layout& layout : kLayouts) {
    if (const std::size_t count = list_scans(input / layout.folder, unused).size()) return count;
  }
  return 0;
}

}  // namespace cairn
