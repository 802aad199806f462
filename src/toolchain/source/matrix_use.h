// The vendor's compiler infers a kernel's kind from the code that the kernel runs. A library's kernels often
// share a header that has matrix code, so the source as a whole says little about any one of them.
#pragma once

#include "toolchain/source/source_model.h"

namespace aicsim {

// Follows names from the kernel's body through the user's declarations, and tells whether that leads to a
// call that needs a cube core. A class counts whole, and so do all the overloads of a name.
bool may_reach_matrix_code(const SourceModel& model, const KernelDefinition& kernel);

}  // namespace aicsim
