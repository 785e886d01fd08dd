#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstddef>

namespace cairn {

constexpr std::size_t chunk_count(std::size_t size, std::size_t chunk) { return (size + chunk - 1) / chunk; }

/// Calls `body(begin, end)` on fixed chunks of [0, size). The cuts do not depend on the number of threads, so
/// sums kept per chunk (`begin / chunk`) and added in order are repeatable. The caller takes on no other work
/// while it waits, such as decoding a later frame.
template <typename Body>
void for_each_chunk(std::size_t size, std::size_t chunk, const Body& body) {
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, chunk_count(size, chunk),
                      [&](std::size_t i) { body(i * chunk, std::min(size, (i + 1) * chunk)); });
  });
}

/// Calls `body(i)` for each i in [0, size), for bodies too short to be tasks of their own.
template <typename Body>
void for_each_index(std::size_t size, const Body& body) {
  for_each_chunk(size, 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace cairn
