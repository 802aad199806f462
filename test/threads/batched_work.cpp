#include <numeric>

#include "analysis/checks/checked_rig.h"
#include "ascendc/core/core_context.h"
#include "support/faults.h"
#include "threads/follow.h"
#include "threads/small_chip.h"

namespace aicsim::test {
namespace {

constexpr int64_t kVectorCores = 6;
constexpr int64_t kTile = 8192;  // of 32-bit integers, and large enough to be batched
constexpr Bytes kTileBytes{kTile * 4};
constexpr int64_t kRounds = 24;  // enough work for several threads
constexpr int64_t kBand = kRounds * kTile;
constexpr int64_t kShortTile = 512;  // only just large enough, so that a band fills more than a batch
constexpr Address kTileInUb{Space::Ub};

// Each core has a band of two arrays, of which the first counts up from 0.
struct Bands : FullyCheckedRig {
  explicit Bands(int threads) : FullyCheckedRig("a2", kSmallChip, {.threads = threads}) {
    std::iota(numbers.begin(), numbers.end(), 0);
    first = upload(numbers);
    second = upload(std::vector<int32_t>(numbers.size()));
  }

  [[nodiscard]] static CorePort& port() { return api::core().port; }
  [[nodiscard]] static int64_t own_band() { return port().role().block; }

  // Ordered by flags between pipes alone, so that the scalar unit never waits for a result.
  static void double_band(const int32_t* from, int64_t from_band, const int32_t* to, int64_t length = kTile) {
    const VectorOperand tile{kTileInUb, DType::Int32};
    for (int64_t done = 0; done < kBand; done += length) {
      port().issue(
          Transfer{kTileInUb, port().address_of(from + from_band * kBand + done), Bytes{length * 4}});
      follow(Pipe::Mte2, Pipe::Vector);
      port().issue(Lanewise{Lanes::counted(length, 64),
                            tile,
                            {tile, tile},
                            {SourceKind::Vector, SourceKind::Vector},
                            LaneOp::Add});
      follow(Pipe::Vector, Pipe::Mte3);
      port().issue(Transfer{port().address_of(to + own_band() * kBand + done), kTileInUb, Bytes{length * 4}});
      follow(Pipe::Mte3, Pipe::Mte2);
    }
  }

  // The numbers times a factor, moved down by some bands.
  [[nodiscard]] std::vector<int32_t> multiples(int32_t factor, int64_t bands = 0) const {
    std::vector<int32_t> result = numbers;
    std::ranges::rotate(result, result.begin() + bands * kBand);
    for (int32_t& each : result) each *= factor;
    return result;
  }

  std::vector<int32_t> numbers = std::vector<int32_t>(kVectorCores * kBand);
  int32_t* first = nullptr;
  int32_t* second = nullptr;
};

TEST_CASE("cores that keep to their own tiles give their results on any number of threads") {
  Bands bands(GENERATE(1, 2, 5));
  const int64_t length = GENERATE(as<int64_t>(), kTile, kShortTile);
  bands.run([&] { Bands::double_band(bands.first, Bands::own_band(), bands.second, length); }, kVectorCores);
  CHECK((bands.download(bands.second, bands.numbers.size()) == bands.multiples(2)));
  CHECK(bands.errors().empty());
}

TEST_CASE("a core reads what another has stored, and overwrites only what that one has read") {
  constexpr CrossCoreFlag kMet{CrossCoreScope::AllOfKind, 1};
  Bands bands(GENERATE(1, 3));
  const int64_t length = GENERATE(as<int64_t>(), kTile, kShortTile);
  bands.run(
      [&] {
        Bands::double_band(bands.first, (Bands::own_band() + 2) % kVectorCores, bands.second, length);
        Bands::port().issue(CrossCoreSet{kMet, Pipe::Mte3});
        Bands::port().issue(CrossCoreWait{kMet, Pipe::Mte2});
        Bands::double_band(bands.second, (Bands::own_band() + 1) % kVectorCores, bands.first, length);
      },
      kVectorCores);
  CHECK((bands.download(bands.first, bands.numbers.size()) == bands.multiples(4, 3)));
  CHECK(bands.errors().empty());
}

TEST_CASE("scalar code sees batched results, through an accessor or, after a barrier, any pointer") {
  const bool uses_accessor = GENERATE(true, false);
  const int64_t length = GENERATE(as<int64_t>(), kTile, kShortTile);
  Bands bands(2);
  std::vector<int32_t> seen(kVectorCores);
  bands.run(
      [&] {
        const int64_t band = Bands::own_band();
        Bands::double_band(bands.first, band, bands.second, length);
        if (uses_accessor) {
          Bands::port().load(kTileInUb, std::as_writable_bytes(std::span(&seen[band], 1)),
                             ScalarOrdering::AutoSync);
        } else {
          Bands::port().issue(Barrier{});
          seen[band] = bands.second[(band + 1) * kBand - length];
        }
      },
      kVectorCores);
  for (int64_t band = 0; band < kVectorCores; ++band) CHECK(seen[band] == 2 * ((band + 1) * kBand - length));
}

TEST_CASE("what ended before a fault has taken effect") {
  Bands bands(2);
  const auto fail_late = [&] {
    Bands::double_band(bands.first, 0, bands.second);
    Bands::port().charge(Cycles{10'000'000});
    Bands::port().now();
    Bands::port().issue(Transfer{kTileInUb, {}, kTileBytes});
  };
  CHECK(fault_of([&] { bands.run(fail_late); }).kind == FindingKind::OutOfBounds);
  CHECK(bands.second[kBand - 1] == 2 * (kBand - 1));
}

}  // namespace
}  // namespace aicsim::test
