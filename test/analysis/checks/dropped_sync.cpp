// Random kernels with one synchronisation taken out. Their data has few values and they clamp it, so many
// writes leave their bytes as they were, which is when a race can look harmless.
#include <random>

#include "analysis/checks/checked_rig.h"
#include "ascendc/core/core_context.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

namespace ac = AscendC;

constexpr int kSlotLength = 64;  // floats; too large to be taken for a polled flag
constexpr int kTileSlots = 4;    // in GM, and in each block's UB
using Tiles = std::array<std::array<float, kSlotLength>, kTileSlots>;

struct TileStep {
  enum class Op : uint8_t { Load, Store, Fill, Relu, Cap, Add, Peek, Flag, Barrier, SyncAll };

  Op op = Op::SyncAll;
  int block = 0;
  int to = 0;
  int from = 0;
  int value = 0;
  Flag flag{};  // a Barrier drains `flag.to`

  [[nodiscard]] bool is_sync() const { return op >= Op::Flag; }
  [[nodiscard]] Pipe pipe() const {
    if (op == Op::Peek) return Pipe::Scalar;
    return op == Op::Load ? Pipe::Mte2 : op == Op::Store ? Pipe::Mte3 : Pipe::Vector;
  }
  // Tiles are numbered through GM and then each block's UB.
  [[nodiscard]] int written() const { return op == Op::Store ? to : kTileSlots * (1 + block) + to; }
  [[nodiscard]] bool reads(int tile) const {
    const int source = op == Op::Load ? from : kTileSlots * (1 + block) + from;
    return op != Op::Fill && (tile == source || (op == Op::Add && tile == written()));
  }
};
using TileOp = TileStep::Op;

struct TileKernel {
  int blocks = 1;
  int passes = 1;
  Tiles input{};  // of GM, and of each block's UB
  std::vector<TileStep> steps;
};

// Puts a synchronisation before each step for each pipe whose last steps it conflicts with.
class TileKernelMaker {
 public:
  explicit TileKernelMaker(unsigned seed) : random_(seed) {}

  TileKernel make() {
    TileKernel kernel{.blocks = 1 + below(3) / 2, .passes = 1 + below(3)};
    for (auto& tile : kernel.input) {
      const bool is_constant = below(2) == 0;
      tile.fill(static_cast<float>(below(3)));
      for (float& element : tile) element = is_constant ? element : static_cast<float>(below(4) - 1);
    }
    std::vector<TileStep> work(3 + below(7));
    for (TileStep& step : work) {
      const int tiles = 2 + below(kTileSlots - 1);
      step = {static_cast<TileOp>(below(7)), below(kernel.blocks), below(tiles), below(tiles), below(2)};
    }
    // The first round is dropped: it stands for the loop's previous pass.
    for (int round = 0; round < 2; ++round) {
      kernel.steps.clear();
      for (const TileStep& step : work) append(step, kernel.steps);
    }
    return kernel;
  }

 private:
  struct Done {
    TileStep step;
    PerPipe<bool> is_known_to;
  };

  int below(int limit) { return static_cast<int>(random_() % limit); }

  void append(const TileStep& step, std::vector<TileStep>& steps) {
    const auto conflicts = [&](const Done& done) {
      const int written = done.step.written();
      return written == step.written() || step.reads(written) || done.step.reads(step.written());
    };
    const auto is_rival = [&](const Done& done) { return done.step.block != step.block && conflicts(done); };
    if (std::ranges::any_of(done_, is_rival)) {
      steps.push_back({TileOp::SyncAll});
      done_.clear();
    }
    for (const Done& done : done_) {
      const Pipe from = done.step.pipe();
      if (!conflicts(done) || done.is_known_to[step.pipe()]) continue;
      if (from == Pipe::Scalar && step.pipe() == Pipe::Scalar) continue;
      steps.push_back({.op = from == step.pipe() ? TileOp::Barrier : TileOp::Flag,
                       .block = step.block,
                       .flag = {from, step.pipe()}});
      for (Done& each : done_) {
        if (each.step.block == step.block && each.step.pipe() == from) each.is_known_to[step.pipe()] = true;
      }
    }
    steps.push_back(step);
    done_.push_back({step});
  }

  std::mt19937 random_;
  std::vector<Done> done_;
};

// The reference: one step after the other. It returns GM, and then each block's UB.
std::vector<float> result_in_order(const TileKernel& kernel) {
  std::vector<Tiles> memories(1 + kernel.blocks, kernel.input);
  for (int pass = 0; pass < kernel.passes; ++pass) {
    for (const TileStep& step : kernel.steps) {
      Tiles& ub = memories[1 + step.block];
      auto& to = (step.op == TileOp::Store ? memories[0] : ub)[step.to];
      const auto from = (step.op == TileOp::Load ? memories[0] : ub)[step.from];
      for (int i = 0; i < kSlotLength && !step.is_sync(); ++i) {
        switch (step.op) {
          case TileOp::Fill: to[i] = static_cast<float>(step.value); break;
          case TileOp::Relu: to[i] = std::max(from[i], 0.0F); break;
          case TileOp::Cap: to[i] = std::min(from[i], static_cast<float>(step.value)); break;
          case TileOp::Add: to[i] += from[i]; break;
          case TileOp::Peek: to[0] = from[1]; break;
          default: to[i] = from[i];
        }
      }
    }
  }
  std::vector<float> all;
  for (const Tiles& memory : memories) {
    for (const auto& tile : memory) all.insert(all.end(), tile.begin(), tile.end());
  }
  return all;
}

void perform(const TileStep& step, const ac::GlobalTensor<float>& gm) {
  const auto ub = [](int tile) { return in_ub<float>(sizeof(float) * kSlotLength * tile, kSlotLength); };
  CorePort& core = api::core().port;
  const auto value = static_cast<float>(step.value);
  switch (step.op) {
    case TileOp::Load: return DataCopy(ub(step.to), gm[kSlotLength * step.from], kSlotLength);
    case TileOp::Store: return DataCopy(gm[kSlotLength * step.to], ub(step.from), kSlotLength);
    case TileOp::Fill: return Duplicate(ub(step.to), value, kSlotLength);
    case TileOp::Relu: return Relu(ub(step.to), ub(step.from), kSlotLength);
    case TileOp::Cap: return Mins(ub(step.to), ub(step.from), value, kSlotLength);
    case TileOp::Add: return Add(ub(step.to), ub(step.to), ub(step.from), kSlotLength);
    case TileOp::Peek: return ub(step.to).SetValue(0, ub(step.from).GetValue(1));
    case TileOp::Flag: core.issue(SetFlag{step.flag}); return core.issue(WaitFlag{step.flag});
    case TileOp::Barrier: return core.issue(Barrier{step.flag.to});
    case TileOp::SyncAll: return ac::SyncAll();
  }
}

struct TileRun {
  std::vector<float> result;
  std::vector<Finding> findings;

  [[nodiscard]] bool has(Severity severity) const {
    return std::ranges::count(findings, severity, &Finding::severity) > 0;
  }
};

TileRun run_without(const TileKernel& kernel, const TileStep* dropped, KernelRig& rig) {
  SiteTable sites([](const CallStack& stack) {
    return std::vector{SourceLine{"step", static_cast<int>(stack[0])}};
  });
  for (uintptr_t line = 1; line <= kernel.steps.size() + 1; ++line) sites.intern({line});
  Findings findings;
  CheckContext context{rig.product(), rig.device().data_path(), sites, findings};
  const auto checkers = make_checkers(context);
  for (const auto& checker : checkers) rig.device().attach(*checker);

  std::vector<float> memory = result_in_order({.blocks = kernel.blocks, .input = kernel.input});
  float* data = rig.upload(memory);
  const auto body = [&](CoreKind) {
    const auto gm = in_gm<float>(data);
    const auto ub = in_ub<float>(0, kTileSlots * kSlotLength);
    CorePort& core = api::core().port;
    const auto home = gm[(1 + core.role().block) * kTileSlots * kSlotLength];
    const auto frame = static_cast<SiteId>(kernel.steps.size() + 1);
    core.act_for(frame);
    DataCopy(ub, home, kTileSlots * kSlotLength);
    ac::PipeBarrier<PIPE_ALL>();
    for (int pass = 0; pass < kernel.passes; ++pass) {
      for (const TileStep& step : kernel.steps) {
        core.act_for(static_cast<SiteId>(&step - kernel.steps.data() + 1));
        if (&step != dropped && (step.op == TileOp::SyncAll || step.block == core.role().block))
          perform(step, gm);
      }
    }
    core.act_for(frame);
    ac::PipeBarrier<PIPE_ALL>();
    DataCopy(home, ub, kTileSlots * kSlotLength);
  };
  rig.device().launch({.name = "random", .blocks = kernel.blocks, .auto_sync = false, .body = body});
  memory = rig.download(data, memory.size());
  for (const auto& checker : checkers) rig.device().detach(*checker);
  return {memory, findings.all()};
}

TEST_CASE("a kernel that lacks a synchronisation has an error whenever its output is wrong") {
  // A different pipe lags on each, so that a race goes either way.
  std::array rigs{KernelRig("a2", {"gm_read.latency_cycles=9000"}),
                  KernelRig("a2", {"gm_write.latency_cycles=9000", "gm_read.latency_cycles=20"}),
                  KernelRig("a2", {"vector.latency_cycles=9000"})};
  int wrong = 0;
  int harmless = 0;
  for (unsigned seed = 0; seed < 250; ++seed) {
    CAPTURE(seed);
    const TileKernel kernel = TileKernelMaker(seed).make();
    const std::vector<float> expected = result_in_order(kernel);
    const TileRun whole = run_without(kernel, nullptr, rigs.at(seed % rigs.size()));
    REQUIRE(whole.result == expected);
    REQUIRE(whole.findings.empty());
    for (const TileStep& dropped : kernel.steps) {
      if (!dropped.is_sync()) continue;
      CAPTURE(&dropped - kernel.steps.data());
      std::vector<TileRun> runs;
      runs.reserve(rigs.size());
      for (KernelRig& rig : rigs) runs.push_back(run_without(kernel, &dropped, rig));
      const auto errors =
          std::ranges::count_if(runs, [](const TileRun& run) { return run.has(Severity::Error); });
      REQUIRE((errors == 0 || errors == std::ssize(runs)));  // the timing never decides
      if (std::ranges::any_of(runs, [&](const TileRun& run) { return run.result != expected; })) {
        REQUIRE(errors == std::ssize(runs));
        ++wrong;
      }
      harmless += errors == 0 && runs[0].has(Severity::Warning) ? 1 : 0;
    }
  }
  // The kernels must try both verdicts often.
  CHECK(wrong > 100);
  CHECK(harmless > 100);
}

}  // namespace
}  // namespace aicsim::test
