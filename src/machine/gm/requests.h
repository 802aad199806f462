// How a transfer's bursts become requests to L2. No request crosses a 512-byte line. A write makes one
// request for each line of each burst. A read asks for aligned pieces of 512, 256 or 128 bytes, and a sector
// that it covers only in part is a piece of its own. So reading 512 bytes takes one request if they start at
// byte 0 of a line, three if they start at byte 128, and four if they start at byte 2.
#pragma once

#include "isa/address.h"

namespace aicsim {

constexpr int64_t kL2LineBytes = 512;
constexpr int64_t kL2SectorBytes = kL2LineBytes / 4;

// What one transfer asks of one line.
struct LineRequests {
  uint32_t sectors = 0;  // a bit for each quarter of the line that is touched
  uint32_t count = 0;

  constexpr LineRequests operator+(LineRequests more) const {
    return {sectors | more.sectors, count + more.count};
  }
  bool operator==(const LineRequests&) const = default;
};

constexpr LineRequests kWholeLine{0b1111, 1};

// The requests for the bytes of a line from `begin` to just before `end`.
constexpr LineRequests requests_for(AccessKind kind, uint64_t begin, uint64_t end) {
  const uint64_t first = begin / kL2SectorBytes;
  const uint64_t last = (end - 1) / kL2SectorBytes;
  const uint32_t sectors = (2U << last) - (1U << first);
  if (kind != AccessKind::Read || first == last) return {sectors, 1};
  const uint32_t partial =
      (begin % kL2SectorBytes != 0 ? 1U << first : 0) | (end % kL2SectorBytes != 0 ? 1U << last : 0);
  const uint32_t whole = sectors & ~partial;
  if (whole == kWholeLine.sectors) return kWholeLine;
  const bool joins_a_pair = (whole & 0b0011) == 0b0011 || (whole & 0b1100) == 0b1100;
  return {sectors, static_cast<uint32_t>(last - first) + (joins_a_pair ? 0 : 1)};
}

struct RequestedBursts {
  int64_t length = 0;
  int64_t count = 0;
};

// Bursts that are shorter than a block, and lie back to back in GM, travel as one long burst.
constexpr RequestedBursts as_requested(const Access& access) {
  if (access.length.count < kBlockBytes && access.stride == access.length) return {access.span().count, 1};
  return {access.length.count, access.count};
}

// How many requests the access would make if each of its bursts began at the start of a line.
constexpr int64_t aligned_requests(const Access& access) {
  const auto [length, count] = as_requested(access);
  const int64_t rest = length % kL2LineBytes;
  return count * (length / kL2LineBytes + (rest > 0 ? requests_for(access.kind, 0, rest).count : 0));
}

// How many lines its bursts would then touch.
constexpr int64_t aligned_lines(const Access& access) {
  const auto [length, count] = as_requested(access);
  return count * divide_up(length, kL2LineBytes);
}

}  // namespace aicsim
