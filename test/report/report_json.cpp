#include <nlohmann/json.hpp>
#include <sstream>

#include "report/json/report_file.h"
#include "sample_report.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kStored =
    R"({"format": 1, "version": "0.0.7", "status": "fault", "program_exit": 0,
  "product": {"name": "a2", "soc": "Ascend910B1", "clock_mhz": 1850.0, "timing": "estimated",
              "overrides": {"clock_mhz": 1850}},
  "defines": {"DTYPE": "half", "MASK": "0x10", "ROWS": 64},
  "launches": [{
    "kernel": "abs_rows", "blocks": 8, "cycles": 1000, "task_us": 4.4, "instructions": 12, "finished": true,
    "cores": [{"name": "core0.veccore0", "cycles": 1000,
               "pipes": {"MTE2": {"busy": 600, "stalled": 100, "idle": 300, "active": 700},
                         "MTE3": {"busy": 50, "stalled": 250, "idle": 700, "active": 300}}}],
    "stalls": [{"cause": "pipe_barrier", "pipe": "MTE3", "file": "abs.asc", "line": 57, "cycles": 250,
                "count": 16, "critical_cycles": 0, "waited_for": {"pipe": "MTE3", "file": "abs.asc", "line": 56}},
               {"cause": "wait_flag", "pipe": "MTE2", "file": "abs.asc", "line": 40, "cycles": 100,
                "count": 1, "critical_cycles": 0, "waited_for": null}]}],
  "findings": [{"severity": "error", "kind": "race", "launch": 0, "count": 3,
                "message": "VECTOR reads what MTE2 writes", "fix": "add an MTE2_V event",
                "sites": [{"file": "abs.asc", "line": 2, "core": "core0.veccore0", "pipe": "VECTOR"},
                          {"file": "abs.asc", "line": 1, "core": "core0.veccore0", "pipe": "MTE2",
                           "note": "the write", "callers": [{"file": "abs.asc", "line": 9}, {"file": "k.asc", "line": 4}]}]}]})";

Report faulty_report() {
  Report report = sample_report();
  report.findings = {sample_race()};
  report.findings[0].sites[1].callers = {{"abs.asc", 9}, {"k.asc", 4}};
  report.version = "0.0.7";
  report.defines = {{"DTYPE", "half"}, {"MASK", "0x10"}, {"ROWS", "64"}};
  report.product->overrides = {{"clock_mhz", "1850"}};
  return report;
}

StoredReports stored_in(std::string_view text) {
  std::istringstream in{std::string(text)};
  return {in, "r.json"};
}

Report read(std::string_view text) { return stored_in(text).report(); }

std::string stored_with(std::string_view old_text, std::string_view new_text) {
  std::string text(kStored);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST_CASE("a report is written and read in format 1") {
  CHECK(JsonNode::parse(report_document(faulty_report()), "").text() == JsonNode::parse(kStored, "").text());
  CHECK(read(kStored) == faulty_report());
  CHECK(read(stored_with(R"("critical_cycles": 0,)", "")) ==
        faulty_report());  // as earlier releases wrote it
}

TEST_CASE("the critical path, the verdict, the traffic and the advice are written and read") {
  LaunchSummary launch = sample_launch();
  launch.stalls[0].critical = {90};
  launch.critical_path = {{{Pipe::Mte2, {"abs.asc", 41}}, {1000}, {300}}};
  launch.traffic = Traffic{{1}, {2}, {3}, 4, 5, 6.5, 7.5, 8.5, 9.5};
  launch.verdict = Verdict{Bound::Pipe, Pipe::Mte2, 0.6, "Bound by MTE2."};
  launch.advice =
      LaunchAdvice{{{AdviceKind::NarrowerSync, {{"abs.asc", 57}, {"k.h", 3}}, Pipe::Vector, {64}, "use it"}},
                   {{{"abs.asc", 12}, "a race"}}};
  const Report report = sample_report({launch});
  CHECK(report.launches.at(0) == launch);
  const std::string text = report_document(report);
  CHECK(read(text) == report);
  CHECK_THAT(text, contains(R"({"pipe":"MTE2","file":"abs.asc","line":41,"cycles":1000,"latency":300})") &&
                       contains(R"("saves_cycles": 64)") && contains(R"("narrow_to": "PIPE_V")") &&
                       contains(R"("critical_cycles":90)"));
}

TEST_CASE("scalar operations are written and read, and a line leaves out the classes that it lacks") {
  LaunchSummary launch = sample_launch();
  ScalarOps ops;
  ops[ScalarOp::Divide] = 7;
  launch.scalar_ops = ScalarProfile{ops, {{{"abs.asc", 41}, ops}}};
  const Report report = sample_report({launch});
  const std::string text = report_document(report);
  CHECK(read(text) == report);
  CHECK_THAT(text, contains(R"({"file":"abs.asc","line":41,"divide":7})") &&
                       contains(R"("total": {"alu":0,"multiply":0,"divide":7,)"));
}

TEST_CASE("a run that ended before it began still has a report") {
  const Report report{.findings = {{.kind = FindingKind::BadInput, .message = "x.asc: cannot read"}}};
  CHECK(read(report_document(report)) == report);
  CHECK_THAT(report_document(report), contains(R"("status": "bad_input")"));
}

TEST_CASE("keys from a later release are ignored") {
  CHECK(read(stored_with(R"("blocks")", R"("energy": [{"kind": "x"}], "blocks")")) == faulty_report());
}

TEST_CASE("text that is not UTF-8 is stored with replacement characters") {
  Report report = faulty_report();
  report.findings[0].message = "caf\xe9 \"\n\x1b 中";
  CHECK(read(report_document(report)).findings[0].message == "caf\uFFFD \"\n\x1b 中");
}

TEST_CASE("a malformed report is bad input that names the key") {
  const std::array<std::string_view, 3> cases[] = {
      {R"("format": 1)", R"("format": 2)", "format 2 needs a newer aicsim"},
      {R"("cycles": 250)", R"("cycles": -1)", "launches[0].stalls[0].cycles: expected a whole number"},
      {R"("pipe_barrier")", R"("nap")", R"(launches[0].stalls[0].cause: unknown name "nap")"},
      {R"("kernel")", R"("colonel")", "launches[0]: the key 'kernel' is missing"},
      {"4.4", "-4.4", "launches[0].task_us: a time cannot be negative"},
      {R"("fault")", R"("ok")", R"(status: is "ok", but)"}};
  for (const auto& each : cases) {
    const Finding finding = fault_of([&] { read(stored_with(each[0], each[1])); });
    CHECK(finding.kind == FindingKind::BadInput);
    CHECK_THAT(finding.message, contains("r.json: " + std::string(each[2])));
  }
}

TEST_CASE("a report is told from a launch file by its content") {
  CHECK(is_report(JsonNode::parse(kStored, "")));
  CHECK_FALSE(is_report(JsonNode::parse(R"({"format": 1, "source": "k.cpp"})", "")));
  CHECK_FALSE(is_report(JsonNode::parse("[]", "")));
}

TEST_CASE("a comparison is stored as its points, with numbers as numbers where they are exactly that") {
  const BatchPoint point{"abs.asc", "a2", {{"COLS", "11"}, {"T", "half"}, {"MODE", "010"}}, faulty_report()};
  std::ostringstream text;
  write_comparison(text, {point, point});
  const std::vector<JsonNode> stored = JsonNode::parse(text.str(), "").list();
  REQUIRE(stored.size() == 2);
  CHECK(stored[1].at("target").string() == "abs.asc");
  CHECK(stored[1].at("product").string() == "a2");
  CHECK(stored[1].at("values").text() == R"({"COLS":11,"T":"half","MODE":"010"})");
  CHECK(parse_report(stored[1].at("report")) == point.report);
  CHECK(stored_in(text.str()).points() == std::vector{point, point});
}

TEST_CASE("a report that is printed launch by launch is the text of the whole value") {
  for (const Report& report : {faulty_report(), sample_report({}), sample_report({sample_launch("a"), {}})}) {
    CHECK(report_document(report) == json_document(json_of(report)));
    CHECK(report_document(report, JsonPrinter::Layout::Line) == json_of(report).dump());
  }
}

TEST_CASE(
    "a report's keys may come in any order, and a newer format is named before a launch that it changed") {
  const std::string sorted = nlohmann::json::parse(kStored).dump(1);
  CHECK(read(sorted) == faulty_report());
  CHECK_THAT(fault_of([] { read(R"({"launches": [{"name": "k"}], "format": 2})"); }).message,
             contains("format 2 needs a newer aicsim"));
}

TEST_CASE("a report that is cut off anywhere is refused") {
  const std::string text = report_document(sample_report({sample_launch(), sample_launch()}));
  for (size_t length = 0; length < text.rfind('}'); length += 7)
    CHECK_THAT(fault_of([&] { read(text.substr(0, length)); }).message, contains("r.json: not valid JSON"));
}

TEST_CASE("a list of launches gives back each of them, whatever came before it") {
  LaunchSummary full = sample_launch("full");
  full.cold_us = 7;
  full.cores[0].is_idle = true;
  full.cores[0].pipes[1].idle = {-3};
  full.path_pipes = {{CoreKind::Cube, Pipe::Cube, {int64_t{1} << 60}}};
  full.path_calls = {{{"k.h", 3}, {40}}};
  full.unvalidated = {{{"Sigmoid", {9}}}};
  full.copies = Copies{1, 2, {3}, {4}};
  full.function_lines = {{{"k.h", 4}}};
  full.function_lines[0].cycles[FunctionBound::Ub] = {5};
  full.warp_lines = {{{"k.h", 5}, AccessKind::Write, 1, 2, 3, 4, 5}};
  full.advice = LaunchAdvice{.overlap_floor = OverlapFloor{{6}, "VECTOR"}};
  const std::vector<LaunchSummary> launches{full, {}, sample_launch(), full};
  LaunchList list;
  for (const LaunchSummary& launch : launches) list.push_back(launch);
  CHECK(std::ranges::equal(list, launches));
  CHECK_THROWS_AS(list.at(launches.size()), std::out_of_range);
}

}  // namespace
}  // namespace aicsim::test
