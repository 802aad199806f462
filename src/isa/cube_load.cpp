#include "isa/cube_load.h"

#include <fmt/format.h>

#include "isa/strided.h"

namespace aicsim {
namespace {

Axis in_dst(const CopyLoop& loop) { return {loop.count, loop.dst}; }
Axis in_src(const CopyLoop& loop) { return {loop.count, loop.src}; }

}  // namespace

std::string NdToNz::operands() const {
  return fmt::format("dst={}, src={}, matrices={}, rows={}, row_bytes={}", to_string(dst), to_string(src),
                     matrices.count, rows.count, (element * columns).count);
}

void NdToNz::add_accesses(Accesses& out) const {
  add_strided(AccessKind::Read, src, element, {in_src(matrices), in_src(rows), {columns, src_column}}, out);
  add_strided(AccessKind::Write, dst, blocks(1),
              {in_dst(matrices), in_dst(rows), {column_blocks(), dst_column}}, out);
}

std::string LoadFractals::operands() const {
  return fmt::format("dst={}, src={}, fractals={}{}", to_string(dst), to_string(src), fractal_count(),
                     transposition == Transposition::InPassing ? ", transposed" : "");
}

void LoadFractals::add_accesses(Accesses& out) const {
  add_strided(AccessKind::Read, src, fractals(1), {in_src(outer), in_src(inner), in_src(square)}, out);
  add_strided(AccessKind::Write, dst, fractals(1), {in_dst(outer), in_dst(inner), in_dst(square)}, out);
  if (!indices) return;
  add_strided(AccessKind::Read, *indices, indices_size(), {}, out);
  add_strided(AccessKind::Write, indices_of(dst), indices_size(), {}, out);
}

std::string LoadWindows::operands() const {
  return fmt::format("dst={}, src={}, rows={}, columns={}{}", to_string(dst), to_string(src), rows,
                     column_blocks * fractal_columns(element_bits), transposes ? ", transposed" : "");
}

void LoadWindows::add_accesses(Accesses& out) const {
  if (is_plain_matrix() && boundary.count == 0) {
    const int64_t pixels = int64_t{across.size} * down.size;
    add_strided(AccessKind::Read, pixel(first_block, 0, first_row),
                blocks(std::clamp<int64_t>(pixels - first_row, 0, rows)), {{column_blocks, blocks(pixels)}},
                out);
  } else {
    for_each_run([&](int64_t, int64_t, Address from, int64_t count, Bytes stride) {
      add_strided(AccessKind::Read, from, blocks(1), {{count, stride}}, out);
    });
  }
  add_strided(AccessKind::Write, dst, fractals(1),
              {{fractals_down(), dst_down}, {fractals_across(), dst_across}}, out);
}

}  // namespace aicsim
