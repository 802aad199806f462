// The scratch space in UB where a high-level call keeps its temporaries.
#pragma once

#include <algorithm>

#include "ascendc/highlevel/tiles.h"

namespace aicsim::api {

// The bytes of UB from `first` to just before `end`.
struct UbSpan {
  int64_t first = 0;
  int64_t end = 0;
};

constexpr bool overlap(UbSpan a, UbSpan b) { return std::max(a.first, b.first) < std::min(a.end, b.end); }
constexpr Bytes whole_blocks(int64_t bytes) { return {round_up(bytes, kBlockBytes)}; }

// Hands out temporaries one after another. A default Workspace has no memory, and only adds up their sizes.
struct Workspace {
  Address start;
  Bytes capacity;
  Bytes used;

  Address take(Bytes size) {
    used += size;
    return start + (used - size);
  }
  // Takes a tile whose rows each start on a block.
  Rows take(DType type, TileSize size) {
    const Rows rows = rows_at(start + used, type, aligned_pitch(size.columns, type));
    used += rows.repeat_stride * size.rows;
    return rows;
  }
  [[nodiscard]] UbSpan used_span() const { return {start.offset, start.offset + used.count}; }
};

// Returns the scratch that a `Layout` needs. A layout is a struct whose constructor takes a call's
// temporaries from the Workspace that is its first argument. The kernel's call builds the same struct on real
// memory, so the host's size functions cannot disagree with it.
template <class Layout, class... Args>
Bytes bytes_for(const Args&... args) {
  Workspace workspace;
  [[maybe_unused]] const Layout layout(workspace, args...);
  return workspace.used;
}

}  // namespace aicsim::api
