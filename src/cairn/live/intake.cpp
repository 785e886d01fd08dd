#include "cairn/live/intake.h"

#include "cairn/bag/camera_setup.h"

namespace cairn::live {
namespace {

constexpr double kLongestCatchUp = 2;  // Seconds.
constexpr std::size_t kMostUnreadableNamed = 10;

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
    : sensors_(std::move(sensors)), stream_(stream), slice_(options.frames), colour_(options.dense) {
  for (const std::string& note : sensors_.notes) notes_.add(note);
  sensors_.first->overflowed = 0;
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

  count_missing(arrival->first.stamp);
  if (!slice_.has(next_frame_++)) return true;
  alone_ += alone ? 1 : 0;
  push_frame(*arrival);
  catching_up_ &= !firsts.waiting.empty() && since_start_.seconds() < kLongestCatchUp;
  if (catching_up_) stream_.wait();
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

// Times of arrival are too uneven to judge by.
void Intake::count_missing(Stamp stamp) {
  Tray& firsts = *sensors_.first;
  const std::size_t gap = firsts.unstamped ? 0 : gaps_.missing_before(stamp);
  for (std::size_t left = std::max(gap, std::exchange(firsts.overflowed, 0)); left > 0; --left) {
    if (!slice_.has(next_frame_++)) continue;
    stream_.miss(1);
    ++missing_;
  }
  if (firsts.unstamped) {
    notes_.add(fmt::format("{} has header stamps that are zero, so the times of arrival stand in for them",
                           firsts.name.topic));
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
  count(missing_, "frames that never arrived, judging by the stamps");
  count(alone_, "images tracked alone, as no right or depth image was near in time");
  count(unreadable_, "messages skipped as unreadable");
  tell_notes();
}

}  // namespace cairn::live
