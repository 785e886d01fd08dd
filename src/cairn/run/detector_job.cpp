#include "cairn/run/detector_job.h"

#include "cairn/io/file.h"
#include "cairn/io/in_file.h"
#include "cairn/objects/detector.h"

namespace cairn {

std::optional<Spotter> open_detector(const Options& options) {
  if (options.detector.empty()) return std::nullopt;
  const std::string onnx = read_file(options.detector);
  const Detector detector = in_file(options.detector, [&] { return Detector(onnx); });
  return Spotter{detector.classes(), [detector](const Frame& frame) {
                   return frame.colour.empty() ? detector.detect(frame.grey) : detector.detect(frame.colour);
                 }};
}

}  // namespace cairn
