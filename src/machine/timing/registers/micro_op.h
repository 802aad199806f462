// One instruction of the vector unit within a vector function, reduced to what decides its time. A function's
// loops are unrolled, and its registers renamed, so an operand is the position of an earlier instruction.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "isa/reg/recording.h"

namespace aicsim {

// The part of the vector unit that runs an instruction.
enum class RegisterUnit : uint8_t {
  None,    // It only gives its sources' values another name, and takes no time.
  Simple,  // Arithmetic, logic, compares and casts, on any issue port.
  Slow,    // Exp, Ln, Sqrt and Div. Each port has a unit for them, which works on while the port is free.
  Reduce,  // These two share the one unit that moves values between lanes.
  Rearrange,
  Load,        // A contiguous load, on either of UB's two ports.
  SingleLoad,  // A strided load, a gather or a load of 512 bytes, which issue one at a time.
  Store,
  Barrier,
};

enum class RegisterFile : uint8_t { None, Vector, Mask };

using MicroOpIndex = uint32_t;
inline constexpr MicroOpIndex kNoMicroOp = UINT32_MAX;

struct MicroOp {
  RegisterUnit unit = RegisterUnit::None;
  RegisterFile result = RegisterFile::None;
  int32_t cycles = 1;  // For how long it keeps its unit.
  std::array<MicroOpIndex, 4> sources{kNoMicroOp, kNoMicroOp, kNoMicroOp, kNoMicroOp};
  bool starts_loop = false;
  UbUse use = UbUse::None;
  UbUses waits_for = 0;  // This and the next are a barrier's, as in RegOp.
  UbUses holds = 0;
  SiteId site = SiteId::Unknown;

  // An instruction has at most four sources: three registers and a mask.
  void add_source(MicroOpIndex source) {
    const auto unused = std::ranges::find(sources, kNoMicroOp);
    if (unused != sources.end()) *unused = source;
  }
};

using MicroOps = std::vector<MicroOp>;

}  // namespace aicsim
