// The special registers in which vector instructions leave results, and where each lies in Space::Spr.
#pragma once

#include "isa/address.h"

namespace aicsim {

struct SpecialRegister {
  Address address;
  Bytes size;

  constexpr SpecialRegister(int64_t offset, int64_t bytes)
      : address{.space = Space::Spr, .offset = offset}, size{bytes} {}

  // The vector pipe keeps its updates of a register in order. Like atomics, they need no barrier.
  [[nodiscard]] constexpr Access update() const { return {AccessKind::Atomic, address, size}; }
};

inline constexpr SpecialRegister kCompareMask{0, 16};    // A bit per lane, or what SetCmpMask put there.
inline constexpr SpecialRegister kKeptCount{32, 8};      // How many elements the last GatherMask kept.
inline constexpr SpecialRegister kRepeatSum{64, 8};      // The total of the last WholeReduceSum.
inline constexpr SpecialRegister kExtremeValue{96, 8};   // The extreme of the last WholeReduceMax or Min.
inline constexpr SpecialRegister kExtremeIndex{104, 8};  // The lane of kExtremeValue, counted across repeats.
inline constexpr SpecialRegister kMergedCounts{128, 8};  // Per list, a 16-bit count of records MrgSort took.
inline constexpr SpecialRegister kSqueezedBytes{160, 8};  // AR: the bytes stored after Reg::Squeeze so far.

static_assert(kSqueezedBytes.address.offset + kSqueezedBytes.size.count <= kSprBytes.count);

}  // namespace aicsim
