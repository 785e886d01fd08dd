#include "cairn/live/intake.h"

#include "cairn/bag/camera_setup.h"
#include "cairn/io/frame_builder.h"

namespace cairn::live {
namespace {

constexpr double kLongestCatchUp = 2;  // Seconds.
constexpr std::size_t kMostUnreadableNamed = 10;
constexpr std::size_t kMostMissedAtOnce = 1'000'000;

bag::Wire after_header(const Received& message) {
  bag::Wire wire(message.bytes.view, bag::Encoding::kCdr);
  bag::read_header(wire);
  return wire;
}

bag::StoredImage stored_image(const Received& message, const Tray& tray) {
  bag::Wire wire = after_header(message);
  return {tray.name.topic, message.bytes, bag::read_image(wire, tray.type)};
}

}  // namespace

Intake::Intake(Sensors sensors, Stream& stream, const Options& options)
    : sensors_(std::move(sensors)),
      stream_(stream),
      slice_(options.frames),
      colour_(needs_colour(options, sensors_.mode)) {
  for (const std::string& note : sensors_.notes) notes_.add(note);
  tell_notes();
}

bool Intake::step() {
  push_samples();
  Tray& firsts = *sensors_.first;
  if (firsts.waiting.empty() || done()) return false;
  const std::optional<Arrival> arrival = sensors_.second == nullptr
                                             ? Arrival{firsts.pop()}
                                             : take_pair(firsts, *sensors_.second, sensors_.tolerance);
  if (!arrival) return false;
  const bool alone = sensors_.second != nullptr && !arrival->second;
  if (alone && !pushed_) return true;  // The first frame shows the stream what kind of camera it is.

  if (next_frame_ > 0) count_missing(arrival->first.missed);
  if (firsts.unstamped) {
    notes_.add(fmt::format("{} has header stamps that are zero, so the times of arrival stand in for them",
                           firsts.name.topic));
  }
  if (!slice_.has(next_frame_++)) return true;
  alone_ += alone ? 1 : 0;
  push_frame(*arrival);
  catching_up_ &= !firsts.waiting.empty() && since_start_.seconds() < kLongestCatchUp;
  if (catching_up_) stream_.wait();
  if (missing_ > 0)
    notes_.add("some frames that were sent never arrive; raise net.core.rmem_max, or try --reliable");
  if (stream_.dropped() > missing_)
    notes_.add("frames come faster than they are tracked, so some are dropped");
  tell_notes();
  return true;
}

void Intake::push_samples() {
  for (Tray* tray : {sensors_.imu, sensors_.wheels}) {
    while (tray != nullptr && !tray->waiting.empty()) {
      const Received message = tray->pop();
      try {
        bag::Wire wire = after_header(message);
        if (tray == sensors_.wheels) {
          stream_.push(OdometrySample{message.stamp, bag::read_odometry(wire).odom_from_base});
        } else {
          ImuSample sample = bag::read_imu(wire);
          sample.stamp = message.stamp;
          stream_.push(sample);
        }
      } catch (const InputError& error) {
        skip(*tray, error);
      }
    }
  }
}

void Intake::count_missing(std::size_t frames) {
  for (std::size_t left = std::min(frames, kMostMissedAtOnce); left > 0; --left) {
    if (!slice_.has(next_frame_++)) continue;
    stream_.miss(1);
    ++missing_;
  }
}

Images Intake::images_of(const Arrival& arrival) const {
  Images images{arrival.first.stamp};
  if (arrival.second) images.depth_stamp = arrival.second->stamp;
  images.decode = [first = stored_image(arrival.first, *sensors_.first),
                   second =
                       arrival.second ? stored_image(*arrival.second, *sensors_.second) : bag::StoredImage{},
                   colour = colour_, stereo = sensors_.mode == CameraMode::kStereo](Images& out) {
    out.first = first.decode(colour);
    (stereo ? out.right : out.depth) = second.decode(false);
  };
  return images;
}

// An error from the stream is the job's, and ends it. One from a message costs only the frame.
void Intake::push_frame(const Arrival& arrival) {
  const Tray& tray = *sensors_.first;
  std::variant<Scan, Images> frame;
  try {
    if (tray.of_scans()) {
      bag::Wire wire = after_header(arrival.first);
      frame = decode_cloud(bag::read_cloud(wire, tray.type), arrival.first.stamp, notes_);
    } else {
      frame = images_of(arrival);
    }
  } catch (const InputError& error) {
    skip(tray, error);
    if (!pushed_ && unreadable_ >= kMostUnreadableNamed)
      throw InputError("{}: {}; nor can the messages before it be read", tray.name.topic, error.what());
    return;
  }
  tell_notes();
  std::visit([&](auto& decoded) { stream_.push(std::move(decoded)); }, frame);
  pushed_ = true;
}

void Intake::skip(const Tray& tray, const InputError& error) {
  if (unreadable_++ < kMostUnreadableNamed)
    notes_.add(fmt::format("skipped a message of {}: {}", tray.name.topic, error.what()));
}

void Intake::tell_notes() {
  for (; told_ < notes_.lines().size(); ++told_) stream_.note(notes_.lines()[told_]);
}

void Intake::finish() {
  while (step()) continue;
  const auto count = [&](std::size_t number, std::string_view what) {
    if (number > 0) notes_.add(fmt::format("{}: {}", what, number));
  };
  count(missing_, "frames that were sent, but lost on the way");
  count(alone_, "images tracked alone, as no right or depth image was near in time");
  count(unreadable_, "messages skipped as unreadable");
  tell_notes();
}

}  // namespace cairn::live
