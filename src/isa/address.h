// Addresses, and the bytes that an instruction touches. Bounds checks, auto-sync, race checks and traffic
// counts all read these accesses, so they need not know the kind of instruction.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>

#include "diag/site.h"
#include "isa/pipe.h"
#include "isa/units.h"

namespace aicsim {

// Spr holds the special registers through which vector instructions pass results to each other and to scalar
// code. Modelling them as memory lets them be ordered like any other operand.
//
// The last three spaces exist where cube and vector cores are separate. Each is a window on another core of
// the same AI Core: a vector core sees its cube core's L1, and a cube core sees each vector core's UB.
enum class Space : uint8_t {
  Gm,
  Ub,
  L1,
  L0a,
  L0b,
  L0c,
  BiasTable,
  FixpipeBuffer,
  Spr,
  SparseIndices,
  L0aScales,
  L0bScales,
  CubeL1,
  Vector0Ub,
  Vector1Ub
};

constexpr Space partner_ub(int sub_block) { return sub_block == 0 ? Space::Vector0Ub : Space::Vector1Ub; }

// The name that the owning core has for a space: L1 for CubeL1, Ub for Vector0Ub, and Gm for Gm.
constexpr Space at_home(Space space) {
  if (space == Space::CubeL1) return Space::L1;
  return space > Space::CubeL1 ? Space::Ub : space;
}

inline constexpr std::array kOnChipSpaces{Space::Ub,
                                          Space::L1,
                                          Space::L0a,
                                          Space::L0b,
                                          Space::L0c,
                                          Space::BiasTable,
                                          Space::FixpipeBuffer,
                                          Space::Spr,
                                          Space::SparseIndices,
                                          Space::L0aScales,
                                          Space::L0bScales};
inline constexpr std::array kPartnerSpaces{Space::CubeL1, Space::Vector0Ub, Space::Vector1Ub};
inline constexpr EnumNames<Space, 15> kSpaceNames{"GM",     "UB",     "L1",      "L0A",     "L0B",
                                                  "L0C",    "BT",     "FB",      "SPR",     "IDX",
                                                  "L0A_MX", "L0B_MX", "CUBE.L1", "VEC0.UB", "VEC1.UB"};
inline constexpr Bytes kSprBytes{256};

constexpr std::string_view name_of(Space space) { return kSpaceNames[space]; }

template <class T>
using PerSpace = EnumArray<Space, T, kSpaceNames.names.size()>;

// Identifies the on-chip buffer that a tensor is part of. The tensor's accesses must stay inside it.
enum class BufferId : uint32_t { None };

struct Address {
  Space space = Space::Gm;
  bool bypasses_l2 = false;  // A cache hint, which the real chip also carries in the address.
  BufferId buffer = BufferId::None;
  int64_t offset = 0;  // In bytes. A wild pointer may give any value.

  constexpr Address operator+(Bytes bytes) const {
    return {space, bypasses_l2, buffer, offset + bytes.count};
  }
  bool operator==(const Address&) const = default;
};

// L0A and L0B each have a memory beside them for the scales of an MX matrix. It is this many times smaller,
// and an operand's scales start at the operand's address divided by as much.
inline constexpr int64_t kOperandBytesPerScale = 16;

constexpr bool holds_scales(Space space) { return space == Space::L0aScales || space == Space::L0bScales; }

// The result still names the operand's buffer, whose share of the scales' memory bounds it.
constexpr Address scales_of(Address operand) {
  return {.space = operand.space == Space::L0a ? Space::L0aScales : Space::L0bScales,
          .buffer = operand.buffer,
          .offset = operand.offset / kOperandBytesPerScale};
}

// Gives text such as "UB+0x40".
std::string to_string(const Address& address);

enum class AccessKind : uint8_t { Read, Write, Atomic };

// An access covers `count` runs of `length` bytes. The starts of the runs are `stride` bytes apart.
struct Access {
  AccessKind kind = AccessKind::Read;
  Address start;
  Bytes length;
  int64_t count = 1;
  Bytes stride;              // The stride is never negative.
  bool is_estimate = false;  // A guess: the real bytes depend on data, such as a gather's offsets.
  // A register load has no mask, so kernels often let it run past its buffer. That is only a warning.
  bool may_overrun = false;
  SiteId site = SiteId::Unknown;  // Within a vector function, the register call that makes the access.

  // The distance from the first byte to just past the last, gaps included.
  [[nodiscard]] constexpr Bytes span() const { return stride * (count - 1) + length; }
  [[nodiscard]] constexpr int64_t end() const { return start.offset + span().count; }
  bool operator==(const Access&) const = default;
};

// Whether the access is an atomic on GM, which combines with the old value. An atomic on a special register
// is only a write that needs no ordering.
constexpr bool accumulates(const Access& access) {
  return access.kind == AccessKind::Atomic && access.start.space == Space::Gm;
}

// The accesses of one instruction, in no fixed order. None of them is empty.
struct Accesses : boost::container::small_vector<Access, 4> {
  using small_vector::small_vector;

  // Builds the access in place, because copying a struct that has only just been written stalls the host CPU.
  [[gnu::always_inline]] void add(AccessKind kind, Address start, Bytes length, int64_t count = 1,
                                  Bytes stride = {}) {
    emplace_back(kind, start, length, count, stride);
  }

  // The first write to the instruction's destination, or null. Updates of special registers do not count.
  [[nodiscard]] const Access* result() const {
    for (const Access& access : *this) {
      if (access.kind == AccessKind::Write || accumulates(access)) return &access;
    }
    return nullptr;
  }
};

}  // namespace aicsim
