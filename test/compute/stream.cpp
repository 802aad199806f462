#include "compute/copy/stream.h"

#include <algorithm>
#include <random>
#include <vector>

#include "compute/core_bench.h"
#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("streaming copies exactly its bytes at any alignment, on every SIMD target") {
  std::mt19937 random;
  std::vector<std::byte> source(1400);
  std::ranges::generate(source, [&] { return static_cast<std::byte>(1 + random() % 255); });
  on_every_target([&](const char* /*target*/) {
    for (int round = 0; round < 200; ++round) {
      const auto below = [&](unsigned limit) { return static_cast<int64_t>(random() % limit); };
      const auto [to, from, size] = std::array{below(128), below(128), below(1200)};
      std::vector<std::byte> streamed(source.size());
      std::vector<std::byte> copied(source.size());
      stream_out(streamed.data() + to, source.data() + from, Bytes{size});
      std::copy_n(source.begin() + from, size, copied.begin() + to);
      CHECK(streamed == copied);
    }
  });
}

TEST_CASE("rows are copied in order, at any size and pitch, on every SIMD target") {
  std::mt19937 random;
  const auto below = [&](unsigned limit) { return static_cast<int64_t>(random() % limit); };
  std::vector<std::byte> source(1400);
  std::ranges::generate(source, [&] { return static_cast<std::byte>(1 + below(255)); });
  on_every_target([&](const char* /*target*/) {
    for (int round = 0; round < 100; ++round) {
      const auto [to, from, size, count] = std::array{below(256), below(256), 8 * below(25), below(6)};
      std::vector<std::byte> actual(source.size());
      std::vector<std::byte> expected(source.size());
      copy_rows({&actual[1], {to}}, {&source[3], {from}}, {size}, count);
      for (int64_t row = 0; row < count; ++row)
        std::copy_n(&source[3 + row * from], size, &expected[1 + row * to]);
      CHECK(actual == expected);
    }
  });
}

}  // namespace
}  // namespace aicsim
