#include "report/page/html_page.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/files.h"
#include "report/diff/diff_json.h"
#include "report/json/report_file.h"
#include "report/page/page_recorder.h"
#include "report/ranking/ranking_json.h"

namespace aicsim {
namespace {

std::string page_resource(std::string_view name) { return read_file(resource_folder() / "page" / name); }

// If the line begins with `start`, returns the file name between that and the next quote.
std::optional<std::string_view> linked_file(std::string_view line, std::string_view start) {
  if (!line.starts_with(start)) return std::nullopt;
  line.remove_prefix(start.size());
  return line.substr(0, line.find('"'));
}

// Embeds JSON in a <script> element. JSON has '<' only inside strings, where it can be escaped. Then no text
// of the user's can end the element or open an HTML comment.
void append_data(std::string& page, std::string_view json) {
  page += R"(<script id="data" type="application/json">)";
  for (const char& letter : json) page += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  page += "</script>\n";
}

std::string filled(std::string_view template_name, std::string_view json) {
  std::string page;
  std::istringstream lines(page_resource(template_name));
  for (std::string line; std::getline(lines, line);) {
    if (const auto style = linked_file(line, R"(<link rel="stylesheet" href=")")) {
      page += fmt::format("<style>\n{}</style>\n", page_resource(*style));
    } else if (const auto script = linked_file(line, R"(<script src=")")) {
      page += fmt::format("<script>\n{}</script>\n", page_resource(*script));
    } else if (line.starts_with(R"(<script id="data")")) {
      append_data(page, json);
    } else {
      page += line + '\n';
    }
  }
  return page;
}

}  // namespace

std::string run_page(const Report& report, std::string_view recording) {
  const size_t last_end = recording.rfind('\n');
  std::string entries(recording.substr(0, last_end == std::string_view::npos ? 0 : last_end));
  Report shown = report;
  shown.launches = {};
  for (const size_t index : recorded_launches(entries)) {
    if (index < report.launches.size()) shown.launches.push_back(report.launches[index]);
  }
  std::ranges::replace(entries, '\n', ',');
  return filled("run.html", fmt::format(R"({{"report":{},"launch_count":{},"recording":[{}]}})",
                                        report_document(shown, JsonPrinter::Layout::Line),
                                        report.launches.size(), entries));
}

std::string comparison_page(const std::vector<BatchPoint>& points, const BestPer& best_per) {
  return filled("compare.html", json_line(ranked_points_json(points, best_per)));
}

std::string diff_page(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate) {
  return filled("diff.html", json_line(json_of(runs, gate)));
}

}  // namespace aicsim
