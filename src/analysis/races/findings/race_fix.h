// Works out which of two racing accesses was meant to come first, and words the synchronisation that would
// make it so. For example:
//   put SetFlag<HardEvent::V_MTE2> after k.asc:12 and WaitFlag<HardEvent::V_MTE2> before k.asc:10; also set
//   it once before the loop and wait for it once after
#pragma once

#include <functional>

#include "analysis/check_context.h"
#include "analysis/races/findings/program_log.h"
#include "analysis/races/polls.h"

namespace aicsim {

// Which access came first in this run is luck, so the intended order is taken from the program.
MissingOrder intended_order(const Race& race, const ProgramLog& program);

// Returns whether the fix for `fixed` would give the order `other` too. For example, a load that lacks its
// flag to the Add that reads it also races with the next pass's load. If the Add already signals back to the
// loads, adding the missing flag ends both races.
bool implies(const MissingOrder& fixed, const MissingOrder& other, const ProgramLog& program);

// Returns an order whose fix would give both of these orders, if there is one.
std::optional<MissingOrder> common_cause(const MissingOrder& one, const MissingOrder& other,
                                         const ProgramLog& program);

// A FixText gives the words of a fix. Where a flag can go depends on how often the two racing source lines
// run. Those counts are final only when the kernel has ended on their cores, so call it again then.
using FixText = std::function<std::string()>;

FixText fix_for(const MissingOrder& missing, const ProgramLog& program, const Polls& polls,
                const CheckContext& context);

}  // namespace aicsim
