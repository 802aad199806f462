// Synchronisation between cores, for use inside other Ascend C calls.
#pragma once

#include <string_view>

namespace aicsim::api {

// Runs the hardware SyncAll among the vector cores, as a step of another call.
void meet_vector_cores();
// At the end of a kernel, warns if WaitPreBlock and NotifyNextBlock were not called equally often.
void check_block_order_pairs();

// Records that a library call such as "SyncAll" uses `count` cross-core flag ids from `first` on, and warns
// if the kernel uses one of them too. An empty `library` stands for the kernel itself.
void claim_cross_core_ids(std::string_view library, int first, int count);

}  // namespace aicsim::api
