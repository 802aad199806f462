#include "diag/findings.h"

#include "diag/spelling.h"
#include "support/catch.h"

namespace aicsim {
namespace {

Finding at_line(int line, std::string message, std::string core = "") {
  return {.kind = FindingKind::Misaligned,
          .message = std::move(message),
          .sites = {{{"k.asc", line}, std::move(core)}}};
}

TEST_CASE("findings of one kind at one line are counted, whichever core meets them") {
  Findings findings;
  int heard = 0;
  findings.on_new([&](const Finding&) { ++heard; });
  findings.set_launch(2);
  findings.add(at_line(7, "first", "core0"));
  findings.add(at_line(7, "second", "core1"));
  findings.add(at_line(8, "third"));

  REQUIRE(findings.all().size() == 2);
  CHECK(heard == 2);
  CHECK(findings.all()[0].message == "first");
  CHECK(findings.all()[0].count == 2);
  CHECK(findings.all()[0].launch == 2);
}

Finding through_call(int caller, std::string message) {
  Finding finding = at_line(3, std::move(message));
  finding.sites[0].callers = {{"k.asc", caller}, {"k.asc", 99}};
  return finding;
}

TEST_CASE("a repeat through another call of a helper is named once, with what it has to say") {
  Findings findings;
  for (int pass = 0; pass < 3; ++pass) {
    findings.add(through_call(10, "4 bytes off"));
    findings.add(through_call(11, "8 bytes off"));
  }
  REQUIRE(findings.all().size() == 1);
  const Finding& finding = findings.all()[0];
  CHECK(finding.count == 6);
  REQUIRE(finding.sites.size() == 2);
  CHECK(finding.sites[0].callers.at(0).line == 10);
  CHECK(finding.sites[1].where.line == 11);
  CHECK(finding.sites[1].callers == std::vector<SourceLine>{{"k.asc", 99}});
  CHECK(finding.sites[1].note.ends_with("8 bytes off"));
}

TEST_CASE("a mistake in a helper with twenty callers stays one short finding") {
  Findings findings;
  for (int caller = 10; caller < 30; ++caller) findings.add(through_call(caller, "wrong"));
  REQUIRE(findings.all().size() == 1);
  const std::vector<Place>& sites = findings.all()[0].sites;
  REQUIRE(sites.size() == 5);
  CHECK(sites.back().note.ends_with("and 15 more"));
}

TEST_CASE("findings without a line are told apart by their message") {
  Findings findings;
  for (const char* message : {"x differs", "y differs", "x differs"}) findings.add({.message = message});
  CHECK(findings.all().size() == 2);
}

TEST_CASE("the first error decides the status") {
  const Finding warning{.severity = Severity::Warning, .kind = FindingKind::Timeout};
  CHECK(status_of({warning}) == Status::Ok);
  CHECK(status_of({warning, {.kind = FindingKind::Race}, {.kind = FindingKind::Timeout}}) == Status::Fault);
  CHECK(status_of({{.kind = FindingKind::Timeout}}) == Status::Incomplete);
  CHECK(status_of({{.kind = FindingKind::Unsupported}}) == Status::Unsupported);
  CHECK(status_of({{.kind = FindingKind::BadInput}}) == Status::BadInput);
}

TEST_CASE("a site is resolved once, and only when asked for") {
  int resolved = 0;
  SiteTable sites([&](const CallStack& stack) {
    ++resolved;
    return std::vector{SourceLine{"k.asc", static_cast<int>(stack[0])}};
  });
  const SiteId site = sites.intern({12, 1});
  CHECK(sites.intern({12, 1}) == site);
  CHECK(sites.intern({12, 2}) != site);
  CHECK(resolved == 0);
  CHECK(to_string(sites.line(site)) == "k.asc:12");
  CHECK(sites.line(site).line == 12);
  CHECK(resolved == 1);
}

TEST_CASE("a name that is not near is not suggested") {
  CHECK(unknown_name("key", "colour", {"blocks", "args"}) ==
        "unknown key 'colour'; expected 'blocks' or 'args'");
  CHECK(unknown_name("key", "colour", std::vector<std::string>(11, "blocks")) == "unknown key 'colour'");
  CHECK_FALSE(nearest_name("x", {"y"}));
  CHECK_FALSE(nearest_name("--quiet", {"--set", "--report"}));
  CHECK(nearest_name("RWOS", {"COLS", "ROWS"}) == "ROWS");
  CHECK(nearest_name("clock", {"block_size", "clock_mhz"}) == "clock_mhz");
}

TEST_CASE("an unknown name is answered with the nearest valid one") {
  CHECK(unknown_name("key", "BLOKCS", {"args", "blocks", "kernel"}) ==
        "unknown key 'BLOKCS'; the nearest valid one is 'blocks'");
}

}  // namespace
}  // namespace aicsim
