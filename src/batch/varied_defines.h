// Refuses a batch (the runs of a sweep or comparison) that varies a define to no effect, as when the name is
// misspelt. The runs would give equal results, and the user would conclude that the choice does not matter.
#pragma once

#include "batch/batch.h"

namespace aicsim {

// Throws a BadInput fault if all the values of a varied define give the same launch file and the same
// preprocessed text, for every program, every product and every choice of the other values. None of the
// user's code is run.
void require_varied_defines_act(const Batch& batch);

}  // namespace aicsim
