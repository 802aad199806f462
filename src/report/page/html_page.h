// Builds the pages of --html. A page is one file that works offline: a template from assets/, with its
// styles, its scripts and the run's data put inline.
#pragma once

#include "report/diff/gate.h"
#include "report/ranking/ranking.h"

namespace aicsim {

// `recording` holds the timeline as lines of JSON, from a PageRecorder. A last line that a crash has cut off
// is ignored.
std::string run_page(const Report& report, std::string_view recording);

std::string comparison_page(const std::vector<BatchPoint>& points, const BestPer& best_per = {});

std::string diff_page(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate);

}  // namespace aicsim
