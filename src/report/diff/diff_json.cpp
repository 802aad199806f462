#include "report/diff/diff_json.h"

#include <nlohmann/json.hpp>

#include "report/json/report_json.h"
#include "report/text/summary_text.h"

namespace aicsim {
namespace {

constexpr int kDiffFormat = 1;

Json both_sides(auto of) { return {{"old", of(Side::Old)}, {"new", of(Side::New)}}; }

Json both_cycles(const OldAndNew<Cycles>& cycles) {
  return both_sides([&](Side side) { return cycles[side].count; });
}

Json identity_json(const RunDiff& run, Side side) {
  const BatchPoint* point = run.point[side];
  if (point == nullptr) return nullptr;
  const std::optional<ProductSummary>& product = point->report.product;
  const std::optional<std::string>& fault = run.fault[side];
  return {{"target", point->target},
          {"product", product ? product_text(*product) : point->product},
          {"status", name_of(point->report.status())},
          {"reason", fault ? Json(*fault) : Json()}};
}

Json total_json(const TotalDiff& total) {
  return both_sides([&](Side side) {
    const std::optional<double> value = total.value[side];
    if (!value) return Json();
    return total.unit == TotalDiff::Unit::Count ? Json(static_cast<int64_t>(*value)) : Json(*value);
  });
}

Json launch_pair_json(const RunDiff& run, const Positions& pair) {
  return both_sides([&](Side side) -> Json {
    const LaunchBrief* launch = run.launch(pair, side);
    if (launch == nullptr) return nullptr;
    return {{"index", pair[side].value_or(0)}, {"kernel", launch->kernel}, {"cycles", launch->cycles.count}};
  });
}

Json line_pair_json(const LineDiff& diff) {
  return both_sides([&](Side side) -> Json {
    const std::optional<QuotedLine>& line = diff.line[side];
    if (!line) return nullptr;
    return {{"file", line->where.file},
            {"line", line->where.line},
            {"text", line->text},
            {"path_cycles", diff.on_path[side].count},
            {"stalled_cycles", diff.stalled[side].count}};
  });
}

Json run_diff_json(const RunDiff& run) {
  Json json{{"label", run.label},
            {"old", identity_json(run, Side::Old)},
            {"new", identity_json(run, Side::New)},
            {"notes", run.notes},
            {"totals", Json::object()},
            {"pipes", Json::array()},
            {"launches", Json::array()},
            {"lines", Json::array()}};
  for (const TotalDiff& total : run.totals) json["totals"][std::string(total.key)] = total_json(total);
  for (const auto& [pipe, on_path, busy] : run.pipes) {
    json["pipes"].push_back(
        {{"pipe", name_of(pipe)}, {"path_cycles", both_cycles(on_path)}, {"busy_cycles", both_cycles(busy)}});
  }
  for (const Positions& pair : run.launches) json["launches"].push_back(launch_pair_json(run, pair));
  for (const LineDiff& line : run.lines) json["lines"].push_back(line_pair_json(line));
  return json;
}

}  // namespace

Json json_of(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate) {
  Json json{{"format", kDiffFormat}, {"gate", nullptr}, {"runs", Json::array()}};
  if (gate) {
    json["gate"] = {{"max_slowdown", gate->max_slowdown},
                    {"passed", gate->passes()},
                    {"launches_checked", gate->launches_checked},
                    {"failures", gate->failures}};
  }
  for (const RunDiff& run : runs) json["runs"].push_back(run_diff_json(run));
  return json;
}

std::string diff_document(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate) {
  return json_document(json_of(runs, gate));
}

}  // namespace aicsim
