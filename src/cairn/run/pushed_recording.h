#pragma once

#include "cairn/run/frame_queue.h"

namespace cairn {

/// Thrown by reading, to end a job whose stream was dropped and that has no files to write.
struct Abandoned : std::exception {};

/// Waits for the first frame, which decides the kind. Keeps references to all three arguments.
AnyRecording open_pushed(FrameQueue& queue, const StreamSetup& setup, const Job& job);

}  // namespace cairn
