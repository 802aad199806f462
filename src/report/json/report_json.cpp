#include "report/json/report_json.h"

#include <sstream>

#include "report/json/json_printer.h"
#include "report/json/launch_fields.h"

namespace aicsim {
namespace {

// The formats of the few values that DefaultFormat does not fit. Each has `write` and `read`, or, for an
// enum, `[]` to give a value's name and `parse` to give a name's value.

template <auto Parse>
struct NamesParsedBy {
  std::string_view operator[](auto value) const { return name_of(value); }
  static auto parse(std::string_view name) { return Parse(name); }
};

struct NullIfEmpty : DefaultFormat {
  static Json write(const std::string& text) { return text.empty() ? Json() : Json(text); }
};

struct EachLaunch {
  static Json write(const LaunchList& launches) {
    Json list = Json::array();
    for (const LaunchSummary& launch : launches) list.push_back(json_of(launch));
    return list;
  }
  static void read(const JsonNode& node, LaunchList& launches) {
    for (const JsonNode& item : node.list()) launches.push_back(parse_launch_summary(item));
  }
};

// A string that holds JSON text is stored as the value that it spells.
struct EmbeddedJson {
  static Json write(const std::string& text) { return Json::parse(text); }
  static void read(const JsonNode& node, std::string& text) { text = json_line(node.raw()); }
};

// Pairs of name and value are stored as an object. A value is stored as a number if that loses nothing, so
// that scripts can plot against it: "11" becomes 11, but "010" stays a string.
struct NamedValues {
  static Json write(const auto& values) {
    Json object = Json::object();
    for (const auto& [name, text] : values) {
      const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
      object[name] = number.is_number() && number.dump() == text ? number : Json(text);
    }
    return object;
  }
  static void read(const JsonNode& node, auto& values) {
    for (const auto& [name, value] : node.members())
      values.insert(values.end(), {name, value.is_string() ? value.string() : value.text()});
  }
};

}  // namespace

// Each struct's fields, in the order in which they are written. Those of a launch are in launch_fields.h.

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Place> place) {
  json_fields(io, place.where);
  io.unless_empty("core", place.core);
  io.unless_empty("pipe", place.pipe);
  io.unless_empty("note", place.note);
  io.unless_empty("callers", place.callers);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Finding> finding) {
  io.required("severity", finding.severity, NamesParsedBy<parse_severity>());
  io.required("kind", finding.kind, NamesParsedBy<parse_finding_kind>());
  io.optional("launch", finding.launch);
  io.required("count", finding.count);
  io.required("message", finding.message);
  io.optional("fix", finding.fix);
  io.required("sites", finding.sites);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, ProductSummary> product) {
  std::string timing(product.timing());
  io.required("name", product.name);
  io.required("soc", product.soc);
  io.required("clock_mhz", product.clock_mhz);
  io.required("timing", timing);
  io.unless_empty("timing_note", product.timing_note);
  io.optional("overrides", product.overrides, NamedValues());
  if constexpr (Io::kReads) product.calibrated = timing == "calibrated";
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, TilingSummary> tiling) {
  io.required("operator", tiling.operator_type);
  io.required("blocks", tiling.blocks);
  io.required("key", tiling.key);
  io.required("workspace_bytes", tiling.workspace_bytes);
  io.required("data_hex", tiling.data_hex);
  io.unless_empty("data_type", tiling.data_type);
  io.unless_empty("data", tiling.data_json, EmbeddedJson());
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, QuotedLine> line) {
  json_fields(io, line.where);
  io.required("text", line.text);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Report> report) {
  int format = kReportFormat;
  Status status = report.status();
  io.optional("format", format);
  io.optional("version", report.version, NullIfEmpty());
  io.optional("status", status, NamesParsedBy<parse_status>());
  io.optional("program_exit", report.program_exit, SignedNumber());
  io.optional("product", report.product);
  io.optional("defines", report.defines, NamedValues());
  io.required("launches", report.launches, EachLaunch());
  io.required("findings", report.findings);
  io.unless_empty("tiling", report.tiling);
  io.unless_empty("source", report.source);
  if constexpr (Io::kReads) {
    const JsonNode stated = io.object.at("status");
    if (stated.string() == name_of(report.status())) return;
    stated.fail(fmt::format("is {}, but the findings and program_exit make it \"{}\"", stated.text(),
                            name_of(report.status())));
  }
}

namespace {

template <class T>
T parsed(const JsonNode& node, T value = {}) {
  DefaultFormat::read(node, value);
  return value;
}

}  // namespace

Json json_of(const Report& report) { return DefaultFormat::write(report); }
Json json_of(const LaunchSummary& launch) { return DefaultFormat::write(launch); }
Json json_of(const LaunchAdvice& advice) { return DefaultFormat::write(advice); }
Json json_of(const Finding& finding) { return DefaultFormat::write(finding); }

Json json_of(const BatchPoint& point) {
  return {{"target", point.target},
          {"product", point.product},
          {"values", NamedValues::write(point.values)},
          {"report", json_of(point.report)}};
}

Report parse_report(const JsonNode& node) {
  node.require_format(kReportFormat);
  return parsed(node, Report{.version = ""});
}

BatchPoint parse_batch_point(const JsonNode& node) {
  BatchPoint point{.target = node.at("target").string(),
                   .product = node.at("product").string(),
                   .report = parse_report(node.at("report"))};
  NamedValues::read(node.at("values"), point.values);
  return point;
}

LaunchSummary parse_launch_summary(const JsonNode& node) { return parsed<LaunchSummary>(node); }
LaunchAdvice parse_launch_advice(const JsonNode& node) { return parsed<LaunchAdvice>(node); }
Finding parse_finding(const JsonNode& node) { return parsed<Finding>(node); }

bool is_report(const JsonNode& node) { return node.is_object() && node.find("launches"); }

std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_string(std::string_view text) { return json_line(Json(text)); }

std::string json_document(const Json& value) {
  std::ostringstream text;
  JsonPrinter(text, JsonPrinter::Layout::Document).value(value);
  return std::move(text).str();
}

}  // namespace aicsim
