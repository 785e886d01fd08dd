#include "cairn/inspect/streams.h"
#include "cairn/io/cloud_file.h"
#include "cairn/io/cloud_folder.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/image_folder.h"
#include "cairn/io/imu_file.h"
#include "cairn/io/in_file.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

std::string name_within(const fs::path& input, const fs::path& path) {
  const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(input));
  return relative.empty() || relative == "." ? fs::weakly_canonical(input).filename() : relative;
}

void set_times(StreamSummary& stream, std::span<const Stamp> stamps) {
  stream.count = stamps.size();
  stream.times = TimeSpan::of(stamps);
  stream.gaps = find_gaps(stamps);
}

void describe_scans(const fs::path& input, StreamSummary& stream) {
  Notes unheard;
  const CloudFiles files = find_cloud_files(input, unheard);
  const fs::path& first = files.paths[0];
  if (fs::is_directory(input)) stream.name = name_within(input, first.parent_path());
  stream.type = cloud_format(first)->name;
  set_times(stream, files.stamps);
  const std::string bytes = read_file(first);
  std::string scratch;
  stream.scan = in_file(
      first, [&] { return summarise_scan(cloud_format(first)->parse(bytes, scratch), files.stamps[0]); });
}

void describe_images(ImageFiles& files, const std::vector<fs::path>& homes, StreamSummary& stream) {
  Notes unheard;
  put_in_order(files, homes, unheard);
  set_times(stream, files.stamps);
  stream.type = files.paths.at(0).extension().string().substr(1);
  const RawImage image = read_image(files.paths[0]);
  stream.image = {image.width, image.height,
                  fmt::format("{}{}", image.channels == Channels::kGrey ? "mono" : "rgb",
                              8 * static_cast<int>(image.sample))};
}

void describe_imu(const fs::path& path, StreamSummary& stream) {
  std::vector<Stamp> stamps;
  for (const ImuSample& sample : read_imu_file(path)) stamps.push_back(sample.stamp);
  set_times(stream, stamps);
}

}  // namespace

std::vector<StreamSummary> folder_streams(const fs::path& input, Notes& notes) {
  std::vector<StreamSummary> streams;
  const auto add = [&](StreamSummary stream, const auto& describe) {
    try {
      describe(stream);
    } catch (const InputError& error) {
      notes.add(error.what());
    }
    streams.push_back(std::move(stream));
  };
  if (const std::size_t scans = count_cloud_files(input); scans > 0) {
    add({name_within(input, input), "lidar", scans},
        [&](StreamSummary& stream) { describe_scans(input, stream); });
  }
  Notes unheard;
  std::optional<ImageLayout> layout = find_image_layout(input, unheard);
  if (layout) {
    for (ImageFiles* files : {&layout->first, &layout->right, &layout->depth}) {
      if (files->paths.empty()) continue;
      add({name_within(input, files->folder), files == &layout->depth ? "depth" : "image",
           files->paths.size()},
          [&](StreamSummary& stream) { describe_images(*files, layout->homes, stream); });
    }
  }
  if (const auto imu = find_imu_file(layout ? layout->homes : std::vector{input})) {
    add({name_within(input, *imu), "imu", 0, "csv"},
        [&](StreamSummary& stream) { describe_imu(*imu, stream); });
  }
  return streams;
}

}  // namespace cairn
