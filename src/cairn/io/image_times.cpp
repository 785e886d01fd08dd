#include <algorithm>
#include <map>
#include <utility>

#include "cairn/core/text.h"
#include "cairn/io/frame_times.h"
#include "cairn/io/image_file.h"
#include "cairn/io/image_folder.h"
#include "cairn/io/stream_pairing.h"
#include "cairn/io/text_table.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

// A list of times and file names, as TUM's `rgb.txt` or EuRoC's `data.csv`. False if it names no images.
bool read_list(const fs::path& list, ImageFiles& files, Notes& notes) {
  const TextTable table(list);
  const std::vector<std::string_view>& cells = table.rows().front().cells;
  if (table.columns() != 2 || is_image_file(cells[0]) == is_image_file(cells[1])) return false;
  const std::size_t name_column = is_image_file(cells[0]) ? 0 : 1;
  TextTable::Stamps stamps = table.stamps(1 - name_column);
  const std::size_t present = files.paths.size();
  files.paths.clear();
  for (const TextTable::Row& row : table.rows()) {
    const std::string_view name = row.cells[name_column];
    files.paths.push_back(files.folder / name.substr(name.find_last_of("/\\") + 1));
  }
  if (std::ranges::none_of(files.paths, [](const fs::path& path) { return fs::exists(path); })) {
    throw table.error(
        table.rows().front(),
        fmt::format("none of the files that it lists is in {}; mend or remove it", files.folder.string()));
  }
  files.stamps = std::move(stamps.values);
  notes.add(fmt::format("frame times: {}, in {}", list.filename().string(), stamps.unit.name));
  if (present != files.paths.size()) {
    notes.add(fmt::format("{} lists {} images, and its folder has {}: the list rules", list.string(),
                          files.paths.size(), present));
  }
  return true;
}

}  // namespace

void put_in_order(ImageFiles& files, const std::vector<fs::path>& homes, Notes& notes) {
  fs::path folder = fs::absolute(files.folder).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  std::optional<fs::path> times;
  for (const char* ending : {".txt", ".csv"}) {
    const fs::path list = folder.string() + ending;
    if (!fs::is_regular_file(list)) continue;
    files.own_clock = true;
    if (read_list(list, files, notes)) return;
    times = list;
  }
  std::vector<fs::path> places = {folder};
  if (folder.filename() == "data") places.push_back(folder.parent_path());
  const std::size_t own_places = places.size();
  places.insert(places.end(), homes.begin() + 1,
                homes.begin() + std::min<std::ptrdiff_t>(std::ssize(homes), 2));
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (const char* name : {"times.txt", "timestamps.txt"}) {
      if (times || !fs::exists(places[i] / name)) continue;
      times = places[i] / name;
      files.own_clock = i < own_places;
    }
  }

  std::vector<std::string> stems;
  for (const fs::path& path : files.paths) stems.push_back(path.stem());
  if (!times) files.own_clock = names_are_times(stems);
  const std::vector<fs::path> unordered = std::exchange(files.paths, {});
  for (const TimedFrame& frame : order_frames(stems, times, notes)) {
    files.paths.push_back(unordered[frame.file]);
    files.stamps.push_back(frame.stamp);
  }
}

std::vector<std::optional<std::size_t>> pair_files(const ImageFiles& first, const ImageFiles& second,
                                                   Stamp tolerance, Notes& notes) {
  if (first.own_clock && second.own_clock) {
    return pair_by_time({first.folder, first.stamps}, {second.folder, second.stamps}, tolerance, notes);
  }
  std::map<std::string, std::size_t> by_number;
  for (std::size_t i = 0; i < second.paths.size(); ++i) by_number[number_in(second.paths[i])] = i;
  const bool numbers_differ = by_number.size() == second.paths.size();
  std::vector<std::optional<std::size_t>> partners;
  std::size_t alone = 0;
  for (const fs::path& path : first.paths) {
    const auto found = numbers_differ ? by_number.find(number_in(path)) : by_number.end();
    partners.push_back(found == by_number.end() ? std::nullopt : std::optional(found->second));
    alone += partners.back() ? 0 : 1;
  }
  const std::string both = fmt::format("{} and {}", first.folder.string(), second.folder.string());
  if (alone < partners.size()) {
    if (alone > 0) {
      notes.add(
          fmt::format("images with no partner of the same number in {}, which are tracked alone: {} of {}",
                      second.folder.string(), alone, partners.size()));
    }
  } else if (first.paths.size() == second.paths.size()) {
    for (std::size_t i = 0; i < partners.size(); ++i) partners[i] = i;
    notes.add(fmt::format("{} are paired in order, as no numbers in their names match", both));
  } else {
    throw InputError(
        "{} have {} and {} images, with no times or matching numbers to pair them by; name them alike", both,
        first.paths.size(), second.paths.size());
  }
  return partners;
}

}  // namespace cairn
