// Questions about the bytes of a strided access that several checkers ask.
#pragma once

#include "isa/overlap.h"

namespace aicsim {

inline Access access_to(ByteRange bytes) {
  return {AccessKind::Read, {.offset = bytes.from}, {bytes.to - bytes.from}};
}

// Returns the range from the access's first byte to just past its last, gaps included.
inline ByteRange hull_of(const Access& access) { return {access.start.offset, access.end()}; }

// The hull of this and any other range is that range.
inline constexpr ByteRange kNoBytes{INT64_MAX, 0};
inline ByteRange hull_of(ByteRange one, ByteRange other) {
  return {std::min(one.from, other.from), std::max(one.to, other.to)};
}

inline Bytes total_size(const Access& access) { return access.length * access.count; }
inline bool has_gaps(const Access& access) { return access.count > 1 && access.stride > access.length; }

// Returns an access to the same bytes in which runs (contiguous parts) that touched or overlapped are one.
inline Access with_runs_merged(const Access& access) {
  return has_gaps(access) ? access : Access{access.kind, access.start, access.span()};
}

// Calls `visit` with each unbroken range of the access's bytes, lowest first.
template <class Visit>
void for_each_range(const Access& access, Visit visit) {
  if (!has_gaps(access)) return visit(hull_of(access));
  for (int64_t from = access.start.offset; from < access.end(); from += access.stride.count)
    visit(ByteRange{from, from + access.length.count});
}

// Returns whether two accesses to one memory have a byte in common.
[[gnu::always_inline]] inline bool share_a_byte(const Access& one, const Access& other) {
  return std::max(one.start.offset, other.start.offset) < std::min(one.end(), other.end()) &&
         ((!has_gaps(one) && !has_gaps(other)) || first_overlap(one, other));
}

// Returns whether `outer` has every byte of `inner`. If `outer` has gaps, the answer is true only when both
// have the same start and stride.
inline bool surely_covers(const Access& outer, const Access& inner) {
  if (inner.start.offset < outer.start.offset || inner.end() > outer.end()) return false;
  return outer.stride <= outer.length || (outer.start.offset == inner.start.offset &&
                                          outer.stride == inner.stride && outer.length >= inner.length);
}

}  // namespace aicsim
