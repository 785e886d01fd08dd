#include "cairn/bag/topic_stream.h"

#include <utility>

namespace cairn::bag {
namespace {

// A first stamp of 0 is meant if the next one follows this soon.
constexpr Stamp kSoonAfterZero = std::chrono::seconds(10);

}  // namespace

TopicStream::TopicStream(Bag& bag, const Topic& topic, Notes& notes, std::string item)
    : bag_(&bag), topic_(&topic), notes_(&notes), cursor_(bag.read(topic)), order_(std::move(item)) {
  std::vector<std::optional<Stamp>> headers;
  while (ahead_.size() <= StampOrder::kLookAhead) {
    std::optional<Message> message = cursor_();
    if (!message) break;
    headers.push_back(header_stamp(*message));
    ahead_.push_back({.index = count_++, .message = std::move(*message)});
  }
  if (headers.size() > StampOrder::kLookAhead &&
      std::ranges::count(headers, headers[0]) == std::ssize(headers)) {
    frozen_ = headers[0].value_or(Stamp{});
  }
  for (std::size_t i = headers.size(); i-- > 0;) {
    if (headers[i].value_or(frozen_) != frozen_)
      header_from_record_ = *headers[i] - ahead_[i].message.recorded;
  }
  const bool from_zero =
      headers.size() > 1 && headers[0] == Stamp{} && headers[1] > Stamp{} && headers[1] < kSoonAfterZero;
  for (std::size_t i = from_zero ? 1 : 0; i < headers.size(); ++i) {
    ahead_[i].stamp = choose_stamp(headers[i], ahead_[i].message.recorded);
  }
}

// Nothing if the message is damaged, which whoever reads the rest of it will report.
std::optional<Stamp> TopicStream::header_stamp(const Message& message) const {
  try {
    const Bytes start = message.read(kStampBytes);
    Wire wire(start.view, topic_->encoding);
    return read_stamp(wire);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Stamp TopicStream::choose_stamp(std::optional<Stamp> header, Stamp recorded) {
  if (header && *header != Stamp{} && *header != frozen_) {
    header_from_record_ = *header - recorded;
    return *header;
  }
  if (header) {
    notes_->add(fmt::format("{} has header stamps that {}, so the times of recording stand in for them",
                            topic_->name, *header == Stamp{} ? "are zero" : "never change"));
  }
  return bounded_stamp((recorded + bounded_stamp(header_from_record_.count())).count());
}

std::optional<Stamped> TopicStream::next() {
  if (ahead_.empty()) return std::nullopt;
  std::array<Stamp, StampOrder::kLookAhead + 1> stamps{};
  std::ranges::transform(ahead_, stamps.begin(), &Stamped::stamp);
  Stamped current = std::move(ahead_.front());
  current.stray = order_.next_is_stray(std::span(stamps).first(ahead_.size()), *notes_);
  if (!current.stray && current.stamp < std::exchange(last_, current.stamp)) ++jumps_;
  current.jumps = jumps_;
  ahead_.pop_front();
  if (std::optional<Message> message = cursor_()) {
    const Stamp stamp = choose_stamp(header_stamp(*message), message->recorded);
    ahead_.push_back({.index = count_++, .stamp = stamp, .message = std::move(*message)});
  }
  if (ahead_.empty()) finish();
  return current;
}

TimeSpan TopicStream::times() {
  if (ahead_.empty()) throw InputError("{}: no message of {} can be read", bag_->name(), topic_->name);
  TimeSpan span;
  for (const Stamped& item : ahead_) span.include({item.stamp, item.stamp});
  if (count_ >= topic_->count) return span;
  if (const std::optional<Message> last = bag_->last(*topic_)) {
    const Stamp offset = header_from_record_;
    const Stamp stamp = choose_stamp(header_stamp(*last), last->recorded);
    header_from_record_ = offset;
    span.include({stamp, stamp});
  }
  return span;
}

std::string frame_of(Bag& bag, const Topic& topic) {
  try {
    return from_first_message(bag, topic, [](const Opened& opened) { return opened.header.frame; });
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace cairn::bag
