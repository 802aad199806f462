// Turns the nested loops of an address generator into accesses.
#pragma once

#include <initializer_list>

#include "isa/address.h"

namespace aicsim {

// One loop of an address generator. Its stride may be negative or zero.
struct Axis {
  int64_t count = 1;
  Bytes stride;
};

// Appends exactly the bytes that nested loops touch when each step covers `length` bytes. Loops are merged
// where they can be: 4 steps of 32 bytes at a stride of 32 become one run of 128 bytes.
void add_strided(AccessKind kind, Address start, Bytes length, std::initializer_list<Axis> axes,
                 Accesses& out);

}  // namespace aicsim
