// The checkers: observers that follow a run and report faults in the kernel or in its host program.
#pragma once

#include "analysis/check_context.h"

namespace aicsim {

// Makes all the checkers, which must be attached to the device in the order given. Bounds, alignment and
// deadlocks are not among them, because the machine itself always checks those.
std::vector<std::unique_ptr<Observer>> make_checkers(CheckContext& context);

}  // namespace aicsim
