// TSCM is the part of a cube core's L1 that its vector cores fill with Matmul's inputs. It grows down from
// the end of L1, and Matmul works in what is left.
#pragma once

#include <functional>

#include "aicsim/copy/data_copy.h"
#include "isa/units.h"

namespace aicsim::api::mm {

// Allocates a TSCM buffer in a mix kernel. Each vector core gets its own copy, unless `is_block_wide` is set.
// The cube core is given vector core 0's.
LocalView take_tscm(Bytes size, bool is_block_wide);
void release_tscm();
Bytes tscm_taken();

// A vector core has no path from GM to L1, so it asks the cube core that serves it to make such a copy.
bool is_load_for_cube(CopyOperand dst, CopyOperand src);
void load_by_cube(std::function<void()> copy);

}  // namespace aicsim::api::mm
