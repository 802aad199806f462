// Stores to GM in an atomic mode, which the DMA and the Fixpipe share.
#pragma once

#include <cstddef>

#include "isa/transfer.h"

namespace aicsim {

// Copies the bytes or, in an atomic mode, combines each element with the one already at `dst`.
void store_bytes(const Atomic& atomic, std::byte* dst, const std::byte* src, Bytes size);

}  // namespace aicsim
