// Finds the gaps in a run of CMake on an operator project: what it could not evaluate because the CANN
// toolkit or the repository around the project is missing.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "operator/cmake_project.h"

namespace aicsim {

// Fills in the run's gaps, and the unset variables that a real build may set, from its calls and `messages`.
void find_gaps(CMakeRun& run, std::string_view messages, const std::set<std::string>& unknown_commands);

// Returns the lines that may turn auto-sync off, but that the run did not reach or could not follow. Call it
// when the run gave the operator no setting. Auto-sync is then on, which may hide a real build's races.
std::vector<CMakeGap> missed_auto_sync(const CMakeRun& run, const std::filesystem::path& project);

}  // namespace aicsim
