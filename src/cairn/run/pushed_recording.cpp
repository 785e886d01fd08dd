#include "cairn/run/pushed_recording.h"

#include "cairn/core/pose_text.h"
#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"

namespace cairn {
namespace {

constexpr int kMostUndecodableAtFirst = 20;

struct PushedSource {
  FrameQueue& queue;
  const StreamSetup& setup;
  const Job& job;
};

// What scans and images share. `Kind` is Recording or CameraRecording.
template <typename Kind>
class Pushed : public Kind {
 public:
  Pushed(const PushedSource& source, PushedFrame first) : source_(source), first_(std::move(first)) {}

  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t missed() const override { return source_.queue.state().dropped; }
  [[nodiscard]] bool live() const override { return source_.setup.live; }
  [[nodiscard]] std::vector<std::string> notes() const override { return source_.queue.notes(); }

  bool wait_for_more() override {
    if (source_.queue.wait_for_frame()) return true;
    const FrameQueue::State state = source_.queue.state();
    if (state.discarded && source_.job.output.empty()) throw Abandoned();
    size_ = state.count;
    return false;
  }

 protected:
  std::optional<PushedFrame> take() {
    std::optional<PushedFrame> frame = first_ ? std::exchange(first_, std::nullopt) : source_.queue.take();
    if (frame) size_ = frame->number + 1;
    return frame;
  }

  // The samples' clock cannot be judged from a first few, so no source is set aside.
  void add_sources(const std::optional<Pose>& calibrated_imu, Stamp imu_lead, Notes& notes) {
    const auto& [queue, setup, job] = source_;
    const Stamp now = first_->stamp;
    if (setup.imu) {
      std::optional<Pose> mounting = parse_pose(job.options.imu_pose);
      if (!mounting) mounting = calibrated_imu ? calibrated_imu : setup.imu->sensor_from_source;
      this->platform().add(MotionSource<ImuSample>{setup.imu->name,
                                                   mounting,
                                                   {now + imu_lead, now + imu_lead},
                                                   [this] { return source_.queue.take_imu(); },
                                                   imu_lead},
                           {now, now}, notes);
    }
    if (setup.wheels) {
      const std::optional<Pose> given = parse_pose(job.options.odometry_pose);
      this->platform().add(MotionSource<OdometrySample>{setup.wheels->name,
                                                        given ? given : setup.wheels->sensor_from_source,
                                                        {now, now},
                                                        [this] { return source_.queue.take_wheels(); }},
                           {now, now}, notes);
    }
    this->platform().set_frames(setup.sensor_from);
    for (const std::string& note : notes.lines()) queue.note(note);
  }

  [[nodiscard]] const PushedFrame& first() const { return *first_; }

 private:
  PushedSource source_;
  std::optional<PushedFrame> first_;
  std::size_t size_ = 0;
};

class PushedScans final : public Pushed<Recording> {
 public:
  PushedScans(const PushedSource& source, PushedFrame frame) : Pushed(source, std::move(frame)) {
    Notes found;
    add_sources({}, {}, found);
  }

  std::optional<Scan> next() override {
    std::optional<PushedFrame> frame = take();
    if (!frame) return std::nullopt;
    Scan& scan = std::get<Scan>(frame->data);
    scan.frame = frame->number;
    return std::move(scan);
  }
};

void decode_once(Images& images) {
  if (const auto decode = std::exchange(images.decode, nullptr)) decode(images);
  if (images.first.empty()) throw InputError("the image has no pixels");
}

class PushedImages final : public Pushed<CameraRecording> {
 public:
  PushedImages(const PushedSource& source, PushedFrame frame) : Pushed(source, std::move(frame)) {
    const auto& images = std::get<Images>(first().data);
    const Options& options = source.job.options;
    const CameraMode mode = choose_camera_mode(options, !images.depth.empty(), !images.right.empty());
    if (!source.setup.calibration && needs_calibration(options))
      throw InputError("{}: images need a calibration; give a camera, or the option calib", source.job.input);
    const Calibration calibration =
        source.setup.calibration.value_or(Calibration{.source = {}, .cameras = {{{.focal = {0, 0}}}}});
    const RawImage none;
    Notes found;
    builder_.emplace(mode, calibration, images.first,
                     mode == CameraMode::kMono   ? none
                     : mode == CameraMode::kRgbd ? images.depth
                                                 : images.right,
                     options, found);
    add_sources(builder_->camera_from_imu(), calibration.cameras[0].imu_time_shift, found);
  }

  [[nodiscard]] const Rig& rig() const override { return builder_->rig(); }

  std::optional<PendingFrame> next() override {
    std::optional<PushedFrame> frame = take();
    if (!frame) return std::nullopt;
    // Shared, since a std::function is copied on its way.
    const auto images = std::make_shared<Images>(std::move(std::get<Images>(frame->data)));
    return PendingFrame{frame->number, frame->stamp,
                        [this, images, number = frame->number] { return build(std::move(*images), number); }};
  }

 private:
  [[nodiscard]] Frame build(Images images, std::size_t number) const {
    Frame frame = in_file(fmt::format("frame {}", number), [&] {
      decode_once(images);
      return builder_->build(std::move(images.first),
                             std::move(rig().mode == CameraMode::kRgbd ? images.depth : images.right));
    });
    frame.frame = number;
    frame.stamp = images.stamp;
    frame.depth_stamp = images.depth_stamp.value_or(images.stamp);
    return frame;
  }

  std::optional<FrameBuilder> builder_;
};

}  // namespace

AnyRecording open_pushed(FrameQueue& queue, const StreamSetup& setup, const Job& job) {
  std::string failure = "no frame came";
  for (int tried = 0; tried < kMostUndecodableAtFirst && queue.wait_for_frame(); ++tried) {
    std::optional<PushedFrame> frame = queue.take();
    if (!frame) break;
    Images* images = std::get_if<Images>(&frame->data);
    if (images == nullptr)
      return std::make_unique<PushedScans>(PushedSource{queue, setup, job}, std::move(*frame));
    try {
      decode_once(*images);
    } catch (const InputError& error) {
      failure = fmt::format("frame {}: {}", frame->number, error.what());
      queue.note("skipped " + failure);
      continue;
    }
    return std::make_unique<PushedImages>(PushedSource{queue, setup, job}, std::move(*frame));
  }
  throw InputError("{}: {}", job.input, failure);
}

}  // namespace cairn
