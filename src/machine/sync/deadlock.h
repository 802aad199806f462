// Says who waits for what when a launch can go no further:
//   add.asc:41: error: deadlock: VECTOR of core0.veccore0 (and of 7 other cores) waits for flag MTE2_V id 0,
//   which nothing has set
#pragma once

#include "machine/core/pipes.h"

namespace aicsim {

// `blocks_not_started` is how many blocks still wait for a free core, and `ended_block` the first that ended.
Finding describe_deadlock(const Chip& chip, const GlobalMemory& memory, std::vector<Blocked> blocked,
                          const std::map<CoreId, Poll>& polls, int64_t blocks_not_started,
                          std::optional<int64_t> ended_block);

}  // namespace aicsim
