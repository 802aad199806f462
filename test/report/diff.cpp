#include "report/diff/diff_text.h"
#include "report/model/quoted_source.h"
#include "sample_report.h"
#include "text_checks.h"

namespace aicsim::test {
namespace {

// Makes the report of a source in which each line is given with its cycles on the critical path.
BatchPoint point_of_source(const std::vector<std::pair<std::string, int64_t>>& lines,
                           const std::string& file = "k.asc") {
  LaunchSummary launch{.kernel = "k"};
  std::string text;
  for (int number = 1; const auto& [code, cycles] : lines) {
    text += code + "\r\n";
    if (cycles > 0) launch.critical_path.push_back({{Pipe::Vector, {file, number}}, {cycles}});
    launch.cycles += {cycles};
    ++number;
  }
  SourceLines source;
  source.provide(file, text);
  BatchPoint point{file, "a2", {}, sample_report({launch})};
  point.report.source = quote_source(point.report.launches, source);
  return point;
}

// Lists the lines that changed as "OLD>NEW:GROWTH ", with 0 for the number of a line that has no match.
std::string changed_lines(const BatchPoint& before, const BatchPoint& after) {
  std::string text;
  const std::vector<BatchPoint> old_points{before};
  const std::vector<BatchPoint> new_points{after};
  const std::vector<RunDiff> runs = diff_runs(old_points, new_points);
  for (const LineDiff& diff : runs.at(0).lines) {
    const auto number = [&](Side side) { return diff.line[side].value_or(QuotedLine()).where.line; };
    if (diff.growth() != Cycles{})
      text += fmt::format("{}>{}:{:+} ", number(Side::Old), number(Side::New), diff.growth().count);
  }
  return text;
}

TEST_CASE("lines are matched by their code, wherever they now are") {
  const BatchPoint before = point_of_source({{"Load(x);", 50}, {"Abs(x, 64);", 20}, {"Store(x);", 30}});
  CHECK(
      changed_lines(
          before,
          point_of_source(
              {{"// new", 0}, {"\tLoad( x );  // why", 50}, {"", 0}, {"Abs(x, 64);", 20}, {"Store(x);", 30}},
              "v2/renamed.asc"))
          .empty());
  CHECK(changed_lines(
            before,
            point_of_source({{"Exp(x);", 7}, {"Load(x);", 50}, {"Abs(x, 64);", 20}, {"Store(x);", 31}})) ==
        "0>1:+7 3>4:+1 ");
  CHECK(changed_lines(before, point_of_source({{"Store(x);", 30}, {"Load(x);", 10}})) == "1>2:-40 2>0:-20 ");
  CHECK(changed_lines(before, point_of_source({{"Load(x);", 50}, {"Abs(x, 128);", 40}, {"Store(x);", 30}})) ==
        "2>2:+20 ");
}

TEST_CASE("lines with the same text are told apart by neighbours, even ones that take no time") {
  const BatchPoint before =
      point_of_source({{"a();", 0}, {"Barrier();", 10}, {"b();", 0}, {"Barrier();", 20}, {"c();", 0}});
  const BatchPoint after = point_of_source({{"z();", 0},
                                            {"Barrier();", 5},
                                            {"a();", 0},
                                            {"// so", 0},
                                            {"Barrier();", 10},
                                            {"b();", 0},
                                            {"Barrier();", 21},
                                            {"c();", 0}});
  CHECK(changed_lines(before, after) == "0>2:+5 4>7:+1 ");
}

TEST_CASE("the lines of a report that quotes no source are matched by number, and the text says so") {
  BatchPoint before = point_of_source({{"Load(x);", 50}, {"Abs(x);", 20}});
  const BatchPoint after = point_of_source({{"Load(x);", 50}, {"Abs(x);", 25}});
  before.report.source.clear();
  CHECK(changed_lines(before, after) == "2>2:+5 ");
  CHECK_THAT(diff_text(diff_runs({before}, {after}), {}), contains("matched by their numbers"));
}

struct GatedLaunch {
  std::string kernel;
  int64_t cycles = 0;
  int64_t bytes = 0;
};

BatchPoint point_of_launches(const std::vector<GatedLaunch>& launches, const PointValues& values = {}) {
  BatchPoint point{"k.asc", "a2", values, sample_report({})};
  for (const auto& [kernel, cycles, bytes] : launches)
    point.report.launches.push_back(
        {.kernel = kernel, .cycles = {cycles}, .traffic = Traffic{.gm_read = {bytes}}});
  return point;
}

// Returns the failures at a limit of 2%, a line for each.
std::string failures_of(const std::vector<BatchPoint>& before, const std::vector<BatchPoint>& after) {
  std::string text;
  for (const std::string& failure : judge_slowdown(diff_runs(before, after), 2).failures)
    text += failure + '\n';
  return text;
}

TEST_CASE("the gate holds each launch to the limit, however the launches are ordered") {
  const auto failures = [](const std::vector<GatedLaunch>& after) {
    return failures_of({point_of_launches({{"a", 100, 1}, {"a", 1000, 2}, {"b", 5000}})},
                       {point_of_launches(after)});
  };
  CHECK(failures({{"a", 102, 1}, {"a", 1020, 2}, {"b", 10}}).empty());
  CHECK(failures({{"b", 5000}, {"a", 1000, 2}, {"a", 100, 1}}).empty());
  CHECK(failures({{"a", 100, 2}, {"a", 1000, 4}, {"renamed", 5000}}).empty());
  CHECK(failures({{"a", 100, 1}, {"a", 1000, 2}, {"b", 5000}, {"c", 122}}).empty());

  CHECK(failures({{"b", 10}, {"a", 1000, 2}, {"a", 103, 1}}) ==
        "launch 2 (a) grew by 3.00%, from 100 to 103 cycles\n");
  CHECK_THAT(failures({{"a", 100, 1}, {"a", 1000, 2}, {"renamed", 5500}}),
             contains("(renamed) grew by 10.00%"));
  CHECK_THAT(failures({{"a", 100, 1}, {"a", 1000, 2}, {"b", 5000}, {"c", 123}}),
             contains("with its added launches"));
  CHECK(failures({{"a", 1000, 2}, {"b", 5000}}) == "the old launch 0 (a) is gone, so it cannot be checked\n");
  CHECK_THAT(failures({}), contains("no longer ok: no kernel was launched"));
}

TEST_CASE("the gate fails on what it cannot check") {
  const BatchPoint good = point_of_launches({{"k", 100}});
  BatchPoint racy = good;
  racy.report.findings = {sample_race()};
  BatchPoint elsewhere = good;
  elsewhere.report.product->soc = "Ascend310P3";
  CHECK_THAT(failures_of({good}, {racy}), contains("no longer ok: race"));
  CHECK_THAT(failures_of({racy}, {racy}), contains("nothing was checked"));
  CHECK_THAT(failures_of({racy}, {good}), contains("nothing was checked"));
  CHECK_THAT(failures_of({good}, {elsewhere}), contains("the new one on Ascend310P3"));
}

TEST_CASE("the points of sweeps are paired by their values") {
  const auto point = [](const std::string& cols, int64_t cycles) {
    return point_of_launches(
        cycles > 0 ? std::vector<GatedLaunch>{{"k", cycles}} : std::vector<GatedLaunch>(), {{"COLS", cols}});
  };
  const std::vector<BatchPoint> before{point("1", 100), point("2", 200), point("3", 0)};
  CHECK(failures_of(before, {point("4", 900), point("3", 0), point("2", 200), point("1", 100)}).empty());
  CHECK(failures_of(before, {point("1", 100)}) == "a2 COLS=2: the new results lack this run\n");
  CHECK_THAT(failures_of(before, {point("1", 100), point("2", 200), point("4", 0)}),
             contains("COLS=4: this added run is not ok"));

  const std::vector<BatchPoint> after{point("2", 300), point("1", 100), point("3", 50)};
  check_in_order(diff_text(diff_runs(before, after), {}),
                 {"3 points: 2 changed", "a2 COLS=3 now ok\n", "a2 COLS=2 200 300 +50.0%\n",
                  "largest change, at a2 COLS=2"});
}

}  // namespace
}  // namespace aicsim::test
