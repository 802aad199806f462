#include "machine/simt/request_shape.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr int64_t kSubbankBytes = 8;
constexpr int64_t kSubbanks = 32;

void keep_distinct(std::vector<int64_t>& numbers) {
  if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

void RequestShape::measure(std::span<const AccessRun> runs) {
  sectors.clear();
  words_.clear();
  for (const AccessRun& run : runs) {
    const bool in_gm = run.start.space == Space::Gm;
    const int64_t unit = in_gm ? kSectorBytes : kSubbankBytes;
    const int64_t last = (run.start.offset + run.size().count - 1) / unit;
    for (int64_t at = run.start.offset / unit; at <= last; ++at) (in_gm ? sectors : words_).push_back(at);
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
