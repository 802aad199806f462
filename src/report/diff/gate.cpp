#include "report/diff/gate.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace aicsim {
namespace {

constexpr size_t kLinesBlamed = 3;

// Returns text such as ", most at k.asc:12 (+90), k.asc:9 (+4)".
std::string blamed_lines(std::vector<LineDiff> lines) {
  std::ranges::stable_sort(lines, std::greater{}, &LineDiff::growth);
  std::vector<std::string> parts;
  for (const LineDiff& line : lines) {
    if (parts.size() == kLinesBlamed || line.growth() <= Cycles{}) break;
    parts.push_back(fmt::format("{} ({:+})", place_name(line), line.growth().count));
  }
  return parts.empty() ? "" : fmt::format(", most at {}", fmt::join(parts, ", "));
}

class RunJudge {
 public:
  RunJudge(const RunDiff& run, Gate& gate) : run_(run), gate_(gate) {}

  void judge() {
    const auto [before, after] = run_.point;
    const bool was_ok = before != nullptr && !run_.fault.before;
    if (after == nullptr) {
      if (was_ok) fail("the new results lack this run");
    } else if (run_.fault.after) {
      if (was_ok) fail("the run is no longer ok: " + *run_.fault.after);
      if (before == nullptr) fail("this added run is not ok: " + *run_.fault.after);
    } else if (was_ok) {
      judge_launches(before->report, after->report);
    }
  }

 private:
  void judge_launches(const Report& before, const Report& after) {
    if (before.product && after.product && before.product->soc != after.product->soc)
      return fail(
          fmt::format("the old run is on {} and the new one on {}", before.product->soc, after.product->soc));
    const LineMatcher matcher(before, after);
    bool has_added = false;
    for (const Positions& pair : run_.launches) {
      const LaunchBrief* was = run_.launch(pair, Side::Old);
      const LaunchBrief* now = run_.launch(pair, Side::New);
      if (was == nullptr) {
        has_added = true;
      } else if (now == nullptr) {
        fail(fmt::format("the old launch {} ({}) is gone, so it cannot be checked", pair.before.value_or(0),
                         was->kernel));
      } else {
        ++gate_.launches_checked;
        if (!is_too_slow({was->cycles, now->cycles})) continue;
        const std::vector<LineDiff> lines = matcher.lines({before.launches[pair.before.value_or(0)]},
                                                          {after.launches[pair.after.value_or(0)]});
        fail(fmt::format("launch {} ({}) {}{}", pair.after.value_or(0), now->kernel,
                         slowdown_text({was->cycles, now->cycles}), blamed_lines(lines)));
      }
    }
    // An added launch has no cycles to be held to, so it counts against the whole run's.
    if (has_added && is_too_slow(run_.cycles))
      fail(fmt::format("with its added launches, the run {}{}", slowdown_text(run_.cycles),
                       blamed_lines(run_.lines)));
  }

  [[nodiscard]] bool is_too_slow(const OldAndNew<Cycles>& cycles) const {
    return 100 * static_cast<double>((cycles.after - cycles.before).count) >
           gate_.max_slowdown * static_cast<double>(cycles.before.count);
  }

  static std::string slowdown_text(const OldAndNew<Cycles>& cycles) {
    return fmt::format("grew by {:.2f}%, from {} to {} cycles", 100 * growth_of(cycles), cycles.before.count,
                       cycles.after.count);
  }

  void fail(const std::string& cause) {
    gate_.failures.push_back(run_.label.empty() ? cause : run_.label + ": " + cause);
  }

  const RunDiff& run_;
  Gate& gate_;
};

}  // namespace

Gate judge_slowdown(const std::vector<RunDiff>& runs, double max_slowdown) {
  Gate gate{.max_slowdown = max_slowdown};
  for (const RunDiff& run : runs) RunJudge(run, gate).judge();
  if (gate.passes() && gate.launches_checked == 0)
    gate.failures.emplace_back("nothing was checked, because no run is ok on both sides");
  return gate;
}

}  // namespace aicsim
