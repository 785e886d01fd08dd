#include "cairn/run/deblur_job.h"

#include <fmt/core.h>

#include "cairn/bag/open_input.h"
#include "cairn/blur/restorer.h"
#include "cairn/blur/score.h"
#include "cairn/core/error.h"
#include "cairn/core/stopwatch.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/run/pump.h"
#include "cairn/vision/patch.h"

namespace cairn {
namespace {

constexpr std::size_t kImagesInFlight = 6;

struct QueuedImage {
  Frame frame;
  GreyImage half;
  std::shared_ptr<QueuedImage> next;
};

// Takes the images in order.
class DeblurWriter {
 public:
  DeblurWriter(const Job& job, Restore which)
      : folder_(job.output), which_(which), table_(job.output / "scores.csv") {
    table_.append("frame,time,score,threshold,blurred,restored\n");
  }

  const FrameLog& add(const QueuedImage& image) {
    FrameLog& log = log_.frames.emplace_back();
    log.frame = image.frame.frame;
    log.stamp = image.frame.stamp;
    Stopwatch watch;
    log.blur = gauge_.judge(image.half);
    scoring_ += watch.lap();
    log.blur.restored = which_ == Restore::kAll || (which_ == Restore::kBlurred && log.blur.blurred());
    if (log.blur.restored) {
      const GreyImage restored =
          restorer_.restore(previous_, image.frame.grey, (image.next ? *image.next : image).frame.grey);
      restoring_ += watch.lap();
      write_file(folder_ / fmt::format("{:06}.png", log.frame), encode_png(restored));
    }
    previous_ = image.frame.grey;
    table_.append(fmt::format("{},{:.6f},{:.3f},{:.3f},{:d},{:d}\n", log.frame, to_seconds(log.stamp),
                              log.blur.score, log.blur.threshold, log.blur.blurred(), log.blur.restored));
    return log;
  }

  RunLog finish() {
    table_.close();
    table_.publish();
    log_.stages = {{"scoring", scoring_}, {"restoring", restoring_}};
    return std::move(log_);
  }

 private:
  std::filesystem::path folder_;
  Restore which_;
  StagedFile table_;
  BlurGauge gauge_;
  Restorer restorer_;
  GreyImage previous_;
  RunLog log_;
  double scoring_ = 0;
  double restoring_ = 0;
};

class SingleImage : public CameraRecording {
 public:
  explicit SingleImage(const std::filesystem::path& path) { frame_.grey = read_grey(path); }

  [[nodiscard]] const Rig& rig() const override { return rig_; }
  [[nodiscard]] std::size_t size() const override { return 1; }
  [[nodiscard]] std::vector<std::string> notes() const override { return {}; }
  std::optional<PendingFrame> next() override {
    if (std::exchange(given_, true)) return std::nullopt;
    return PendingFrame{.decode = [this] { return std::move(frame_); }};
  }

 private:
  Rig rig_;
  Frame frame_;
  bool given_ = false;
};

std::unique_ptr<CameraRecording> open_images(const Job& job) {
  if (is_image_file(job.input)) return std::make_unique<SingleImage>(job.input);
  Options options = job.options;
  options.mode = "deepvo";  // One camera, with no need of a calibration.
  options.dense = false;
  return std::get<std::unique_ptr<CameraRecording>>(open_input(job.input, options));
}

}  // namespace

RunLog run_deblur(const Job& job, Restore which, Observer& observer) {
  std::error_code error;
  if (job.output.empty()) throw InputError("the output folder's name is empty; give one with -o");
  if (std::filesystem::exists(job.output, error) && !std::filesystem::is_empty(job.output, error))
    throw InputError("{}: is not empty; give a new or empty folder", job.output.string());
  const std::unique_ptr<CameraRecording> recording = open_images(job);
  DeblurWriter writer(job, which);
  std::shared_ptr<QueuedImage> newest;
  pump(*recording, kImagesInFlight, observer, [&](PendingFrame pending, bool follows) {
    const auto image = std::make_shared<QueuedImage>();
    if (follows) newest->next = image;
    newest = image;
    const auto prepare = [image, decode = std::move(pending.decode)] {
      image->frame = decode();
      image->half = std::move(make_pyramid(image->frame.grey)[1]);
    };
    return Work{.prepare = prepare,
                .use = [&writer, image]() -> const FrameLog& { return writer.add(*image); },
                .needs_next = true};
  });
  return writer.finish();
}

}  // namespace cairn
