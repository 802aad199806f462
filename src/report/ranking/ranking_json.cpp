#include "report/ranking/ranking_json.h"

#include <nlohmann/json.hpp>

#include "report/json/report_json.h"
#include "report/model/launch_totals.h"
#include "report/ranking/win_reason.h"
#include "report/text/ranking_text.h"

namespace aicsim {
namespace {

// Adds the core's figures to those of the cores that are like it, and returns the position of their sum.
size_t add_to_like_cores(std::vector<CoreSummary>& sums, const CoreSummary& core) {
  auto sum = std::ranges::find_if(sums, [&](const CoreSummary& each) {
    return each.is_idle == core.is_idle &&
           std::ranges::equal(each.pipes, core.pipes, {}, &PipeUsage::pipe, &PipeUsage::pipe);
  });
  if (sum == sums.end()) {
    sums.push_back(core);
    return sums.size() - 1;
  }
  sum->cycles += core.cycles;
  for (size_t i = 0; i < core.pipes.size(); ++i) {
    sum->pipes[i].busy += core.pipes[i].busy;
    sum->pipes[i].stalled += core.pipes[i].stalled;
  }
  return sum - sums.begin();
}

// Sums the launches into one that the page's panel of pipes can show. Each of its cores has the busy and
// stalled cycles of `count` cores.
Json sum_of_launches_json(const Report& report) {
  const LaunchTotals totals = totals_of(report);
  LaunchSummary sum{.cycles = totals.cycles, .stalls = totals.stalls.costliest_first()};
  for (const PipeRow& row : totals.pipes.rows()) {
    if (row.on_path.count > 0) sum.path_pipes.push_back({row.kind, row.pipe, row.on_path});
  }
  std::map<size_t, int64_t> counts;
  for (const LaunchSummary& launch : report.launches) {
    for (const CoreSummary& core : launch.cores) ++counts[add_to_like_cores(sum.cores, core)];
  }
  Json json = json_of(sum);
  for (const auto& [position, count] : counts) json["cores"][position]["count"] = count;
  return json;
}

// The page shows the sum of a point's launches and the slowest one, so it gets no other.
Json point_and_row_json(BatchPoint point, const RankingRow& row) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  const Json sum = sum_of_launches_json(point.report);
  std::optional<LaunchSummary> slowest;
  for (const LaunchSummary& launch : std::exchange(point.report.launches, {})) {
    if (!slowest || launch.cycles > slowest->cycles) slowest = launch;
  }
  if (slowest) point.report.launches.push_back(*slowest);
  Json json = json_of(point);
  json.update(Json{{"is_saved", row.is_saved},
                   {"launch_count", row.launches},
                   {"sum", sum},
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
