// Prints the rankings of `aicsim compare` and `aicsim sweep`, as text or as CSV.
#pragma once

#include "report/ranking/ranking.h"

namespace aicsim {

// Each ranking is followed by the points that cannot be ranked, by why the winner wins, and by the warnings.
// With `best_per`, a list of the winners comes last.
std::string comparison_text(const std::vector<BatchPoint>& points, const BestPer& best_per = {});

// Lists the `top` fastest points of each ranking and, with `best_per`, the winners. Then it counts the
// warnings by kind and the unranked points by cause, and shows the first example of each.
std::string sweep_text(const std::vector<RankingRow>& rows, size_t top, const BestPer& best_per = {});

// Gives a line for each point, in the order given.
std::string sweep_csv(const std::vector<RankingRow>& rows, const BestPer& best_per = {});

// Names a ranking's product, and says how far its timing can be trusted.
std::string product_caveat(const std::vector<BatchPoint>& points, const Ranking& ranking);
// Returns a sentence if the ranking's times include the cold cost, and otherwise "".
std::string cold_caveat(const Ranking& ranking);

}  // namespace aicsim
