#include "cairn/live/inbox.h"

#include "cairn/bag/messages.h"

namespace cairn::live {
namespace {

constexpr std::size_t kMostWaitingFrames = 64;
constexpr std::size_t kMostWaitingSamples = 2000;
constexpr std::size_t kMostWaitingBytes = 32 * kMebibyte;
constexpr std::size_t kFewestWaiting = 2;
constexpr int kSampleDepth = 1000;  // Enough for the seconds that loading a map may take.

net::Quality quality_for(const Tray& tray, const net::Offer& offer, bool reliable) {
  if (tray.of_frames()) return {.reliable = reliable && offer.quality.reliable};
  const bool sent_once = tray.of_static_transforms() || tray.type == bag::Type::kCameraInfo;
  const bool latched = sent_once && offer.quality.latched;
  return {.reliable = latched && offer.quality.reliable, .latched = latched, .depth = kSampleDepth};
}

}  // namespace

void Tray::add(net::Delivery delivery, Stamp arrived) {
  Stamp stamp = arrived;
  if (type != bag::Type::kTransforms) {
    try {
      bag::Wire wire(delivery.bytes.view, bag::Encoding::kCdr);
      const Stamp stated = bag::read_stamp(wire);
      unstamped |= stated == Stamp{};
      if (stated != Stamp{}) stamp = stated;
    } catch (const InputError&) {
      // Whoever reads the rest of it reports that.
    }
  }
  room = std::clamp(kMostWaitingBytes / (delivery.bytes.view.size() + 1), kFewestWaiting,
                    of_frames() ? kMostWaitingFrames : kMostWaitingSamples);
  waiting.push_back({stamp, std::move(delivery.bytes), delivery.missed});
  while (waiting.size() > room) {
    const std::size_t gone = pop().missed + 1;
    waiting.front().missed += gone;
  }
}

Received Tray::pop() {
  Received oldest = std::move(waiting.front());
  waiting.pop_front();
  return oldest;
}

// A subscription hears only the publishers that offer all that it asks for, so a weaker one renews it.
bool Inbox::consider(const net::Offer& offer) {
  Tray tray{offer.name, bag::type_named(offer.name.type)};
  const net::Quality asked = quality_for(tray, offer, reliable_);
  if (const auto known = slots_.find(offer.name); known != slots_.end()) {
    net::Quality& quality = known->second.quality;
    if (quality.reliable > asked.reliable || quality.latched > asked.latched) {
      quality.reliable &= asked.reliable;
      quality.latched &= asked.latched;
      known->second.subscription = participant_.subscribe(offer.name, quality);
    }
    return true;
  }
  if (tray.type == bag::Type::kOther || slots_.size() == kMostTopics || !wanted_(tray, offer)) return false;
  slots_.emplace(offer.name, Slot{std::move(tray), asked, participant_.subscribe(offer.name, asked)});
  return true;
}

bool Inbox::collect(std::chrono::milliseconds patience) {
  participant_.wait(patience);
  const Stamp now = std::chrono::system_clock::now().time_since_epoch();
  for (auto& [name, slot] : slots_) {
    for (int left = slot.quality.depth; left > 0; --left) {
      std::optional<net::Delivery> delivery = slot.subscription->take();
      if (!delivery) break;
      slot.tray.add(std::move(*delivery), now);
    }
  }
  bool news = false;
  for (const net::Offer& offer : participant_.new_offers()) news |= consider(offer);
  return news;
}

void Inbox::keep_only(const std::vector<Tray*>& kept) {
  std::erase_if(slots_, [&](const auto& entry) {
    const Tray& tray = entry.second.tray;
    return tray.type != bag::Type::kTransforms && std::ranges::count(kept, &tray) == 0;
  });
  wanted_ = [before = std::move(wanted_)](const Tray& tray, const net::Offer& offer) {
    return tray.type == bag::Type::kTransforms && before(tray, offer);
  };
}

std::vector<Tray*> Inbox::trays() {
  std::vector<Tray*> all;
  for (auto& [name, slot] : slots_) all.push_back(&slot.tray);
  return all;
}

}  // namespace cairn::live
