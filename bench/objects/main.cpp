#include <fmt/core.h>

#include <map>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"
#include "cairn/core/random.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/recording.h"
#include "cairn/io/trajectory_file.h"
#include "figures.h"

namespace cairn::bench {
namespace {

void print_boxes(const Detector& detector, const std::string& image) {
  for (const auto& [label, score, box] : detector.detect(read_colour(image), Light::kAsRecorded))
    fmt::print("{}\t{}\t{}\t{} {} {} {}\n", image, detector.classes()[label], score, box.left, box.top,
               box.right, box.bottom);
}

void run(const Detector& detector, const std::filesystem::path& data, const std::vector<std::string>& words) {
  const std::map<std::string, decltype(&measure_time)> figures{
      {"time", measure_time},   {"boxes", measure_boxes}, {"light", measure_light},
      {"rules", measure_rules}, {"index", measure_index}, {"places", measure_places}};
  for (const auto& [name, measure] : figures) {
    if (words.empty() || std::ranges::count(words, name) > 0) measure(data, detector);
  }
  for (const std::string& word : words) {
    if (!figures.contains(word)) print_boxes(detector, data / word);
  }
}

}  // namespace

void Lamp::shine_on(Frame& frame) const {
  static const std::vector<float> grain = [] {
    std::vector<float> values(1 << 16);
    std::ranges::generate(values, [random = Random(0)]() mutable { return random.normal(); });
    return values;
  }();
  std::array<float, 256> tones{};
  for (int level = 0; level < 256; ++level)
    tones[level] = 255 * std::pow(static_cast<float>(level) / 255, gamma);
  ColourImage& image = frame.colour;
  Random random(frame.frame);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const float gain = std::lerp(left, right, static_cast<float>(x) / static_cast<float>(image.width));
      for (int channel = 0; channel < 3; ++channel) {
        std::uint8_t& level = image.row(y)[x][channel];
        level = cv::saturate_cast<std::uint8_t>(tones[level] * gain * tint[channel] +
                                                noise * grain[random.bits() >> 48]);
      }
    }
  }
  cv::cvtColor(as_mat(image), as_mat(frame.grey), cv::COLOR_RGB2GRAY);
}

void walk_desk(const std::filesystem::path& data, const std::string& frames,
               const std::function<void(Frame, const Rig&)>& visit) {
  const auto recording = std::get<std::unique_ptr<CameraRecording>>(
      open_any_recording(data / "fr1-desk-mono", {.frames = frames, .detector = "any"}));
  while (const std::optional<PendingFrame> pending = recording->next())
    visit(pending->decode(), recording->rig());
}

Pose desk_truth(const std::filesystem::path& data, Stamp stamp) {
  static const Trajectory truth = read_trajectory(data / "fr1-desk-mono.truth.tum").poses;
  const auto apart = [&](const StampedPose& pose) { return std::abs(to_seconds(pose.stamp - stamp)); };
  return std::ranges::min_element(truth, {}, apart)->world_from_sensor;
}

}  // namespace cairn::bench

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::print(stderr, "usage: object_bench DETECTOR DATA [time|boxes|light|rules|index|places|IMAGE]...\n");
    return 2;
  }
  cv::setNumThreads(0);
  try {
    cairn::bench::run(cairn::Detector(cairn::read_file(argv[1])), argv[2], {argv + 3, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "object_bench: {}\n", error.what());
    return 2;
  }
}
