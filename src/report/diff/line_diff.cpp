#include "report/diff/line_diff.h"

#include <filesystem>

#include "report/model/quoted_source.h"

namespace aicsim {
namespace {

struct LineInContext {
  std::string file;  // without its folder
  std::string above;
  std::string code;
  std::string below;
};

// The parts of a LineInContext that must be equal in one round of matching.
struct MatchingRound {
  bool file;
  bool above;
  bool code;
  bool below;
};

// clang-format off
constexpr std::array<MatchingRound, 7> kMatchingRounds{{
    // file  above  code   below
    {true,  true,  true,  true},
    {false, true,  true,  true},
    {false, true,  true,  false},
    {false, false, true,  true},
    {true,  false, true,  false},
    {false, false, true,  false},
    {false, true,  false, true},
}};
// clang-format on

// A report quotes the neighbours of each line that it names, so they are its neighbours in the list too.
std::vector<LineInContext> in_context(const std::vector<QuotedLine>& quoted) {
  std::vector<LineInContext> lines;
  lines.reserve(quoted.size());
  for (size_t i = 0; i < quoted.size(); ++i) {
    const std::string& file = quoted[i].where.file;
    lines.push_back({.file = std::filesystem::path(file).filename(), .code = code_of(quoted[i].text)});
    if (i == 0 || quoted[i - 1].where.file != file) continue;
    lines[i].above = lines[i - 1].code;
    lines[i - 1].below = lines[i].code;
  }
  return lines;
}

constexpr Side opposite(Side side) { return side == Side::Old ? Side::New : Side::Old; }

}  // namespace

std::string place_name(const LineDiff& diff) {
  const SourceLine where = diff.latest().where;
  if (where.file.empty()) return "start-up";
  return (diff.line.after ? "" : "old ") + to_string(where);
}

LineMatcher::LineMatcher(const Report& before, const Report& after) {
  for (const auto& [where, text] : before.source) texts_.before[where] = text;
  for (const auto& [where, text] : after.source) texts_.after[where] = text;
  const OldAndNew<std::vector<LineInContext>> lines{in_context(before.source), in_context(after.source)};
  Pairing pairing(lines.before.size(), lines.after.size());
  for (const MatchingRound& round : kMatchingRounds) {
    pairing.pair_by([&](Side side, size_t i) {
      const LineInContext& line = lines[side][i];
      return fmt::format("{}\n{}\n{}\n{}", round.file ? line.file : "", round.above ? line.above : "",
                         round.code ? line.code : "", round.below ? line.below : "");
    });
  }
  for (const Positions& pair : pairing.result()) {
    if (!pair.before || !pair.after) continue;
    matches_.before[before.source[*pair.before].where] = after.source[*pair.after].where;
    matches_.after[after.source[*pair.after].where] = before.source[*pair.before].where;
  }
}

std::optional<SourceLine> LineMatcher::match_of(Side side, const SourceLine& where) const {
  if (const auto found = matches_[side].find(where); found != matches_[side].end()) return found->second;
  const bool can_be_matched_by_text = texts_[side].contains(where) && !texts_[opposite(side)].empty();
  if (can_be_matched_by_text || matches_[opposite(side)].contains(where)) return std::nullopt;
  return where;
}

std::optional<QuotedLine> LineMatcher::quote(Side side, const std::optional<SourceLine>& where) const {
  if (!where) return std::nullopt;
  const auto found = texts_[side].find(*where);
  return QuotedLine{*where, found == texts_[side].end() ? "" : found->second};
}

std::vector<LineDiff> LineMatcher::lines(const LaunchList& before, const LaunchList& after) const {
  std::map<std::pair<bool, SourceLine>, LineDiff>
      rows;  // The key is whether the line is gone, and its place.
  const auto row_of = [&](Side side, const SourceLine& where) -> LineDiff& {
    OldAndNew<std::optional<SourceLine>> places;
    places[side] = where;
    places[opposite(side)] = match_of(side, where);
    const auto [row, is_new] = rows.try_emplace({!places.after, places.after.value_or(where)});
    if (is_new) row->second.line = {quote(Side::Old, places.before), quote(Side::New, places.after)};
    return row->second;
  };
  for (const Side side : {Side::Old, Side::New}) {
    for (const LaunchSummary& launch : side == Side::Old ? before : after) {
      for (const PathTotal& part : launch.critical_path)
        row_of(side, part.place.where).on_path[side] += part.cycles;
      for (const StallTotal& stall : launch.stalls)
        row_of(side, stall.waiter.where).stalled[side] += stall.cycles;
    }
  }
  std::vector<LineDiff> all;
  all.reserve(rows.size());
  for (auto& [key, row] : rows) all.push_back(std::move(row));
  return all;
}

}  // namespace aicsim
