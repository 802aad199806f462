#include "compute/copy/stream.h"

#include <hwy/targets.h>

#include <algorithm>
#include <random>
#include <vector>

#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("streaming copies exactly its bytes at any alignment, on every SIMD target") {
  const auto stream = GENERATE(&stream_in, &stream_out);
  std::mt19937 random;
  std::vector<std::byte> source(1400);
  std::ranges::generate(source, [&] { return static_cast<std::byte>(1 + random() % 255); });
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    for (int round = 0; round < 200; ++round) {
      const auto below = [&](unsigned limit) { return static_cast<int64_t>(random() % limit); };
      const auto [to, from, size] = std::array{below(128), below(128), below(1200)};
      std::vector<std::byte> streamed(source.size());
      std::vector<std::byte> copied(source.size());
      stream(streamed.data() + to, source.data() + from, Bytes{size});
      std::copy_n(source.begin() + from, size, copied.begin() + to);
      CHECK(streamed == copied);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace aicsim
