#include "batch/stored_points.h"

#include <cctype>
#include <istream>
#include <nlohmann/json.hpp>

#include "io/file_stream.h"
#include "report/json/report_file.h"

namespace aicsim {
namespace {

// Reads the JSON values of a file in turn. It goes through the file only once, since that may be a pipe.
class StoredValues {
 public:
  StoredValues(std::istream& in, std::string file) : in_(in), file_(std::move(file)) {}

  // Skips blanks, and returns whether anything follows them.
  bool has_more() {
    while (std::isspace(in_.peek()) != 0) line_ += in_.get() == '\n' ? 1 : 0;
    return !in_.eof();
  }
  // Tells whether only blanks and comments are left. Those can follow a number just as well.
  bool is_at_end() {
    std::string rest(size_t{1} << 16, '\0');
    rest.resize(in_.read(rest.data(), std::ssize(rest)).gcount());
    return in_.eof() && Json::accept("0 " + rest, /*ignore_comments=*/true);
  }

  StoredReports first() { return {in_, file_, JsonNode::Until::EndOfValue, skip_events}; }
  StoredReports next_line() { return {in_, fmt::format("{}:{}", file_, line_), JsonNode::Until::EndOfValue}; }

 private:
  static JsonNode::ItemReader skip_events(const std::string& path) {
    return path == "traceEvents" ? [](const JsonNode& /*event*/) {} : JsonNode::ItemReader();
  }

  std::istream& in_;
  std::string file_;
  int line_ = 1;
};

// As when a sweep resumes, a later line replaces an earlier one that has the same id.
std::vector<BatchPoint> points_of_sweep(const StoredReports& first, StoredValues& values) {
  std::vector<BatchPoint> points;
  std::map<std::string, size_t> places;
  const auto add = [&](const StoredReports& line) {
    const size_t place = places.try_emplace(line.outline().at("id").string(), points.size()).first->second;
    points.resize(places.size());
    points[place] = line.point();
  };
  add(first);
  while (values.has_more()) add(values.next_line());
  return points;
}

std::optional<std::vector<BatchPoint>> points_in(std::istream& in, const std::string& file) {
  StoredValues values(in, file);
  if (!values.has_more()) throw Fault(FindingKind::BadInput, "{}: is empty", file);
  std::optional<StoredReports> first;
  try {
    first = values.first();
  } catch (const NotJson&) {
    return std::nullopt;
  }
  const JsonNode& document = first->outline();
  if (document.is_object() && document.find("report")) return points_of_sweep(*first, values);
  if (!values.is_at_end()) return std::nullopt;
  if (is_report(document)) {
    const Report report = first->report();
    return std::vector<BatchPoint>{
        {.target = file, .product = report.product ? report.product->name : "", .report = report}};
  }
  if (!document.is_list()) return std::nullopt;
  if (document.list().empty()) document.fail("holds no runs");
  return first->points();
}

}  // namespace

std::optional<std::vector<BatchPoint>> read_stored_points(const std::filesystem::path& file) {
  std::optional<std::vector<BatchPoint>> points;
  read_file_stream(file, [&](std::istream& in) { points = points_in(in, file.string()); });
  return points;
}

}  // namespace aicsim
