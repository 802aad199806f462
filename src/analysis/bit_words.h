// Ranges of bits in an array of 64-bit words. Bit i is bit i % 64 of word i / 64.
#pragma once

#include <bit>
#include <span>

#include "isa/overlap.h"

namespace aicsim {

// Calls `visit(word, mask)` for each word that holds bits of the range, which must not be empty.
template <class Words, class Visit>
void for_each_word(Words& words, ByteRange bits, Visit visit) {
  const auto from = static_cast<uint64_t>(bits.from);
  const auto last = static_cast<uint64_t>(bits.to - 1);
  uint64_t mask = UINT64_MAX << from % 64;
  for (uint64_t word = from / 64; word < last / 64; ++word, mask = UINT64_MAX) visit(words[word], mask);
  visit(words[last / 64], mask & UINT64_MAX >> (63 - last % 64));
}

// Calls `visit` with each unbroken range of set bits, lowest first.
template <class Visit>
void for_each_set_run(std::span<const uint64_t> words, Visit visit) {
  const int64_t end = 64 * std::ssize(words);
  const auto find = [&](int64_t from, bool is_set) {
    for (; from < end; from = round_up(from + 1, 64)) {
      const uint64_t found = (is_set ? words[from / 64] : ~words[from / 64]) >> from % 64;
      if (found != 0) return from + std::countr_zero(found);
    }
    return end;
  };
  for (int64_t from = find(0, true); from < end;) {
    const int64_t to = find(from, false);
    visit(ByteRange{from, to});
    from = find(to, true);
  }
}

}  // namespace aicsim
