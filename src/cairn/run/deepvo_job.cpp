#include "cairn/run/deepvo_job.h"

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/in_file.h"
#include "cairn/nn/shipped.h"

namespace cairn {

std::optional<Odometer> open_odometer(const Job& job, const Rig& rig) {
  const std::string& model = job.options.deepvo;
  if (job.options.mode == "deepvo") {
    if (!job.map.empty()) throw InputError("--mode deepvo cannot use a map; use --mode mono");
    if (model == "off") throw InputError("--mode deepvo needs the network; leave out --deepvo off");
  }
  if (rig.mode != CameraMode::kMono || !job.map.empty() || model == "off") return std::nullopt;
  if (model == "auto") return Odometer(rig.camera, shipped_model("deepvo"));
  if (std::error_code absent; !std::filesystem::exists(model, absent))
    throw InputError("--deepvo is '{}', but must be auto, off or an ONNX file that exists", model);
  const std::string onnx = read_file(model);
  return in_file(model, [&] { return Odometer(rig.camera, onnx); });
}

}  // namespace cairn
