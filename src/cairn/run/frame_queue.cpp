#include "cairn/run/frame_queue.h"

#include <fmt/core.h>

namespace cairn {
namespace {

// A sweep ends about when the next begins, so its last sample may follow one more frame.
constexpr std::size_t kMostFramesHeld = 2;
constexpr std::size_t kMostLiveSamples = 20'000;
constexpr Stamp kShortestClockJump = std::chrono::seconds(1);

std::optional<std::string> name_of(const std::optional<Mount>& mount) {
  return mount ? std::optional(mount->name) : std::nullopt;
}

}  // namespace

template <typename Sample>
std::optional<Sample> FrameQueue::Lane<Sample>::take() {
  if (pushed - samples.size() >= readable) return std::nullopt;
  Sample sample = samples.front();
  samples.pop_front();
  return sample;
}

template <typename Sample>
void FrameQueue::push_sample(Lane<Sample>& lane, const Sample& sample) {
  const std::lock_guard lock(mutex_);
  if (!lane.name || closed_ || ended_) return;
  if (setup_.live && lane.samples.size() == kMostLiveSamples) lane.samples.pop_front();
  lane.samples.push_back(sample);
  ++lane.pushed;
  lane.newest = sample.stamp;
  release(false);
}

template <typename Done>
void FrameQueue::block(std::unique_lock<std::mutex>& lock, const Done& done) {
  const auto over = [&] { return ended_ || done(); };
  if (!setup_.while_blocked) return to_pushers_.wait(lock, over);
  while (!to_pushers_.wait_for(lock, kWhileBlockedEvery, over)) {
    lock.unlock();
    setup_.while_blocked();
    lock.lock();
  }
}

FrameQueue::FrameQueue(const StreamSetup& setup)
    : setup_(setup), imu_{name_of(setup.imu)}, wheels_{name_of(setup.wheels)} {}

void FrameQueue::push(PushedFrame frame) {
  const std::size_t capacity = std::max<std::size_t>(setup_.capacity, 1);
  std::unique_lock lock(mutex_);
  if (!setup_.live) block(lock, [&] { return released_ < capacity; });
  if (closed_ || ended_) return;
  frame.number = count_++;
  if (last_ && frame.stamp <= *last_ && frame.stamp >= *last_ - kShortestClockJump) {
    ++strays_;
    return;
  }
  if (last_ && frame.stamp < *last_) notes_.add("the clock jumps back");
  last_ = frame.stamp;
  entries_.push_back({std::move(frame), Clock::now() + setup_.patience});
  release(false);
  for (; setup_.live && released_ > capacity; --released_, ++dropped_) entries_.pop_front();
  if (setup_.live) to_reader_.notify_one();  // It has a deadline to keep.
}

void FrameQueue::push(const ImuSample& sample) { push_sample(imu_, sample); }
void FrameQueue::push(const OdometrySample& sample) { push_sample(wheels_, sample); }

void FrameQueue::miss(std::size_t frames) {
  const std::lock_guard lock(mutex_);
  count_ += frames;
  dropped_ += frames;
}

void FrameQueue::release(bool all) {
  for (; released_ < entries_.size(); ++released_) {
    Entry& entry = entries_[released_];
    const bool by_imu = imu_.covers(entry.frame.end);
    const bool by_wheels = wheels_.covers(entry.frame.end);
    const bool overdue =
        entries_.size() - released_ > kMostFramesHeld || (setup_.live && Clock::now() >= entry.deadline);
    if (!(by_imu && by_wheels) && !overdue && !all) return;
    imu_.frames_uncovered += by_imu ? 0 : 1;
    wheels_.frames_uncovered += by_wheels ? 0 : 1;
    entry.imu_pushed = imu_.pushed;
    entry.wheels_pushed = wheels_.pushed;
    to_reader_.notify_one();
  }
}

void FrameQueue::wait() {
  std::unique_lock lock(mutex_);
  release(true);
  block(lock, [&] { return idle_ && released_ == 0; });
}

void FrameQueue::close(bool discard) {
  const std::lock_guard lock(mutex_);
  if (discard) {
    entries_.clear();
    released_ = 0;
    discarded_ = true;
  }
  if (!std::exchange(closed_, true)) {
    release(true);
    if (strays_ > 0)
      notes_.add(fmt::format("frames dropped for a repeated or out-of-order stamp: {}", strays_));
    if (dropped_ > 0)
      notes_.add(fmt::format("frames dropped for lack of time, or never received: {}", dropped_));
    const auto tell = [&](const auto& lane) {
      if (lane.frames_uncovered <= kMostFramesHeld) return;
      notes_.add(
          fmt::format("{} frames were tracked before {} had a sample from after their end; check its clock",
                      lane.frames_uncovered, *lane.name));
    };
    tell(imu_);
    tell(wheels_);
  }
  to_reader_.notify_one();
}

void FrameQueue::wait_for_end() {
  std::unique_lock lock(mutex_);
  block(lock, [] { return false; });
}

bool FrameQueue::wait_for_frame() {
  std::unique_lock lock(mutex_);
  idle_ = true;
  to_pushers_.notify_all();
  while (released_ == 0 && !closed_) {
    if (setup_.live && !entries_.empty()) {
      to_reader_.wait_until(lock, Clock::time_point(entries_.front().deadline));
    } else {
      to_reader_.wait(lock);
    }
    release(false);
  }
  idle_ = false;
  return released_ > 0;
}

std::optional<PushedFrame> FrameQueue::take() {
  const std::lock_guard lock(mutex_);
  if (released_ == 0) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  --released_;
  imu_.readable = entry.imu_pushed;
  wheels_.readable = entry.wheels_pushed;
  to_pushers_.notify_all();
  return std::move(entry.frame);
}

std::optional<ImuSample> FrameQueue::take_imu() {
  const std::lock_guard lock(mutex_);
  return imu_.take();
}

std::optional<OdometrySample> FrameQueue::take_wheels() {
  const std::lock_guard lock(mutex_);
  return wheels_.take();
}

void FrameQueue::end() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  to_pushers_.notify_all();
}

void FrameQueue::note(std::string text) {
  const std::lock_guard lock(mutex_);
  notes_.add(std::move(text));
}

std::vector<std::string> FrameQueue::notes() const {
  const std::lock_guard lock(mutex_);
  return notes_.lines();
}

FrameQueue::State FrameQueue::state() const {
  const std::lock_guard lock(mutex_);
  return {count_, dropped_, discarded_, ended_};
}

}  // namespace cairn
