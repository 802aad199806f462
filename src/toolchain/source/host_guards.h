// The vendor's compiler makes two passes over a source, and only the device pass defines __NPU_ARCH__,
// __CCE_AICORE__ and __DAV_*. aicsim makes one pass, with them defined. So host code under such an #if may
// run here and be missing from the vendor's build.
#pragma once

#include <vector>

#include "diag/finding.h"
#include "toolchain/source/macro_use.h"
#include "toolchain/source/source_model.h"

namespace aicsim {

// Returns the #if blocks that test __NPU_ARCH__, __CCE_AICORE__ or __DAV_*.
std::vector<Conditional> device_conditionals(const SourceFiles& files);

// Tells whether the #if block holds a launch or host code. Only then are the two passes compared.
bool may_guard_host_code(const Conditional& conditional, const SourceModel& model);

// Finds the #if blocks whose host code differs. The models are one source with and without those macros.
std::vector<HostGuard> host_guards_in(const std::vector<Conditional>& conditionals, const SourceModel& ours,
                                      const SourceModel& host_pass);

Finding warning_of(const HostGuard& guard);

}  // namespace aicsim
