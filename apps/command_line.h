#pragma once

namespace cairn::app {

/// The whole program; returns its exit status. It sets signal handlers and the allocator's limits.
int command_line(int argc, const char* const* argv);

}  // namespace cairn::app
