// Precompiles the prelude, the header of ours that precedes every source, and keeps it in the cache.
#pragma once

#include "toolchain/steps/build_context.h"

namespace aicsim {

// Returns the path of the preprocessed prelude, beside which its precompiled form lies.
std::filesystem::path precompiled_prelude(BuildContext& build, const Arguments& language);

}  // namespace aicsim
