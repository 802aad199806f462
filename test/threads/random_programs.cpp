// Holds the batched DataPath equal to the immediate one. The programs are full of races, so nearly any change
// in the order of two instructions changes the bytes.
#include <numeric>
#include <random>

#include "analysis/checks/checked_rig.h"
#include "ascendc/core/core_context.h"
#include "support/catch.h"
#include "threads/small_chip.h"

namespace aicsim::test {
namespace {

constexpr int64_t kRowBytes = 2048;
constexpr int64_t kMatrixRows = 256;
constexpr int64_t kTileRows = 16;
constexpr int64_t kMatrixElements = kMatrixRows * kRowBytes / 4;
constexpr int64_t kUbTiles = 3;

struct RandomOutcome {
  std::vector<int32_t> matrix;
  std::vector<int32_t> scalar_loads;
  std::vector<std::string> findings;
  bool operator==(const RandomOutcome&) const = default;
};

// One core's program. It moves random tiles between one matrix in GM and UB, and computes on them.
class RandomProgram {
 public:
  RandomProgram(unsigned seed, Address matrix, std::vector<int32_t>& scalar_loads)
      : random_(seed * 100 + port_.role().block), matrix_(matrix), scalar_loads_(scalar_loads) {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const int64_t choice = below(200);
      if (choice < 70) {
        move_tile(AccessKind::Read);
      } else if (choice < 130) {
        add_tiles();
      } else if (choice < 196) {
        move_tile(choice < 180 ? AccessKind::Write : AccessKind::Atomic);
      } else if (choice < 199) {
        use_element(choice == 196 ? ub_tile() : matrix_ + Bytes{4 * below(kMatrixElements)});
      } else {
        port_.issue(Barrier{});
      }
    }
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  Address ub_tile() { return {.space = Space::Ub, .offset = below(kUbTiles) * kTileRows * kRowBytes}; }

  void move_tile(AccessKind in_gm) {
    const Bytes row{kRowBytes >> below(4)};
    const Address gm =
        matrix_ + Bytes{below(kMatrixRows - kTileRows) * kRowBytes} + row * below(kRowBytes / row.count);
    Transfer transfer{.dst = ub_tile(), .src = gm, .burst = row};
    transfer.bursts = kTileRows;
    transfer.dst_stride = row;
    transfer.src_stride = Bytes{kRowBytes};
    if (in_gm != AccessKind::Read) {
      std::swap(transfer.dst, transfer.src);
      std::swap(transfer.dst_stride, transfer.src_stride);
    }
    if (in_gm == AccessKind::Atomic) transfer.atomic = {AtomicOp::Add, DType::Int32};
    port_.issue(transfer);
  }

  void add_tiles() {
    const auto tile = [&] { return VectorOperand{ub_tile(), DType::Int32}; };
    port_.issue(Lanewise{Lanes::counted(64 << below(8), 64),
                         tile(),
                         {tile(), tile()},
                         {SourceKind::Vector, SourceKind::Vector},
                         LaneOp::Add});
  }

  void use_element(Address element) {
    int32_t value = 0;
    port_.load(element, std::as_writable_bytes(std::span(&value, 1)), ScalarOrdering::None);
    scalar_loads_.push_back(value);
    value ^= 1;
    port_.store(element, std::as_bytes(std::span(&value, 1)), ScalarOrdering::None);
  }

  CorePort& port_ = api::core().port;
  std::mt19937 random_;
  Address matrix_;
  std::vector<int32_t>& scalar_loads_;
};

template <class Rig>
RandomOutcome random_outcome(unsigned seed, int steps, const DataPathOptions& data_path) {
  Rig rig("a2", kSmallChip, data_path);
  RandomOutcome outcome{std::vector<int32_t>(kMatrixElements)};
  std::iota(outcome.matrix.begin(), outcome.matrix.end(), 0);
  const int32_t* matrix = rig.upload(outcome.matrix);
  const Address start = rig.device().memory().global().address_of(matrix);
  rig.run([&] { RandomProgram(seed, start, outcome.scalar_loads).run(steps); }, 6);
  outcome.matrix = rig.download(matrix, kMatrixElements);
  for (const Finding& finding : rig.findings())
    outcome.findings.push_back(fmt::format("{}: {}", name_of(finding.kind), finding.message));
  return outcome;
}

// The checkers look at values, which flushes. So the batches are longest in a rig without them.
TEMPLATE_TEST_CASE("batching changes no byte and no finding of a random program", "", KernelRig,
                   FullyCheckedRig) {
  constexpr bool kIsChecked = std::is_same_v<TestType, FullyCheckedRig>;
  const unsigned seed = GENERATE(range(0U, kIsChecked ? 2U : 6U));
  const int steps = kIsChecked ? 40 : 150;  // Judging so many races is slow.
  const RandomOutcome reference = random_outcome<TestType>(seed, steps, {DataPathOptions::Form::Immediate});
  CHECK(!reference.scalar_loads.empty());
  CHECK(reference.findings.empty() != kIsChecked);
  for (const int threads : {1, 2, 5}) {
    CAPTURE(seed, threads);
    CHECK((random_outcome<TestType>(seed, steps, {.threads = threads}) == reference));
  }
}

}  // namespace
}  // namespace aicsim::test
