#pragma once

#include <optional>

#include "ascendc/core_context.h"
#include "diag/site.h"
#include "isa/cube_load.h"
#include "isa/transfer.h"

namespace aicsim::api {

// From SetLoopModePara: two more loops around a copy's bursts.
struct CopyLoops {
  Walk inner;
  Walk outer;
  SiteId set_at = SiteId::Unknown;
};

// The core's registers that shape transfers.
struct DmaModes {
  Atomic atomic;  // for every store to GM
  SiteId atomic_set_at = SiteId::Unknown;
  std::optional<uint64_t> pad_bits;   // from SetPadValue
  std::optional<CopyLoops> loops_in;  // from GM to UB
  std::optional<CopyLoops> loops_out;
  uint16_t scalar_atomic_type = 0;  // from SetStoreAtomicConfig
};

inline DmaModes& dma_modes() { return core().state<DmaModes>(); }

}  // namespace aicsim::api
