#include "cairn/bag/open_input.h"

#include "cairn/bag/bag_paths.h"
#include "cairn/bag/camera_bag.h"
#include "cairn/bag/lidar_bag.h"
#include "cairn/bag/topic_choice.h"
#include "cairn/core/error.h"
#include "cairn/io/label_files.h"

namespace cairn {

AnyRecording open_input(const std::filesystem::path& input, const Options& options) {
  if (!bag::is_bag(input)) return open_any_recording(input, options);
  if (names_label_folder(options))
    throw InputError("{}: label files go with a folder of scans or frames, not a bag; leave out --labels",
                     input.string());
  const auto opened = std::make_shared<bag::Bag>(input);
  if (const bag::Topic* scans = bag::choose_lidar(*opened, options)) {
    return bag::open_lidar_bag(opened, *scans, options);
  }
  return bag::open_camera_bag(opened, options);
}

}  // namespace cairn
