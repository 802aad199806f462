// Converts reports to and from their stored form, JSON. The readers ignore keys that they do not know, and
// throw a BadInput Fault for anything else that is wrong. A report of many launches is too large for one JSON
// value, so files are written and read through report_file.h.
#pragma once

#include <string>

#include "io/json_input.h"
#include "report/model/batch_point.h"

namespace aicsim {

inline constexpr int kReportFormat = 1;

Json json_of(const Report& report);
Json json_of(const BatchPoint& point);
Report parse_report(const JsonNode& node);
BatchPoint parse_batch_point(const JsonNode& node);

// Tells a report from the other JSON files that aicsim reads, such as a launch file.
bool is_report(const JsonNode& node);

// These convert a report's parts.
Json json_of(const LaunchSummary& launch);
Json json_of(const LaunchAdvice& advice);
Json json_of(const Finding& finding);
LaunchSummary parse_launch_summary(const JsonNode& node);
LaunchAdvice parse_launch_advice(const JsonNode& node);
Finding parse_finding(const JsonNode& node);

// These print JSON, and replace bytes that are not UTF-8 by U+FFFD. `json_line` prints no newline at all.
// `json_document` puts each object of a list, such as a core, on a line of its own, and ends in a newline.
std::string json_line(const Json& value);
std::string json_document(const Json& value);
std::string json_string(std::string_view text);

}  // namespace aicsim
