#pragma once

// Cairn's whole public interface; see docs/cpp.md.

#include "cairn/map.h"
#include "cairn/run.h"
#include "cairn/slam.h"
