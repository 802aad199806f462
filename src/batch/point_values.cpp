#include "batch/point_values.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/files.h"

namespace aicsim {
namespace {

constexpr std::string_view kFigurePrefix = "set.";

bool is_valid_name(std::string_view name) {
  if (name.starts_with(kFigurePrefix)) return true;  // The product's loader checks such keys.
  const auto is_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_word) && (name.front() < '0' || name.front() > '9');
}

std::string invalid_name(std::string_view name) {
  return fmt::format("'{}' is neither the name of a define nor set.KEY", name);
}

PointValues parse_values(const JsonNode& line) {
  PointValues values;
  for (const auto& [name, value] : line.members()) {
    if (!is_valid_name(name)) line.fail(invalid_name(name));
    if (value.is_null() || value.is_list() || value.is_object()) {
      value.fail("expected a number, a string, true or false");
    }
    values.emplace_back(name, value.is_string() ? value.string() : value.text());
  }
  return values;
}

}  // namespace

void require_few_points(size_t count, size_t most) {
  if (count > most) throw Fault(FindingKind::BadInput, "more points than the limit of {}", most);
}

std::vector<PointValues> combinations(const std::vector<VariedName>& axes, size_t most) {
  std::vector<PointValues> points(1);
  for (const VariedName& axis : axes) {
    if (!is_valid_name(axis.name)) throw Fault(FindingKind::BadInput, "--vary: {}", invalid_name(axis.name));
    if (std::ranges::count(axes, axis.name, &VariedName::name) > 1) {
      throw Fault(FindingKind::BadInput, "--vary: '{}' is varied more than once", axis.name);
    }
    require_few_points(points.size() * axis.values.size(), most);
    std::vector<PointValues> longer;
    for (const PointValues& point : points) {
      for (const std::string& value : axis.values) longer.emplace_back(point).emplace_back(axis.name, value);
    }
    points = std::move(longer);
  }
  return points;
}

std::vector<PointValues> read_point_values(const std::filesystem::path& file, size_t most) {
  std::vector<PointValues> points;
  std::istringstream lines(read_file(file));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    // With a 0 appended, a line is valid JSON only if it is blank or a comment.
    const bool holds_no_value = Json::accept(line + "\n0", /*ignore_comments=*/true);
    if (holds_no_value) continue;
    points.push_back(parse_values(JsonNode::parse(line, fmt::format("{}:{}", file.string(), number))));
    require_few_points(points.size(), most);
  }
  if (points.empty()) throw Fault(FindingKind::BadInput, "{}: holds no points", file.string());
  return points;
}

void apply_values(const PointValues& values, ProgramRequest& request) {
  for (const auto& [name, value] : values) {
    if (name.starts_with(kFigurePrefix)) {
      request.overrides.push_back(fmt::format("{}={}", name.substr(kFigurePrefix.size()), value));
    } else {
      request.defines.push_back(fmt::format("{}={}", name, value));
    }
  }
}

}  // namespace aicsim
