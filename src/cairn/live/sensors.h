#pragma once

#include "cairn/bag/topic_choice.h"
#include "cairn/live/inbox.h"
#include "cairn/run/stream.h"

namespace cairn::live {

/// The topics to track with, and what their first messages say of them. Trays are null where there is none.
struct Sensors {
  Tray* first = nullptr;   ///< Scans, or the left, colour or only images.
  Tray* second = nullptr;  ///< Right or depth images.
  Tray* imu = nullptr;
  Tray* wheels = nullptr;
  CameraMode mode = CameraMode::kMono;
  Stamp tolerance{};    ///< Between the stamps of a pair.
  std::string frame{};  ///< That of `first`.
  StreamSetup setup{};
  std::vector<std::string> notes{};
};

/// Chooses as in a bag of the messages that wait in `trays`, and refuses as that would. `name` is for
/// messages.
Sensors choose_sensors(const std::string& name, const std::vector<Tray*>& trays, const Options& options);

}  // namespace cairn::live
