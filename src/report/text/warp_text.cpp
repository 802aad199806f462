#include "report/text/warp_text.h"

#include <algorithm>

#include "report/text/table.h"

namespace aicsim {

void add_warp_lines(std::vector<WarpLine>& lines, const LaunchSummary& launch) {
  for (const WarpLine& line : launch.warp_lines) {
    const auto known = std::ranges::find_if(
        lines, [&](const WarpLine& each) { return each.where == line.where && each.kind == line.kind; });
    known != lines.end() ? * known += line : lines.emplace_back(line);
  }
}

std::string warp_lines_text(std::vector<WarpLine> lines) {
  constexpr size_t kLinesListed = 8;
  if (lines.empty()) return "";
  std::ranges::stable_sort(lines, std::greater{}, [](const WarpLine& line) {
    return line.sectors + line.requests - line.gm_requests + line.bank_conflicts;
  });
  lines.resize(std::min(lines.size(), kLinesListed));

  const auto ratio = [](int64_t part, int64_t whole) {
    return whole > 0 ? fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole)) : "-";
  };
  Table table({{"SIMT accesses"},
               {"kind"},
               {"requests", Align::Right},
               {"active lanes", Align::Right},
               {"sectors per request", Align::Right},
               {"bank conflicts", Align::Right}});
  for (const WarpLine& line : lines) {
    table.add_row({to_string(line.where), kWarpAccessNames[line.kind], line.requests,
                   ratio(line.lanes, line.requests), ratio(line.sectors, line.gm_requests),
                   line.requests > line.gm_requests ? std::to_string(line.bank_conflicts) : "-"});
  }
  return '\n' + table.text();
}

}  // namespace aicsim
