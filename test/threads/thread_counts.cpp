#include <hwy/targets.h>

#include <filesystem>
#include <random>

#include "ascendc/core_context.h"
#include "checks/checked_rig.h"

#include "numeric/element.h"
#include "support/faults.h"
#include "threads/follow.h"
#include "threads/small_chip.h"

namespace aicsim::test {
namespace {

constexpr int64_t kCubeCores = 3;
constexpr int64_t kSide = 64;  // large enough to be handed over
constexpr int64_t kSquare = kSide * kSide;
constexpr int64_t kFactors = 5;
constexpr int64_t kProducts = 120;  // on all cores together, more than may wait

int64_t living_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// Sums products of changing factors, whose rounding depends on their order.
class ProductChain : public FullyCheckedRig, private Observer {
 public:
  struct Outcome {
    std::vector<uint32_t> sums;
    std::vector<uint32_t> peeked;
    int64_t cycles = 0;
    std::string findings;
    bool operator==(const Outcome&) const = default;
  };

  // Barriers end each batch early, so other threads get only its products. Without them they get whole cores.
  explicit ProductChain(bool has_barriers = true)
      : FullyCheckedRig("a2", kSmallChip), has_barriers_(has_barriers) {
    std::vector<uint16_t> halves(kFactors * kSquare);
    std::mt19937 random;
    for (uint16_t& each : halves) each = from_double(DType::Half, static_cast<double>(random()) / 0x1p31 - 1);
    factors_ = device().memory().global().address_of(upload(halves));
    device().attach(*this);
  }

  Outcome outcome_on(int threads, bool fails = false) {
    auto* sums = allocate<uint32_t>(kCubeCores * kSquare);
    outcome_.peeked.resize(kCubeCores);
    device().set_threads(threads);
    run([&] { sum_products(device().memory().global().address_of(sums), fails); }, kCubeCores,
        KernelKind::Cube);
    outcome_.sums = download(sums, kCubeCores * kSquare);
    outcome_.findings = errors();
    return outcome_;
  }

  int64_t most_threads = 0;

 private:
  void sum_products(Address sums, bool fails) {
    CorePort& core = api::core().port;
    const int64_t block = core.role().block;
    const Address c{Space::L0c};
    for (int64_t i = 0; i < kProducts; ++i) {
      for (const Space space : {Space::L0a, Space::L0b}) {
        const int64_t factor = (space == Space::L0a ? i : i / 2 + block) % kFactors;
        core.issue(LoadFractals{.dst = {space},
                                .src = factors_ + Bytes{factor * kSquare * 2},
                                .inner = {kSquare / 256, fractals(1), fractals(1)},
                                .element_bits = 16});
      }
      follow(Pipe::Mte2, Pipe::Cube);
      // The shallow one is computed at once, and so must wait for the others.
      const int64_t depth = i == 50 ? 16 : kSide;
      core.issue(CubeMultiply{c,
                              {Space::L0a},
                              {Space::L0b},
                              {},
                              kSide,
                              kSide,
                              depth,
                              fractals(kSide / 16),
                              fractals(1),
                              DType::Half,
                              DType::Half,
                              DType::Float,
                              i == 0 ? Seed::Zero : Seed::Result});
      if (i == 115) store(sums, block);  // a race, to have a finding
      follow(Pipe::Cube, Pipe::Mte2);
      if (has_barriers_ || i == 5 || i >= 110) core.issue(Barrier{});
      if (i == 110) core.load(c, std::as_writable_bytes(std::span(&outcome_.peeked[block], 1)), {});
    }
    most_threads = std::max(most_threads, living_threads());
    if (fails) store(Address{}, 0);
    store(sums, block);
  }

  static void store(Address sums, int64_t block) {
    api::core().port.issue(CubeStore{.dst = sums + Bytes{block * kSquare * 4},
                                     .src = {Space::L0c},
                                     .rows = {kSquare / 16, Bytes{64}, Bytes{64}},
                                     .columns = 16,
                                     .from = DType::Float,
                                     .to = DType::Float});
  }

  void on_launch_end(const LaunchEnd& launch) override { outcome_.cycles = launch.cycles.count; }

  bool has_barriers_;
  Address factors_;
  Outcome outcome_;
};

TEST_CASE("results, cycles and findings are the same on any number of threads") {
  const bool has_barriers = GENERATE(false, true);
  const ProductChain::Outcome alone = ProductChain(has_barriers).outcome_on(1);
  CHECK_THAT(alone.findings, contains("race"));
  CHECK(std::ranges::count(alone.sums, 0U) == 0);
  for (const int threads : {2, 5}) {
    ProductChain chain(has_barriers);
    CHECK(chain.outcome_on(threads) == alone);
    CHECK(chain.most_threads >= threads);
  }
}

TEST_CASE("results, cycles and findings are the same on every SIMD target of this host") {
  const ProductChain::Outcome best = ProductChain().outcome_on(1);
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    CAPTURE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets & -targets);
    CHECK(ProductChain().outcome_on(2) == best);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a fault ends a launch that has products waiting") {
  ProductChain chain;
  CHECK(fault_of([&] { chain.outcome_on(3, /*fails=*/true); }).kind == FindingKind::OutOfBounds);
  for (const CoreMemory& core : chain.device().memory().cores()) CHECK(core.l0c_writer() == nullptr);
}

}  // namespace
}  // namespace aicsim::test
