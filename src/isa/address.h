// Addresses, and the bytes that an instruction touches. Bounds, auto-sync and traffic counts all read these
// and need not know the instruction.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>

#include "isa/pipe.h"
#include "isa/units.h"

namespace aicsim {

// Spr holds the special registers through which vector instructions hand results to each other and to scalar
// code. As memory, they are ordered like any other operand.
//
// Where cores are separated, the last three are windows on the memory of another core of the same AI Core:
// a vector core's on its cube core's L1, and a cube core's on each vector core's UB. at_home says which
// memory that is, and Topology::owner_of whose.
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
  CubeL1,
  Vector0Ub,
  Vector1Ub
};

constexpr Space partner_ub(int sub_block) { return sub_block == 0 ? Space::Vector0Ub : Space::Vector1Ub; }

// A space as the core that owns it knows it.
constexpr Space at_home(Space space) {
  if (space == Space::CubeL1) return Space::L1;
  return space > Space::CubeL1 ? Space::Ub : space;
}

inline constexpr std::array kOnChipSpaces{
    Space::Ub,           Space::L1,        Space::L0a,           Space::L0b,
    Space::L0c,          Space::BiasTable, Space::FixpipeBuffer, Space::Spr,
    Space::SparseIndices};
inline constexpr std::array kPartnerSpaces{Space::CubeL1, Space::Vector0Ub, Space::Vector1Ub};
inline constexpr EnumNames<Space, 13> kSpaceNames{"GM", "UB",  "L1",  "L0A",     "L0B",     "L0C",    "BT",
                                                  "FB", "SPR", "IDX", "CUBE.L1", "VEC0.UB", "VEC1.UB"};
inline constexpr Bytes kSprBytes{256};

constexpr std::string_view name_of(Space space) { return kSpaceNames[space]; }

template <class T>
using PerSpace = EnumArray<Space, T, kSpaceNames.names.size()>;

// The on-chip buffer that a tensor was cut from, which bounds its accesses.
enum class BufferId : uint32_t { None };

struct Address {
  Space space = Space::Gm;
  bool bypasses_l2 = false;  // a hint, which the chip also carries in the address
  BufferId buffer = BufferId::None;
  int64_t offset = 0;  // in bytes; a wild pointer may give any value

  constexpr Address operator+(Bytes bytes) const {
    return {space, bypasses_l2, buffer, offset + bytes.count};
  }
  bool operator==(const Address&) const = default;
};

// "UB+0x40"
std::string to_string(const Address& address);

enum class AccessKind : uint8_t { Read, Write, Atomic };

// `count` runs of `length` bytes, each starting `stride` after the one before.
struct Access {
  AccessKind kind = AccessKind::Read;
  Address start;
  Bytes length;
  int64_t count = 1;
  Bytes stride;  // never negative

  // From the first byte to just past the last.
  [[nodiscard]] constexpr Bytes span() const { return stride * (count - 1) + length; }
  [[nodiscard]] constexpr int64_t end() const { return start.offset + span().count; }
  bool operator==(const Access&) const = default;
};

// Never holds an empty access.
struct Accesses : boost::container::small_vector<Access, 4> {
  using small_vector::small_vector;

  // Writes it in place. Copying a struct that has only just been written stalls the host.
  [[gnu::always_inline]] void add(AccessKind kind, Address start, Bytes length, int64_t count = 1,
                                  Bytes stride = {}) {
    emplace_back(kind, start, length, count, stride);
  }
};

}  // namespace aicsim
