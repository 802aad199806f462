#include <hwy/targets.h>

#include <filesystem>
#include <random>

#include "ascendc/core_context.h"
#include "checks/checked_rig.h"

#include "numeric/element.h"
#include "support/faults.h"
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

  // Cores that meet in GM take their turns, and leave only their products to other threads.
  explicit ProductChain(bool cores_meet = false)
      : FullyCheckedRig("a2", kSmallChip), cores_meet_(cores_meet) {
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
      core.issue(Barrier{});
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
      if (i == 10) store(sums, cores_meet_ ? 0 : block);  // a race, to have a finding
      core.issue(Barrier{});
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

  bool cores_meet_;
  Address factors_;
  Outcome outcome_;
};

TEST_CASE("results, cycles and findings are the same on any number of threads") {
  const bool cores_meet = GENERATE(false, true);
  const ProductChain::Outcome alone = ProductChain(cores_meet).outcome_on(1);
  CHECK_THAT(alone.findings, contains("race"));
  CHECK(std::ranges::count(alone.sums, 0U) == 0);
  for (const int threads : {2, 5}) {
    ProductChain chain(cores_meet);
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
  ProductChain chain(/*cores_meet=*/true);
  CHECK(fault_of([&] { chain.outcome_on(3, /*fails=*/true); }).kind == FindingKind::OutOfBounds);
  for (const CoreMemory& core : chain.device().memory().cores()) CHECK(core.l0c_writer() == nullptr);
}

}  // namespace
}  // namespace aicsim::test
