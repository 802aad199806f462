// Says in one sentence why a ranking's winner beats the next point that it does not tie with:
//
//   a.asc beats b.asc mainly on MTE3, with 900 cycles of the critical path against 6200: it stores in 64
//   bursts against 2048.
//
// A time is the launch overhead plus the critical path, and the path divides exactly among the pipes. So the
// first half names the part in which the winner gains most. The second half is the first of a few counts,
// such as bursts, that bears on this part and differs clearly.
#pragma once

#include "report/ranking/ranking.h"

namespace aicsim {

// Returns "" if fewer than two points are ranked.
std::string why_winner_wins(const std::vector<RankingRow>& rows, const Ranking& ranking);

}  // namespace aicsim
