#include "cairn/io/label_files.h"

#include <map>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_file.h"
#include "cairn/io/frame_times.h"
#include "cairn/io/image_file.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLabelFilesChecked = 3;
constexpr std::size_t kMostLabelFaults = 20;

bool is_point_label_file(const fs::path& path) { return lower_case(path.extension().native()) == ".label"; }

LabelFiles::Paths list_labels(const fs::path& folder, bool (*wanted)(const fs::path&)) {
  LabelFiles::Paths files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (wanted(entry.path()) && !entry.path().filename().native().starts_with('.'))
      files.push_back(entry.path());
  }
  return files;
}

LabelFiles::Paths list_named_labels(const Options& options, bool (*wanted)(const fs::path&),
                                    std::string_view kind) {
  if (!fs::is_directory(options.labels))
    throw InputError("{}: no such folder; --labels takes auto, off, detections or a folder", options.labels);
  LabelFiles::Paths files = list_labels(options.labels, wanted);
  if (files.empty())
    throw InputError("{}: no {} in it; give --labels the folder that holds them", options.labels, kind);
  return files;
}

// Both `7.pcd.bin` and `7.pcd.label` give `7`.
std::string bare_name(const fs::path& path) {
  const fs::path stem = path.stem();
  return cloud_format(stem) == nullptr ? stem : stem.stem();
}

}  // namespace

bool names_label_folder(const Options& options) {
  return options.labels != "auto" && options.labels != "off" && options.labels != "detections";
}

LabelFiles LabelFiles::of_scans(const Paths& scans, const Options& options, Notes& notes) {
  if (names_label_folder(options))
    return paired(scans, list_named_labels(options, is_point_label_file, ".label files"), {bare_name},
                  options, notes);
  if (options.labels != "auto") return {};
  const fs::path folder = fs::absolute(scans.front()).lexically_normal().parent_path();
  Paths files = list_labels(folder, is_point_label_file);
  if (files.empty()) files = list_labels(folder / "labels", is_point_label_file);
  if (files.empty()) files = list_labels(folder.parent_path() / "labels", is_point_label_file);
  return paired(scans, files, {bare_name}, options, notes);
}

LabelFiles LabelFiles::of_images(const Paths& images, const Paths& found, const Options& options,
                                 Notes& notes) {
  if (!names_label_folder(options) && options.labels != "auto") return {};
  return paired(images,
                options.labels == "auto" ? found : list_named_labels(options, is_image_file, "images"),
                {bare_name, number_in}, options, notes);
}

// By the first kind of key that pairs any. A key that two files or two frames share pairs nothing.
LabelFiles LabelFiles::paired(const Paths& frames, const Paths& files, std::initializer_list<Key> keys,
                              const Options& options, Notes& notes) {
  if (files.empty()) return {};
  const fs::path first = std::ranges::min(files);
  for (const Key key : keys) {
    std::map<std::string, std::pair<std::vector<std::size_t>, Paths>> groups;
    for (std::size_t frame = 0; frame < frames.size(); ++frame)
      groups[key(frames[frame])].first.push_back(frame);
    for (const fs::path& file : files) groups[key(file)].second.push_back(file);
    LabelFiles result;
    result.paths_.resize(frames.size());
    std::size_t count = 0;
    for (const auto& [name, group] : groups) {
      if (group.first.size() != 1 || group.second.size() != 1) continue;
      result.paths_[group.first[0]] = group.second[0];
      ++count;
    }
    if (count == 0) continue;
    notes.add(
        fmt::format("labels: {}, for {} of {} frames", first.parent_path().string(), count, frames.size()));
    return result;
  }
  const std::string cause = fmt::format(
      "{}: labels such as {} belong to no frame; name each like its own, such as {}",
      first.parent_path().string(), first.filename().string(), frames.front().filename().string());
  if (names_label_folder(options)) throw InputError("{}", cause);
  notes.add("ignored " + cause);
  return {};
}

std::vector<ClassId> LabelFiles::read(std::size_t frame, const Parse& parse, Notes& notes) {
  if (empty() || paths_[frame].empty()) return {};
  try {
    std::vector<ClassId> labels = parse(paths_[frame]);
    ++good_;
    return labels;
  } catch (const InputError& error) {
    if (faults_.size() < kMostLabelFaults) {
      notes.add("mapped without the labels of " + faults_.emplace_back(error.what()));
    } else {
      notes.add("more label files are bad, and go unnamed");
    }
    return {};
  }
}

void LabelFiles::check(std::span<const std::size_t> frames,
                       const std::function<void(std::size_t, Notes&)>& load) {
  if (empty()) return;
  Notes unheard;
  std::size_t tried = 0;
  for (const std::size_t frame : frames) {
    if (paths_[frame].empty()) continue;
    try {
      load(frame, unheard);
    } catch (const InputError&) {
      // The frame itself is bad, which the run reports when it gets there.
    }
    if (good_ > 0 || ++tried == kLabelFilesChecked) break;
  }
  if (good_ == 0 && !faults_.empty()) throw InputError("{}, or give --labels off", faults_.front());
  faults_.clear();
}

}  // namespace cairn
