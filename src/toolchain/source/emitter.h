// Rewrites an Ascend C source as plain C++: kernel definitions and <<<...>>> launches become calls into the
// simulator. Every token of the user's stays on its line.
#pragma once

#include <string>

#include "toolchain/source/build_plan.h"

namespace aicsim {

// `model` is the parsed source, `source` its index in plan.sources, and `image` the kind of core it is for.
std::string emit(const SourceModel& model, const BuildPlan& plan, size_t source, CoreImage image);

}  // namespace aicsim
