// A set of the 256 bytes of a vector register. A mask register is such a set too: it has a bit for each byte,
// and a lane obeys the bit of its first byte.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace aicsim {

inline constexpr int kRegisterBytes = 256;

// Wherever a function takes a `width`, that is the bytes of a lane: a power of two, up to 32.
struct ByteSet {
  static constexpr int kWordBits = 64;

  std::array<uint64_t, kRegisterBytes / kWordBits> words{};

  bool operator==(const ByteSet&) const = default;

  static constexpr ByteSet all() { return ~ByteSet{}; }
  static constexpr ByteSet first(int count) {
    ByteSet set;
    for (uint64_t& word : set.words) {
      word = count >= kWordBits ? UINT64_MAX : low_bits(std::max(count, 0));
      count -= kWordBits;
    }
    return set;
  }
  static constexpr ByteSet range(int from, int to) { return first(to) & ~first(from); }
  // The `count` bytes from `offset` on, of every lane.
  static constexpr ByteSet in_each_lane(int width, int offset, int count) {
    const uint64_t word = lane_starts(width) * (low_bits(count) << offset);
    return {{word, word, word, word}};
  }

  constexpr ByteSet operator~() const {
    return mapped([](uint64_t word) { return ~word; });
  }
  constexpr ByteSet operator&(const ByteSet& other) const { return ~(~*this | ~other); }
  constexpr ByteSet operator|(const ByteSet& other) const { return ByteSet(*this) |= other; }
  constexpr ByteSet operator^(const ByteSet& other) const { return (*this | other) & ~(*this & other); }
  constexpr ByteSet& operator|=(const ByteSet& other) {
    for (size_t i = 0; i < words.size(); ++i) words[i] |= other.words[i];
    return *this;
  }

  [[nodiscard]] constexpr bool empty() const { return (words[0] | words[1] | words[2] | words[3]) == 0; }
  [[nodiscard]] constexpr bool has(unsigned byte) const { return bits(byte, 1) != 0; }
  // These two take `count` bytes that lie in one lane, as the low bits of a word.
  [[nodiscard]] constexpr uint64_t bits(unsigned from, int count) const {
    return words[from / kWordBits] >> from % kWordBits & low_bits(count);
  }
  constexpr void add_bits(unsigned from, uint64_t bits) {
    words[from / kWordBits] |= bits << from % kWordBits;
  }
  constexpr void add(unsigned from, int count = 1) { add_bits(from, low_bits(count)); }

  // All bytes of the lanes whose byte number `offset` is in the set.
  [[nodiscard]] constexpr ByteSet lanes_led_by(int width, int offset = 0) const {
    return mapped([=](uint64_t word) { return (word >> offset & lane_starts(width)) * low_bits(width); });
  }
  // All bytes of the lanes that have any byte in the set.
  [[nodiscard]] constexpr ByteSet whole_lanes(int width) const {
    ByteSet folded = *this;
    for (int shift = 1; shift < width; shift *= 2)
      folded = folded.mapped([=](uint64_t word) { return word | word >> shift; });
    return folded.lanes_led_by(width);
  }

  // The first byte of the set at or after `from`, or kRegisterBytes.
  [[nodiscard]] constexpr int next(int from) const {
    for (; from < kRegisterBytes; from = (from / kWordBits + 1) * kWordBits) {
      if (const uint64_t rest = words[from / kWordBits] >> from % kWordBits; rest != 0)
        return from + std::countr_zero(rest);
    }
    return kRegisterBytes;
  }
  // The byte after the set's last, or 0.
  [[nodiscard]] constexpr int end() const {
    for (int word = kRegisterBytes / kWordBits; word-- > 0;) {
      if (words[word] != 0) return (word + 1) * kWordBits - std::countl_zero(words[word]);
    }
    return 0;
  }

  // Calls visit(from, to) for each unbroken range of the set.
  template <class Visit>
  void for_each_range(Visit visit) const {
    const ByteSet gaps = ~*this;
    for (int from = next(0); from < kRegisterBytes;) {
      const int to = gaps.next(from);
      visit(from, to);
      from = next(to);
    }
  }

 private:
  static constexpr uint64_t low_bits(int count) { return (uint64_t{1} << count) - 1; }
  static constexpr uint64_t lane_starts(int width) {
    constexpr std::array<uint64_t, 6> kStarts{0xFFFF'FFFF'FFFF'FFFF, 0x5555'5555'5555'5555,
                                              0x1111'1111'1111'1111, 0x0101'0101'0101'0101,
                                              0x0001'0001'0001'0001, 0x0000'0001'0000'0001};
    return kStarts[std::countr_zero(static_cast<unsigned>(width))];
  }
  template <class Change>
  [[nodiscard]] constexpr ByteSet mapped(Change change) const {
    return {{change(words[0]), change(words[1]), change(words[2]), change(words[3])}};
  }
};

}  // namespace aicsim
