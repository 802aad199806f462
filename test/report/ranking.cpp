#include "report/text/ranking_text.h"
#include "report/text/text.h"
#include "sample_report.h"
#include "text_checks.h"

namespace aicsim::test {
namespace {

TEST_CASE("a comparison ranks by summed task time within each product and choice of values") {
  const Report slow = sample_report({sample_launch("k", 3), sample_launch("k", 3)});
  const Report fast = sample_report({sample_launch("k", 4)});
  Report refused = sample_report({});
  refused.findings = {{.severity = Severity::Warning, .message = "beside the point"},
                      {.kind = FindingKind::NotOnProduct, .message = "no DataCopyPad here\nand more"}};
  Report failed = sample_report({sample_launch("k", 1)});
  failed.program_exit = 2;
  const PointValues narrow{{"COLS", "7"}};

  check_in_order(comparison_text({{"refused", "a2", narrow, refused},
                                  {"slow", "a2", {{"COLS", "9"}}, slow},
                                  {"slow", "a2", narrow, slow},
                                  {"failed", "a2", narrow, failed, last_line("checking\r\ntoo narrow\r\n\n")},
                                  {"idle", "a2", narrow, sample_report({})},
                                  {"fast", "a2", narrow, fast},
                                  {"unread", "b9", narrow, {}}}),
                 {"a2 (Ascend910B1, 1850 MHz), estimated timing: COLS=7\n",
                  "1 fast 1000 1.00x 4.00 us 1.00x 12 - - 0 MTE2 60%\n",
                  "2 slow 2000 2.00x 6.00 us 1.50x 24 - - 0 MTE2 60%\n",
                  "- refused not_on_product: no DataCopyPad here\n",
                  "- failed fault: the program returned 2: too narrow\n", "- idle no kernel was launched\n",
                  "COLS=9\n", "1 slow 2000 1.00x 6.00 us 1.00x", "b9: COLS=7\n"});
}

// From the fastest to the slowest.
std::vector<BatchPoint> warned_points() {
  std::vector<BatchPoint> points;
  const auto add = [&](const std::string& target, Severity severity, FindingKind kind) {
    Report report = sample_report({sample_launch("k", static_cast<double>(points.size() + 1))});
    report.findings = {{severity, kind, "mind " + target, "", {{{"k.asc", 5}}}}};
    points.push_back({target, "a2", {}, report});
  };
  add("junk", Severity::Warning, FindingKind::Uninitialized);
  add("racy", Severity::Warning, FindingKind::Race);
  add("untidy", Severity::Warning, FindingKind::LeftoverState);
  add("noted", Severity::Note, FindingKind::Race);
  add("failed", Severity::Warning, FindingKind::Race);
  points.back().report.program_exit = 1;
  return points;
}

TEST_CASE("a comparison shows warnings, and ranks races and undefined data below the rest") {
  check_in_order(comparison_text(warned_points()),
                 {"busiest pipe warnings\n", "1 untidy", "60% leftover_state\n", "2 noted", "60%\n", "3 junk",
                  "60% uninitialized\n", "4 racy", "60% race\n", "- failed",
                  "warning for junk: k.asc:5: mind junk [uninitialized]\n", "warning for failed"});
}

TEST_CASE("a sweep shows warnings past its top points and in its CSV, and ranks as a comparison does") {
  const std::vector<BatchPoint> points = warned_points();
  const std::vector<RankingRow> rows(points.begin(), points.end());
  check_in_order(sweep_text(rows, 1),
                 {"5 points: 4 ok, 1 fault; 4 with warnings\n", "1 untidy", "leftover_state\n",
                  "2 racy a2 race: k.asc:5: mind racy\n", "1 junk a2 uninitialized: k.asc:5: mind junk\n"});
  CHECK(sweep_csv(rows) ==
        "target,product,status,rank,cycles,task_us,reason,warnings,cold_us,instructions,bursts,padding_share,"
        "barrier_cycles\n"
        "junk,a2,ok,3,1000,1,,uninitialized,,12,,,0\n"
        "racy,a2,ok,4,1000,2,,race,,12,,,0\n"
        "untidy,a2,ok,1,1000,3,,leftover_state,,12,,,0\n"
        "noted,a2,ok,2,1000,4,,,,12,,,0\n"
        "failed,a2,fault,,,,fault: the program returned 1,race,,,,,\n");
}

// A launch whose critical path is `scalar` cycles of SCALAR and `stores` of MTE3. At the sample's 1850 MHz
// its time is those cycles, 1 us of overhead, and 6 us that only a first launch pays.
LaunchSummary timed_launch(int64_t scalar, int64_t stores) {
  LaunchSummary launch = sample_launch("k", static_cast<double>(scalar + stores) / 1850 + 7);
  launch.cycles = {scalar + stores};
  launch.cold_us = 6;
  launch.critical_path = {{{Pipe::Scalar}, {scalar}}, {{Pipe::Mte3}, {stores}}};
  launch.copies = Copies{.load_bursts = 4, .store_bursts = 100, .moved = {640}, .padding = {160}};
  launch.stalls[0].critical = {30};
  return launch;
}

BatchPoint timed_point(const std::string& target, const PointValues& values, int64_t cycles) {
  return {target, "a2", values, sample_report({timed_launch(0, cycles)})};
}

TEST_CASE("the cold cost does not decide the rank, unless a report does not give it") {
  const BatchPoint fused{"fused", "a2", {}, sample_report({timed_launch(0, 9250)})};
  BatchPoint split{"split", "a2", {}, sample_report({timed_launch(0, 925), timed_launch(0, 925)})};
  check_in_order(comparison_text({fused, split}), {"1 split 1850 1.00x 3.00 us 1.00x 24 208 25% 60 ",
                                                   "2 fused 9250 5.00x 6.00 us 2.00x 12 104 25% 30 "});
  split.report.launches.edit([](size_t index, LaunchSummary& launch) {
    if (index == 0) launch.cold_us.reset();
  });
  check_in_order(
      comparison_text({fused, split}),
      {"1 fused 9250 1.00x 12.00 us", "2 split 1850 0.20x 15.00 us", "include the cost of a first launch"});
}

TEST_CASE("one sentence names where the winner gains, and a count that bears on it") {
  const auto why = [](const LaunchSummary& winner, const LaunchList& loser) {
    return comparison_text(
        {{"x/a.asc", "a2", {}, sample_report({winner})}, {"x/b.asc", "a2", {}, sample_report(loser)}});
  };
  const LaunchSummary winner = timed_launch(500, 500);
  LaunchSummary loser = timed_launch(600, 1500);
  const std::string start =
      "a.asc beats b.asc mainly on MTE3, with 500 cycles of the critical path against 1500: ";
  loser.instructions *= 9;  // This and the loads do not bear on MTE3.
  loser.copies->load_bursts *= 9;
  CHECK_THAT(why(winner, {loser}), contains(start + "more of that pipe's work and latency is hidden"));
  loser.stalls[0].critical = {900};
  CHECK_THAT(why(winner, {loser}), contains(start + "it waits at barriers for 30 cycles against 900."));
  loser.cores[0].pipes[1].busy = {800};
  CHECK_THAT(why(winner, {loser}), contains(start + "that pipe is busy for 50 cycles against 800."));
  loser.copies->store_bursts = 400;
  CHECK_THAT(why(winner, {loser}), contains(start + "it stores in 100 bursts against 400."));
  LaunchSummary spread = winner;
  spread.cores.push_back(spread.cores[0]);
  CHECK_THAT(why(spread, {loser}), contains(start + "it shares the work among 2 cores against 1."));

  CHECK_THAT(why(winner, {winner}), contains("The 2 points tie."));
  CHECK_THAT(comparison_text({timed_point("a", {}, 5), timed_point("b", {}, 5), timed_point("c", {}, 9)}),
             contains("a, which ties with 1 other, beats c mainly on MTE3"));
  CHECK_THAT(why(winner, {timed_launch(500, 0), timed_launch(0, 500)}),
             contains("in launch overhead, with 1.00 us against 2.00 us: it makes 1 launch against 2."));
}

TEST_CASE("one target's values are ranked against each other, with a saved report among them") {
  BatchPoint saved = timed_point("saved", {}, 200);
  saved.is_saved = true;
  std::vector<BatchPoint> points{saved, timed_point("k", {{"TILE", "1"}}, 300),
                                 timed_point("k", {{"TILE", "2"}}, 100)};
  check_in_order(comparison_text(points), {"1 k TILE=2 100 ", "2 saved 200 ", "3 k TILE=1 300 "});

  points.push_back(timed_point("other", {{"TILE", "1"}}, 50));
  check_in_order(comparison_text(points),
                 {"TILE=1\n", "1 other", "2 saved", "3 k", "TILE=2\n", "1 k", "2 saved"});
}

TEST_CASE("With --best-per, compare ranks within each choice, and lists the winners") {
  std::vector<BatchPoint> points;
  for (const auto& [cols, tile, cycles] :
       {std::tuple{"7", "1", 1850}, {"7", "2", 5550}, {"9", "1", 9250}, {"9", "2", 3700}})
    points.push_back(timed_point("k", {{"COLS", cols}, {"TILE", tile}}, cycles));
  points.push_back({"k", "a2", {{"TILE", "1"}, {"COLS", "0"}}, sample_report({})});
  const BestPer per_shape{{"COLS"}};
  const std::vector<RankingRow> rows(points.begin(), points.end());
  for (const std::string& text : {comparison_text(points, per_shape), sweep_text(rows, 0, per_shape)}) {
    check_in_order(text, {"Winners:", "a2 COLS=7 k TILE=1 1850 2.00 us 2.00x\n",
                          "a2 COLS=9 k TILE=2 3700 3.00 us 2.00x\n", "a2 COLS=0 no point is ok\n"});
  }
  check_in_order(sweep_csv(rows, per_shape),
                 {"7,1,ok,1,", "7,2,ok,2,", "9,1,ok,2,", "9,2,ok,1,", ",6,12,104,0.25,30\n"});
}

}  // namespace
}  // namespace aicsim::test
