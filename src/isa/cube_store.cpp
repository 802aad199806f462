#include "isa/cube_store.h"

#include <fmt/format.h>

#include "isa/strided.h"

namespace aicsim {
namespace {

// A matrix that lies in groups of columns, the last of which may be narrower.
struct Grouped {
  Address start;
  Bytes element;
  int64_t columns = 0;
  int64_t group = 0;
  Bytes group_stride;
  Axis rows;
  Bytes last_row_stride;
  Axis matrices;

  void add(AccessKind kind, Accesses& out) const {
    const bool has_whole_rows = group_stride == element * group && last_row_stride == rows.stride;
    const int64_t groups = has_whole_rows ? 0 : columns / group;
    add_strided(kind, start, element * group, {rows, {groups, group_stride}, matrices}, out);
    add_strided(kind, start + group_stride * groups, element * (columns - groups * group),
                {{rows.count, last_row_stride}, matrices}, out);
  }
};

}  // namespace

std::string_view CubeStore::mnemonic() const {
  if (unit == Pipe::Vector) return src.space == Space::L0c ? "COPY_L0C" : "BROADCAST_L0C";
  constexpr EnumNames<AtomicOp, 4> kStores{"FIXPIPE", "FIXPIPE_ADD", "FIXPIPE_MAX", "FIXPIPE_MIN"};
  return kStores[atomic.op];
}

std::string CubeStore::operands() const {
  std::string text = fmt::format("dst={}, src={}, m={}, n={}, type={}", to_string(dst), to_string(src),
                                 rows.count, columns, name_of(from));
  if (to != from) text += fmt::format(" to {}", name_of(to));
  if (matrices.count > 1) text += fmt::format(", matrices={}", matrices.count);
  return text;
}

InstrTraits CubeStore::traits() const {
  return {InstrRole::Work, Footprint::Exact, MayFault::No, Dataflow::Plain,
          atomic.op,       unit_flag,        IsPoll::No,   FloatMath{from, to}};
}

InstrTraits ClearUnitFlags::traits() {
  return {InstrRole::Work, Footprint::Exact, MayFault::No, Dataflow::Plain,
          AtomicOp::None,  UnitFlag::Flip,   IsPoll::No,   kNoFloatMath};
}

void CubeStore::add_accesses(Accesses& out) const {
  // With unit flags (L0C's full/empty bits), the store frees whole tiles, so their padding counts as read.
  const int64_t step = unit_flag == UnitFlag::Off ? 1 : kFractalRows;
  Grouped{src,
          {bytes_of(from)},
          round_up(columns, step),
          kFractalRows,
          src_group,
          {round_up(rows.count, step), rows.src},
          rows.src,
          {matrices.count, matrices.src}}
      .add(AccessKind::Read, out);
  if (scaling == Scaling::PerColumn) out.push_back({AccessKind::Read, parameters, quant::kSize * columns});
  if (halving == Halving::None) return add_writes(out);
  half(0).add_writes(out);
  half(1).add_writes(out);
}

void CubeStore::add_writes(Accesses& out) const {
  Grouped{dst,
          {bytes_of(to)},
          columns,
          group,
          dst_group,
          {rows.count, rows.dst},
          dst_row_at(columns),
          {matrices.count, matrices.dst}}
      .add(atomic.access_kind(), out);
}

CubeStore CubeStore::columns_from(int64_t first, int64_t count) const {
  CubeStore part = *this;
  part.src = src + src_group * (first / kFractalRows);
  part.dst = dst + dst_group * (first / group);
  part.columns = count;
  return part;
}

CubeStore CubeStore::half(int which) const {
  CubeStore part = *this;
  if (halving == Halving::Columns) {
    part = columns_from(which * columns / 2, columns / 2);
  } else {
    part.rows.count /= 2;
    part.src = src + rows.src * part.rows.count * which;
  }
  part.dst = {.space = partner_ub(which), .offset = dst.offset};
  part.halving = Halving::None;
  return part;
}

}  // namespace aicsim
