// Writes and reads the files that hold reports. Only one launch at a time is ever a JSON value, so the memory
// that this takes does not grow with the number of launches.
#pragma once

#include <exception>
#include <map>

#include "report/json/json_printer.h"
#include "report/json/report_json.h"

namespace aicsim {

// The file of `run --report`.
void write_report(std::ostream& out, const Report& report);
std::string report_document(const Report& report, JsonPrinter::Layout layout = JsonPrinter::Layout::Document);
// The file of `compare --report`: an array with an entry for each run, in the order given.
void write_comparison(std::ostream& out, const std::vector<BatchPoint>& points);
// A line of `sweep --out`, without its newline. The members of `more` follow the point's own.
void write_point_line(std::ostream& out, const BatchPoint& point, const Json& more);

// A JSON document that may be a report, a point with its report, or a list of points.
class StoredReports {
 public:
  // `route_others` may stream further lists. Throws if the text is not JSON.
  StoredReports(std::istream& in, std::string origin, JsonNode::Until until = JsonNode::Until::EndOfStream,
                const JsonNode::ListRouter& route_others = {});
  static StoredReports read(const std::filesystem::path& file, const JsonNode::ListRouter& route_others = {});

  // The document, in which the reports' lists of launches are empty.
  [[nodiscard]] const JsonNode& outline() const { return outline_; }

  // Each of these three takes the document for one of its forms, and throws if it is not that.
  [[nodiscard]] Report report() const;
  [[nodiscard]] BatchPoint point() const;
  [[nodiscard]] std::vector<BatchPoint> points() const;

 private:
  struct Launches {
    LaunchList list;
    // The first launch that could not be read. It matters only if the document turns out to be a report, and
    // of a format that this release knows.
    std::exception_ptr fault;
  };

  JsonNode::ItemReader reader_of(const std::string& path, const JsonNode::ListRouter& route_others);
  [[nodiscard]] const LaunchList& launches_at(const std::string& path) const;

  std::map<std::string, Launches> launches_;  // by the list's path
  JsonNode outline_;
};

}  // namespace aicsim
