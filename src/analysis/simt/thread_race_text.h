// Words a race between two SIMT threads as a finding.
#pragma once

#include "analysis/check_context.h"
#include "analysis/simt/thread_races.h"

namespace aicsim {

Finding finding_of(const ThreadRace& race, CheckContext& context);

}  // namespace aicsim
