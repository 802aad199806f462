// Runs the kernels in faults/, which say in comments what they must raise; see faults/harness.h.
#include <regex>
#include <set>

#include "io/files.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

struct Expectation {
  std::string verdict;  // "error race"
  std::set<int> lines;
  std::set<int> polls;  // the lines that get a note when the kernel is right
};

std::map<std::string, Expectation> expectations_in(const std::string& source) {
  std::map<std::string, Expectation> cases;
  const std::regex mention(R"(CASE\(([^,]+),|// (\w+): ((error|warning|note) \w+)\n)");
  for (std::sregex_iterator each(source.begin(), source.end(), mention), end; each != end; ++each) {
    const std::smatch& match = *each;
    Expectation& expectation = cases[match.str(match[1].matched ? 1 : 2)];
    if (match[1].matched) continue;
    const int line = 1 + static_cast<int>(std::count(source.begin(), match[0].first, '\n'));
    const bool is_poll = match.str(3) == "note poll";
    (is_poll ? expectation.polls : expectation.lines).insert(line);
    if (!is_poll) expectation.verdict = match.str(3);
  }
  return cases;
}

void check_catalogue(const std::string& name, const std::string& auto_sync = "on") {
  const Workspace workspace;
  const std::string file = repository_file("test/end_to_end/faults/" + name);
  const auto cases = expectations_in(read_file(file));
  REQUIRE_FALSE(cases.empty());
  for (const auto& [kernel, expectation] : cases) {
    Words words{file, "--cce-auto-sync=" + auto_sync, "--", kernel};
    const Outcome twin = workspace.run(words);
    INFO(kernel << "\n" << twin.errors);
    CHECK(twin.status == 0);
    std::set<int> polls;
    for (const Finding& finding : twin.report.findings) {
      CHECK(finding.kind == FindingKind::Poll);
      polls.insert(finding.sites.at(0).where.line);
    }
    CHECK(polls == expectation.polls);
    if (expectation.lines.empty()) continue;

    words.emplace_back("faulty");
    const Outcome outcome = workspace.run(words);
    INFO(outcome.errors);
    const std::vector<Finding>& findings = outcome.report.findings;
    const auto is_expected = [&, &expected = expectation](const Finding& finding) {
      std::set<int> lines;
      for (const Place& place : finding.sites) {
        if (place.where.file == file) lines.insert(place.where.line);
      }
      return fmt::format("{} {}", name_of(finding.severity), name_of(finding.kind)) == expected.verdict &&
             lines == expected.lines;
    };
    CHECK(std::ranges::count_if(findings, is_expected) == 1);
    CHECK(outcome.status == (expectation.verdict.starts_with("error") ? 1 : 0));
  }
}

TEST_CASE("each race is found at its lines, and its twin is silent") { check_catalogue("races.asc"); }

TEST_CASE("each misuse of the data cache is found at its lines, and its twin is silent") {
  check_catalogue("cache.asc");
}

TEST_CASE("arrays in on-chip memory are laid out for each kernel, and each misuse of one is found") {
  check_catalogue("arrays.asc");
}

TEST_CASE("without auto-sync, what it would have ordered is a race") {
  check_catalogue("without_auto_sync.asc", "off");
}

TEST_CASE("each wrong size, address or type is found at its line, and its twin is silent") {
  check_catalogue("arguments.asc");
}

TEST_CASE("each misuse of flags, queues and modes is found at its lines, and its twin is silent") {
  check_catalogue("protocol.asc");
}

TEST_CASE("each mistake in sequencing the cube is found at its lines, and its twin is silent") {
  check_catalogue("cube.asc");
}

TEST_CASE("a constant table is read as GM within its bounds, and a local that is never set holds zero") {
  check_catalogue("variables.asc");
}

TEST_CASE("neither the host's constant nor a variable that can change is taken for a table in GM") {
  Workspace workspace;
  workspace.write("k.asc", R"(#include "kernel_operator.h"
    using namespace AscendC;
    const float kOnHost[8] = {1};
    __gm__ float changing[8];
    __global__ __vector__ void k(const float* given) {
      GlobalTensor<float> tensor;
      tensor.SetGlobalBuffer(given != nullptr ? const_cast<float*>(given) : changing);
      DataCopy(LocalTensor<float>(TPosition::VECCALC, 0, 8), tensor, 8);
    }
    int main(int argc, char**) { k<<<1, nullptr, nullptr>>>(argc > 1 ? kOnHost : nullptr); })");
  CHECK_THAT(workspace.run({"k.asc", "--", "host"}).error().message, contains("a host pointer"));
  const Finding refusal = workspace.run({"k.asc"}).error();
  CHECK(refusal.kind == FindingKind::Unsupported);
  CHECK_THAT(refusal.message, contains("'changing' is used as GM"));
}

TEST_CASE("an offset past a constant table is out of its bounds, though another table lies there") {
  Workspace workspace;
  workspace.write("k.asc", R"(#include "kernel_operator.h"
    using namespace AscendC;
    constexpr __gm__ float kOne[8] = {1}, kTwo[8] = {2};
    __global__ __vector__ void k(bool copies) {
      const float* lower = std::min<const float*>(kOne, kTwo);
      const size_t gap = (std::max(uintptr_t(kOne), uintptr_t(kTwo)) - uintptr_t(lower)) / sizeof(float);
      GlobalTensor<float> table;
      table.SetGlobalBuffer(const_cast<float*>(lower));
      if (copies) DataCopy(LocalTensor<float>(TPosition::VECCALC, 0, 8), table[gap], 8);
      else table.GetValue(gap);
    }
    int main(int argc, char**) { k<<<1, nullptr, nullptr>>>(argc > 1); })");
  for (const Words& words : {Words{"k.asc", "-p", "950pr"}, Words{"k.asc", "-p", "950pr", "--", "copy"}}) {
    const Finding overrun = workspace.run(words).error();  // The 950 adds no slack to an allocation.
    CHECK(overrun.kind == FindingKind::OutOfBounds);
    CHECK_THAT(overrun.message, contains("'kOne'") || contains("'kTwo'"));
  }
}

TEST_CASE("a poll gets a note and a plain read is a race, however their loops are spelt") {
  check_catalogue("polls.asc");
}

TEST_CASE("an integer that was cut off is found where it counts, and only there") {
  check_catalogue("integers.asc");
}

TEST_CASE("a cut-off integer's finding gives both values") {
  const Workspace workspace;
  const std::string file = repository_file("test/end_to_end/faults/integers.asc");
  const auto message = [&](const char* kernel) {
    return workspace.run({file, "--", kernel, "faulty"}).error().message;
  };
  CHECK_THAT(message("narrowed_repeats"), contains("258 does not fit in 8 unsigned bits and becomes 2") &&
                                              contains("repeatTime of Duplicate is 2 instead of 258"));
  CHECK_THAT(message("signed_product"),
             contains("2147483648 does not fit in 32 signed bits and becomes -2147483648"));
  CHECK_THAT(message("below_zero"), contains("-8 does not fit in 32 unsigned bits and becomes 4294967288"));
}

TEST_CASE("device memory is checked whichever function reaches it") { check_catalogue("accesses.asc"); }

TEST_CASE("legal idioms raise nothing") { check_catalogue("idioms.asc"); }

TEST_CASE("a race names the buffer and the fix, and --no-check skips it") {
  const Workspace workspace;
  const std::string file = repository_file("test/end_to_end/faults/races.asc");
  const Finding race = workspace.run({file, "--", "used_after_free", "faulty"}).error();
  CHECK_THAT(race.message, contains("bytes 0 to 255 of 'queue' in UB"));
  const Report in_place = workspace.run({file, "--", "in_place_then_stored", "faulty"}).report;
  CHECK(std::ranges::count(in_place.findings, FindingKind::Race, &Finding::kind) == 1);
  CHECK_THAT(race.fix, contains("SetFlag<HardEvent::V_MTE2>") && contains("once before the loop"));
  CHECK_THAT(workspace.run({file, "--", "only_flag_back", "faulty"}).error().message, contains("VADD reads"));
  CHECK_THAT(workspace.run({file, "--", "overlapping_stores", "faulty"}).error().fix,
             contains("PipeBarrier<PIPE_MTE3>"));

  const Outcome checked = workspace.run({file, "--", "hidden_by_timing", "faulty"});
  const Outcome unchecked = workspace.run({file, "--no-check", "--", "hidden_by_timing", "faulty"});
  CHECK(unchecked.status == 0);
  CHECK((unchecked.report.launches == checked.report.launches));
}

}  // namespace
}  // namespace aicsim::test
