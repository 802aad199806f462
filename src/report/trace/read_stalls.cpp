#include "report/trace/read_stalls.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "analysis/summary/stall_totals.h"
#include "report/json/report_file.h"
#include "report/text/text.h"
#include "report/trace/trace_file.h"

namespace aicsim {
namespace {

constexpr uint64_t kMostCyclesRead = uint64_t{1} << 53;

// Parses text such as "add.asc:41".
SourceLine parse_source_line(const std::string& text) {
  if (text == to_string(SourceLine{})) return {};
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {text};
  int line = 0;
  const char* end = text.data() + text.size();
  const bool numbered = std::from_chars(text.data() + colon + 1, end, line).ptr == end && line > 0;
  return numbered ? SourceLine{text.substr(0, colon), line} : SourceLine{text};
}

// Adds up each trace event as soon as that is parsed, so that a large trace is never held in memory.
class TraceEventReader {
 public:
  TraceEventReader(std::string origin, const StallFilter& filter, PipeTimeline* timeline)
      : origin_(std::move(origin)), filter_(filter), timeline_(timeline) {}

  void add(const Json& event) {
    has_stray_value_ |= !event.is_object();
    take(event);
    ++events_;
  }

  [[nodiscard]] bool has_stray_value() const { return has_stray_value_; }

  [[nodiscard]] StallListing listing() const {
    if (!filter_.keeps_all() && !has_matched_) {
      throw Fault(FindingKind::BadInput, "{}: nothing ran in the chosen cores, pipes, launch and cycles",
                  origin_);
    }
    return {stalls_.costliest_first(), partial_, !awaits_marks_};
  }

 private:
  void take(const Json& event) {
    const auto category = event.find("cat");
    if (category == event.end()) return;
    if (*category == "partial") partial_ = text(event, "name");
    if (*category == "launch_end") awaits_marks_ = false;
    const bool is_mark = *category == "critical";
    const bool is_stall = is_mark || *category == "stall";
    awaits_marks_ |= is_stall;
    if (!is_stall && *category != "instruction" && *category != "scalar") return;

    const Json& args = field(event, "args");
    const Cycles cycles{count(args, "cycles")};
    const Cycles start{count(args, "start")};
    const Cycles from = std::max(start, filter_.from);
    const Cycles to = std::min(start + cycles, filter_.to);
    const int64_t launch = count(args, "launch");
    const std::string& core = text(event, "pid");
    const Pipe pipe = named(event, "tid", kPipeNames);
    if (from >= to || !filter_.keeps_launch(launch) || !filter_.keeps(core) || !filter_.keeps(pipe)) return;
    has_matched_ = true;

    const auto cause = is_stall ? std::optional(named(args, "cause", kStallCauseNames)) : std::nullopt;
    if (timeline_ != nullptr && !is_mark) timeline_->add(launch, core, pipe, {from, to, cause});
    if (!cause || !filter_.keeps(*cause)) return;
    StallTotal stall{
        .cause = *cause, .waiter = {pipe, parse_source_line(text(args, "code"))}, .count = is_mark ? 0 : 1};
    (is_mark ? stall.critical : stall.cycles) = to - from;
    if (args.contains("waited_for")) {
      stall.waited_for = {named(args, "waited_for_pipe", kPipeNames),
                          parse_source_line(text(args, "waited_for"))};
    }
    stalls_.add(stall);
  }

  const Json& field(const Json& object, const char* key) const {
    const auto found = object.find(key);
    if (found == object.end()) fail(key, "is missing");
    return *found;
  }

  int64_t count(const Json& object, const char* key) const {
    const Json& value = field(object, key);
    if (!value.is_number_unsigned() || value.get<uint64_t>() > kMostCyclesRead) fail(key, "is not a count");
    return value.get<int64_t>();
  }

  const std::string& text(const Json& object, const char* key) const {
    const Json& value = field(object, key);
    if (!value.is_string()) fail(key, "is not a string");
    return value.get_ref<const std::string&>();
  }

  template <class Enum, size_t Count>
  Enum named(const Json& object, const char* key, const EnumNames<Enum, Count>& names) const {
    const std::optional<Enum> value = names.parse(text(object, key));
    if (!value) fail(key, fmt::format("has the unknown name '{}'", text(object, key)));
    return *value;
  }

  [[noreturn]] void fail(std::string_view key, std::string_view cause) const {
    throw Fault(FindingKind::BadInput, "{}: traceEvents[{}]: '{}' {}", origin_, events_, key, cause);
  }

  std::string origin_;
  const StallFilter& filter_;
  PipeTimeline* timeline_;
  bool has_matched_ = false;
  bool awaits_marks_ = false;  // A launch has had stalls, and the marks of its critical ones are not all in.
  bool has_stray_value_ = false;
  size_t events_ = 0;
  StallTotals stalls_;
  std::string partial_;
};

StallListing stalls_of_report(const StoredReports& stored, const StallFilter& filter) {
  const Report report = stored.report();
  if (filter.launch && *filter.launch >= std::ssize(report.launches)) {
    stored.outline().fail(fmt::format("has no launch {}: it records {}, counting from 0", *filter.launch,
                                      counted(std::ssize(report.launches), "launch")));
  }
  StallTotals totals;
  for (int64_t index = 0; const LaunchSummary& launch : report.launches) {
    if (!filter.keeps_launch(index++)) continue;
    for (const StallTotal& stall : launch.stalls) {
      if (filter.keeps(stall.waiter.pipe) && filter.keeps(stall.cause)) totals.add(stall);
    }
  }
  return {totals.costliest_first()};
}

}  // namespace

StallListing read_stalls(const std::filesystem::path& file, const StallFilter& filter,
                         PipeTimeline* timeline) {
  TraceEventReader reader(file.string(), filter, timeline);
  const JsonNode::ItemReader add_event = [&](const JsonNode& event) { reader.add(event.raw()); };
  const StoredReports stored = StoredReports::read(
      file, [&](const std::string& path) { return path == "traceEvents" ? add_event : nullptr; });
  const JsonNode& rest = stored.outline();
  if (is_report(rest)) {
    if (timeline != nullptr || filter.needs_trace()) {
      rest.fail(
          "a report sums over cores and time; --timeline, --core and --cycles need what `run --trace` "
          "writes");
    }
    return stalls_of_report(stored, filter);
  }

  const std::optional<JsonNode> events = rest.is_object() ? rest.find("traceEvents") : std::nullopt;
  if (!events) rest.fail("neither the report of one run (--report) nor a trace (--trace)");
  if (!events->is_list() || reader.has_stray_value()) events->fail("holds something that is not an event");
  const std::optional<JsonNode> about = rest.find("otherData");
  if (!about || !about->find("aicsim_format")) rest.fail("not a trace of aicsim's, so it records no stalls");
  if (about->at("aicsim_format").integer(1) > kTraceFormat) rest.fail("this trace needs a newer aicsim");
  return reader.listing();
}

}  // namespace aicsim
