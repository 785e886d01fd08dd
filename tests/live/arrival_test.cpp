#include <gmock/gmock.h>

#include "cairn/live/pairing.h"

namespace cairn::live {
namespace {

using namespace std::chrono_literals;

Tray tray_of(std::initializer_list<Stamp> stamps) {
  Tray tray{.name = {}, .type = bag::Type::kImage, .room = 64};
  for (const Stamp stamp : stamps) tray.waiting.push_back({stamp, {}});
  return tray;
}

TEST(Pairing, WaitsWhileANearerPartnerMayCome) {
  Tray colour = tray_of({100ms});
  Tray depth = tray_of({82ms});
  EXPECT_FALSE(take_pair(colour, depth, 20ms));
  depth.waiting.push_back({115ms, {}});
  EXPECT_EQ(take_pair(colour, depth, 20ms).value().second.value().stamp, 115ms);
}

TEST(Pairing, GivesAFrameAloneOnceItsPartnerIsOvertakenOrLongOverdue) {
  Tray left = tray_of({100ms, 200ms});
  Tray right = tray_of({200ms});
  EXPECT_FALSE(take_pair(left, right, 5ms).value().second);
  EXPECT_TRUE(take_pair(left, right, 5ms).value().second);
  left = tray_of({300ms, 400ms, 500ms, 600ms, 700ms, 800ms, 900ms, 1000ms});
  EXPECT_FALSE(take_pair(left, right, 5ms).value().second);
  EXPECT_FALSE(take_pair(left, right, 5ms));
}

TEST(Pairing, FollowsAClockThatJumpsBack) {
  Tray left = tray_of({1s});
  Tray right = tray_of({60s});
  EXPECT_FALSE(take_pair(left, right, 5ms));
  right.waiting.push_back({1s, {}});
  EXPECT_TRUE(take_pair(left, right, 5ms).value().second);
}

TEST(Tray, KeepsTheNewestWithinItsBytesAndStampsByArrivalWhereTheHeaderHasNone) {
  const bag::Bytes message = bag::Bytes::allocate(10 * kMebibyte);
  std::fill_n(message.buffer.get(), 16, 0);
  Tray tray = tray_of({});
  for (int i = 1; i <= 10; ++i) tray.add({message, 1}, 1s * i);
  EXPECT_EQ(tray.waiting.front().missed, 2 * 7 + 1);
  EXPECT_EQ(tray.pop().stamp, 8s);
  EXPECT_TRUE(tray.unstamped);
}

}  // namespace
}  // namespace cairn::live
