#include "report/json/report_file.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "io/file_stream.h"

namespace aicsim {
namespace {

// Prints an object, but calls `print_value` in place of printing the value of `key`.
void print_object(JsonPrinter& printer, const Json& object, std::string_view key,
                  const std::function<void()>& print_value) {
  printer.open_object();
  for (const auto& member : object.items()) {
    printer.key(member.key());
    member.key() == key ? print_value() : printer.value(member.value());
  }
  printer.close();
}

void print_report(JsonPrinter& printer, Report report) {
  const LaunchList launches = std::exchange(report.launches, {});
  if (launches.empty()) return printer.value(json_of(report));
  print_object(printer, json_of(report), "launches", [&] {
    printer.open_list();
    for (const LaunchSummary& launch : launches) printer.value(json_of(launch));
    printer.close();
  });
}

void print_point(JsonPrinter& printer, BatchPoint point, const Json& more) {
  Report report = std::exchange(point.report, {});
  Json outline = json_of(point);
  outline.update(more);
  print_object(printer, outline, "report", [&] { print_report(printer, std::move(report)); });
}

// Tells whether the path is "launches", "report.launches" or, for a list of points, "[2].report.launches".
bool leads_to_launches(std::string_view path) {
  if (!path.starts_with('[')) return path == "launches" || path == "report.launches";
  return path.substr(path.find(']') + 1) == ".report.launches";
}

}  // namespace

void write_report(std::ostream& out, const Report& report) {
  JsonPrinter printer(out, JsonPrinter::Layout::Document);
  print_report(printer, report);
}

std::string report_document(const Report& report, JsonPrinter::Layout layout) {
  std::ostringstream text;
  JsonPrinter printer(text, layout);
  print_report(printer, report);
  return std::move(text).str();
}

void write_comparison(std::ostream& out, const std::vector<BatchPoint>& points) {
  JsonPrinter printer(out, JsonPrinter::Layout::Document);
  printer.open_list();
  for (const BatchPoint& point : points) print_point(printer, point, Json::object());
  printer.close();
}

void write_point_line(std::ostream& out, const BatchPoint& point, const Json& more) {
  JsonPrinter printer(out, JsonPrinter::Layout::Line);
  print_point(printer, point, more);
}

StoredReports::StoredReports(std::istream& in, std::string origin, JsonNode::Until until,
                             const JsonNode::ListRouter& route_others)
    : outline_(JsonNode::stream(
          in, std::move(origin), [&](const std::string& path) { return reader_of(path, route_others); },
          until)) {}

StoredReports StoredReports::read(const std::filesystem::path& file,
                                  const JsonNode::ListRouter& route_others) {
  std::optional<StoredReports> stored;
  read_file_stream(file, [&](std::istream& in) {
    stored.emplace(in, file.string(), JsonNode::Until::EndOfStream, route_others);
  });
  return *std::move(stored);
}

JsonNode::ItemReader StoredReports::reader_of(const std::string& path,
                                              const JsonNode::ListRouter& route_others) {
  if (!leads_to_launches(path)) return route_others ? route_others(path) : nullptr;
  return [&launches = launches_[path]](const JsonNode& item) {
    try {
      if (!launches.fault) launches.list.push_back(parse_launch_summary(item));
    } catch (const Fault&) {
      launches.fault = std::current_exception();
    }
  };
}

const LaunchList& StoredReports::launches_at(const std::string& path) const {
  const Launches& launches = launches_.at(path);
  if (launches.fault) std::rethrow_exception(launches.fault);
  return launches.list;
}

Report StoredReports::report() const {
  Report whole = parse_report(outline_);
  whole.launches = launches_at("launches");
  return whole;
}

BatchPoint StoredReports::point() const {
  BatchPoint whole = parse_batch_point(outline_);
  whole.report.launches = launches_at("report.launches");
  return whole;
}

std::vector<BatchPoint> StoredReports::points() const {
  std::vector<BatchPoint> all;
  for (const JsonNode& node : outline_.list()) {
    const std::string path = fmt::format("[{}].report.launches", all.size());
    Report& its_report = all.emplace_back(parse_batch_point(node)).report;
    its_report.launches = launches_at(path);
  }
  return all;
}

}  // namespace aicsim
