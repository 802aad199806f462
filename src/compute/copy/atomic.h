// Stores to GM in an atomic mode, which the DMA and the Fixpipe share.
#pragma once

#include <cstddef>

#include "isa/transfer.h"
#include "isa/uncached.h"

namespace aicsim {

// What an atomic on one element leaves in memory, given the bits that were there.
uint64_t value_after(const UncachedAccess& access, uint64_t old);

// Copies the bytes or, in an atomic mode, combines each element with the one already at `dst`.
void store_bytes(const Atomic& atomic, std::byte* dst, const std::byte* src, Bytes size);

}  // namespace aicsim
