// The data of a comparison's page. The page only draws the rankings, so it cannot disagree with the terminal.
#pragma once

#include "io/json_input.h"
#include "report/ranking/ranking.h"

namespace aicsim {

// Gives "points", each with its report and its row's figures, and "rankings", which refer to points by
// position.
Json ranked_points_json(const std::vector<BatchPoint>& points, const BestPer& best_per);

}  // namespace aicsim
