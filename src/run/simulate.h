// Turns a request to run something into its report.
#pragma once

#include "report/model/report.h"
#include "run/request.h"
#include "toolchain/toolchain.h"

namespace aicsim {

// Compiles the request's target and runs it in a child process. It never throws: whatever goes wrong, in the
// request, in the user's code or in aicsim, is a finding of the report.
Report simulate(const RunRequest& request);

// Adds to the report the text of the source lines that its launches name, as they were compiled.
void quote_compiled_lines(const BuiltPlugin& built, Report& report);

// Runs the target in this process and exits, for a debugger that would not follow a fork.
[[noreturn]] void simulate_in_this_process(const RunRequest& request);

}  // namespace aicsim
