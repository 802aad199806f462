#include <algorithm>

#include "io/lines.h"
#include "report/text/advice_text.h"
#include "report/text/finding_text.h"
#include "report/text/ranking_text.h"
#include "report/text/stall_text.h"
#include "report/text/summary_text.h"
#include "report/text/table.h"
#include "report/text/text.h"
#include "sample_report.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "text_checks.h"

namespace aicsim::test {
namespace {

TEST_CASE("a table aligns by width on the screen, and a short row runs on") {
  Table table({{"name"}, {"n", Align::Right}, {"remark"}});
  table.add_row({"算子", "120", "x"});
  table.add_row({"a", "5", ""});
  table.add_row({"b", "a long reason"});
  CHECK(table.text(1) ==
        " name    n  remark\n"
        " 算子  120  x\n"
        " a       5\n"
        " b     a long reason\n");
}

TEST_CASE("users' text cannot drive the terminal") {
  CHECK(printable("a\x1b[2J\tb\r\n\x7f\u009b é中") == "a\\x1b[2J b\\x0d\\x0a\\x7f\\x9b é中");

  const std::string bell = "\a";
  LaunchSummary launch = sample_launch(bell);
  launch.stalls[0].waiter.where.file = bell;
  Report report = sample_report({launch});
  report.product->name = bell;
  report.findings = {{.message = bell + "\n" + bell, .fix = bell, .sites = {{{bell, 1}, bell, bell, bell}}}};
  for (const std::string& text : {summary_text(report), stalls_text({report.launches[0].stalls, bell}),
                                  comparison_text({{bell, bell, {{bell, bell}}, report}})}) {
    CHECK_THAT(text, contains("\\x07") && !contains(bell));
  }
}

TEST_CASE("a finding reads like a compiler's, however its source was saved") {
  for (const std::string_view source : {"  Load(x);\n\tAbs(x);\n", "\xef\xbb\xbf  Load(x);\r\n\tAbs(x);"}) {
    Scratch scratch;
    const std::string file = scratch.write("k.asc", source);
    CHECK(findings_text({sample_race(file)}) ==
          fmt::format("{0}:2: error: VECTOR reads what MTE2 writes [race]\n"
                      "    2 | Abs(x);\n"
                      "      = on core0.veccore0 VECTOR, in launch 0, 3 times\n"
                      "{0}:1: note: the write, on core0.veccore0 MTE2\n"
                      "    1 | Load(x);\n"
                      "      = fix: add an MTE2_V event\n",
                      file));
  }
}

TEST_CASE("callers follow their line, but a note leaves out the outer ones that were just shown") {
  Finding finding = sample_race("k.asc");
  finding.sites[0].callers = {{"k.asc", 11}, {"main.asc", 30}};
  finding.sites[1].callers = {{"k.asc", 10}, {"main.asc", 30}};
  CHECK(findings_text({finding}) ==
        "k.asc:2: error: VECTOR reads what MTE2 writes [race]\n"
        "      = called from k.asc:11\n"
        "      = called from main.asc:30\n"
        "      = on core0.veccore0 VECTOR, in launch 0, 3 times\n"
        "k.asc:1: note: the write, on core0.veccore0 MTE2\n"
        "      = called from k.asc:10\n"
        "      = fix: add an MTE2_V event\n");
}

TEST_CASE("recursion and deep chains of callers stay short") {
  Finding finding = sample_race("k.asc");
  std::vector<SourceLine>& callers = finding.sites[0].callers;
  callers.assign(100, {"k.asc", 7});
  for (int line = 10; line < 30; ++line) callers.push_back({"k.asc", line});
  CHECK_THAT(findings_text({finding}), contains("      = called from k.asc:7 (100 times)\n"
                                                "      = called from k.asc:10\n"
                                                "      = called from k.asc:11\n"
                                                "      = called from k.asc:12\n"
                                                "      = through 16 more lines\n"
                                                "      = called from k.asc:29\n"));
}

TEST_CASE("a source that cannot be read is not quoted") {
  Scratch scratch;
  for (const auto& file : {scratch / "missing.asc", scratch.path(), scratch.write("empty.asc", "")}) {
    CHECK_THAT(findings_text({sample_race(file)}), contains(":2: error: ") && !contains(" | "));
  }
}

TEST_CASE("a finding without a site is one line, and is all that is said of a run that never began") {
  const Finding finding{.kind = FindingKind::BadInput, .message = "no product 'a9'", .fix = "try a2"};
  CHECK(summary_text({.findings = {finding}}) == "aicsim: error: no product 'a9'; try a2 [bad_input]\n");
}

TEST_CASE("a compiler's output is passed on as it is") {
  const std::string output = "k.asc: In function 'f':\nk.asc:3:5: error: 'x' was not declared\n    3 |  x;\n";
  const Finding finding{.kind = FindingKind::BadInput, .message = output};
  CHECK(findings_text({finding}) == output + "aicsim: error: the build failed [bad_input]\n");
  CHECK(finding_reason(finding) == "k.asc:3:5: error: 'x' was not declared");
}

TEST_CASE("the summary gives the product, the time, the pipes, the stalls, the findings and the verdict") {
  Report report = sample_report();
  report.findings = {sample_race()};
  report.program_exit = 3;
  check_in_order(summary_text(report),
                 {"a2 (Ascend910B1, 1850 MHz), estimated timing", "abs_rows: 1000 cycles, 4.40 us, 8 blocks",
                  "MTE2 60.0% 10.0% 30.0% |" + std::string(18, '#') + "--- |",
                  "250 pipe_barrier MTE3 abs.asc:57 MTE3 at line 56", "[race]",
                  "status: fault, 1 error, the program returned 3"});
  report.product->calibrated = true;
  CHECK_THAT(summary_text(report), contains("calibrated timing"));
  report.product->timing_note = "the clock is a guess";
  CHECK_THAT(summary_text(report), contains("timing: the clock is a guess"));
}

TEST_CASE("the summary of hundreds of launches is short, and leads with the slowest kernel") {
  Report report = sample_report({});
  for (int i = 0; i < 600; ++i) report.launches.push_back(sample_launch(fmt::format("k{}", i % 30), i % 30));
  const std::string text = summary_text(report);
  check_in_order(text, {"k29 20 20000 580.00 us", "and 20 more", "in all 600 600000 8700.00 us",
                        "k29: 20 launches, in all 20000 cycles", "5000 pipe_barrier"});
  CHECK(lines_of(text).size() < 60);
}

TEST_CASE("the summary says what bounds a kernel, which stalls matter and what an edit would save") {
  LaunchSummary launch = sample_launch();
  launch.verdict = Verdict{.text = "Bound by MTE2."};
  launch.critical_path = {{{Pipe::Mte2, {"abs.asc", 41}}, {1000}, {300}}};
  launch.advice = LaunchAdvice{{{AdviceKind::RedundantSync, {{"abs.asc", 57}}, {}, {50}, "remove it"}},
                               {{{"abs.asc", 12}, "it races"}}};
  check_in_order(
      summary_text(sample_report({launch, launch})),
      {"Bound by ", "2000 100.0% 600 MTE2 abs.asc:41", "MTE3 at line 56 hidden",
       "abs.asc:57: saves 100 cycles (5.0%): remove it [redundant_sync]", "abs.asc:12: needed: it races"});
  launch.stalls[1].waited_for = launch.stalls[0].waited_for;
  launch.stalls[1].critical = {30};
  check_in_order(critical_stalls_text({launch.stalls}),
                 {"lengthen the run", "30 100 wait_flag", "hidden behind", "hidden 250 pipe_barrier"});
}

TEST_CASE("the verdict on several launches quotes the table of their sums") {
  LaunchSummary first = sample_launch("k", 1);
  first.verdict = Verdict{.text = "Bound by the first launch."};
  first.path_pipes = {{CoreKind::Vector, Pipe::Mte2, {600}}};
  LaunchSummary second = first;
  second.cores[0].pipes[0] = {Pipe::Mte2, {900}, {100}};
  second.path_pipes[0].work = {800};
  CHECK_THAT(summary_text(sample_report({first})), contains("Bound by the first launch."));
  check_in_order(summary_text(sample_report({first, second})),
                 {"Bound by MTE2, which is busy 75.0% of the time and makes up 70.0% of the critical path.",
                  "MTE2 75.0% 10.0% 15.0%", "| 70.0%"});
}

TEST_CASE("the summary gives each link's rate, leaves idle cores out, and lists the critical stalls first") {
  LaunchSummary launch = sample_launch();
  launch.cores.push_back({"core0.veccore1", {900}, {{Pipe::Mte2, {}, {}, {900}}}, /*is_idle=*/true});
  launch.traffic = Traffic{.gm_read = {150'000},
                           .gm_written = {50'000},
                           .l2_missed = {100'000},
                           .peak_gm_bytes = 400,
                           .peak_l2_bytes = 2000,
                           .gm_busy = {300},
                           .l2_busy = {120}};
  launch.path_calls = {{{"abs.asc", 90}, {800}}};
  launch.stalls[1].waited_for = launch.stalls[0].waited_for;
  launch.stalls[1].critical = {30};
  // 200 bytes a cycle at 1850 MHz are 370 GB/s.
  check_in_order(
      summary_text(sample_report({launch})),
      {"MTE2 60.0%", "Left out as idle: 1 of the 2 cores", "cores to L2 200000 370.0 10.0% 12.0%",
       "L2 to HBM 100000 185.0 25.0% 30.0%", "800 80.0% abs.asc:90", "100 wait_flag", "250 pipe_barrier"});
}

TEST_CASE("stalls are shown by cause, by pipe and by line, with the source") {
  Scratch scratch;
  const std::string file = scratch.write("k.asc", "Store(y);\n  PipeBarrier<PIPE_MTE3>();\n");
  const PipeLine barrier{Pipe::Mte3, {file, 2}};
  const PipeLine elsewhere{Pipe::Vector, {"other.h", 7}};
  check_in_order(stalls_text({{{StallCause::PipeBarrier, barrier, PipeLine{Pipe::Mte3, {file, 1}}, {400}, 4},
                               {StallCause::WaitFlag, {Pipe::Mte3, {file, 1}}, elsewhere, {350}, 2},
                               {StallCause::WaitFlag, elsewhere, {}, {250}, 1}}}),
                 {"1000 cycles in 7 stalls", "600 60.0% 3 wait_flag", "400 40.0% 4 pipe_barrier",
                  "750 75.0% 6 MTE3", "250 25.0% 1 VECTOR", "other.h:7 nothing came never ended",
                  "400 40.0% 4 pipe_barrier MTE3 " + file + ":2 MTE3 at line 1",
                  "| PipeBarrier<PIPE_MTE3>();", "VECTOR at other.h:7"});
  CHECK(stalls_text({}) == "No stalls.\n");
}

}  // namespace
}  // namespace aicsim::test
