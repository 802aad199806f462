// Scalar reads and writes with which an Ascend C call reaches the vector pipe's results, as ReduceMax does to
// find its index. They wait for the pipe whether or not --cce-auto-sync is on.
#pragma once

#include "ascendc/core/core_context.h"
#include "isa/special_registers.h"

namespace aicsim::api {

// Reads up to eight bytes, once the instructions that write them have ended.
inline uint64_t read_result(Address address, Bytes size, ScalarOrdering ordering = ScalarOrdering::Always) {
  uint64_t bits = 0;
  core().port.load(address, std::as_writable_bytes(std::span(&bits, 1)).first(size.count), ordering);
  return bits;
}

inline void write_result(Address address, Bytes size, uint64_t bits,
                         ScalarOrdering ordering = ScalarOrdering::Always) {
  core().port.store(address, std::as_bytes(std::span(&bits, 1)).first(size.count), ordering);
}

inline uint64_t read_register(const SpecialRegister& which) { return read_result(which.address, which.size); }

}  // namespace aicsim::api
