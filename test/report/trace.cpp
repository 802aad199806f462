#include <cmath>
#include <map>

#include "analysis/summary/summarizer.h"
#include "report/json/report_file.h"
#include "report/text/stall_text.h"
#include "report/text/timeline_text.h"
#include "report/trace/read_stalls.h"
#include "report/trace/trace_writer.h"
#include "support/event_script.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

constexpr int kSlicesPerCore = 7;
constexpr int kSlices = 2 * 2 * kSlicesPerCore;

// Two launches, in each of which two cores load a tile and hand it to the vector pipe.
struct Traced : EventScript {
  Traced() : EventScript("a \"dir\":1/k\xff.asc") {}

  void run(const TraceSelection& selection = {}) {
    TraceWriter writer(file, product, sites, findings, selection);
    Summarizer summarizer(product, sites,
                          [this](const LaunchSummary& launch) { report.launches.push_back(launch); });
    observers = {&writer, &summarizer};
    for (int launch = 0; launch < 2; ++launch) {
      begin_launch();
      for (const int core : {1, 5}) run_core(core);
      end_block(5, 104);
      end_launch(200, 2.0);
    }
    writer.finish();
  }

  void run_core(int core) {
    const Flag flag{Pipe::Mte2, Pipe::Vector, 0};
    const InstrRef set = at(core, Pipe::Mte2, 11);
    const InstrRef wait = at(core, Pipe::Vector, 12);
    work(at(core, Pipe::Scalar, 10), 0, 4);
    work(at(core, Pipe::Scalar, 10, /*caller=*/1), 4, 9);
    work(at(core, Pipe::Scalar, 11), 9, 12);
    execute(at(core, Pipe::Mte2, 10), 9, 32, 100);
    execute(set, 32, 33, 100, SetFlag{flag});
    stall(wait, StallCause::WaitFlag, 12, 103, set);
    execute(wait, 103, 104, 104, WaitFlag{flag}, Signal{set, {32}, {100}}, /*issued=*/12);
    stall(at(core, Pipe::Mte3, 13), StallCause::CrossCore, 150, 200, std::nullopt);
  }

  [[nodiscard]] std::vector<JsonNode> events(std::string_view key, std::string_view value) const {
    std::vector<JsonNode> found = JsonNode::read(file).at("traceEvents").list();
    std::erase_if(found, [&](const JsonNode& event) { return event.at(key).string() != value; });
    return found;
  }

  Scratch scratch;
  std::filesystem::path file = scratch / "trace.json";
  Findings findings;
  Report report;
};

std::string lane_of(const JsonNode& event) {
  return event.at("pid").string() + " " + event.at("tid").string();
}
int64_t nanoseconds(const JsonNode& event, const char* key) {
  return std::llround(event.at(key).number() * 1000);
}

TEST_CASE_METHOD(Traced, "a slice has its line and exact cycles, and launches follow one another") {
  run();
  CHECK(events("ph", "X").size() == kSlices);
  CHECK(findings.all().empty());
  const std::vector<JsonNode> sets = events("name", "SET_FLAG");
  CHECK(sets.back().at("args").text() == R"({"code":"a \"dir\":1/k)"
                                         "\uFFFD"
                                         R"(.asc:11","launch":1,"start":32,"cycles":1,"issued":32,"end":100,)"
                                         R"("detail":"PIPE:MTE2,TRIGGERPIPE:VECTOR,FLAGID:0"})");
  CHECK(lane_of(sets.back()) == "core1.veccore1 MTE2");
  CHECK(nanoseconds(sets.front(), "ts") == 26);  // 32 cycles of 0.8 ns
  CHECK(nanoseconds(sets.back(), "ts") == 2000 + 26);
  CHECK(events("name", "scalar").front().at("args").at("cycles").integer() == 9);
}

TEST_CASE_METHOD(Traced, "lanes are named and ordered, and their slices do not overlap") {
  run();
  std::map<std::string, int64_t> lane_ends;
  for (const JsonNode& slice : events("ph", "X")) {
    int64_t& end = lane_ends[lane_of(slice)];
    CHECK(nanoseconds(slice, "ts") >= end);
    end = nanoseconds(slice, "ts") + nanoseconds(slice, "dur");
  }
  CHECK(events("name", "thread_name").size() == lane_ends.size());
  CHECK(events("name", "process_name").size() == 2);
  std::map<int64_t, std::string> order;
  for (const JsonNode& event : events("name", "thread_sort_index")) {
    order[event.at("args").at("sort_index").integer()] = event.at("tid").string();
  }
  std::string lanes;
  for (const auto& [index, pipe] : order) lanes += pipe + " ";
  CHECK(lanes == "SCALAR MTE2 VECTOR MTE3 ");

  const std::string text = read_file(file);
  CHECK(text.find(R"("profilingType":"op")") < text.find('['));
}

TEST_CASE_METHOD(Traced, "an arrow leads from each set to its wait") {
  run();
  for (const auto& [phase, name] : {std::pair{"s", "SET_FLAG"}, {"t", "WAIT_FLAG"}}) {
    const std::vector<JsonNode> ends = events("ph", phase);
    const std::vector<JsonNode> slices = events("name", name);
    REQUIRE(ends.size() == 4);
    for (size_t i = 0; i < ends.size(); ++i) {
      CHECK(ends[i].at("id").integer() == static_cast<int64_t>(i) + 1);
      CHECK(lane_of(ends[i]) == lane_of(slices[i]));
      CHECK(nanoseconds(ends[i], "ts") == nanoseconds(slices[i], "ts"));
    }
  }
}

TEST_CASE("a selection or a limit leaves a valid trace that says it is partial") {
  const struct {
    TraceSelection selection;
    size_t slices;
    size_t arrows;
    std::string warning;
  } cases[] = {{{.cores = {1}}, kSlices / 2, 2},
               {{.launch = 1}, kSlices / 2, 2},
               {{.from = {33}, .to = {150}}, 8, 0},  // a stall and a wait, whose set is left out
               {{.launch = 2}, 0, 0, "the trace is empty"},
               {{.limit = 9}, 9, 1, "the trace ends at its limit of 9 slices"}};
  for (const auto& each : cases) {
    Traced traced;
    traced.run(each.selection);
    CHECK(traced.events("ph", "X").size() == each.slices);
    CHECK(traced.events("ph", "t").size() == each.arrows);
    CHECK_THAT(stalls_text(read_stalls(traced.file)), contains("This is part of a run"));
    REQUIRE(traced.findings.all().size() == (each.warning.empty() ? 0 : 1));
    for (const Finding& finding : traced.findings.all()) {
      CHECK(finding.severity == Severity::Warning);
      CHECK_THAT(finding.message, contains(each.warning));
    }
  }
}

TEST_CASE_METHOD(Traced, "a trace that just fits its limit is whole") {
  run({.limit = kSlices});
  CHECK(findings.all().empty());
  CHECK(read_stalls(file).partial.empty());
}

TEST_CASE_METHOD(Traced, "a core that is not there or a file that cannot be written is bad input") {
  CHECK(fault_of([&] { run({.cores = {2}}); }).message == "cannot trace core 2: Toy1 has cores 0 to 1");
  CHECK_FALSE(std::filesystem::exists(file));
  file = scratch / "missing/trace.json";
  CHECK_THAT(fault_of([&] { run(); }).message, contains("missing/trace.json: cannot write: No such file"));
}

TEST_CASE_METHOD(Traced, "a trace keeps the permissions of the file that it replaces") {
  constexpr auto kPrivate = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::filesystem::permissions(scratch.write("trace.json", "old"), kPrivate);
  run();
  CHECK(read_file(file) != "old");
  CHECK(std::filesystem::status(file).permissions() == kPrivate);
}

TEST_CASE_METHOD(Traced, "a trace cut off anywhere is ended after its last whole event") {
  run();
  const std::string whole = read_file(file);
  for (size_t size = whole.find('\n') + 1; size < whole.rfind(",\n"); size += 97) {
    const std::string part = whole.substr(0, size);
    scratch.write("trace.json.partial", part);
    end_cut_off_trace(file);
    // The first line is not an event, and a closing event has been added.
    CHECK(std::ssize(JsonNode::read(file).at("traceEvents").list()) == std::ranges::count(part, '\n'));
    CHECK(read_stalls(file).partial == "the run was cut off");
  }
  scratch.write("trace.json", whole);
  for (const std::string& beyond_repair : {whole.substr(0, 20), std::string()}) {
    const auto partial = scratch.write("trace.json.partial", beyond_repair);
    end_cut_off_trace(file);
    CHECK(read_file(file) == whole);
    CHECK_FALSE(std::filesystem::exists(partial));
  }
}

TEST_CASE_METHOD(Traced, "a trace and a report give the same stalls") {
  run();
  const StallListing from_trace = read_stalls(file);
  REQUIRE(from_trace.totals.size() == 2);
  CHECK(from_trace.totals[0].cycles.count == 4 * (103 - 12));
  CHECK(from_trace.totals == read_stalls(scratch.write("report.json", report_document(report))).totals);
  CHECK(from_trace.totals ==
        read_stalls(scratch.write("saved.json", "\xef\xbb\xbf" + read_file(file))).totals);
}

TEST_CASE_METHOD(Traced, "a trace says which stalls are critical, on which core and when") {
  run();
  const auto critical = [&](StallFilter filter) {
    filter.causes = {StallCause::WaitFlag};
    const StallListing listing = read_stalls(file, filter);
    CHECK(listing.knows_critical);
    return listing.totals.at(0).critical.count;
  };
  // In each launch the path ends on the second core, through its wait from cycle 12 to 103.
  CHECK(critical({}) == 2 * (103 - 12));
  CHECK(critical({.cores = {"core0"}}) == 0);
  CHECK(critical({.cores = {"core1"}, .launch = 1, .from = {100}}) == 3);

  const std::string whole = read_file(file);
  const auto cut_off = scratch / "cut.json";
  scratch.write("cut.json.partial", whole.substr(0, whole.rfind(R"("cat":"critical")")));
  end_cut_off_trace(cut_off);
  CHECK_THAT(critical_stalls_text(read_stalls(cut_off)), contains("does not say which stalls"));
}

TEST_CASE_METHOD(Traced, "a filter keeps the stalls of its cores, pipes, causes, launch and cycles") {
  run();
  constexpr int64_t kFlag = 103 - 12;
  constexpr int64_t kCrossCore = 200 - 150;
  const std::pair<StallFilter, int64_t> cases[] = {
      {{.cores = {"core1"}}, 2 * (kFlag + kCrossCore)},
      {{.cores = {"core0.veccore0", "core0.veccore1"}}, 2 * (kFlag + kCrossCore)},
      {{.pipes = {Pipe::Mte3}}, 4 * kCrossCore},
      {{.pipes = {Pipe::Mte2}}, 0},
      {{.causes = {StallCause::WaitFlag}, .launch = 1}, 2 * kFlag},
      {{.from = {100}, .to = {160}}, 4 * (3 + 10)}};
  const auto saved = scratch.write("report.json", report_document(report));
  for (const auto& each : cases) {
    const StallFilter& filter = each.first;
    const std::vector<StallTotal> totals = read_stalls(file, filter).totals;
    Cycles sum;
    for (const StallTotal& stall : totals) sum += stall.cycles;
    CHECK(sum.count == each.second);
    if (filter.needs_trace()) {
      CHECK_THAT(fault_of([&] { read_stalls(saved, filter); }).message,
                 contains("need what `run --trace` writes"));
    } else {
      CHECK(read_stalls(saved, filter).totals == totals);
    }
  }
  CHECK_THAT(fault_of([&] { read_stalls(file, {.cores = {"core10"}}); }).message,
             contains("nothing ran in the chosen"));
  CHECK_THAT(fault_of([&] { read_stalls(saved, {.launch = 2}); }).message, contains("has no launch 2"));
}

TEST_CASE_METHOD(Traced, "the terminal's timeline draws each cycle's state") {
  run();
  const auto drawn = [&](const StallFilter& filter, const TerminalStyle& style) {
    PipeTimeline timeline;
    read_stalls(file, filter, &timeline);
    return timeline_text(timeline, filter, style);
  };
  const auto letters = [](size_t count, char letter) { return std::string(count, letter); };
  const std::string text = drawn({}, {.width = 300});  // room for a column to a cycle
  CHECK_THAT(text, contains("VECTOR  |" + letters(12, '.') + letters(91, 'f') + "#" + letters(96, '.') +
                            "|    0.5%    45.5%"));
  CHECK_THAT(text, contains("MTE3    |" + letters(150, '.') + letters(50, 'x') + "|"));
  CHECK_THAT(text, contains("f wait_flag  x cross_core  # busy  . idle"));
  CHECK_THAT(text, contains("the longest of 2") && !contains("\x1b"));
  CHECK_THAT(drawn({.causes = {StallCause::CrossCore}, .from = {100}, .to = {110}}, {}),
             contains("VECTOR  |---#|"));
  CHECK_THAT(drawn({}, {.width = 300, .coloured = true}), contains("m" + letters(50, 'x') + "\x1b[0m"));
}

TEST_CASE("a state that fills no column of the timeline still gets its share of them") {
  PipeTimeline timeline;
  for (int64_t at = 0; at < 4000; at += 4) {
    timeline.add(0, "core0", Pipe::Cube, {{at}, {at + 1}});
    timeline.add(0, "core0", Pipe::Cube, {{at + 1}, {at + 4}, StallCause::UnitFlag});
  }
  const std::string text = timeline_text(timeline, {}, {.width = 69});  // 40 columns
  const std::string row = text.substr(text.find("CUBE    |") + 9, 41);
  CHECK(std::ranges::count(row, '#') == 10);
  CHECK(std::ranges::count(row, 'u') == 30);
}

TEST_CASE("a timeline of many cores shows the first few and the last to end") {
  PipeTimeline timeline;
  for (const int core : {10, 11, 2, 1, 0})
    timeline.add(0, fmt::format("core{}", core), Pipe::Cube, {{0}, {core == 10 ? 9 : 5}});
  const std::string text = timeline_text(timeline, {}, {});
  CHECK_THAT(text,
             contains("4 of its 5 cores") && contains("core10, the last to end") && !contains("core11"));
  CHECK(text.find("core2") < text.find("core10"));
}

TEST_CASE("stalls of anything else are bad input") {
  const std::string opening = R"({"otherData": {"aicsim_format": 1}, "traceEvents": )";
  const std::pair<std::string, std::string> cases[] = {
      {"", "not valid JSON"},
      {opening + R"([{"ph": "X"},)", "not valid JSON"},
      {"[]", "neither the report of one run"},
      {R"({"source": "k.cpp"})", "neither the report of one run"},
      {R"({"launches": 3})", "launches: expected a list"},
      {R"({"traceEvents": [{"ph": "X"}]})", "not a trace of aicsim's"},
      {R"({"otherData": {"aicsim_format": 2}, "traceEvents": []})", "this trace needs a newer aicsim"},
      {opening + "[7]}", "traceEvents: holds something that is not an event"},
      {opening + R"([{}, {"cat": "stall"}]})", "traceEvents[1]: 'args' is missing"},
      {opening + R"([{"cat": "stall", "args": {"cycles": -1}}]})", "traceEvents[0]: 'cycles' is not a count"},
      {std::string(100, '['), "nested deeper than 64 levels"}};
  Scratch scratch;
  for (const auto& each : cases) {
    const Finding finding = fault_of([&] { read_stalls(scratch.write("f.json", each.first)); });
    CHECK(finding.kind == FindingKind::BadInput);
    CHECK_THAT(finding.message, contains("f.json: " + each.second));
  }
  CHECK_THAT(fault_of([&] { read_stalls(scratch / "none"); }).message,
             contains("none: cannot read: No such"));
  CHECK_THAT(fault_of([&] { read_stalls(scratch.path()); }).message, contains("cannot read: Is a directory"));
}

}  // namespace
}  // namespace aicsim::test
