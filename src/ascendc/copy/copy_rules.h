// Checks of where a strided copy's bytes land: whether it writes a byte twice, and whether it passes the end
// of its tensor. A chip runs such a copy without complaint, so aicsim runs it too, and warns.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "aicsim/memory/global_tensor.h"
#include "ascendc/core/checks.h"
#include "isa/strided.h"

namespace aicsim::api {

// Nested loops, each with a count and a stride, that repeat one contiguous run of bytes.
using Loops = std::initializer_list<Axis>;

// Warns unless a GM address is a multiple of 32 bytes. `when` is a phrase such as "for an NZ result".
void expect_block_aligned(std::string_view api, Address address, std::string_view when);

// Returns whether each loop steps past all that the loops with smaller strides cover.
bool is_nested(Bytes length, Loops loops);
// Warns if the call writes some byte twice, since a chip may keep either value. `length` is that of one run,
// and `strides` names the parameters that place the runs.
void expect_no_overlap(std::string_view api, std::string_view strides, Bytes length, Loops loops);

// Returns the distance from the start of the first run to the end of the highest.
inline Bytes reach_of(Bytes length, Loops loops) {
  for (const Axis& loop : loops) {
    if (loop.count == 0) return {};
    if (loop.stride.count > 0) length += loop.stride * (loop.count - 1);
  }
  return length;
}

[[gnu::cold]] void note_overrun(std::string_view api, const GlobalView& tensor, uint64_t elements);

// Adds a note if a call's `reach` passes the size given to SetGlobalBuffer. That is no error while it stays
// inside the allocation, but a framework keeps other tensors in the same allocation.
inline void check_stated_size(std::string_view api, const GlobalView* tensor, Bytes reach) {
  if (tensor == nullptr || tensor->elements == 0 || reach.count == 0) return;
  const uint64_t stated = std::min<uint64_t>(stated_elements(*tensor), uint64_t{1} << 48);
  if (static_cast<uint64_t>(reach.count - 1) * 8 >= stated * element_bits(*tensor))
    note_overrun(api, *tensor, divide_up(reach.count * 8, element_bits(*tensor)));
}

}  // namespace aicsim::api
