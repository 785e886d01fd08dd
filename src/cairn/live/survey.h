#pragma once

#include "cairn/live/sensors.h"

namespace cairn::live {

/// The topics that may matter under `options`.
Inbox::Filter topics_wanted(const Options& options);

/// Listens until it can choose the sensors, and tells `observer` what it waits for. Their first messages stay
/// in their trays. Throws InputError if they never make sense, or if the observer stops it first.
Sensors survey(const std::string& name, Inbox& inbox, const Options& options, Observer& observer);

}  // namespace cairn::live
