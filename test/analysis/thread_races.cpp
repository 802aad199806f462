// Holds ThreadRaces equal to a search of the whole graph of order between the steps of random programs.
#include "analysis/simt/thread_races.h"

#include <bitset>
#include <random>
#include <set>

#include "support/catch.h"

namespace aicsim::test {
namespace {

constexpr size_t kMostThreadSteps = 1024;
constexpr int kThreadCores = 2;
constexpr int64_t kFirstWord = 30;  // The words straddle two sectors.

struct ThreadStep {
  WarpOp op = WarpOp::Load;
  int block = 0;
  int warp = 0;
  int warps = 1;
  uint32_t flags = 0;
  Space space = Space::Gm;
  int64_t word = 0;
  int words = 1;
  std::map<int, int> sides;  // The side that the step is on, for each branch of its warp around it.

  [[nodiscard]] bool is_across_branch_from(const ThreadStep& other) const {
    return std::ranges::any_of(sides, [&](const auto& side) {
      return other.sides.contains(side.first) && other.sides.at(side.first) != side.second;
    });
  }
  [[nodiscard]] bool is_access() const { return op <= WarpOp::Atomic; }
  [[nodiscard]] bool has(StepFlag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool takes_signals() const { return has(kUsesResult) || (op == WarpOp::Load && flags != 0); }
  [[nodiscard]] bool is_by(int its_block, int its_warp) const {
    return block == its_block && its_warp >= warp && its_warp < warp + warps;
  }
  [[nodiscard]] bool meets(const ThreadStep& other) const {
    return is_access() && other.is_access() && space == other.space &&
           (space == Space::Gm || block == other.block) && word < other.word + other.words &&
           other.word < word + words;
  }
};

struct ThreadProgram {
  std::vector<ThreadStep> steps;
  std::vector<int> cores;  // by thread block
  bool is_whole_kernel = false;
};

// Enters a new branch, goes on to the next side of the innermost one, leaves that one, or stays.
const std::map<int, int>& take_a_branch(std::map<int, int>& sides, int new_branch, int choice) {
  if (choice == 0 || sides.empty()) {
    sides[new_branch] = 0;
  } else if (choice <= 2) {
    ++sides.rbegin()->second;
  } else if (choice == 3) {
    sides.erase(sides.rbegin()->first);
  }
  return sides;
}

// Words 0 and 1 serve as flags, and only they are touched by signals. The rest is data.
ThreadProgram random_thread_program(unsigned seed) {
  constexpr int kWarps = 4;
  std::mt19937 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  ThreadProgram program{.is_whole_kernel = below(2) == 0};
  const int length = seed % 16 == 0 ? 900 : 10 + below(50);
  const int reads_in_100 = length > 100 ? 97 : below(80);  // Long runs of reads make the history thin out.
  const int fences_in_20 = length > 100 ? 0 : below(2) * 4;
  // A fence is taken to publish both sides of a branch, so only programs without fences have branches.
  const bool has_branches = fences_in_20 == 0 && below(2) == 0;
  std::array<std::optional<int>, kThreadCores> running;
  std::array<std::array<std::map<int, int>, kWarps>, kThreadCores> sides;
  for (int i = 0; i < length; ++i) {
    const int core = below(kThreadCores);
    if (!running[core]) {
      running[core] = program.cores.size();
      program.cores.push_back(core);
      program.steps.push_back({WarpOp::Begin, *running[core], 0, kWarps});
      continue;
    }
    ThreadStep step{.block = *running[core], .warp = below(kWarps)};
    const int choice = below(20);
    if (choice < 2) {
      step.op = choice == 0 ? WarpOp::End : WarpOp::Barrier;
      step.warps = choice == 1 && below(2) == 0 ? 2 : kWarps;
      step.warp -= step.warp % step.warps;
      if (choice == 0) running[core].reset();
      sides[core] = {};
    } else if (choice < 2 + fences_in_20) {
      step.op = below(3) == 0 ? WarpOp::BlockFence : WarpOp::Fence;
    } else {
      step.op = below(100) < reads_in_100 ? WarpOp::Load : below(2) == 0 ? WarpOp::Store : WarpOp::Atomic;
      step.space = below(4) == 0 ? Space::Ub : Space::Gm;
      if (has_branches) step.sides = take_a_branch(sides[core][step.warp], i, below(6));
      if (length < 100 && below(2) == 0) {
        step.word = below(2);
        const std::array<uint32_t, 3> manners{below(2) == 0 ? kVolatile : kPolls,
                                              below(2) == 0 ? kVolatile : 0U, kUsesResult};
        step.flags = below(4) == 0 ? 0 : manners.at(static_cast<size_t>(step.op));
      } else {
        step.word = 2 + below(6);
        step.words = 1 + below(3);
      }
    }
    program.steps.push_back(step);
  }
  return program;
}

// Returns the steps that race with an earlier one. It keeps, for every step, the set of all that precede it.
std::set<size_t> racing_by_search(const ThreadProgram& program) {
  using Steps = std::bitset<kMostThreadSteps>;
  const std::vector<ThreadStep>& steps = program.steps;
  std::vector<Steps> before(steps.size());
  const auto latest = [&](size_t end, auto fits) -> std::optional<size_t> {
    while (end-- > 0) {
      if (fits(steps[end])) return end;
    }
    return std::nullopt;
  };
  const auto fence_before = [&](size_t i, bool must_reach_all) {
    return latest(i, [&](const ThreadStep& each) {
      return each.is_by(steps[i].block, steps[i].warp) &&
             (each.op == WarpOp::Fence || (each.op == WarpOp::BlockFence && !must_reach_all));
    });
  };
  const auto is_signal = [&](size_t looks, size_t changes) {
    const ThreadStep& look = steps[looks];
    const ThreadStep& change = steps[changes];
    if (!look.takes_signals() || change.op == WarpOp::Load) return false;
    if (change.op == WarpOp::Atomic || fence_before(changes, false)) return true;
    return change.has(kVolatile) && (look.has(kPolls) || look.has(kUsesResult));
  };

  std::vector<std::pair<size_t, size_t>> seen;  // a store that has been seen, and the fence that it follows
  std::set<size_t> racing;
  for (size_t i = 0; i < steps.size(); ++i) {
    const ThreadStep& step = steps[i];
    const auto follow = [&](std::optional<size_t> earlier) {
      if (earlier) (before[i] |= before[*earlier]).set(*earlier);
    };
    for (int warp = step.warp; warp < step.warp + step.warps; ++warp)
      follow(latest(i, [&](const ThreadStep& each) { return each.is_by(step.block, warp); }));
    if (step.op == WarpOp::Begin && !program.is_whole_kernel) {
      follow(latest(
          i, [&](const ThreadStep& each) { return program.cores[each.block] == program.cores[step.block]; }));
    }
    for (size_t j = i; step.takes_signals() && j-- > 0;) {
      if (!steps[j].meets(step) || steps[j].op == WarpOp::Load) continue;
      const std::optional<size_t> fence = fence_before(j, steps[j].block != step.block);
      follow(fence);
      if (steps[j].op != WarpOp::Store) continue;
      for (size_t k = 0; fence && k <= j; ++k) {
        if (steps[k].op == WarpOp::Store && steps[k].meets(step) &&
            steps[k].is_by(steps[j].block, steps[j].warp))
          seen.emplace_back(k, *fence);
      }
      break;
    }
    Steps ordered = before[i];
    for (const auto& [store, fence] : seen) ordered[store] = ordered[store] || before[i][fence];
    for (size_t j = 0; j < i; ++j) {
      if (step.is_across_branch_from(steps[j])) ordered[j] = false;
      const bool conflict = steps[j].meets(step) && (steps[j].op != step.op || step.op == WarpOp::Store);
      if (conflict && !ordered[j] && !is_signal(i, j) && !is_signal(j, i)) racing.insert(i);
    }
  }
  return racing;
}

std::set<size_t> racing_by_checker(const ThreadProgram& program) {
  std::set<size_t> racing;
  const auto on_one_core = [](const BlockRun& earlier, const BlockRun& later) {
    return earlier.ref.core == later.ref.core;
  };
  ThreadRaces races(kThreadCores, on_one_core, [&](const ThreadRace& race) {
    if (race.harm != ThreadRace::Harm::Stale) racing.insert(static_cast<size_t>(race.later.site));
  });
  const BlockShape shape{.is_whole_kernel = program.is_whole_kernel};
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const ThreadStep& each = program.steps[i];
    // Odd steps come as a run for each lane, with a hull.
    const Address start{.space = each.space, .offset = 4 * (kFirstWord - 2 + each.word)};
    std::vector<AccessRun> runs{{start, 4, 0, static_cast<uint8_t>(i % 2 == 0 ? each.words : 1)}};
    for (uint8_t lane = runs[0].lanes; lane < each.words; ++lane)
      runs.push_back({start + Bytes{4} * lane, 4, lane});
    std::vector<StepRange> other_sides;
    for (uint32_t j = 0; j < i; ++j) {
      if (each.is_across_branch_from(program.steps[j])) other_sides.push_back({2 * j, 2 * j});
    }
    WarpStep step{each.op, each.warp, each.warps, 1, each.flags, static_cast<SiteId>(i)};
    step.number = 2 * i;
    step.other_sides = other_sides;
    if (runs.size() > 1 && each.space == Space::Gm) step.hull = {start.offset, runs.back().bytes().to};
    step.block.core = static_cast<CoreId>(program.cores[each.block]);
    step.shape = &shape;
    if (each.is_access()) step.runs = runs;
    races.take(step, program.is_whole_kernel ? each.block : program.cores[each.block]);
  }
  return racing;
}

TEST_CASE("the checker of thread races finds the same racing steps as a search of all orders") {
  size_t accesses = 0;
  size_t racing = 0;
  for (unsigned seed = 1; seed <= 600; ++seed) {
    INFO("seed " << seed);
    const ThreadProgram program = random_thread_program(seed);
    const std::set<size_t> expected = racing_by_search(program);
    REQUIRE(racing_by_checker(program) == expected);
    accesses += std::ranges::count_if(program.steps, &ThreadStep::is_access);
    racing += expected.size();
  }
  // Both verdicts must be common, or the comparison would say little.
  CHECK(racing > accesses / 10);
  CHECK(racing < accesses * 9 / 10);
}

}  // namespace
}  // namespace aicsim::test
