#include <fmt/core.h>

#include <fstream>
#include <map>
#include <set>

#include "cairn/core/median.h"
#include "cairn/io/image_file.h"
#include "cairn/objects/boxes.h"
#include "figures.h"

namespace cairn::bench {

void measure_time(const std::filesystem::path& data, const Detector& detector) {
  std::vector<double> times;
  walk_desk(data, "::10", [&](const Frame& frame, const Rig&) {
    const double start = cpu_milliseconds();
    static_cast<void>(detector.detect(frame.colour));
    times.push_back(cpu_milliseconds() - start);
  });
  fmt::print("\na detection: {:.1f} ms of one core at the median, {:.1f} at most\n", median(times),
             std::ranges::max(times));
}

// Every second image, so that a trainer may have the others.
void measure_boxes(const std::filesystem::path& data, const Detector& detector) {
  const std::map<std::string, std::string> renamed{
      // The set has Darknet's spellings.
      {"motorbike", "motorcycle"},     {"aeroplane", "airplane"},       {"sofa", "couch"},
      {"pottedplant", "potted plant"}, {"diningtable", "dining table"}, {"tvmonitor", "tv"}};
  std::vector<std::string> names;
  std::ifstream list(data / "coco128/coco.names");
  for (std::string name; std::getline(list, name);)
    names.push_back(renamed.contains(name) ? renamed.at(name) : name);
  std::set<std::filesystem::path> images;
  for (const auto& entry : std::filesystem::directory_iterator(data / "coco128/train")) {
    if (is_image_file(entry.path())) images.insert(entry.path());
  }
  int number = 0;
  double drawn = 0;
  double found = 0;
  double right = 0;
  for (std::filesystem::path path : images) {
    if (number++ % 2 == 0) continue;
    std::vector<Detection> detections = detector.detect(read_colour(path));
    found += static_cast<double>(detections.size());
    std::ifstream boxes(path.replace_extension(".txt"));
    std::size_t kind = 0;
    for (float x = 0, y = 0, wide = 0, high = 0; boxes >> kind >> x >> y >> wide >> high;) {
      drawn += std::ranges::count(detector.classes(), names.at(kind)) > 0 ? 1 : 0;
      const auto match = std::ranges::find_if(detections, [&](const Detection& detection) {
        return detector.classes()[detection.label] == names[kind] &&
               overlap(detection.box, {x - wide / 2, y - high / 2, x + wide / 2, y + high / 2}) >= 0.5F;
      });
      if (match == detections.end()) continue;
      detections.erase(match);
      ++right;
    }
  }
  fmt::print("\ncoco128: precision {:.2f}, recall {:.2f} of {} boxes\n", right / found, right / drawn, drawn);
}

}  // namespace cairn::bench
