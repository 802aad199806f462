#include "machine/simt/request_shape.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace aicsim {
namespace {

constexpr int64_t kSubbankBytes = 8;
constexpr int64_t kSubbanks = 32;

// Puts each number at its rank, which takes no branch. A comparison sort mispredicts so many on scattered
// lanes that the `simt-gather` row of tools/bench takes at least 1.09 times as long.
void sort_by_rank(std::vector<int64_t>& numbers) {
  using Four = int32_t __attribute__((vector_size(16)));
  std::array<Four, kWarpLanes / 4> all;
  all.fill(Four{} + INT32_MAX);
  for (size_t i = 0; i < numbers.size(); ++i) all[i / 4][i % 4] = static_cast<int32_t>(numbers[i]);
  std::array<int64_t, kWarpLanes> ranked;
  LaneSet ranks = 0;
  for (const int64_t number : numbers) {
    Four smaller{};
    for (const Four& four : all) smaller -= four < static_cast<int32_t>(number);
    const int rank = smaller[0] + smaller[1] + smaller[2] + smaller[3];
    ranked[rank] = number;
    ranks |= LaneSet{1} << rank;
  }
  numbers.resize(std::popcount(ranks));
  for (int64_t& number : numbers) {
    number = ranked[std::countr_zero(ranks)];
    ranks &= ranks - 1;
  }
}

void keep_distinct(std::vector<int64_t>& numbers) {
  if (!std::ranges::is_sorted(numbers)) {
    if (numbers.size() <= kWarpLanes && std::in_range<int32_t>(std::ranges::max(numbers)))
      return sort_by_rank(numbers);
    std::ranges::sort(numbers);
  }
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

void RequestShape::measure(std::span<const AccessRun> runs) {
  sectors.clear();
  words_.clear();
  for (const AccessRun& run : runs) {
    const bool in_gm = run.start.space == Space::Gm;
    const auto unit_at = [&](int64_t offset) {
      return in_gm ? offset / kSectorBytes : offset / kSubbankBytes;
    };
    const int64_t last = unit_at(run.start.offset + run.size().count - 1);
    for (int64_t at = unit_at(run.start.offset); at <= last; ++at) (in_gm ? sectors : words_).push_back(at);
  }
  keep_distinct(sectors);
  bank_passes = bank_conflicts = half_passes = atomic_passes = 0;
  if (words_.empty()) return;

  std::array<int, kSubbanks> rows{};
  for (const int64_t word : words_) atomic_passes = std::max(atomic_passes, ++rows[word % kSubbanks]);
  keep_distinct(words_);
  rows = {};
  for (const int64_t word : words_) bank_passes = std::max(bank_passes, ++rows[word % kSubbanks]);
  const std::span<const int> all(rows);
  half_passes = std::ranges::max(all.first(kSubbanks / 2)) + std::ranges::max(all.last(kSubbanks / 2));
  bank_conflicts = bank_passes - static_cast<int>(divide_up(std::ssize(words_), kSubbanks));
}

}  // namespace aicsim
