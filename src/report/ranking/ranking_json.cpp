#include "report/ranking/ranking_json.h"

#include <nlohmann/json.hpp>

#include "report/json/report_json.h"
#include "report/ranking/win_reason.h"
#include "report/text/ranking_text.h"

namespace aicsim {
namespace {

Json point_and_row_json(const BatchPoint& point, const RankingRow& row) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json json = json_of(point);
  json.update(Json{{"is_saved", row.is_saved},
                   {"objection", or_null(row.reason)},
                   {"warnings", row.warning_kinds()},
                   {"cycles", row.cycles.count},
                   {"instructions", row.instructions},
                   {"bursts", or_null(row.bursts())},
                   {"padding_share", or_null(row.padding_share())},
                   {"barrier_cycles", row.barrier_cycles.count},
                   {"busiest_pipe", row.busiest_pipe}});
  return json;
}

}  // namespace

Json ranked_points_json(const std::vector<BatchPoint>& points, const BestPer& best_per) {
  const std::vector<RankingRow> rows(points.begin(), points.end());
  Json json{{"points", Json::array()}, {"rankings", Json::array()}};
  for (size_t i = 0; i < points.size(); ++i) json["points"].push_back(point_and_row_json(points[i], rows[i]));
  for (const Ranking& ranking : comparison_rankings(rows, best_per)) {
    Json times = Json::array();
    for (const size_t i : ranking.ranked) times.push_back(ranking.time_of(rows[i]));
    Json shared = Json::array();
    for (const auto& [name, value] : ranking.choice) shared.push_back(name);
    json["rankings"].push_back({{"product", product_caveat(points, ranking)},
                                {"shared", shared},
                                {"ranked", ranking.ranked},
                                {"times", times},
                                {"unranked", ranking.unranked},
                                {"why", why_winner_wins(rows, ranking)},
                                {"cold_caveat", cold_caveat(ranking)}});
  }
  return json;
}

}  // namespace aicsim
