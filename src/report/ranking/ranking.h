// Divides the runs (points) of a comparison or a sweep into groups, and orders each group by time.
#pragma once

#include "report/ranking/ranking_row.h"

namespace aicsim {

// The names of --best-per: varied names, "target" or "product". Points that differ in one of these are ranked
// apart. So are products, whether or not they are named.
using BestPer = std::optional<std::vector<std::string>>;

struct Ranking {
  std::optional<std::string> product;  // empty if the ranking spans products
  PointValues choice;                  // the values that its points share
  // Both hold positions among the rows. The fastest comes first, but rows that are in doubt come last.
  std::vector<size_t> ranked;
  std::vector<size_t> unranked;
  // A kernel pays its cold cost once however often it runs, so the times leave that out. They include it only
  // if some row's report does not say how large it is.
  bool includes_cold = false;

  [[nodiscard]] double time_of(const RankingRow& row) const {
    return includes_cold ? row.task_us : row.task_us - row.cold_us.value_or(0);
  }
};

// Rankings come in the order first met. By default several targets are ranked against each other for each
// choice of values, and one target's values are ranked against each other. A saved report joins every ranking
// of its product.
std::vector<Ranking> comparison_rankings(const std::vector<RankingRow>& rows, const BestPer& best_per);
// By default there is one ranking of all points.
std::vector<Ranking> sweep_rankings(const std::vector<RankingRow>& rows, const BestPer& best_per);

// The names come in the order first met.
std::vector<std::string> varied_names(const std::vector<RankingRow>& rows);

// Rounds a time, so that equal times stay equal whatever was added and subtracted to reach them.
int64_t in_picoseconds(double microseconds);

}  // namespace aicsim
