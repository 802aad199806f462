// What a launch says about SIMT, beyond its number of blocks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "diag/site.h"
#include "isa/units.h"

namespace aicsim {

struct SimtLaunch {
  std::optional<std::array<uint32_t, 3>> grid;
  std::optional<std::array<uint32_t, 3>> threads;
  std::optional<int> launch_bound;
  std::optional<Bytes> dynamic_ub;  // It is empty if the launch gives no size.
  SiteId site = SiteId::Unknown;    // The line of the <<<>>>.
};

}  // namespace aicsim
