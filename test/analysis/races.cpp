// The race checker against the definition: a graph of every instruction's start and end, closed by brute
// force.
#include <bitset>
#include <random>
#include <set>

#include "analysis/races/race_checker.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int kCores = 2;
constexpr int kMostSteps = 40;  // of all cores together
constexpr std::array kVectorCorePipes{Pipe::Scalar, Pipe::Vector, Pipe::Mte2, Pipe::Mte3};

struct Step {
  int core = 0;
  Pipe pipe = Pipe::Scalar;
  std::optional<Instr> instr;  // or else a scalar access
  Accesses accesses;
};

// Every wait follows its set in one order over all cores, so no program deadlocks.
class ProgramGenerator {
 public:
  explicit ProgramGenerator(unsigned seed) : random_(seed) {}

  std::vector<Step> generate() {
    const size_t length = 4 + below(kMostSteps - 12);
    while (steps_.size() < length) add_something(static_cast<int>(below(4) / 3));
    return steps_;
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  Pipe any_pipe() { return kVectorCorePipes.at(below(4)); }
  void add(int core, const Instr& instr) {
    steps_.push_back({core, pipe_of(instr), instr, accesses_of(instr)});
  }

  // Stores to GM are too large to be flags, which would make their readers polls.
  void add_transfer(int core) {
    const int64_t route = below(3);
    const Address from = route == 0 ? Bench::gm(160 * below(24)) : ub(160 * below(12));
    const Address to = route == 1 ? Bench::gm(160 * below(24)) : ub(160 * below(12));
    add(core, Transfer{to, from, Bytes{160 + 32 * below(2)}, 1 + below(3), Bytes{320 * (1 + below(2))},
                       Bytes{320}});
  }

  void add_something(int core) {
    const int64_t choice = below(20);
    if (choice < 4) return add_transfer(core);
    if (choice < 6) {
      const Access access{below(2) == 0 ? AccessKind::Read : AccessKind::Write, ub(160 * below(12)),
                          Bytes{1}};
      return steps_.push_back({core, Pipe::Scalar, std::nullopt, {access}});
    }
    if (choice < 11) {
      const Pipe pipe = any_pipe();
      return add(core, pipe == Pipe::Scalar ? Barrier{} : Barrier{pipe});
    }
    if (choice < 18) {
      const Flag flag{any_pipe(), any_pipe(), static_cast<uint8_t>(below(2))};
      if (flag.from == flag.to) return;
      add(core, SetFlag{flag});
      if (below(2) == 0) add_transfer(core);
      return add(core, WaitFlag{flag});
    }
    const CrossCoreFlag flag{.id = meetings_++};
    for (int each = 0; each < kCores; ++each) add(each, CrossCoreSet{flag, any_pipe()});
    for (int each = 0; each < kCores; ++each) add(each, CrossCoreWait{flag, any_pipe()});
  }

  std::mt19937 random_;
  std::vector<Step> steps_;
  uint8_t meetings_ = 0;
};

template <class T>
const T* as(const Step& step) {
  return step.instr ? std::get_if<T>(&*step.instr) : nullptr;
}

bool releases(const Step& set, const Step& wait) {
  if (as<CrossCoreSet>(set) && as<CrossCoreWait>(wait))
    return as<CrossCoreSet>(set)->flag.id == as<CrossCoreWait>(wait)->flag.id;
  return as<SetFlag>(set) && as<WaitFlag>(wait) && set.core == wait.core &&
         as<SetFlag>(set)->flag == as<WaitFlag>(wait)->flag;
}

// reach[2 * i] holds what follows step i's start, and reach[2 * i + 1] what follows its end.
std::vector<std::bitset<2 * kMostSteps>> order_of(const std::vector<Step>& steps) {
  std::vector<std::bitset<2 * kMostSteps>> reach(2 * steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& one = steps[i];
    auto& after_start = reach[2 * i];
    auto& after_end = reach[2 * i + 1];
    after_start.set(2 * i + 1);
    bool is_answered = false;
    for (size_t j = i + 1; j < steps.size(); ++j) {
      const Step& other = steps[j];
      if (!is_answered && releases(one, other)) {
        after_end.set(2 * j);
        is_answered = as<SetFlag>(one) != nullptr;
      }
      if (one.core != other.core) continue;
      const Barrier* barrier = as<Barrier>(other);
      if (barrier != nullptr && (!barrier->only || one.pipe == other.pipe)) after_end.set(2 * j);
      if (one.pipe == other.pipe) after_end.set(2 * j + 1);
      if (one.pipe == other.pipe || one.pipe == Pipe::Scalar) after_start.set(2 * j);
    }
  }
  for (size_t via = 0; via < reach.size(); ++via) {
    for (auto& from : reach) {
      if (from[via]) from |= reach[via];
    }
  }
  return reach;
}

std::set<std::pair<Space, int64_t>> bytes_of(const Access& access) {
  std::set<std::pair<Space, int64_t>> bytes;
  for (int64_t run = 0; run < access.count; ++run) {
    // Everything generated starts at a multiple of 32.
    for (int64_t i = 0; i < access.length.count; i += 32)
      bytes.emplace(access.start.space, access.start.offset + run * access.stride.count + i);
  }
  return bytes;
}

bool conflict(const Step& one, const Step& other) {
  for (const Access& a : one.accesses) {
    for (const Access& b : other.accesses) {
      if (a.kind == AccessKind::Read && b.kind == AccessKind::Read) continue;
      if (a.start.space != Space::Gm && one.core != other.core) continue;
      const auto bytes = bytes_of(a);
      if (std::ranges::any_of(bytes_of(b), [&](const auto& byte) { return bytes.contains(byte); }))
        return true;
    }
  }
  return false;
}

using StepPairs = std::set<std::pair<size_t, size_t>>;

// The steps that each finding names: its own two, then those that race for the same reason.
std::vector<std::vector<size_t>> races_found(const std::vector<Step>& steps, KernelRig& rig) {
  SiteTable sites([](const CallStack& stack) {
    return std::vector{SourceLine{"step", static_cast<int>(stack[0])}};
  });
  for (uintptr_t line = 1; line <= steps.size(); ++line) sites.intern({line});
  Findings findings;
  CheckContext context{rig.product(), rig.device().data_path(), sites, findings};
  RaceChecker checker(context);
  rig.device().attach(checker);
  const auto body = [&](CoreKind) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      if (step.core != port().role().block) continue;
      port().act_for(static_cast<SiteId>(i + 1));
      if (step.instr) {
        port().issue(*step.instr);
      } else if (step.accesses[0].kind == AccessKind::Read) {
        read_byte(step.accesses[0].start);
      } else {
        write_byte(step.accesses[0].start, 1);
      }
    }
  };
  rig.device().launch({.name = "random", .blocks = kCores, .auto_sync = false, .body = body});
  rig.device().detach(checker);
  std::vector<std::vector<size_t>> named;
  for (const Finding& finding : findings.all()) {
    named.emplace_back();
    for (const Place& place : finding.sites) named.back().push_back(place.where.line - 1U);
  }
  return named;
}

TEST_CASE("on random programs the race checker agrees with a brute-force order") {
  KernelRig rig;
  Bench::use_gm_of(rig);
  int racy_programs = 0;
  int ordered_conflicts = 0;
  constexpr int kPrograms = 3000;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const std::vector<Step> steps = ProgramGenerator(seed).generate();
    const auto reach = order_of(steps);
    const auto precedes = [&](size_t i, size_t j) {
      return reach[2 * i + 1][2 * j] ||
             (i < j && steps[i].core == steps[j].core && !steps[i].instr && !steps[j].instr);
    };
    StepPairs races;
    for (size_t j = 0; j < steps.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        if (!conflict(steps[i], steps[j])) continue;
        precedes(i, j) || precedes(j, i) ? void(++ordered_conflicts) : void(races.emplace(i, j));
      }
    }
    const auto found = races_found(steps, rig);
    // A race may go under the name of a later write that covers one of its two accesses, as any flag that
    // waits for that write waits for the access too.
    const auto names = [&](const std::vector<size_t>& finding, size_t real) {
      return std::ranges::any_of(finding, [&](size_t named) {
        const bool is_next_on_pipe =
            real < named && steps[real].core == steps[named].core && steps[real].pipe == steps[named].pipe;
        return named == real ||
               ((precedes(real, named) || is_next_on_pipe) && conflict(steps[real], steps[named]));
      });
    };
    const auto is_reported = [&](size_t i, size_t j) {
      return std::ranges::any_of(found, [&](const auto& each) { return names(each, i) && names(each, j); });
    };
    CAPTURE(seed);
    for (const std::vector<size_t>& finding : found) {
      REQUIRE(races.contains(std::minmax(finding.at(0), finding.at(1))));
      for (const size_t named : finding) {
        REQUIRE(std::ranges::any_of(finding,
                                    [&](size_t other) { return races.contains(std::minmax(named, other)); }));
      }
    }
    REQUIRE(
        std::ranges::all_of(races, [&](const auto& race) { return is_reported(race.first, race.second); }));
    racy_programs += races.empty() ? 0 : 1;
  }
  // The programs must try both verdicts often.
  CHECK(racy_programs > kPrograms / 4);
  CHECK(racy_programs < kPrograms * 3 / 4);
  CHECK(ordered_conflicts > kPrograms);
}

}  // namespace
}  // namespace aicsim::test
