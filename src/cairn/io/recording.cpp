#include "cairn/io/recording.h"

#include "cairn/core/error.h"
#include "cairn/io/cloud_file.h"
#include "cairn/io/cloud_folder.h"
#include "cairn/io/image_recording.h"
#include "cairn/io/imu_file.h"
#include "cairn/io/label_files.h"
#include "cairn/io/label_formats.h"
#include "cairn/io/stamp_order.h"
#include "cairn/io/video_decoder.h"
#include "cairn/io/video_recording.h"

namespace cairn {
namespace {

// A recording with one file a scan.
class FileRecording final : public Recording {
 public:
  FileRecording(const std::filesystem::path& input, const Options& options) {
    files_ = find_cloud_files(input, notes_);
    chosen_ = choose_frames(input, files_.stamps, options.frames, notes_);
    labels_ = LabelFiles::of_scans(files_.paths, options, notes_);
    labels_.check(chosen_.frames, [this](std::size_t frame, Notes& notes) { read(frame, notes); });
    if (const auto imu = find_imu_file({input}))
      add_imu_file(platform(), *imu, {files_.stamps}, options, notes_);
  }

  [[nodiscard]] std::size_t size() const override { return chosen_.frames.size() + chosen_.dropped; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_.lines(); }
  [[nodiscard]] bool labelled() const override { return !labels_.empty(); }

  std::optional<Scan> next() override {
    if (position_ == chosen_.frames.size()) return std::nullopt;
    return read(chosen_.frames[position_++], notes_);
  }

 private:
  Scan read(std::size_t frame, Notes& notes) {
    Scan scan = reader_.read(files_.paths[frame], files_.stamps[frame], notes, [&](std::size_t points) {
      return labels_.read(
          frame, [&](const auto& path) { return read_point_labels(path, points); }, notes);
    });
    scan.frame = frame;
    return scan;
  }

  Notes notes_;
  CloudFiles files_;
  CloudFileReader reader_;
  LabelFiles labels_;
  ChosenFrames chosen_;
  std::size_t position_ = 0;
};

template <typename Open>
auto refusing_unreadable(const std::filesystem::path& input, const Open& open) {
  try {
    return open();
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("{}: cannot read it: {}", (error.path1().empty() ? input : error.path1()).string(),
                     error.code().message());
  }
}

AnyRecording open_any(const std::filesystem::path& input, const Options& options) {
  if (options.mode == "lidar" || !std::filesystem::exists(input)) return open_recording(input, options);
  if (is_video_file(input) && !std::filesystem::is_directory(input))
    return open_video_recording(input, options);
  Notes notes;
  std::optional<ImageLayout> images = find_image_layout(input, notes);
  // One cloud beside a series of images is a model of the scene, not a recording.
  const std::size_t fewest_scans = images && images->first.paths.size() > 1 ? 2 : 1;
  const std::size_t scans = count_cloud_files(input);
  if (options.mode == "auto" && scans >= fewest_scans) return open_recording(input, options);
  if (images) return open_image_recording(input, std::move(*images), options, std::move(notes));
  if (scans > 0) {
    throw InputError("{}: --mode {} needs images, but it has only clouds; leave --mode out", input.string(),
                     options.mode);
  }
  throw InputError(
      "{}: {}; give a folder of scans ({}) or images (.png, .jpg, .pgm, .ppm), a KITTI, TUM or EuRoC folder, "
      "a "
      "cloud file or a video",
      input.string(),
      std::filesystem::is_directory(input) ? "no cloud files or images in it"
                                           : "not a known kind of recording",
      cloud_endings());
}

}  // namespace

std::unique_ptr<Recording> open_recording(const std::filesystem::path& input, const Options& options) {
  return refusing_unreadable(input, [&] { return std::make_unique<FileRecording>(input, options); });
}

AnyRecording open_any_recording(const std::filesystem::path& input, const Options& options) {
  return refusing_unreadable(input, [&] { return open_any(input, options); });
}

}  // namespace cairn
