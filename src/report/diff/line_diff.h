// Sets the cycles of two versions' source lines side by side. Lines are matched by the text that the reports
// quote, so an inserted line, a comment, a moved line or a renamed file shifts nothing. Lines with the same
// text are told apart by their neighbours. A line whose text changed is matched if both its neighbours
// stayed.
//
// A line that a report does not quote is matched by its file and number.
#pragma once

#include "report/diff/pairing.h"
#include "report/model/report.h"

namespace aicsim {

struct LineDiff {
  OldAndNew<std::optional<QuotedLine>> line;  // one is empty if the line has no match
  OldAndNew<Cycles> on_path;
  OldAndNew<Cycles> stalled;  // summed over pipes and cores

  [[nodiscard]] Cycles growth() const { return on_path.after - on_path.before; }
  // The new line, or the old one if it has no match.
  [[nodiscard]] QuotedLine latest() const { return line.after.value_or(line.before.value_or(QuotedLine())); }
};

// Returns text such as "k.asc:12", or "old k.asc:12" for a line that only the old report has.
std::string place_name(const LineDiff& diff);

class LineMatcher {
 public:
  LineMatcher(const Report& before, const Report& after);

  // Lists each line that has cycles in these launches of the two reports, in the new source's order, and then
  // the old lines that have no match. The lines' growth adds up to that of the launches.
  [[nodiscard]] std::vector<LineDiff> lines(const LaunchList& before, const LaunchList& after) const;

 private:
  [[nodiscard]] std::optional<SourceLine> match_of(Side side, const SourceLine& where) const;
  [[nodiscard]] std::optional<QuotedLine> quote(Side side, const std::optional<SourceLine>& where) const;

  OldAndNew<std::map<SourceLine, std::string>> texts_;
  OldAndNew<std::map<SourceLine, SourceLine>> matches_;  // from each side's lines to the other's
};

}  // namespace aicsim
