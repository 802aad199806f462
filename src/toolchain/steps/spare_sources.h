// Chooses, as a linker does from a static library, which spare sources of an operator's host code to build.
#pragma once

#include "diag/finding.h"
#include "toolchain/steps/build_context.h"

namespace aicsim {

// The spare sources that do not compile, each with the cause.
using UnbuiltSources = std::map<std::string, Finding>;

// Adds to `units`, and to the manifest, the spare sources that the operator has a use for.
UnbuiltSources add_spare_sources(BuildContext& build, std::vector<CompiledSource>& units);

}  // namespace aicsim
