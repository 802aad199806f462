#include <hwy/targets.h>

#include <filesystem>
#include <random>
#include <thread>

#include "analysis/checks/checked_rig.h"
#include "ascendc/core/core_context.h"
#include "numeric/element.h"
#include "support/faults.h"
#include "threads/follow.h"
#include "threads/small_chip.h"

namespace aicsim::test {
namespace {

constexpr int64_t kCubeCores = 3;
constexpr int64_t kSide = 64;  // Products of this size are batched.
constexpr int64_t kSquare = kSide * kSide;
constexpr int64_t kFactors = 5;
constexpr int64_t kProducts = 120;

int64_t living_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// Sums products of changing factors, whose rounding depends on their order.
class ProductChain : public FullyCheckedRig, public Observer {
 public:
  struct Outcome {
    std::vector<uint32_t> sums;
    std::vector<uint32_t> peeked;
    int64_t cycles = 0;
    std::string findings;
    bool operator==(const Outcome&) const = default;
  };

  explicit ProductChain(const DataPathOptions& data_path) : FullyCheckedRig("a2", kSmallChip, data_path) {
    std::vector<uint16_t> halves(kFactors * kSquare);
    std::mt19937 random;
    for (uint16_t& each : halves) each = from_double(DType::Half, static_cast<double>(random()) / 0x1p31 - 1);
    factors_ = device().memory().global().address_of(upload(halves));
    device().attach(*this);
  }

  Outcome outcome(bool fails = false) {
    auto* sums = allocate<uint32_t>(kCubeCores * kSquare);
    outcome_.peeked.resize(kCubeCores);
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
      core.issue(CubeMultiply{c,
                              {Space::L0a},
                              {Space::L0b},
                              {},
                              kSide,
                              kSide,
                              kSide,
                              fractals(kSide / 16),
                              fractals(1),
                              DType::Half,
                              DType::Half,
                              DType::Float,
                              i == 0 ? Seed::Zero : Seed::Result});
      if (i == 115) store(sums, block);  // a race, to have a finding
      follow(Pipe::Cube, Pipe::Mte2);
      if (i == 5 || i >= 110) core.issue(Barrier{});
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

  Interests interests() const override { return interests_of(this); }
  void on_launch_end(const LaunchEnd& launch) override { outcome_.cycles = launch.cycles.count; }

  Address factors_;
  Outcome outcome_;
};

TEST_CASE("results, cycles and findings are the same on any number of threads") {
  const ProductChain::Outcome alone = ProductChain({DataPathOptions::Form::Immediate}).outcome();
  CHECK_THAT(alone.findings, contains("race"));
  CHECK(std::ranges::count(alone.sums, 0U) == 0);
  for (const int threads : {1, 2, 3}) {
    ProductChain chain({.threads = threads});
    CHECK(chain.outcome() == alone);
    CHECK(chain.most_threads >= threads);
  }
}

TEST_CASE("results, cycles and findings are the same on every SIMD target of this host") {
  const ProductChain::Outcome best = ProductChain({.threads = 1}).outcome();
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    CAPTURE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets & -targets);
    CHECK(ProductChain({.threads = 2}).outcome() == best);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a launch that ends in a fault leaves no thread behind") {
  ProductChain chain({.threads = 3});
  CHECK(fault_of([&] { chain.outcome(/*fails=*/true); }).kind == FindingKind::OutOfBounds);
  // A thread stays in /proc for a moment after it has been joined.
  for (int wait = 0; wait < 1000 && living_threads() > chain.most_threads - 2; ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  CHECK(living_threads() == chain.most_threads - 2);
}

}  // namespace
}  // namespace aicsim::test
