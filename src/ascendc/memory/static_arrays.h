// The arrays that a kernel declares in on-chip memory, as in `__ubuf__ float x[64]`. In each memory they lie
// one after another from offset 0, for the whole kernel. The compiler pass describes them and calls the two
// hooks below (toolchain/pass/static_arrays.cpp).
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/address.h"

namespace aicsim::api {

// Compiled plugins hold these, so the layout must not change.
struct StaticArray {
  static constexpr int64_t kDynamic = -1;  // The size of `extern __ubuf__ T x[]`, which follows all others.

  const char* label = nullptr;      // such as "static array 'x'"
  const char* qualifier = nullptr;  // such as "__ubuf__"
  int64_t bytes = 0;
  int64_t alignment = 1;
};

int64_t end_of_static_arrays(Space space);
bool is_in_array(Address address);

// Returns the offset from which a TPipe or a LocalMemAllocator hands out memory. Warns if arrays lie there.
int64_t start_of_buffers(Space space);

}  // namespace aicsim::api

extern "C" {
void __aicsim_lay_out_arrays(const aicsim::api::StaticArray* const* arrays, size_t count);
// Scalar code can reach only its own core's UB, so only that gives a real pointer. For any other memory the
// result is the bare offset, as on a chip.
void* __aicsim_array_address(const aicsim::api::StaticArray* array);
}
