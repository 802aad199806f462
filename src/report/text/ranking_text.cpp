#include "report/text/ranking_text.h"

#include <algorithm>
#include <charconv>

#include "report/ranking/win_reason.h"
#include "report/text/summary_text.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

using RankingRows = std::vector<RankingRow>;

bool has_warnings(const RankingRow& row) { return !row.warnings.empty(); }

std::string ratio_text(double value, double best) {
  return fmt::format("{:.2f}x", value == best ? 1 : value / best);
}

// Returns the values that tell a row from the others of its ranking.
std::string own_values(const RankingRow& row, const Ranking& ranking) {
  PointValues own = row.values;
  std::erase_if(own, [&](const auto& value) { return std::ranges::count(ranking.choice, value) > 0; });
  return assignments(own);
}

// Lays out the first `top` ranked rows, and then the `unranked` ones with their reasons.
std::string ranking_table(const RankingRows& rows, const Ranking& ranking, size_t top,
                          const std::vector<size_t>& unranked) {
  const auto any = [&](const std::vector<size_t>& some, auto holds) {
    return std::ranges::any_of(some, [&](size_t i) { return holds(rows[i]); });
  };
  const auto has_own_values = [&](const RankingRow& row) { return !own_values(row, ranking).empty(); };
  const bool shows_values = any(ranking.ranked, has_own_values) || any(unranked, has_own_values);
  const auto label = [&](std::string place, std::string target, std::string product, std::string values) {
    std::vector<std::string> cells{std::move(place), std::move(target)};
    if (!ranking.product) cells.push_back(std::move(product));
    if (shows_values) cells.push_back(std::move(values));
    return cells;
  };

  std::vector<Column> columns;
  for (const std::string& heading : label("#", "target", "product", "values"))
    columns.push_back({heading, heading == "#" ? Align::Right : Align::Left});
  for (const char* heading :
       {"cycles", "ratio", "time", "ratio", "instructions", "bursts", "padding", "barriers"})
    columns.push_back({heading, Align::Right});
  columns.insert(columns.end(), {{"busiest pipe"}, {any(ranking.ranked, has_warnings) ? "warnings" : ""}});
  Table table(columns);
  const auto add = [&](const std::string& place, const RankingRow& row,
                       const std::vector<Table::Cell>& figures) {
    const std::vector<std::string> names = label(place, row.target, row.product, own_values(row, ranking));
    std::vector<Table::Cell> cells(names.begin(), names.end());
    cells.insert(cells.end(), figures.begin(), figures.end());
    table.add_row(cells);
  };

  for (size_t place = 0; place < std::min(top, ranking.ranked.size()); ++place) {
    const RankingRow& row = rows[ranking.ranked[place]];
    const RankingRow& best = rows[ranking.ranked.front()];
    const std::optional<int64_t> bursts = row.bursts();
    const std::optional<double> padding = row.padding_share();
    add(std::to_string(place + 1), row,
        {row.cycles,
         ratio_text(static_cast<double>(row.cycles.count), static_cast<double>(best.cycles.count)),
         microseconds_text(ranking.time_of(row)), ratio_text(ranking.time_of(row), ranking.time_of(best)),
         row.instructions, bursts ? std::to_string(*bursts) : "-",
         padding ? fmt::format("{:.0f}%", 100 * *padding) : "-", row.barrier_cycles, row.busiest_pipe,
         row.warning_kinds()});
  }
  for (const size_t i : unranked) add("-", rows[i], {rows[i].reason.value_or("")});
  return table.text(2);
}

std::string sentence_line(const std::string& sentence) {
  return sentence.empty() ? "" : "  " + printable(sentence) + '\n';
}

std::string ranking_heading(const std::string& product, const Ranking& ranking) {
  return ranking.choice.empty() ? product : product + ": " + printable(assignments(ranking.choice));
}

std::string group_text(const std::vector<BatchPoint>& points, const RankingRows& rows,
                       const Ranking& ranking) {
  std::vector<size_t> members = ranking.ranked;
  members.insert(members.end(), ranking.unranked.begin(), ranking.unranked.end());
  std::ranges::sort(members);
  std::string warnings;
  for (const size_t i : members) {
    const std::string values = own_values(rows[i], ranking);
    for (const auto& [kind, text] : rows[i].warnings) {
      warnings += sentence_line(fmt::format("warning for {}{}{}: {} [{}]", rows[i].target,
                                            values.empty() ? "" : " ", values, text, name_of(kind)));
    }
  }
  return fmt::format("{}\n{}{}{}{}", ranking_heading(product_caveat(points, ranking), ranking),
                     ranking_table(rows, ranking, ranking.ranked.size(), ranking.unranked),
                     sentence_line(why_winner_wins(rows, ranking)), sentence_line(cold_caveat(ranking)),
                     warnings);
}

std::string winners_text(const RankingRows& rows, const std::vector<Ranking>& rankings) {
  Table table({{"product"},
               {"for"},
               {"target"},
               {"values"},
               {"cycles", Align::Right},
               {"time", Align::Right},
               {"runner-up", Align::Right},
               {std::ranges::any_of(rows, has_warnings) ? "warnings" : ""}});
  for (const Ranking& ranking : rankings) {
    const std::string product = ranking.product.value_or("");
    if (ranking.ranked.empty()) {
      table.add_row({product, assignments(ranking.choice), "no point is ok"});
      continue;
    }
    const RankingRow& best = rows[ranking.ranked.front()];
    const double time = ranking.time_of(best);
    table.add_row(
        {product, assignments(ranking.choice), best.target, own_values(best, ranking), best.cycles,
         microseconds_text(time),
         ranking.ranked.size() > 1 ? ratio_text(ranking.time_of(rows[ranking.ranked[1]]), time) : "-",
         best.warning_kinds()});
  }
  return "\nWinners:\n" + table.text(2);
}

std::string cold_footnote(const RankingRows& rows, const std::vector<Ranking>& rankings) {
  const bool leaves_out_any = std::ranges::any_of(rankings, [&](const Ranking& ranking) {
    return !ranking.includes_cold &&
           std::ranges::any_of(ranking.ranked, [&](size_t i) { return rows[i].cold_us > 0; });
  });
  return leaves_out_any ? "\nTimes leave out the cost that only a kernel's first launch pays.\n" : "";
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

std::string fastest_text(const RankingRows& rows, const Ranking& ranking, size_t top) {
  const size_t shown = std::min(top, ranking.ranked.size());
  if (shown == 0) return "";
  const std::string why = sentence_line(why_winner_wins(rows, ranking));
  return fmt::format("\nFastest {} of {}{}:\n{}{}{}", shown, ranking.ranked.size(),
                     ranking.product ? " on " + ranking_heading(printable(*ranking.product), ranking) : "",
                     ranking_table(rows, ranking, top, {}), why.empty() ? "" : "\n", why);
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

std::string csv_figures(const RankingRow& row) {
  if (row.reason) return ",,,,";
  const auto cell = [](const auto& value) { return value ? fmt::to_string(*value) : ""; };
  return fmt::format("{},{},{},{},{}", cell(row.cold_us), row.instructions, cell(row.bursts()),
                     cell(row.padding_share()), row.barrier_cycles.count);
}

}  // namespace

std::string product_caveat(const std::vector<BatchPoint>& points, const Ranking& ranking) {
  std::vector<ProductSummary> products;
  for (const size_t i : ranking.ranked.empty() ? ranking.unranked : ranking.ranked) {
    if (const auto& product = points[i].report.product) products.push_back(*product);
  }
  if (products.empty()) return printable(ranking.product.value_or(""));
  const auto estimated = std::ranges::find(products, false, &ProductSummary::calibrated);
  const ProductSummary& shown = estimated == products.end() ? products.front() : *estimated;
  const bool is_shared = std::ranges::all_of(products, [&](const ProductSummary& product) {
    return product.clock_mhz == shown.clock_mhz && product.overrides == shown.overrides;
  });
  if (is_shared) return product_text(shown);
  return printable(
      fmt::format("{} ({}) with varied figures, {} timing", shown.name, shown.soc, shown.timing()));
}

std::string cold_caveat(const Ranking& ranking) {
  if (!ranking.includes_cold) return "";
  return "These times include the cost of a first launch, because an early report does not say how large it "
         "is.";
}

std::string comparison_text(const std::vector<BatchPoint>& points, const BestPer& best_per) {
  const RankingRows rows(points.begin(), points.end());
  const std::vector<Ranking> rankings = comparison_rankings(rows, best_per);
  std::string text;
  for (const Ranking& ranking : rankings)
    text += (text.empty() ? "" : "\n") + group_text(points, rows, ranking);
  if (best_per) text += winners_text(rows, rankings);
  return text + cold_footnote(rows, rankings);
}

std::string sweep_text(const RankingRows& rows, size_t top, const BestPer& best_per) {
  const std::vector<Ranking> rankings = sweep_rankings(rows, best_per);
  std::string text = status_counts(rows);
  for (const Ranking& ranking : rankings) text += fastest_text(rows, ranking, top);
  if (best_per) text += winners_text(rows, rankings);
  return text + cold_footnote(rows, rankings) + warned_text(rows) + unranked_text(rows);
}

std::string sweep_csv(const RankingRows& rows, const BestPer& best_per) {
  const std::vector<std::string> names = varied_names(rows);
  std::vector<size_t> ranks(rows.size());
  for (const Ranking& ranking : sweep_rankings(rows, best_per)) {
    for (size_t place = 0; const size_t position : ranking.ranked) ranks[position] = ++place;
  }

  std::string text = "target,product,";
  for (const std::string& name : names) text += csv_text(name) + ",";
  text +=
      "status,rank,cycles,task_us,reason,warnings,"
      "cold_us,instructions,bursts,padding_share,barrier_cycles\n";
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
    text += fmt::format(",{},{}\n", csv_text(row.warning_kinds()), csv_figures(row));
  }
  return text;
}

}  // namespace aicsim
