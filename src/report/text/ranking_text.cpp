#include "report/text/ranking_text.h"

#include <algorithm>
#include <charconv>

#include "report/text/finding_text.h"
#include "report/text/summary_text.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

std::optional<std::string> why_unranked(const BatchPoint& point) {
  const Report& report = point.report;
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (error != report.findings.end())
    return fmt::format("{}: {}", name_of(error->kind), finding_reason(*error));
  if (report.status() != Status::Ok) {
    return fmt::format("{}: the program returned {}{}{}", name_of(report.status()), *report.program_exit,
                       point.last_error_line.empty() ? "" : ": ", point.last_error_line);
  }
  if (report.launches.empty()) return "no kernel was launched";
  return std::nullopt;
}

// Returns the ranked rows' positions, fastest first. Rows that warn of a race or undefined data come last.
std::vector<size_t> fastest_rows(const std::vector<RankingRow>& rows) {
  std::vector<size_t> order;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].reason) order.push_back(i);
  }
  std::ranges::stable_sort(order, {},
                           [&](size_t i) { return std::pair(rows[i].is_in_doubt(), rows[i].task_us); });
  return order;
}

// Returns text such as "COLS=11 T=half".
std::string assignments(const PointValues& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

bool has_warnings(const RankingRow& row) { return !row.warnings.empty(); }

std::string ratio_text(double time, double best) {
  return fmt::format("{:.2f}x", time == best ? 1 : time / best);
}

// The runs (points) of a comparison that have the same product and the same varied values.
using PointGroup = std::vector<const BatchPoint*>;

std::string group_heading(const PointGroup& group) {
  const auto described =
      std::ranges::find_if(group, [](const BatchPoint* point) { return point->report.product.has_value(); });
  const std::string product = described == group.end() ? printable(group.front()->product)
                                                       : product_text(*(*described)->report.product);
  const PointValues& values = group.front()->values;
  return values.empty() ? product : product + ": " + printable(assignments(values));
}

std::string group_ranking(const PointGroup& group) {
  std::vector<RankingRow> rows;
  for (const BatchPoint* point : group) rows.emplace_back(*point);
  const std::vector<size_t> order = fastest_rows(rows);
  const bool shows_warnings = std::ranges::any_of(order, [&](size_t i) { return has_warnings(rows[i]); });
  Table table({{"#", Align::Right},
               {"target"},
               {"cycles", Align::Right},
               {"time", Align::Right},
               {"ratio", Align::Right},
               {"busiest pipe"},
               {"barrier stall", Align::Right},
               {shows_warnings ? "warnings" : ""}});
  for (size_t place = 0; place < order.size(); ++place) {
    const RankingRow& row = rows[order[place]];
    table.add_row({place + 1, row.target, row.cycles, microseconds_text(row.task_us),
                   ratio_text(row.task_us, rows[order.front()].task_us), row.busiest_pipe, row.barrier_stall,
                   row.warning_kinds()});
  }
  std::string warnings;
  for (const RankingRow& row : rows) {
    if (row.reason) table.add_row({"-", row.target, *row.reason});
    for (const auto& [kind, text] : row.warnings)
      warnings += printable(fmt::format("  warning for {}: {} [{}]", row.target, text, name_of(kind))) + '\n';
  }
  return table.text(2) + warnings;
}

std::string status_counts(const std::vector<RankingRow>& rows) {
  std::map<Status, size_t> counts;
  for (const RankingRow& row : rows) ++counts[row.status];
  std::string text = counted(std::ssize(rows), "point");
  const char* separator = ":";
  for (const auto& [status, count] : counts) {
    text += fmt::format("{} {} {}", std::exchange(separator, ","), count, name_of(status));
  }
  if (const auto warned = std::ranges::count_if(rows, has_warnings); warned > 0)
    text += fmt::format("; {} with warnings", warned);
  return text + "\n";
}

std::string fastest_text(const std::vector<RankingRow>& rows, size_t top) {
  const std::vector<size_t> order = fastest_rows(rows);
  if (order.empty()) return "";
  Table table({{"#", Align::Right},
               {"target"},
               {"product"},
               {"values"},
               {"cycles", Align::Right},
               {"time", Align::Right},
               {"ratio", Align::Right},
               {"busiest pipe"},
               {std::ranges::any_of(rows, has_warnings) ? "warnings" : ""}});
  const double best = rows[order.front()].task_us;
  for (size_t place = 0; place < std::min(top, order.size()); ++place) {
    const RankingRow& row = rows[order[place]];
    table.add_row({place + 1, row.target, row.product, assignments(row.values), row.cycles,
                   microseconds_text(row.task_us), ratio_text(row.task_us, best), row.busiest_pipe,
                   row.warning_kinds()});
  }
  return fmt::format("\nFastest {} of {}:\n{}", std::min(top, order.size()), order.size(), table.text(2));
}

std::string warned_text(const std::vector<RankingRow>& rows) {
  struct Warned {
    size_t points;
    const RankingRow* first;
    std::string_view message;
  };
  std::map<std::string_view, Warned> by_kind;
  for (const RankingRow& row : rows) {
    for (const auto& [kind, message] : row.warnings)
      ++by_kind.try_emplace(name_of(kind), Warned{0, &row, message}).first->second.points;
  }
  if (by_kind.empty()) return "";
  Table table({{"points", Align::Right}, {"first"}, {"product"}, {"values"}, {"warning"}});
  for (const auto& [kind, warned] : by_kind) {
    table.add_row({warned.points, warned.first->target, warned.first->product,
                   assignments(warned.first->values), fmt::format("{}: {}", kind, warned.message)});
  }
  return "\nWarnings, by kind:\n" + table.text(2);
}

std::string unranked_text(const std::vector<RankingRow>& rows) {
  std::map<std::string, std::vector<const RankingRow*>> by_cause;
  for (const RankingRow& row : rows) {
    if (row.reason) by_cause[row.reason->substr(0, row.reason->find(':'))].push_back(&row);
  }
  if (by_cause.empty()) return "";
  Table table({{"points", Align::Right}, {"first"}, {"product"}, {"values"}, {"reason"}});
  for (const auto& [cause, members] : by_cause) {
    const RankingRow& first = *members.front();
    table.add_row(
        {members.size(), first.target, first.product, assignments(first.values), abridged(*first.reason)});
  }
  return "\nNot ranked, by cause:\n" + table.text(2);
}

// Makes a CSV cell. Text that looks like a spreadsheet's formula is escaped, but a number such as -1 is not.
std::string csv_value(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const bool is_number =
      std::from_chars(text.data(), end, number).ptr == end && text.find_first_of("iInN") == std::string::npos;
  return is_number ? text : csv_text(text);
}

}  // namespace

RankingRow::RankingRow(const BatchPoint& point)
    : target(point.target),
      product(point.product),
      values(point.values),
      status(point.report.status()),
      reason(why_unranked(point)) {
  for (const Finding& finding : point.report.findings) {
    if (finding.severity != Severity::Warning ||
        std::ranges::count(warnings, finding.kind, &Warning::kind) > 0)
      continue;
    const SourceLine where = finding.sites.empty() ? SourceLine() : finding.sites.front().where;
    const std::string place = where.file.empty() ? "" : fmt::format("{}:{}: ", where.file, where.line);
    warnings.push_back({finding.kind, place + abridged(finding_reason(finding))});
  }
  const LaunchTotals totals = totals_of(point.report);
  cycles = totals.cycles;
  task_us = totals.task_us;
  busiest_pipe = busiest_pipe_text(totals);
  for (const StallTotal& stall : totals.stalls.costliest_first()) {
    if (stall.cause == StallCause::PipeBarrier) barrier_stall += stall.cycles;
  }
}

std::string RankingRow::warning_kinds() const {
  std::string text;
  for (const Warning& warning : warnings)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", name_of(warning.kind));
  return text;
}

bool RankingRow::is_in_doubt() const {
  return std::ranges::any_of(warnings, [](const Warning& warning) {
    // Cores that race through their data caches are reported as cache_coherence.
    return warning.kind == FindingKind::Race || warning.kind == FindingKind::CacheCoherence ||
           warning.kind == FindingKind::Uninitialized;
  });
}

std::string comparison_text(const std::vector<BatchPoint>& points) {
  std::vector<PointGroup> groups;
  for (const BatchPoint& point : points) {
    auto own = std::ranges::find_if(groups, [&](const PointGroup& group) {
      return group.front()->product == point.product && group.front()->values == point.values;
    });
    if (own == groups.end()) own = groups.emplace(own);
    own->push_back(&point);
  }
  std::string text;
  for (const PointGroup& group : groups)
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", group_heading(group), group_ranking(group));
  return text;
}

std::string sweep_text(const std::vector<RankingRow>& rows, size_t top) {
  return status_counts(rows) + fastest_text(rows, top) + warned_text(rows) + unranked_text(rows);
}

std::string sweep_csv(const std::vector<RankingRow>& rows) {
  std::vector<std::string> names;
  for (const RankingRow& row : rows) {
    for (const auto& [name, value] : row.values) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::vector<size_t> ranks(rows.size());
  size_t place = 0;
  for (const size_t position : fastest_rows(rows)) ranks[position] = ++place;

  std::string text = "target,product,";
  for (const std::string& name : names) text += csv_text(name) + ",";
  text += "status,rank,cycles,task_us,reason,warnings\n";
  for (size_t i = 0; i < rows.size(); ++i) {
    const RankingRow& row = rows[i];
    text += fmt::format("{},{},", csv_text(row.target), csv_text(row.product));
    for (const std::string& name : names) {
      const auto value = std::ranges::find(row.values, name, &PointValues::value_type::first);
      text += (value == row.values.end() ? "" : csv_value(value->second)) + ",";
    }
    text += row.reason
                ? fmt::format("{},,,,{}", name_of(row.status), csv_text(*row.reason))
                : fmt::format("{},{},{},{},", name_of(row.status), ranks[i], row.cycles.count, row.task_us);
    text += fmt::format(",{}\n", csv_text(row.warning_kinds()));
  }
  return text;
}

}  // namespace aicsim
