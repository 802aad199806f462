#include "ascendc/matmul/engine.h"

#include <algorithm>
#include <utility>

#include "aicsim/memory/tpipe.h"
#include "ascendc/cube/cube.h"
#include "ascendc/cube/unit_flags.h"
#include "ascendc/matmul/rules.h"
#include "ascendc/sync/events.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

using AscendC::TPosition;

// Returns the number of Mmads in one tile.
int64_t steps_of(const Gemm& gemm) {
  return gemm.config().isPartialOutput ? 1 : gemm.k_steps() * gemm.batch.summed;
}

// Under enableKdimReorderLoad, neighbouring AI Cores start at different places along K, whole L1 loads apart.
int64_t first_k_step(const Gemm& gemm, const Tile& tile) {
  if (gemm.config().isPartialOutput) return tile.k_step;
  if (!gemm.config().enableKdimReorderLoad || !gemm.loads_steps()) return 0;
  const int64_t load = std::max(gemm.tiling.stepKa, gemm.tiling.stepKb);
  return core().role.block % divide_up(gemm.k_steps(), load) * load;
}

Block block_of(const Gemm& gemm, InputName name, const Tile& tile, int64_t step) {
  const int64_t k = (first_k_step(gemm, tile) + step) % gemm.k_steps() * gemm.tiling.baseK;
  const int64_t depth = std::min<int64_t>(gemm.tiling.baseK, gemm.tiling.singleCoreK - k);
  const Batch& batch = gemm.batch;
  const int64_t product = tile.matrix * batch.summed + step / gemm.k_steps();
  if (name == InputName::A) return {tile.row, k, tile.rows, depth, product * batch.a / batch.products()};
  const int64_t thinning = gemm.spec->b.is_sparse ? 2 : 1;
  return {tile.column, k / thinning, tile.columns, depth / thinning, product * batch.b / batch.products()};
}

Chunk bias_of(const Gemm& gemm, const Tile& tile) {
  return {.outer = tile.column, .matrix = gemm.config().isBiasBatch ? tile.matrix : 0};
}

Tile largest_tile(const Gemm& gemm) {
  return {.rows = std::min(gemm.tiling.baseM, gemm.tiling.singleCoreM),
          .columns = std::min(gemm.tiling.baseN, gemm.tiling.singleCoreN)};
}

Cycles scalar_cost_of_step(const Gemm& gemm) {
  const MatmulFigures& figures = core().product.matmul;
  if (gemm.spec->constants.baseM != 0) return figures.constant_step;
  return gemm.loads_steps() ? figures.mdl_step : figures.norm_step;
}

bool uses_bias_table(const Gemm& gemm) { return gemm.bias && store_pipe() == Pipe::Fixpipe; }

LocalView whole(TPosition position) {
  return {.bytes = core().product.memory.size[space_of(position)].count, .position = position};
}

void require_room(const LocalView& memory, Bytes needed, std::string_view fields) {
  if (needed.count <= memory.bytes) return;
  fail_with_fix(FindingKind::Capacity,
                fmt::format("Matmul's tiling needs {} bytes of {}, but {} are free", needed.count,
                            name_of(space_of(memory.position)), memory.bytes),
                fmt::format("reduce {}", fields));
}

// Makes `to` wait for `from`. The first flag, in the other direction, keeps the second from being set twice
// before it is awaited.
void drain(Pipe from, Pipe to) {
  order_pipes(to, from);
  order_pipes(from, to);
}

// Returns where a tile's columns start in the bias or the scales. Both have one row for each C of a batch.
Bytes offset_in(const Gemm& gemm, const Input& row, DType type, Chunk part) {
  return bytes_in(part.matrix * (row.is_whole ? gemm.tiling.N : gemm.tiling.singleCoreN) + part.outer, type);
}

// Returns a tile's part of the bias or the scales if the kernel put them in L1, and otherwise nothing.
std::optional<LocalView> resident_part(const Gemm& gemm, const Input& row, DType type, Chunk part) {
  const auto* l1 = std::get_if<LocalView>(&row.tensor);
  return l1 != nullptr ? std::optional(part_of(*l1, offset_in(gemm, row, type, part), type)) : std::nullopt;
}

void load_part(const LocalView& l1, const Gemm& gemm, const Input& row, DType type, Chunk part) {
  const int64_t columns = std::min<int64_t>(gemm.tiling.baseN, gemm.tiling.singleCoreN - part.outer);
  load_row(l1, part_of(std::get<GlobalView>(row.tensor), offset_in(gemm, row, type, part), type),
           bytes_in(columns, type));
}

bool is_in_l1(const Target& target) {
  const auto* local = std::get_if<LocalView>(&target.tensor);
  return local != nullptr && space_of(local->position) == Space::L1;
}

void set_hf32(const Gemm& gemm, bool enable) {
  if (!gemm.hf32_rounding) return;
  AscendC::SetHF32Mode(enable);
  if (enable) AscendC::SetHF32TransMode(*gemm.hf32_rounding == 1);
}

}  // namespace

void Engine::prepare(const Gemm& gemm) {
  if (gemm.version == version_) return;
  // A version changes whenever the inputs may have. Its lowest bit says which vector core sent the request.
  const bool may_reuse = holds_shared_input_ && gemm.version % 2 != version_ % 2;
  const Operand a = std::exchange(a_.operand, Operand(gemm, InputName::A));
  const Operand b = std::exchange(b_.operand, Operand(gemm, InputName::B));
  a_.mx = gemm.is_mx() ? std::optional(MxScales(gemm, InputName::A)) : std::nullopt;
  b_.mx = gemm.is_mx() ? std::optional(MxScales(gemm, InputName::B)) : std::nullopt;
  const bool keeps_a = may_reuse && gemm.spec->a.is_shared && a.loads_same_as(a_.operand);
  const bool keeps_b = may_reuse && gemm.spec->b.is_shared && b.loads_same_as(b_.operand);
  holds_shared_input_ = gemm.config().doIBShareNorm && !keeps_a && !keeps_b;
  version_ = gemm.version;
  lay_out_l1(gemm, keeps_a, keeps_b);
  lay_out_l0(gemm);
}

void Engine::lay_out_l1(const Gemm& gemm, bool keeps_a, bool keeps_b) {
  if (std::exchange(scales_in_l1_, std::nullopt)) drain(Pipe::Mte2, Pipe::Fixpipe);
  LocalView memory = pop_stack_buffer(TPosition::A1);
  tscm_ = std::max(tscm_, gemm.tscm);
  memory.bytes = std::max<int64_t>(memory.bytes - tscm_.count, 0);
  const int64_t columns = round_up(gemm.tiling.baseN, kFractalRows);
  const bool loads_bias = uses_bias_table(gemm) && std::holds_alternative<GlobalView>(gemm.bias->tensor);
  const Bytes bias = bytes_in(loads_bias ? columns : 0, gemm.spec->bias.type);
  const Bytes scales = bytes_in(gemm.scales && store_pipe() == Pipe::Fixpipe ? columns : 0, DType::UInt64);
  const Bytes wanted = a_.operand.slot_size() * a_.operand.wanted_slots() +
                       b_.operand.slot_size() * b_.operand.wanted_slots() + bias + scales;
  Bytes used;
  const auto rest = [&] { return part_of(memory, std::min(used, Bytes{memory.bytes}), DType::UInt8); };
  for (InputPath* side : {&a_, &b_}) {
    const Operand& operand = side->operand;
    used +=
        side->cache.lay_out(rest(), wanted.count <= memory.bytes ? operand.wanted_slots() : operand.slots(),
                            operand.slot_size(), side == &a_ ? keeps_a : keeps_b);
    used += side->mx_cache.lay_out(rest(), side->mx ? side->mx->slots() : 0,
                                   side->mx ? side->mx->slot_size() : Bytes{});
  }
  used += bias_.lay_out(rest(), loads_bias ? 1 : 0, bias);
  scales_ = part_of(rest(), {}, DType::UInt64);
  require_room(memory, used + scales, gemm.is_mx() ? "depthA1, depthB1 or mxTypePara" : "depthA1 or depthB1");
}

void Engine::lay_out_l0(const Gemm& gemm) {
  const Tile tile = largest_tile(gemm);
  if (a_.buffers != gemm.tiling.dbL0A || b_.buffers != gemm.tiling.dbL0B) {
    if (!results_.empty()) drain(Pipe::Cube, Pipe::Mte1);
    a_.buffers = gemm.tiling.dbL0A;
    b_.buffers = gemm.tiling.dbL0B;
  }
  a_.l0 = whole(TPosition::A2);
  b_.l0 = whole(TPosition::B2);
  a_.loaded = b_.loaded = std::nullopt;
  bias_in_table_.reset();
  const int64_t depth = std::min(gemm.tiling.baseK, gemm.tiling.singleCoreK);
  require_room(a_.l0, a_.operand.size_in_l0({0, 0, tile.rows, depth}) * a_.buffers, "baseM, baseK or dbL0A");
  require_room(
      b_.l0,
      b_.operand.size_in_l0({0, 0, tile.columns, gemm.spec->b.is_sparse ? depth / 2 : depth}) * b_.buffers,
      "baseN, baseK or dbL0B");
  const int64_t l0c_buffers = gemm.pairs_tiles() ? 2 : gemm.tiling.dbL0C;
  require_room(whole(TPosition::CO1), Bytes{shape_of(gemm, tile).l0c.bytes} * l0c_buffers,
               "baseM, baseN or dbL0C");
  if (uses_bias_table(gemm))
    require_room(whole(TPosition::C2), bytes_in(tile.columns, gemm.sum_type()), "baseN");
  if (std::exchange(l0c_buffers_, l0c_buffers) != l0c_buffers && !results_.empty())
    drain(store_pipe(), Pipe::Cube);
}

void Engine::begin_pass(const Gemm& gemm, int64_t tiles, const TileAt& tile_at) {
  const int64_t depth = steps_of(gemm);
  // A and B share the event ids, less one for the bias and one that is left to the kernel. MX
  // scales take one of their matrix's.
  const int in_flight = std::max(1, (core().product.sync.flag_ids - 2) / 2 - (gemm.is_mx() ? 1 : 0));
  for (const InputName name : {InputName::A, InputName::B}) {
    InputPath& side = name == InputName::A ? a_ : b_;
    const auto block_at = [&, name, depth](int64_t step) {
      return block_of(gemm, name, tile_at(step / depth), step % depth);
    };
    if (side.mx) {
      side.mx_cache.begin({tiles * depth,
                           [&, block_at](int64_t step) { return side.mx->chunk_of(block_at(step)); },
                           [&](const LocalView& slot, Chunk chunk) { side.mx->load_chunk(slot, chunk); }});
    }
    side.cache.begin(
        {tiles * depth, [&, block_at](int64_t step) { return side.operand.chunk_of(block_at(step)); },
         [&](const LocalView& slot, Chunk chunk) { side.operand.load_chunk(gemm, slot, chunk); }, in_flight});
  }
  bias_.begin({tiles * depth,
               [&, depth](int64_t step) {
                 return step % depth == 0 ? std::optional(bias_of(gemm, tile_at(step / depth)))
                                          : std::nullopt;
               },
               [&](const LocalView& slot, Chunk chunk) {
                 load_part(slot, gemm, *gemm.bias, gemm.spec->bias.type, chunk);
               }});
  step_ = 0;
  set_hf32(gemm, true);
}

void Engine::end_pass(const Gemm& gemm) {
  set_hf32(gemm, false);
  for (L1Cache* cache : {&a_.cache, &b_.cache, &a_.mx_cache, &b_.mx_cache, &bias_}) cache->end();
}

LocalView Engine::InputPath::await(const Block& block) {
  if (mx) mx_in_l1 = mx->resident() ? *mx->resident() : mx_cache.await(mx->chunk_of(block));
  const std::optional<LocalView> resident = operand.resident(block.matrix);
  return resident ? *resident : cache.await(operand.chunk_of(block));
}

LocalView Engine::InputPath::fetch(const Block& block, const LocalView& slot) {
  const bool is_new = std::exchange(loaded, block) != block;
  buffer = (buffer + (is_new ? 1 : 0)) % buffers;
  const LocalView place = part_of(l0, Bytes{l0.bytes / 2 * buffer}, operand.type());
  if (is_new) operand.load_block(place, slot, block);
  if (is_new && mx) mx->load_block(place, mx_in_l1, block);
  return place;
}

LocalView Engine::fetch_bias(const Gemm& gemm, const Tile& tile) {
  const DType type = gemm.spec->bias.type;
  const Chunk part = bias_of(gemm, tile);
  const std::optional<LocalView> resident = resident_part(gemm, gemm.bias.value(), type, part);
  const LocalView l1 = resident ? *resident : part_of(bias_.await(part), {}, type);
  const LocalView table = part_of(whole(TPosition::C2), {}, gemm.sum_type());
  if (std::exchange(bias_in_table_, part) != part) {
    if (table_is_in_use_) drain(Pipe::Cube, Pipe::Mte1);
    copy_to_table(table, l1, round_up(tile.columns, fractal_columns(bits_of(type))));
  }
  return table;
}

LocalView Engine::fetch_scales(const Gemm& gemm, const Tile& tile) {
  if (!gemm.scales) return {};
  if (const std::optional<LocalView> resident =
          resident_part(gemm, *gemm.scales, DType::UInt64, {tile.column}))
    return *resident;
  if (std::exchange(scales_in_l1_, tile.column) != tile.column) {
    order_pipes(Pipe::Mte1, Pipe::Mte2);  // An earlier multiplication may have had an operand in these bytes.
    order_pipes(Pipe::Fixpipe, Pipe::Mte2);
    load_part(scales_, gemm, *gemm.scales, DType::UInt64, {tile.column});
    order_pipes(Pipe::Mte2, Pipe::Fixpipe);
  }
  return scales_;
}

L0cTile Engine::shape_of(const Gemm& gemm, const Tile& tile) const {
  const int64_t rows = a_.operand.padded(tile.rows);
  const int64_t columns = round_up(b_.operand.padded(tile.columns), kFractalRows);
  LocalView l0c = part_of(whole(TPosition::CO1), {}, gemm.sum_type());
  l0c.bytes = bytes_in(rows * columns, l0c.type).count;
  return {tile, l0c, rows};
}

L0cTile Engine::take_l0c(const Gemm& gemm, const Tile& tile, int64_t buffer, bool wants_unit_flags) {
  L0cTile result = shape_of(gemm, tile);
  result.l0c.offset = whole(TPosition::CO1).bytes / 2 * buffer;
  // Fixpipe clears the unit flags only of the blocks that it reads, so they can be used only if it reads all
  // that Mmad fills.
  const int64_t stored_columns = round_up(tile.columns, std::max(kFractalRows, nz_width(gemm)));
  const bool is_read_whole =
      result.l0c_rows == round_up(tile.rows, kFractalRows) &&
      b_.operand.padded(tile.columns) == round_up(tile.columns, kFractalRows) &&
      (gemm.spec->c.format != CubeFormat::NZ || stored_columns == b_.operand.padded(tile.columns));
  result.has_unit_flags = wants_unit_flags && is_read_whole && gemm.config().enUnitFlag &&
                          !gemm.config().isEnableChannelSplit && core().product.features.unit_flags;
  if (std::exchange(uses_unit_flags_, result.has_unit_flags) != result.has_unit_flags && !results_.empty()) {
    drain(store_pipe(), Pipe::Cube);
  }
  return result;
}

void Engine::compute(const Gemm& gemm, const L0cTile& result, bool accumulates) {
  const Tile& tile = result.tile;
  const bool is_seeded = gemm.bias && !uses_bias_table(gemm) && !accumulates;
  if (is_seeded) seed_by_vector(gemm, result);
  AscendC::MmadParams params;
  // A side that is padded by less than a fractal keeps its exact length, so that the padding is not read. m
  // is at least 2, because Mmad takes an A with m = 1 as a plain vector.
  const auto side = [](int64_t size, int64_t padded) { return padded - size < kFractalRows ? size : padded; };
  params.m = std::max<int64_t>(2, side(tile.rows, result.l0c_rows));
  params.n = side(tile.columns, b_.operand.padded(tile.columns));
  const bool is_small = result.l0c.bytes < kSelfOrderingSums.count;
  const bool is_double_buffered = a_.buffers == 2 && b_.buffers == 2;
  // The vendor's manual does not say whether A or B is loaded first. These orders agree with measured times.
  InputPath& first = gemm.config().doMultiDataLoad ? b_ : a_;
  InputPath& second = gemm.config().doMultiDataLoad ? a_ : b_;
  const auto load_ahead = [&] {
    for (bool has_loaded = true; has_loaded;) {
      has_loaded = false;
      for (L1Cache* cache : {&first.cache, &first.mx_cache, &second.cache, &second.mx_cache, &bias_})
        has_loaded |= cache->load_ahead(step_);
    }
  };

  for (int64_t k_step = 0; k_step < steps_of(gemm); ++k_step, ++step_) {
    core().port.charge_call(scalar_cost_of_step(gemm));
    load_ahead();
    const Block a_block = block_of(gemm, InputName::A, tile, k_step);
    const Block b_block = block_of(gemm, InputName::B, tile, k_step);
    // Measured times show that neither A nor B moves on to L0 before both are in L1.
    const LocalView a_in_l1 = a_.await(a_block);
    const LocalView b_in_l1 = b_.await(b_block);
    // Scales have one load in flight, so the next can start only now that the last has been awaited.
    if (gemm.is_mx()) load_ahead();
    const LocalView a = a_.fetch(a_block, a_in_l1);
    const LocalView b = b_.fetch(b_block, b_in_l1);
    std::optional<LocalView> bias;
    if (k_step == 0 && uses_bias_table(gemm)) bias = fetch_bias(gemm, tile);
    const bool adds_to_sums = k_step > 0 || accumulates || is_seeded;
    if (adds_to_sums) bias.reset();

    order_pipes(Pipe::Mte1, Pipe::Cube);
    if (is_double_buffered) order_pipes(Pipe::Cube, Pipe::Mte1);
    if (adds_to_sums && is_small) barrier(Pipe::Cube);
    params.k = round_up(a_block.k_size, gemm.is_mx() ? kScaleFractalDepth : 1);
    params.cmatrixInitVal = !adds_to_sums && !bias;
    if (result.has_unit_flags) params.unitFlag = k_step + 1 == steps_of(gemm) ? 3 : 2;
    // With cmatrixSource, Mmad reads the bias from the start of the bias table. That form accepts more types
    // than the one with a bias tensor.
    params.cmatrixSource = bias && core().product.features.mmad_reads_bias_table;
    gemm.spec->b.is_sparse ? mmad_sparse(result.l0c, a, b, params)
                           : (gemm.is_mx() ? mmad_mx : mmad)(
                                 result.l0c, a, b, bias && !params.cmatrixSource ? &*bias : nullptr, params);
    if (!is_double_buffered) order_pipes(Pipe::Cube, Pipe::Mte1);
    table_is_in_use_ = bias && is_double_buffered;
  }
}

void Engine::write(const Gemm& gemm, std::span<const L0cTile> results, std::span<Target> targets) {
  const Pipe pipe = store_pipe();
  const bool has_flags = !results.front().has_unit_flags;
  const bool leaves_a_buffer = std::ssize(results) < l0c_buffers_;
  if (has_flags) order_pipes(Pipe::Cube, pipe);
  if (has_flags && leaves_a_buffer) order_pipes(pipe, Pipe::Cube);
  for (const L0cTile& result : results) {
    for (Target& target : targets) {
      pipe == Pipe::Vector ? store_by_vector(gemm, result, target)
                           : store_by_fixpipe(gemm, result, target, fetch_scales(gemm, result.tile));
    }
  }
  if (has_flags && !leaves_a_buffer) order_pipes(pipe, Pipe::Cube);
  results_are_stored_ = true;
}

void Engine::drop_unit_flags() {
  if (results_.empty() || !std::exchange(results_.front().has_unit_flags, false)) return;
  uses_unit_flags_ = false;
  order_pipes(Pipe::Cube, Pipe::Fixpipe);
  clear_unit_flags();
  drain(Pipe::Fixpipe, Pipe::Cube);
}

void Engine::end() {
  if (!results_are_stored_) drop_unit_flags();
}

void Engine::multiply(const void* owner, const Gemm& gemm, std::span<const Tile> tiles, bool accumulates,
                      const std::optional<LocalView>& into) {
  demand_that(!accumulates || into || owner == owner_,
              "Iterate is given enPartialSum, but L0C holds no result of this Matmul");
  if (accumulates || !results_are_stored_) drop_unit_flags();
  prepare(gemm);
  if (accumulates && results_are_stored_) drain(store_pipe(), Pipe::Cube);
  if (!accumulates && !results_are_stored_) barrier(Pipe::Cube);
  if (!accumulates && results_are_stored_) ++l0c_buffer_;
  if (gemm.pairs_tiles() && !results_.empty()) drain(store_pipe(), Pipe::Cube);

  const TileAt tile_at = [&](int64_t index) { return tiles[index]; };
  const bool wants_unit_flags =
      !accumulates && !into && tiles.size() == 1 && gemm.spec->callbacks.store == nullptr;
  begin_pass(gemm, std::ssize(tiles), tile_at);
  std::vector<L0cTile> results;
  for (const Tile& tile : tiles) {
    const int64_t buffer = (l0c_buffer_ + std::ssize(results)) % l0c_buffers_;
    L0cTile& result = results.emplace_back(take_l0c(gemm, tile, buffer, wants_unit_flags));
    if (into) {
      result.l0c.offset = into->offset;
      result.l0c.buffer = into->buffer;
    }
    compute(gemm, result, accumulates);
  }
  end_pass(gemm);
  results_ = std::move(results);
  results_are_stored_ = false;
  owner_ = owner;
}

void Engine::store(const void* owner, const Gemm& gemm, std::span<Target> targets) {
  if (owner != owner_) {
    fail_with_fix(FindingKind::SyncMisuse,
                  "GetTensorC asks for a result that another Matmul has since overwritten in L0C",
                  "fetch each result, and call End, before another Matmul object computes");
  }
  if (gemm.version != version_ && gemm.scales) prepare(gemm);
  if (results_are_stored_ || targets.size() > 1 || targets.front().halving != Halving::None)
    drop_unit_flags();
  barrier(store_pipe());  // The last call may have written the same bytes.
  write(gemm, results_, targets);
}

void Engine::run(const Gemm& gemm, const TileOrder& order, std::span<Target> targets,
                 const std::function<void()>& after_tile) {
  if (!results_are_stored_) drop_unit_flags();
  prepare(gemm);
  if (!results_are_stored_) barrier(Pipe::Cube);
  if (!results_.empty()) barrier(store_pipe());
  owner_ = nullptr;
  const bool fills_l1 = is_in_l1(targets.front());
  if (fills_l1) order_pipes(Pipe::Mte1, Pipe::Fixpipe);
  const bool is_stored_once =
      targets.front().halving == Halving::None && gemm.spec->callbacks.store == nullptr;
  const TileAt tile_at = [&](int64_t index) { return order[index]; };
  begin_pass(gemm, order.size(), tile_at);
  for (int64_t index = 0; index < order.size(); ++index) {
    if (results_are_stored_) ++l0c_buffer_;
    results_ = {
        take_l0c(gemm, order[index], l0c_buffer_ % l0c_buffers_, /*wants_unit_flags=*/is_stored_once)};
    compute(gemm, results_.front(), /*accumulates=*/false);
    write(gemm, results_, targets);
    after_tile();
  }
  end_pass(gemm);
  if (fills_l1) order_pipes(Pipe::Fixpipe, Pipe::Mte1);
}

}  // namespace aicsim::api::mm
