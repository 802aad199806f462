#include "report/model/quoted_source.h"

#include <set>
#include <utility>

#include "io/tokens.h"
#include "report/text/text.h"

namespace aicsim {

std::vector<QuotedLine> quote_source(const LaunchList& launches, SourceLines& source) {
  std::set<SourceLine> named;
  for (const LaunchSummary& launch : launches) {
    for (const PathTotal& part : launch.critical_path) named.insert(part.place.where);
    for (const StallTotal& stall : launch.stalls) named.insert(stall.waiter.where);
  }
  std::erase_if(named, [&](const SourceLine& where) { return source.at(where).empty(); });

  std::set<SourceLine> wanted = named;
  for (const SourceLine& where : named) {
    const size_t count = source.lines(where.file).size();
    for (const int step : {-1, 1}) {
      SourceLine near{where.file, where.line + step};
      const auto exists = [&] { return near.line > 0 && std::cmp_less_equal(near.line, count); };
      while (exists() && code_of(source.at(near)).empty()) near.line += step;
      if (exists()) wanted.insert(near);
    }
  }
  std::vector<QuotedLine> quoted;
  quoted.reserve(wanted.size());
  for (const SourceLine& where : wanted) quoted.push_back({where, quoted_line(source, where)});
  return quoted;
}

std::string code_of(std::string_view line) {
  std::string code;
  for (const Token& token : tokenize(line).tokens) code.append(token.text) += ' ';
  return code;
}

}  // namespace aicsim
