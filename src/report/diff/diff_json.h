// The JSON that `aicsim diff --report` writes, and from which its page is drawn.
#pragma once

#include "io/json_input.h"
#include "report/diff/gate.h"

namespace aicsim {

Json json_of(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate);
std::string diff_document(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate);

}  // namespace aicsim
