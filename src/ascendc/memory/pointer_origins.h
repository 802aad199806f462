// The buffers that a kernel's raw pointers came from. The compiler pass follows each pointer through the
// kernel's code, and calls the hooks below (toolchain/pass/pointer_origins.cpp).
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "isa/address.h"

namespace aicsim::api {

// Must be called whenever the kernel is given an address within this buffer.
void give_address_in(BufferId buffer);

// Returns the origins of the running call's pointers that have this value. With `x + 64` and `y` there are
// two. A pointer that the pass has lost track of gives BufferId::None.
boost::container::small_vector<BufferId, 2> origins_of(const volatile void* pointer);

}  // namespace aicsim::api

extern "C" {
// Returns the buffer of the address that the kernel has just been given.
aicsim::BufferId __aicsim_latest_origin();
// Precedes a call once for each of its pointers, in order.
void __aicsim_pass_pointer(uint32_t position, const void* pointer, aicsim::BufferId origin);
// Returns what the caller passed for a parameter, or BufferId::None.
aicsim::BufferId __aicsim_passed_origin(uint32_t position, const void* pointer);
}
