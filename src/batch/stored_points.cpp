#include "batch/stored_points.h"

#include <nlohmann/json.hpp>

#include "io/files.h"
#include "io/lines.h"
#include "report/json/report_json.h"

namespace aicsim {
namespace {

constexpr uint64_t kLargestResultsFile = uint64_t{2} << 30;

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

std::optional<JsonNode> parse_if_json(std::string_view text, const std::string& origin) {
  if (!Json::accept(text, /*ignore_comments=*/true)) return std::nullopt;
  return JsonNode::parse(text, origin);
}

bool is_stored_point(const JsonNode& node) { return node.is_object() && node.find("report"); }

// As when a sweep resumes, a later line replaces an earlier one that has the same id.
std::optional<std::vector<BatchPoint>> points_of_sweep(std::string_view text, const std::string& file) {
  std::vector<BatchPoint> points;
  std::map<std::string, size_t> places;
  for (int number = 0; const std::string_view line : lines_of(text)) {
    const std::string origin = fmt::format("{}:{}", file, ++number);
    if (is_blank(line)) continue;
    const std::optional<JsonNode> node =
        points.empty() ? parse_if_json(line, origin) : JsonNode::parse(line, origin);
    if (!node || (points.empty() && !is_stored_point(*node))) return std::nullopt;
    const size_t place = places.try_emplace(node->at("id").string(), points.size()).first->second;
    points.resize(places.size());
    points[place] = parse_batch_point(*node);
  }
  return points;
}

}  // namespace

std::optional<std::vector<BatchPoint>> read_stored_points(const std::filesystem::path& file) {
  const std::string text = read_file(file, kLargestResultsFile);
  if (is_blank(text)) throw Fault(FindingKind::BadInput, "{}: is empty", file.string());
  const std::optional<JsonNode> document = parse_if_json(text, file.string());
  if (!document || is_stored_point(*document)) return points_of_sweep(text, file.string());

  std::vector<BatchPoint> points;
  if (is_report(*document)) {
    const Report report = parse_report(*document);
    points.push_back(
        {.target = file.string(), .product = report.product ? report.product->name : "", .report = report});
  } else if (document->is_list()) {
    for (const JsonNode& node : document->list()) points.push_back(parse_batch_point(node));
    if (points.empty()) document->fail("holds no runs");
  } else {
    return std::nullopt;
  }
  return points;
}

}  // namespace aicsim
