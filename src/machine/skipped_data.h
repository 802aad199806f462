// A run for timing alone. No instruction's time depends on its data, so transfers out of large allocations
// are skipped, and so is whatever is computed from them. This keeps track of the bytes that are wrong as a
// result, erring towards too many, so that scalar code is never steered by one.
#pragma once

#include <vector>

#include "isa/instr.h"
#include "memory/byte_ranges.h"
#include "memory/global_memory.h"
#include "memory/topology.h"

namespace aicsim {

class SkippedData {
 public:
  static constexpr Bytes kLargeAllocation{1 << 20};
  static constexpr Bytes kSmallTransfer{64};  // such as a flag in a large workspace

  SkippedData(Topology topology, const GlobalMemory& global)
      : topology_(topology), global_(global), on_chip_(topology.size()) {}

  // Whether the instruction, which is about to take effect, is to be left out.
  bool skips(CoreId core, const Instr& instr, const Accesses& accesses);

  // For scalar code. Throws if it would read a skipped byte.
  void on_scalar_access(CoreId core, const Access& access);

  bool is_skipped(CoreId core, const Access& access);
  [[nodiscard]] ByteRanges& in_gm() { return in_gm_; }

 private:
  ByteRanges& skipped_in(CoreId core, Space space);
  [[nodiscard]] bool is_bulk(const Access& access) const;

  Topology topology_;
  const GlobalMemory& global_;
  ByteRanges in_gm_;
  std::vector<PerSpace<ByteRanges>> on_chip_;  // by core
};

}  // namespace aicsim
