// What the race checker remembers about one access to memory.
#pragma once

#include <string_view>

#include "analysis/access_bytes.h"
#include "analysis/races/order/clock.h"

namespace aicsim {

inline constexpr std::string_view kScalarCode = "scalar code";

struct AccessRecord {
  Access access;
  InstrRef by;
  std::string_view actor;  // A finding calls the access by this name: "VADD", or kScalarCode.
  int32_t block = 0;
  AtomicOp atomic = AtomicOp::None;
  bool is_auto_synced = false;   // The vendor's compiler orders this scalar access against the pipes.
  bool has_unit_flag = false;    // The access is to L0C, by an Mmad or a Fixpipe that uses unit flags.
  bool is_library_poll = false;  // An Ascend C call, such as IBWait, is reading a flag in GM.
  // An atomic add adds only zeros outside this part of each of its bursts.
  ByteRange nonzero{0, INT64_MAX};
  // A store that is small enough to be a flag keeps its pipe's clock, for any core that sees the store.
  std::shared_ptr<const Clock> clock;

  // The call that a finding shows. In a vector function that is the register call, though a fix goes around
  // `by`.
  [[nodiscard]] InstrRef shown() const {
    return {by.core, by.pipe, access.site != SiteId::Unknown ? access.site : by.site, by.sequence};
  }
};

// An access's source is its site (call stack) in the kernel, its core and pipe, and its kind. Blocks that
// took turns on one core count as one source, or the records kept would grow with the number of blocks.
inline bool is_same_source(const AccessRecord& one, const AccessRecord& other) {
  return one.by.core == other.by.core && one.by.site == other.by.site && one.by.pipe == other.by.pipe &&
         one.access.kind == other.access.kind && one.is_auto_synced == other.is_auto_synced;
}

// Returns a key that is equal for records of the same source.
inline uint64_t source_key(const AccessRecord& record) {
  return (static_cast<uint64_t>(record.by.site) << 16 | index_of(record.by.core)) << 2 |
         static_cast<uint64_t>(record.access.kind);
}

// Returns whether two records of GM differ at most in their address, sequence number and clock's values.
inline bool are_alike(const AccessRecord& one, const AccessRecord& other) {
  return one.access.length == other.access.length && one.access.count == other.access.count &&
         one.access.span() == other.access.span() && is_same_source(one, other) && one.block == other.block &&
         one.actor == other.actor && one.is_library_poll == other.is_library_poll &&
         (one.clock == nullptr) == (other.clock == nullptr);
}

inline bool changes_memory(const AccessRecord& record) { return record.access.kind != AccessKind::Read; }

inline bool is_scalar_atomic(const AccessRecord& record) {
  return record.access.kind == AccessKind::Atomic && record.by.pipe == Pipe::Scalar;
}

inline bool share_a_block(const AccessRecord& one, const AccessRecord& other) {
  return one.by.core == other.by.core && one.block == other.block;
}

}  // namespace aicsim
