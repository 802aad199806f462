// The instructions that take results out of L0C, through the Fixpipe or the vector unit.
#pragma once

#include "isa/cube_load.h"
#include "isa/quantize.h"
#include "isa/transfer.h"

namespace aicsim {

enum class Scaling : uint8_t { None, Uniform, PerColumn };

// A store to UB may send half of its rows, or half of its columns, to each of two vector cores.
enum class Halving : uint8_t { None, Rows, Columns };

// Takes matrices out of L0C, converting each element and changing the layout on the way. The source lies in
// columns 16 elements wide, and the destination in columns `group` elements wide. For example, a group of 16
// gives NZ and a group of 1 gives a column-major matrix. With a source row stride of 0, the same instruction
// broadcasts from UB into L0C.
struct CubeStore {
  Address dst;
  Address src;
  Address parameters;  // The quantisation parameters for Scaling::PerColumn.
  CopyLoop matrices;
  CopyLoop rows;
  int64_t columns = 0;
  Bytes src_group;
  Bytes dst_group;
  uint64_t parameter = 0;  // The quantisation parameter for Scaling::Uniform.
  uint64_t live_bits = 0;  // The bits of a quantisation parameter that the simulated chip obeys.
  int group = kFractalRows;
  DType from = DType::None;
  DType to = DType::None;
  Scaling scaling = Scaling::None;
  Halving halving = Halving::None;
  bool relu = false;
  bool saturates_floats = false;  // Floats narrower than 32 bits saturate.
  Atomic atomic;
  UnitFlag unit_flag = UnitFlag::Off;
  Pipe unit = Pipe::Fixpipe;

  [[nodiscard]] Pipe pipe() const { return unit; }
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;

  // The same store for only `count` columns. `first` must be a multiple of 16 and of `group`.
  [[nodiscard]] CubeStore columns_from(int64_t first, int64_t count) const;
  // The part of a halved store that goes to vector core 0 or 1.
  [[nodiscard]] CubeStore half(int which) const;

  // The row stride of the destination at a column. For 8-bit NZ results, two columns of 16 elements merge
  // into one group. An odd last column has no neighbour to merge with, so its rows are shorter.
  [[nodiscard]] Bytes dst_row_at(int64_t column) const {
    const bool is_unmerged = group > kFractalRows && column >= columns / group * group;
    return is_unmerged ? Bytes{columns % group * bytes_of(to)} : rows.dst;
  }

 private:
  void add_writes(Accesses& out) const;
};

inline constexpr int64_t kUnitBytes = 512;  // L0C has a unit flag (full/empty bit) per this many bytes.

// Calls visit(index) for the unit flag of each block of L0C that the accesses touch.
template <class Visit>
void for_each_unit_block(const Accesses& accesses, Visit visit) {
  for (const Access& access : accesses) {
    for (int64_t run = 0; run < access.count && access.start.space == Space::L0c; ++run) {
      const int64_t from = access.start.offset + access.stride.count * run;
      for (int64_t block = from / kUnitBytes; block * kUnitBytes < from + access.length.count; ++block) {
        visit(static_cast<size_t>(block));
      }
    }
  }
}

// Marks full blocks of L0C as empty for the cube, as a Fixpipe can after reading them, but stores nothing.
struct ClearUnitFlags {
  Address start;
  Bytes length;

  [[nodiscard]] static Pipe pipe() { return Pipe::Fixpipe; }
  [[nodiscard]] static std::string_view mnemonic() { return "CLEAR_UNIT_FLAGS"; }
  [[nodiscard]] std::string operands() const { return "start=" + to_string(start); }
  [[nodiscard]] static InstrTraits traits();
  void add_accesses(Accesses& out) const { out.push_back({AccessKind::Read, start, length}); }
};

}  // namespace aicsim
