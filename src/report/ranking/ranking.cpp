#include "report/ranking/ranking.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace aicsim {
namespace {

void join_ranking(Ranking& ranking, const std::vector<RankingRow>& rows, size_t position) {
  (rows[position].reason ? ranking.unranked : ranking.ranked).push_back(position);
}

void order_by_time(Ranking& ranking, const std::vector<RankingRow>& rows) {
  ranking.includes_cold = std::ranges::any_of(ranking.ranked, [&](size_t i) { return !rows[i].cold_us; });
  std::ranges::sort(ranking.ranked, {}, [&](size_t i) {
    return std::tuple(rows[i].is_in_doubt(), in_picoseconds(ranking.time_of(rows[i])), i);
  });
}

PointValues choice_of(const RankingRow& row, const std::vector<std::string>& names) {
  PointValues choice;
  for (const std::string& name : names) {
    const auto value = std::ranges::find(row.values, name, &PointValues::value_type::first);
    if (value != row.values.end()) {
      choice.push_back(*value);
    } else if (name == "target") {
      choice.emplace_back(name, row.target);
    }
  }
  return choice;
}

std::vector<Ranking> rankings_per(const std::vector<RankingRow>& rows,
                                  const std::vector<std::string>& names) {
  std::set<std::string> products_run;
  for (const RankingRow& row : rows) {
    if (!row.is_saved) products_run.insert(row.product);
  }
  std::vector<Ranking> rankings;
  std::map<std::pair<std::string, PointValues>, size_t> places;
  std::vector<size_t> baselines;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].is_saved && products_run.contains(rows[i].product)) {
      baselines.push_back(i);
      continue;
    }
    const PointValues choice = choice_of(rows[i], names);
    const auto [place, is_new] = places.try_emplace({rows[i].product, choice}, rankings.size());
    if (is_new) rankings.push_back({.product = rows[i].product, .choice = choice});
    join_ranking(rankings[place->second], rows, i);
  }
  for (Ranking& ranking : rankings) {
    for (const size_t i : baselines) {
      if (ranking.product == rows[i].product) join_ranking(ranking, rows, i);
    }
    order_by_time(ranking, rows);
  }
  return rankings;
}

}  // namespace

std::vector<Ranking> comparison_rankings(const std::vector<RankingRow>& rows, const BestPer& best_per) {
  if (best_per) return rankings_per(rows, *best_per);
  std::set<std::string> targets;
  for (const RankingRow& row : rows) {
    if (!row.is_saved) targets.insert(row.target);
  }
  return rankings_per(rows, targets.size() > 1 ? varied_names(rows) : std::vector<std::string>());
}

std::vector<Ranking> sweep_rankings(const std::vector<RankingRow>& rows, const BestPer& best_per) {
  if (best_per) return rankings_per(rows, *best_per);
  Ranking all;
  for (size_t i = 0; i < rows.size(); ++i) join_ranking(all, rows, i);
  order_by_time(all, rows);
  return {all};
}

std::vector<std::string> varied_names(const std::vector<RankingRow>& rows) {
  std::vector<std::string> names;
  for (const RankingRow& row : rows) {
    for (const auto& [name, value] : row.values) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

int64_t in_picoseconds(double microseconds) { return std::llround(microseconds * 1e6); }

}  // namespace aicsim
