#include "ascendc/matmul/fractal_load.h"

#include <algorithm>

#include "ascendc/core/checks.h"
#include "ascendc/cube/cube.h"
#include "ascendc/matmul/gemm.h"
#include "ascendc/sync/events.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

// repeatTimes is a byte. Up to 4 fractals are transposed together, so 255 is rounded down to a multiple of 4.
constexpr int64_t kMostRepeats = 252;

// One axis of a block: its number of steps, and the fractals by which each step advances in L0 and in L1.
struct LoadAxis {
  int64_t count = 0;
  int64_t dst = 0;
  int64_t src = 0;
};

LocalView after(const LocalView& view, int64_t count) { return part_of(view, fractals(count), view.type); }

bool is_zz(const FractalLoad& load) {
  return space_of(load.dst.position) == Space::L0a && !core().product.cube.l0a_is_nz;
}

// Covers the block with calls of issue(dst, src, repeats, axis). Each call repeats along the longer axis.
template <class Issue>
void for_each_line(const FractalLoad& load, LoadAxis looped, LoadAxis repeated, Issue issue) {
  if (looped.count > repeated.count) std::swap(looped, repeated);
  for (int64_t line = 0; line < looped.count; ++line) {
    for (int64_t done = 0; done < repeated.count; done += kMostRepeats) {
      issue(after(load.dst, line * looped.dst + done * repeated.dst),
            after(load.src, line * looped.src + done * repeated.src),
            std::min(kMostRepeats, repeated.count - done), repeated);
    }
  }
}

// Loads with the plain 2D form. Elements narrower than 16 bits are transposed in squares of several fractals.
void load_lines(const FractalLoad& load) {
  const int64_t parts = load.transposes ? fractals_per_square(element_bits(load.dst)) : 1;
  const int64_t down = is_zz(load) ? load.k : 1;
  const LoadAxis outer{load.outer / parts, down * parts, load.transposes ? load.src_down : 1};
  const LoadAxis k{load.k, is_zz(load) ? 1 : load.outer, load.transposes ? parts : load.src_down};
  for_each_line(
      load, outer, k, [&](const LocalView& dst, const LocalView& src, int64_t repeats, LoadAxis axis) {
        if (parts == 1) {
          return load_data(
              dst, src, AscendC::LoadData2DParams(0, repeats, axis.src, 0, axis.dst - 1, load.transposes, 0));
        }
        load_transposed(
            dst, src,
            AscendC::LoadData2dTransposeParams(0, repeats, axis.src / parts, axis.dst - 1, down - 1));
      });
}

// Loads with LoadData2DParamsV2, which takes a whole rectangle. Products whose L0A is NZ have that form.
void load_rectangle(const FractalLoad& load) {
  const int64_t width = fractal_columns(element_bits(load.dst));
  const int64_t rows = load.transposes ? divide_up(load.k * width, kFractalRows) : load.outer;
  const int64_t columns = load.transposes ? load.outer * kFractalRows / width : load.k;
  if (std::max(rows, columns) > UINT8_MAX) {
    fail(FindingKind::Unsupported, "aicsim does not model Matmul with a base block {} fractals long",
         std::max(rows, columns));
  }
  load_data(load.dst, load.src,
            AscendC::LoadData2DParamsV2(0, 0, rows, columns, static_cast<int32_t>(load.src_down), load.outer,
                                        load.transposes, 0));
}

// Transposes floats. Each 16 x 16 square is two fractals that lie apart in NZ; only the 3D load gathers them.
void load_float_squares(const FractalLoad& load) {
  // In the ZZ layout, the 3D load pads each row to an even number of fractals, which Mmad does not expect. So
  // such rows are loaded one by one, and each overwrites the padding of the one before.
  const int64_t together = is_zz(load) && load.k % 2 != 0 ? 1 : load.outer;
  for (int64_t row = 0; row < load.outer; row += together) {
    if (row > 0) barrier(Pipe::Mte1);
    Load3dV2 params;
    params.l1H = 1;
    params.l1W = load.src_down * kFractalRows;
    params.channelSize = params.kExtension = together * kFractalRows;
    params.mExtension = load.k * fractal_columns(32);
    params.enTranspose = true;
    load_3d(after(load.dst, row * load.k), after(load.src, row * 2 * load.src_down), params);
  }
}

// The sparse load has no strides, so it takes one column of fractals at a time.
void load_with_indices(const FractalLoad& load, const LocalView& indices) {
  for (int64_t k = 0; k < load.k; ++k) {
    load_sparse(after(load.dst, k * load.outer), after(load.src, k * load.src_down),
                part_of(indices, index_bytes(fractals(k * load.src_down)), indices.type),
                AscendC::LoadData2DParams(0, load.outer, 0, 0, 0, false, 0));
  }
}

}  // namespace

void load_fractals(const FractalLoad& load) {
  const Product& product = core().product;
  const int64_t bits = element_bits(load.dst);
  if (load.indices) return load_with_indices(load, *load.indices);
  if (product.features.load_2d_v2) return load_rectangle(load);
  if (load.transposes && bits == 32) return load_float_squares(load);
  if (load.transposes && bits < 16 && !product.features.load_with_transpose) {
    fail_with_fix(
        FindingKind::Unsupported,
        fmt::format("aicsim does not model Matmul with a B of {} that is not transposed on {}, where the "
                    "vector unit has to turn it",
                    name_of(load.dst.type), product.name),
        "store B as [N, K], and pass isTransposeB");
  }
  load_lines(load);
}

}  // namespace aicsim::api::mm
