#include "report/json/report_json.h"

#include <algorithm>

#include "report/json/field_list.h"

namespace aicsim {
namespace {

// The formats of the few values that DefaultFormat does not fit. Each has `write` and `read`, or, for an
// enum, `[]` to give a value's name and `parse` to give a name's value.

template <auto Parse>
struct NamesParsedBy {
  std::string_view operator[](auto value) const { return name_of(value); }
  static auto parse(std::string_view name) { return Parse(name); }
};

// A pipe as Ascend C spells it, such as "PIPE_V".
struct PipeConstant {
  std::string operator[](Pipe pipe) const { return fmt::format("PIPE_{}", kPipeLetters[pipe]); }
  static std::optional<Pipe> parse(std::string_view name) {
    return name.starts_with("PIPE_") ? kPipeLetters.parse(name.substr(name.find('_') + 1)) : std::nullopt;
  }
};

struct SignedNumber : DefaultFormat {
  static void read(const JsonNode& node, int& value) { value = node.integer(INT32_MIN, INT32_MAX); }
  static void read(const JsonNode& node, Cycles& cycles) {
    cycles = {node.integer(-kLargestCount, kLargestCount)};
  }
};

struct NonNegativeTime : DefaultFormat {
  static void read(const JsonNode& node, double& time) {
    time = node.number();
    if (time < 0) node.fail("a time cannot be negative");
  }
};

struct NullIfEmpty : DefaultFormat {
  static Json write(const std::string& text) { return text.empty() ? Json() : Json(text); }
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

// Each struct's fields, in the order in which they are written.

template <class Io>
void json_fields(Io& io, FieldsOf<Io, SourceLine> where) {
  io.required("file", where.file);
  io.required("line", where.line);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PipeLine> place) {
  io.required("pipe", place.pipe, kPipeNames);
  json_fields(io, place.where);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PipeUsage> usage) {
  io.required("busy", usage.busy);
  io.required("stalled", usage.stalled);
  io.required("idle", usage.idle);
  io.required("active", usage.active);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, CoreSummary> core) {
  io.required("name", core.name);
  io.required("cycles", core.cycles);
  io.unless_empty("idle", core.is_idle);
  // Each pipe's name is a key. The reader skips a pipe that a later release has added.
  Io pipes = io.nested("pipes");
  if constexpr (Io::kReads) {
    for (const auto& [name, usage] : pipes.object.members()) {
      if (const auto pipe = kPipeNames.parse(name))
        DefaultFormat::read(usage, core.pipes.emplace_back(PipeUsage{*pipe}));
    }
  } else {
    for (const PipeUsage& usage : core.pipes) pipes.required(name_of(usage.pipe), usage);
  }
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, StallTotal> stall) {
  io.required("cause", stall.cause, kStallCauseNames);
  json_fields(io, stall.waiter);
  io.required("cycles", stall.cycles);
  io.required("count", stall.count);
  io.optional("critical_cycles", stall.critical);
  io.optional("waited_for", stall.waited_for);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathTotal> total) {
  json_fields(io, total.place);
  io.required("cycles", total.cycles);
  io.optional("latency", total.latency);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathPipe> total) {
  io.required("cores", total.kind, kCoreKindNames);
  io.required("pipe", total.pipe, kPipeNames);
  io.required("cycles", total.work);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathCall> call) {
  json_fields(io, call.where);
  io.required("cycles", call.cycles);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, FunctionLine> line) {
  json_fields(io, line.where);
  if constexpr (!Io::kReads) io.required("bound", line.cycles.largest(), kFunctionBoundNames);
  Io cycles = io.nested("cycles");
  for (const FunctionBound bound : kFunctionBounds)
    cycles.required(kFunctionBoundNames[bound], line.cycles[bound]);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Traffic> traffic) {
  io.required("gm_read_bytes", traffic.gm_read);
  io.required("gm_written_bytes", traffic.gm_written);
  io.required("l2_missed_bytes", traffic.l2_missed);
  io.required("vector_ops", traffic.vector_ops);
  io.required("cube_ops", traffic.cube_ops);
  io.unless_empty("gm_busy_cycles", traffic.gm_busy);
  io.unless_empty("l2_busy_cycles", traffic.l2_busy);
  Io peaks = io.nested("peaks");
  peaks.required("gm_bytes_per_cycle", traffic.peak_gm_bytes);
  peaks.required("l2_bytes_per_cycle", traffic.peak_l2_bytes);
  peaks.required("vector_ops_per_cycle", traffic.peak_vector_ops);
  peaks.required("cube_ops_per_cycle", traffic.peak_cube_ops);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Copies> copies) {
  io.required("load_bursts", copies.load_bursts);
  io.required("store_bursts", copies.store_bursts);
  io.required("moved_bytes", copies.moved);
  io.required("padding_bytes", copies.padding);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Verdict> verdict) {
  io.required("bound", verdict.bound, kBoundNames);
  io.optional("pipe", verdict.pipe, kPipeNames);
  io.required("share", verdict.share);
  io.required("text", verdict.text);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LineOps> line) {
  json_fields(io, line.where);
  for (size_t op = 0; op < kScalarOpClasses; ++op)
    io.unless_empty(kScalarOpNames.names[op], line.ops.counts[op]);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, ScalarProfile> profile) {
  Io total = io.nested("total");
  for (size_t op = 0; op < kScalarOpClasses; ++op)
    total.optional(kScalarOpNames.names[op], profile.total.counts[op]);
  io.required("lines", profile.lines);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Advice> advice) {
  SourceLine first = advice.lines.empty() ? SourceLine() : advice.lines.front();
  io.required("kind", advice.kind, kAdviceKindNames);
  json_fields(io, first);
  io.required("saves_cycles", advice.saves, SignedNumber());
  io.optional("basis", advice.basis, kSavingBasisNames);
  io.required("message", advice.message);
  io.unless_empty("narrow_to", advice.narrow_to, PipeConstant());
  io.optional("lines", advice.lines);
  io.unless_empty("held_by", advice.held_by);
  if constexpr (Io::kReads) {
    if (advice.lines.empty()) advice.lines = {first};
  }
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, NeededSync> needed) {
  json_fields(io, needed.where);
  io.required("message", needed.message);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, UntriedEdit> untried) {
  io.required("kind", untried.kind, kAdviceKindNames);
  json_fields(io, untried.where);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, OverlapFloor> floor) {
  io.required("cycles", floor.cycles);
  io.required("limit", floor.limit);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LaunchAdvice> advice) {
  io.required("advice", advice.edits);
  io.optional("needed_sync", advice.needed);
  io.unless_empty("untried", advice.untried);
  io.unless_empty("overlap_floor", advice.overlap_floor);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Unvalidated> part) {
  io.required("cause", part.cause);
  io.required("cycles", part.cycles);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, WarpLine> line) {
  json_fields(io, line.where);
  io.required("kind", line.kind, kWarpAccessNames);
  io.required("requests", line.requests);
  io.required("active_lanes", line.lanes);
  io.required("gm_requests", line.gm_requests);
  io.required("sectors", line.sectors);
  io.required("bank_conflicts", line.bank_conflicts);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LaunchSummary> launch) {
  io.required("kernel", launch.kernel);
  io.required("blocks", launch.blocks);
  io.required("cycles", launch.cycles);
  io.required("task_us", launch.task_us, NonNegativeTime());
  io.unless_empty("cold_us", launch.cold_us, NonNegativeTime());
  io.required("instructions", launch.instructions);
  io.optional("finished", launch.finished);
  io.required("cores", launch.cores);
  io.required("stalls", launch.stalls);
  io.unless_empty("traffic", launch.traffic);
  io.unless_empty("copies", launch.copies);
  io.unless_empty("critical_path", launch.critical_path);
  io.unless_empty("critical_pipes", launch.path_pipes);
  io.unless_empty("critical_calls", launch.path_calls);
  io.unless_empty("vector_functions", launch.function_lines);
  if constexpr (!Io::kReads) {
    if (launch.unvalidated)
      io.required("unvalidated_share", share(sum_of(*launch.unvalidated), launch.cycles));
  }
  io.unless_empty("unvalidated", launch.unvalidated);
  io.unless_empty("verdict", launch.verdict);
  io.unless_empty("scalar_ops", launch.scalar_ops);
  io.unless_empty("simt_lines", launch.warp_lines);
  if constexpr (Io::kReads) {
    if (io.has("advice")) launch.advice.emplace();
  }
  if (launch.advice) json_fields(io, *launch.advice);
}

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
  io.required("launches", report.launches);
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

bool is_list_of_objects(const Json& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

bool takes_several_lines(const Json& value) {
  return is_list_of_objects(value) ||
         (value.is_object() && std::any_of(value.begin(), value.end(), takes_several_lines));
}

// Appends the value to `text`. Each object of a list gets a line, and all else stays on its parent's line.
void lay_out(const Json& value, const std::string& indent, std::string& text) {
  if (!takes_several_lines(value)) {
    text += json_line(value);
    return;
  }
  const std::string inner = indent + "  ";
  text += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    text += item == value.begin() ? "\n" : ",\n";
    text += inner;
    if (value.is_object()) text += json_string(item.key()) + ": ";
    lay_out(*item, inner, text);
  }
  text += '\n' + indent + (value.is_object() ? '}' : ']');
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
  std::string text;
  lay_out(value, "", text);
  return text + '\n';
}

std::string report_document(const Report& report) { return json_document(json_of(report)); }

std::string comparison_document(const std::vector<BatchPoint>& points) {
  Json list = Json::array();
  for (const BatchPoint& point : points) list.push_back(json_of(point));
  return json_document(list);
}

}  // namespace aicsim
