#include "compute/dataflow/cube_dataflow.h"

#include <algorithm>
#include <array>
#include <optional>

namespace aicsim {
namespace {

// One element of a 32-byte block.
Strip element_of_block(Address block, int64_t index, int64_t bits) {
  if (bits < 8) return {.start = block + Bytes{index / 2}, .bits = nibble_of(index)};
  return {block + Bytes{index * bits / 8}, {bits / 8}};
}

// A matrix that lies in fractals.
struct FractalGrid {
  Address start;
  Bytes down;    // The step from a fractal to the one below it.
  Bytes across;  // The step to the fractal on the right.
  int64_t element_bits = 0;

  [[nodiscard]] int64_t block_columns() const { return fractal_columns(element_bits); }
  [[nodiscard]] Address block(int64_t row, int64_t column_block) const {
    return start + down * (row / kFractalRows) + across * column_block + blocks(row % kFractalRows);
  }
  [[nodiscard]] Strip element(int64_t row, int64_t column) const {
    return element_of_block(block(row, column / block_columns()), column % block_columns(), element_bits);
  }
};

// Consecutive rows of a load's source, each one block wide.
struct BlockRows {
  int64_t first_row = 0;
  int64_t column_block = 0;
  Address start;
  int64_t count = 0;
  Bytes stride;

  // Calls visit(rows) for each part with undefined data. No part crosses a multiple of `step` rows.
  template <class Visit>
  void for_each_undefined_part(int64_t step, const FlowSink& sink, Visit visit) const {
    for (int64_t done = 0; done < count;) {
      const int64_t row = first_row + done;
      const BlockRows part{row, column_block, start + stride * done,
                           std::min(count - done, step - row % step), stride};
      if (sink.is_undefined({part.start, stride * (part.count - 1) + blocks(1)})) visit(part);
      done += part.count;
    }
  }
};

// Calls visit(first, count) for each run of indices below `end` that pass the test.
template <class Test, class Visit>
void for_each_passing_run(int64_t end, Test test, Visit visit) {
  for (int64_t first = 0; first < end; ++first) {
    const int64_t from = first;
    while (first < end && test(first)) ++first;
    if (first > from) visit(from, first - from);
  }
}

void place_rows(const BlockRows& source, const FractalGrid& to, FlowSink& sink) {
  source.for_each_undefined_part(kFractalRows, sink, [&](const BlockRows& rows) {
    const Address first = to.block(rows.first_row, rows.column_block);
    if (rows.stride == blocks(1)) return sink.copy(first, rows.start, blocks(rows.count));
    for (int64_t i = 0; i < rows.count; ++i)
      sink.copy(first + blocks(i), rows.start + rows.stride * i, blocks(1));
  });
}

void place_rows_as_columns(const BlockRows& source, const FractalGrid& to, FlowSink& sink) {
  source.for_each_undefined_part(to.block_columns(), sink, [&](const BlockRows& rows) {
    for (int64_t column = 0; column < to.block_columns(); ++column) {
      const int64_t to_row = rows.column_block * to.block_columns() + column;
      const auto element = [&](int64_t i) {
        return element_of_block(rows.start + rows.stride * i, column, to.element_bits);
      };
      const auto is_undefined = [&](int64_t i) { return sink.is_undefined(element(i)); };
      for_each_passing_run(rows.count, is_undefined, [&](int64_t first, int64_t count) {
        const int64_t together = to.element_bits < 8 ? 1 : count;
        for (int64_t i = first; i < first + count; i += together) {
          Strip result = to.element(to_row, rows.first_row + i);
          result.width = result.width * together;
          sink.on_flow({result, 1, {element(i)}});
        }
      });
    }
  });
}

void trace_square(const LoadFractals& load, Address to, Address from, FlowSink& sink) {
  // Fractals transposed together lie in one row or one column, so one stride serves as `down` and `across`.
  const FractalGrid turned{to, load.square.dst, load.square.dst, load.element_bits};
  const bool is_wide = load.element_bits == 32;
  for (int64_t part = 0; part < load.square.count; ++part) {
    const BlockRows rows{is_wide ? 0 : part * kFractalRows, is_wide ? part : 0, from + load.square.src * part,
                         kFractalRows, blocks(1)};
    if (load.transposition == Transposition::None) {
      place_rows(rows, turned, sink);
    } else {
      place_rows_as_columns(rows, turned, sink);
    }
  }
}

// Holds, for each of 16 rows of A or 16 columns of B, one undefined input of its products, if there is any.
using Taints = std::array<std::optional<Strip>, kFractalRows>;

// Looks for an undefined element among the first `depth` elements of each of the rows.
Taints find_taints(const FractalGrid& operand, int64_t first_row, int64_t rows, int64_t depth,
                   const FlowSink& sink) {
  Taints taints;
  for (int64_t block = 0; block * operand.block_columns() < depth; ++block) {
    const Address top = operand.block(first_row, block);
    if (!sink.is_undefined({top, blocks(rows)})) continue;
    const int64_t elements = std::min(operand.block_columns(), depth - block * operand.block_columns());
    for (int64_t row = 0; row < rows; ++row) {
      // The last element is checked on its own, because it may be half a byte.
      for (const Strip& part : {Strip{top + blocks(row), {elements * operand.element_bits / 8}},
                                element_of_block(top + blocks(row), elements - 1, operand.element_bits)}) {
        if (!taints.at(row) && part.width.count > 0 && sink.is_undefined(part)) taints.at(row) = part;
      }
    }
  }
  return taints;
}

// Also taints each of the 16 rows or columns from `first` on that has an undefined MX scale.
void add_scale_taints(const CubeMultiply& instr, Address operand, int64_t first, const FlowSink& sink,
                      Taints& taints) {
  for (int64_t k = 0; instr.is_mx && k < instr.k; k += kScaleFractalDepth) {
    if (!sink.is_undefined({instr.scale_of(operand, first, k), blocks(1)})) continue;
    for (int64_t i = 0; i < kFractalRows; ++i) {
      const Strip pair{instr.scale_of(operand, first + i, k), kScalePair};
      if (!taints.at(i) && sink.is_undefined(pair)) taints.at(i) = pair;
    }
  }
}

Taints taints_of_columns(const CubeMultiply& instr, int64_t across, const FlowSink& sink) {
  const FractalGrid b{instr.b, fractals(1), fractals(instr.tiles_across()), bits_of(instr.b_type)};
  Taints taints = find_taints(b, across * kFractalRows, kFractalRows, instr.k, sink);
  add_scale_taints(instr, instr.b, across * kFractalRows, sink, taints);
  for (int64_t i = 0; i < kFractalRows; ++i) {
    const int64_t column = across * kFractalRows + i;
    const auto consider = [&](const Strip& part) {
      if (!taints.at(i) && sink.is_undefined(part)) taints.at(i) = part;
    };
    const Bytes sum{bytes_of(instr.c_type)};
    if (instr.seed == Seed::Bias) consider({instr.bias + sum * column, sum});
    for (int64_t block = 0; instr.is_sparse && block < instr.k_blocks(); ++block) {
      const int64_t weights = std::min(b.block_columns(), instr.k - block * b.block_columns());
      consider({indices_of(b.block(column, block)), {divide_up(weights, kIndicesPerByte)}});
    }
  }
  return taints;
}

template <class Visit>
void for_each_tainted_run(const Taints& taints, Visit visit) {
  for_each_passing_run(
      kFractalRows, [&](int64_t i) { return taints.at(i).has_value(); },
      [&](int64_t first, int64_t count) { visit(first, count, taints.at(first).value()); });
}

// Traces the 16 columns of one matrix that start at column `first`.
void trace_stored_column(const CubeStore& store, Address to, Address from, int64_t first, FlowSink& sink) {
  const int64_t width = std::min(kFractalRows, store.columns - first);
  const Bytes sum{bytes_of(store.from)};
  const Bytes element{bytes_of(store.to)};
  const Address sums = from + store.src_group * (first / kFractalRows);
  const Address parameters = store.parameters + quant::kSize * first;
  const bool has_parameters = store.scaling == Scaling::PerColumn;
  const bool is_atomic = store.atomic.op != AtomicOp::None;
  const bool traces_every_row =
      is_atomic || (has_parameters && sink.is_undefined({parameters, quant::kSize * width}));
  for (int64_t row = 0; row < store.rows.count; ++row) {
    const Address source = sums + store.rows.src * row;
    if (!traces_every_row && !sink.is_undefined({source, sum * width})) continue;
    for (int64_t left = 0; left < width; left += store.group) {
      const int64_t column = first + left;
      const Address piece = to + store.dst_group * (column / store.group) + element * (column % store.group) +
                            store.dst_row_at(first) * row;
      Flow flow{{piece, element}, std::min<int64_t>(store.group, width - left), {{source + sum * left, sum}}};
      if (has_parameters) flow.from.push_back({parameters + quant::kSize * left, quant::kSize});
      if (is_atomic) flow.from.push_back(flow.to);
      sink.on_flow(flow);
    }
  }
}

void trace_stored_matrices(const CubeStore& store, FlowSink& sink) {
  for (int64_t matrix = 0; matrix < store.matrices.count; ++matrix) {
    for (int64_t first = 0; first < store.columns; first += kFractalRows) {
      trace_stored_column(store, store.dst + store.matrices.dst * matrix,
                          store.src + store.matrices.src * matrix, first, sink);
    }
  }
}

}  // namespace

void trace_undefined(const NdToNz& copy, FlowSink& sink) {
  const int64_t per_block = kBlockBytes / copy.element.count;
  const int64_t together = copy.gathers() ? 1 : per_block;
  for (int64_t matrix = 0; matrix < copy.matrices.count; ++matrix) {
    for (int64_t row = 0; row < copy.rows.count; ++row) {
      const Address to = copy.dst + copy.matrices.dst * matrix + copy.rows.dst * row;
      const Address from = copy.src + copy.matrices.src * matrix + copy.rows.src * row;
      for (int64_t column = 0; column < copy.columns; column += together) {
        const Strip piece{from + copy.src_column * column,
                          copy.element * std::min(together, copy.columns - column)};
        if (!sink.is_undefined(piece)) continue;
        sink.copy(to + copy.dst_column * (column / per_block) + copy.element * (column % per_block),
                  piece.start, piece.width);
      }
    }
  }
}

void trace_undefined(const LoadFractals& load, FlowSink& sink) {
  if (load.indices) sink.copy(indices_of(load.dst), *load.indices, load.indices_size());
  for (int64_t i = 0; i < load.outer.count; ++i) {
    for (int64_t j = 0; j < load.inner.count; ++j) {
      trace_square(load, load.dst + load.outer.dst * i + load.inner.dst * j,
                   load.src + load.outer.src * i + load.inner.src * j, sink);
    }
  }
}

void trace_undefined(const LoadWindows& load, FlowSink& sink) {
  const FractalGrid to{load.dst, load.dst_down, load.dst_across, load.element_bits};
  load.for_each_run([&](int64_t row, int64_t block, Address from, int64_t count, Bytes stride) {
    (load.transposes ? place_rows_as_columns : place_rows)({row, block, from, count, stride}, to, sink);
  });
}

void trace_undefined(const CubeMultiply& instr, FlowSink& sink) {
  const Bytes sum{bytes_of(instr.c_type)};
  const Bytes tile_row = sum * kFractalRows;
  const int64_t rows = instr.tiles_down() * kFractalRows;
  const auto result = [&](int64_t row, int64_t across) { return instr.c + tile_row * (across * rows + row); };
  const bool is_vector = instr.a_across == blocks(1);

  const FractalGrid a{instr.a, instr.a_down, instr.a_across, bits_of(instr.a_type)};
  for (int64_t top = 0; top < rows; top += kFractalRows) {
    Taints taints =
        find_taints(a, top, is_vector ? 1 : kFractalRows, instr.k * (instr.is_sparse ? 2 : 1), sink);
    add_scale_taints(instr, instr.a, top, sink, taints);
    for (int64_t across = 0; across < instr.tiles_across(); ++across) {
      // An undefined sum stays undefined anyway. Copying the tile onto itself lets a finding name this Mmad
      // as the one that added to an uninitialised tile. Only the tile's first element is tested, because the
      // others may be padding, which is allowed to be undefined.
      if (instr.seed == Seed::Result && sink.is_undefined({result(top, across), sum}))
        sink.copy(result(top, across), result(top, across), instr.tile());
      for_each_tainted_run(taints, [&](int64_t first, int64_t count, const Strip& taint) {
        sink.on_flow({{result(top + first, across), tile_row * count}, 1, {taint}});
      });
    }
  }
  for (int64_t across = 0; across < instr.tiles_across(); ++across) {
    for_each_tainted_run(taints_of_columns(instr, across, sink),
                         [&](int64_t first, int64_t count, const Strip& taint) {
                           for (int64_t row = 0; row < rows; ++row)
                             sink.on_flow({{result(row, across) + sum * first, sum * count}, 1, {taint}});
                         });
    if (is_vector) sink.on_filler(result(1, across), tile_row * (kFractalRows - 1));
  }
}

void trace_undefined(const CubeStore& store, FlowSink& sink) {
  if (store.halving == Halving::None) return trace_stored_matrices(store, sink);
  trace_stored_matrices(store.half(0), sink);
  trace_stored_matrices(store.half(1), sink);
}

}  // namespace aicsim
