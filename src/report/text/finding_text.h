// Findings in the shape of a compiler's messages, which editors and people both know how to read:
//
//   abs.asc:41: error: DataCopy reads 32 bytes past the end of its allocation [out_of_bounds]
//      41 | DataCopy(tile, input[offset], length);
//         = called from abs.asc:60: CopyIn(offset, length);
//         = on core3.veccore0 MTE2, in launch 0
//         = fix: copy the tail with DataCopyPad
#pragma once

#include <string>
#include <vector>

#include "diag/finding.h"

namespace aicsim {

// The text ends in a newline, unless there is no finding.
std::string findings_text(const std::vector<Finding>& findings);

// Returns the first line of a finding's message or, if the message is a compiler's output, its first error.
std::string finding_reason(const Finding& finding);

}  // namespace aicsim
