#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <variant>

#include "cairn/io/notes.h"
#include "cairn/run/stream.h"

namespace cairn {

struct PushedFrame {
  std::variant<Scan, Images> data;
  Stamp stamp{};
  Stamp end{};  ///< Samples are wanted up to here.
  std::size_t number = 0;
};

/// Carries a stream's frames and samples from the threads that push to the one that reads.
///
/// A frame can be read once it is released, and then comes with the samples pushed by that moment. Unless the
/// stream is live, only the order of the pushes decides that moment, so timing changes no result.
class FrameQueue {
 public:
  struct State {
    std::size_t count;  ///< Of all frames, dropped ones included.
    std::size_t dropped;
    bool discarded;
    bool ended;
  };

  /// Keeps a reference to `setup`.
  explicit FrameQueue(const StreamSetup& setup);

  /// For those who push. `wait` returns when the reader has done all frames, or has ended.
  void push(PushedFrame frame);
  void push(const ImuSample& sample);
  void push(const OdometrySample& sample);
  void miss(std::size_t frames);
  void wait();

  /// No more will be pushed. With `discard`, the frames that wait are not read either.
  void close(bool discard);
  void wait_for_end();

  /// For the reader. Only `wait_for_frame` blocks; it is false once the queue is closed and empty.
  bool wait_for_frame();
  std::optional<PushedFrame> take();
  std::optional<ImuSample> take_imu();
  std::optional<OdometrySample> take_wheels();
  void end();

  void note(std::string text);
  [[nodiscard]] std::vector<std::string> notes() const;
  [[nodiscard]] State state() const;

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Sample>
  struct Lane {
    std::optional<std::string> name;  ///< Unset if there is no such source.
    std::deque<Sample> samples{};
    std::size_t pushed = 0;
    std::size_t readable = 0;  ///< How many had been pushed when the frame being read was released.
    Stamp newest = Stamp::min();
    std::size_t frames_uncovered = 0;

    [[nodiscard]] bool covers(Stamp end) const { return !name || newest >= end; }
    std::optional<Sample> take();
  };
  struct Entry {
    PushedFrame frame;
    Clock::time_point deadline;
    std::size_t imu_pushed = 0;
    std::size_t wheels_pushed = 0;
  };

  template <typename Sample>
  void push_sample(Lane<Sample>& lane, const Sample& sample);
  template <typename Done>
  void block(std::unique_lock<std::mutex>& lock, const Done& done);
  void release(bool all);

  const StreamSetup& setup_;
  mutable std::mutex mutex_;
  std::condition_variable to_reader_;
  std::condition_variable to_pushers_;
  std::deque<Entry> entries_;
  std::size_t released_ = 0;  ///< The first so many entries.
  Lane<ImuSample> imu_;
  Lane<OdometrySample> wheels_;
  Notes notes_;
  std::optional<Stamp> last_;
  std::size_t count_ = 0;
  std::size_t dropped_ = 0;
  std::size_t strays_ = 0;
  bool idle_ = false;
  bool closed_ = false;
  bool discarded_ = false;
  bool ended_ = false;
};

}  // namespace cairn
