#pragma once

#include <deque>

#include "cairn/bag/messages.h"
#include "cairn/io/stamp_order.h"
#include "cairn/io/time_span.h"

namespace cairn::bag {

/// A message that was read, positioned after its header.
struct Opened {
  Opened(const Message& message, const Topic& topic)
      : bytes(message.read(kWholeMessage)), wire(bytes.view, topic.encoding), header(read_header(wire)) {}

  Bytes bytes;
  Wire wire;
  Header header;
};

struct Stamped {
  std::size_t index = 0;  ///< On its topic, from 0.
  Stamp stamp{};
  bool stray = false;     ///< Its stamp is repeated or out of order.
  std::size_t jumps = 0;  ///< How often the clock has jumped back so far.
  Message message;
};

/// The messages of a topic whose type has a header, each with the stamp to use for it.
class TopicStream {
 public:
  /// `item` is what the notes call a message.
  TopicStream(Bag& bag, const Topic& topic, Notes& notes, std::string item = "frame");

  std::optional<Stamped> next();

  /// Notes the totals. The last message does that too.
  void finish() { order_.finish(*notes_); }

  /// From the first stamps to the last message's, without reading those between. Call it before `next`.
  TimeSpan times();

 private:
  std::optional<Stamp> header_stamp(const Message& message) const;
  Stamp choose_stamp(std::optional<Stamp> header, Stamp recorded);

  Bag* bag_;
  const Topic* topic_;
  Notes* notes_;
  Cursor cursor_;
  StampOrder order_;
  std::deque<Stamped> ahead_;
  std::size_t count_ = 0;
  std::size_t jumps_ = 0;
  Stamp last_ = Stamp::min();
  Stamp frozen_{};              ///< A stamp that the first messages all share, which is as good as none.
  Stamp header_from_record_{};  ///< The offset between the two clocks, when last seen.
};

/// What `use` makes of the first message that it does not refuse. Refuses a topic that starts with ten bad
/// ones.
template <typename Use>
auto from_first_message(Bag& bag, const Topic& topic, const Use& use) {
  constexpr int kTries = 10;
  std::string cause = "it cannot be read";
  const Cursor cursor = bag.read(topic);
  for (int i = 0; i < kTries; ++i) {
    const std::optional<Message> message = cursor();
    if (!message) break;
    try {
      Opened opened(*message, topic);
      return use(opened);
    } catch (const InputError& error) {
      if (i == 0) cause = error.what();
    }
  }
  throw InputError("{}: {}, message 0: {}", bag.name(), topic.name, cause);
}

/// The frame that the topic's first message names; empty if that cannot be read.
std::string frame_of(Bag& bag, const Topic& topic);

}  // namespace cairn::bag
