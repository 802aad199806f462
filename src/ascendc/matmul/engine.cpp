#include "ascendc/matmul/engine.h"

#include <algorithm>
#include <utility>

#include "aicsim/tpipe.h"
#include "ascendc/checks.h"
#include "ascendc/cube.h"
#include "ascendc/events.h"
#include "ascendc/unit_flags.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

using AscendC::TPosition;

// An Mmad with fewer sums than this, ten fractals of floats, can overtake the one that it adds to.
constexpr Bytes kSelfOrderingSums{10 * 1024};

// The Mmads of one tile.
int64_t steps_of(const Job& job) {
  return job.config().isPartialOutput ? 1 : job.k_steps() * job.batch.summed;
}

// Under enableKdimReorderLoad, neighbouring AI Cores start at different loads along K.
int64_t first_k_step(const Job& job, const Tile& tile) {
  if (job.config().isPartialOutput) return tile.k_step;
  if (!job.config().enableKdimReorderLoad || !job.loads_steps()) return 0;
  const int64_t load = std::max(job.tiling.stepKa, job.tiling.stepKb);
  return core().role.block % divide_up(job.k_steps(), load) * load;
}

Block block_of(const Job& job, InputName name, const Tile& tile, int64_t step) {
  const int64_t k = (first_k_step(job, tile) + step) % job.k_steps() * job.tiling.baseK;
  const int64_t depth = std::min<int64_t>(job.tiling.baseK, job.tiling.singleCoreK - k);
  const Batch& batch = job.batch;
  const int64_t product = tile.matrix * batch.summed + step / job.k_steps();
  if (name == InputName::A) return {tile.row, k, tile.rows, depth, product * batch.a / batch.products()};
  const int64_t thinning = job.what->b.is_sparse ? 2 : 1;
  return {tile.column, k / thinning, tile.columns, depth / thinning, product * batch.b / batch.products()};
}

Chunk bias_of(const Job& job, const Tile& tile) {
  return {.outer = tile.column, .matrix = job.config().isBiasBatch ? tile.matrix : 0};
}

Tile largest_tile(const Job& job) {
  return {.rows = std::min(job.tiling.baseM, job.tiling.singleCoreM),
          .columns = std::min(job.tiling.baseN, job.tiling.singleCoreN)};
}

Cycles scalar_cost_of_step(const Job& job) {
  const MatmulFigures& figures = core().product.matmul;
  if (job.what->constants.baseM != 0) return figures.constant_step;
  return job.loads_steps() ? figures.mdl_step : figures.norm_step;
}

bool uses_bias_table(const Job& job) { return job.bias && store_pipe() == Pipe::Fixpipe; }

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

// Makes `to` wait for `from`. The flag the other way keeps this one from being set twice.
void settle(Pipe from, Pipe to) {
  order_pipes(to, from);
  order_pipes(from, to);
}

// Where a part starts in a row such as the bias. A batch has a row for each C.
Bytes offset_in(const Job& job, const Input& row, DType type, Chunk part) {
  return bytes_in(part.matrix * (row.is_whole ? job.tiling.N : job.tiling.singleCoreN) + part.outer, type);
}

// Empty unless the kernel put the row in L1.
std::optional<LocalView> resident_part(const Job& job, const Input& row, DType type, Chunk part) {
  const auto* l1 = std::get_if<LocalView>(&row.tensor);
  return l1 != nullptr ? std::optional(part_of(*l1, offset_in(job, row, type, part), type)) : std::nullopt;
}

void load_part(const LocalView& l1, const Job& job, const Input& row, DType type, Chunk part) {
  const int64_t columns = std::min<int64_t>(job.tiling.baseN, job.tiling.singleCoreN - part.outer);
  load_row(l1, part_of(std::get<GlobalView>(row.tensor), offset_in(job, row, type, part), type),
           bytes_in(columns, type));
}

bool is_in_l1(const Target& target) {
  const auto* local = std::get_if<LocalView>(&target.tensor);
  return local != nullptr && space_of(local->position) == Space::L1;
}

void set_hf32(const Job& job, bool enable) {
  if (!job.hf32_rounding) return;
  AscendC::SetHF32Mode(enable);
  if (enable) AscendC::SetHF32TransMode(*job.hf32_rounding == 1);
}

}  // namespace

void Engine::prepare(const Job& job) {
  if (job.serial == serial_) return;
  const bool takes_offer = is_offered_ && job.serial % 2 != serial_ % 2;  // it is the other vector core's
  const Operand a = std::exchange(a_.operand, Operand(job, InputName::A));
  const Operand b = std::exchange(b_.operand, Operand(job, InputName::B));
  const bool keeps_a = takes_offer && job.what->a.is_shared && a.loads_same_as(a_.operand);
  const bool keeps_b = takes_offer && job.what->b.is_shared && b.loads_same_as(b_.operand);
  is_offered_ = job.config().doIBShareNorm && !keeps_a && !keeps_b;
  serial_ = job.serial;
  lay_out_l1(job, keeps_a, keeps_b);
  lay_out_l0(job);
}

void Engine::lay_out_l1(const Job& job, bool keeps_a, bool keeps_b) {
  if (std::exchange(scales_in_l1_, std::nullopt)) {
    order_pipes(Pipe::Fixpipe, Pipe::Mte2);
    order_pipes(Pipe::Mte2, Pipe::Fixpipe);
  }
  LocalView memory = pop_stack_buffer(TPosition::A1);
  tscm_ = std::max(tscm_, job.tscm);
  memory.bytes = std::max<int64_t>(memory.bytes - tscm_.count, 0);
  const int64_t columns = round_up(job.tiling.baseN, kFractalRows);
  const bool loads_bias = uses_bias_table(job) && std::holds_alternative<GlobalView>(job.bias->tensor);
  const Bytes bias = bytes_in(loads_bias ? columns : 0, job.what->bias.type);
  const Bytes scales = bytes_in(job.scales && store_pipe() == Pipe::Fixpipe ? columns : 0, DType::UInt64);
  const Bytes wanted = a_.operand.slot_size() * a_.operand.wanted_slots() +
                       b_.operand.slot_size() * b_.operand.wanted_slots() + bias + scales;
  Bytes used;
  const auto rest = [&] { return part_of(memory, std::min(used, Bytes{memory.bytes}), DType::UInt8); };
  for (Side* side : {&a_, &b_}) {
    const Operand& operand = side->operand;
    used +=
        side->cache.lay_out(rest(), wanted.count <= memory.bytes ? operand.wanted_slots() : operand.slots(),
                            operand.slot_size(), side == &a_ ? keeps_a : keeps_b);
  }
  used += bias_.lay_out(rest(), loads_bias ? 1 : 0, bias);
  scales_ = part_of(rest(), {}, DType::UInt64);
  require_room(memory, used + scales, "depthA1 or depthB1");
}

void Engine::lay_out_l0(const Job& job) {
  const Tile tile = largest_tile(job);
  if (a_.buffers != job.tiling.dbL0A || b_.buffers != job.tiling.dbL0B) {
    if (!results_.empty()) settle(Pipe::Cube, Pipe::Mte1);
    a_.buffers = job.tiling.dbL0A;
    b_.buffers = job.tiling.dbL0B;
  }
  a_.l0 = whole(TPosition::A2);
  b_.l0 = whole(TPosition::B2);
  a_.loaded = b_.loaded = std::nullopt;
  bias_in_table_.reset();
  const int64_t depth = std::min(job.tiling.baseK, job.tiling.singleCoreK);
  require_room(a_.l0, a_.operand.size_in_l0({0, 0, tile.rows, depth}) * a_.buffers, "baseM, baseK or dbL0A");
  require_room(
      b_.l0,
      b_.operand.size_in_l0({0, 0, tile.columns, job.what->b.is_sparse ? depth / 2 : depth}) * b_.buffers,
      "baseN, baseK or dbL0B");
  const int64_t l0c_buffers = job.pairs_tiles() ? 2 : job.tiling.dbL0C;
  require_room(whole(TPosition::CO1), Bytes{shape_of(job, tile).l0c.bytes} * l0c_buffers,
               "baseM, baseN or dbL0C");
  if (uses_bias_table(job))
    require_room(whole(TPosition::C2), bytes_in(tile.columns, job.sum_type()), "baseN");
  if (std::exchange(l0c_buffers_, l0c_buffers) != l0c_buffers && !results_.empty())
    settle(store_pipe(), Pipe::Cube);
}

void Engine::begin_pass(const Job& job, int64_t tiles, const TileAt& tile_at) {
  const int64_t depth = steps_of(job);
  // The bias takes one event id, and the kernel keeps one.
  const int in_flight = std::max(1, (core().product.sync.flag_ids - 2) / 2);
  for (const InputName name : {InputName::A, InputName::B}) {
    Side& side = name == InputName::A ? a_ : b_;
    side.cache.begin(
        {tiles * depth,
         [&, name, depth](int64_t step) {
           return side.operand.chunk_of(block_of(job, name, tile_at(step / depth), step % depth));
         },
         [&](const LocalView& slot, Chunk chunk) { side.operand.load_chunk(job, slot, chunk); }, in_flight});
  }
  bias_.begin({tiles * depth,
               [&, depth](int64_t step) {
                 return step % depth == 0 ? std::optional(bias_of(job, tile_at(step / depth))) : std::nullopt;
               },
               [&](const LocalView& slot, Chunk chunk) {
                 load_part(slot, job, *job.bias, job.what->bias.type, chunk);
               }});
  step_ = 0;
  set_hf32(job, true);
}

void Engine::end_pass(const Job& job) {
  set_hf32(job, false);
  for (L1Cache* cache : {&a_.cache, &b_.cache, &bias_}) cache->end();
}

LocalView Engine::Side::await(const Block& block) {
  const std::optional<LocalView> resident = operand.resident(block.matrix);
  return resident ? *resident : cache.await(operand.chunk_of(block));
}

LocalView Engine::Side::fetch(const Block& block, const LocalView& slot) {
  const bool is_new = std::exchange(loaded, block) != block;
  buffer = (buffer + (is_new ? 1 : 0)) % buffers;
  const LocalView place = part_of(l0, Bytes{l0.bytes / 2 * buffer}, operand.type());
  if (is_new) operand.load_block(place, slot, block);
  return place;
}

LocalView Engine::fetch_bias(const Job& job, const Tile& tile) {
  const DType type = job.what->bias.type;
  const Chunk part = bias_of(job, tile);
  const std::optional<LocalView> resident = resident_part(job, job.bias.value(), type, part);
  const LocalView l1 = resident ? *resident : part_of(bias_.await(part), {}, type);
  const LocalView table = part_of(whole(TPosition::C2), {}, job.sum_type());
  if (std::exchange(bias_in_table_, part) != part) {
    if (table_is_in_use_) settle(Pipe::Cube, Pipe::Mte1);
    copy_to_table(table, l1, round_up(tile.columns, fractal_columns(bits_of(type))));
  }
  return table;
}

LocalView Engine::fetch_scales(const Job& job, const Tile& tile) {
  if (!job.scales) return {};
  if (const std::optional<LocalView> resident = resident_part(job, *job.scales, DType::UInt64, {tile.column}))
    return *resident;
  if (std::exchange(scales_in_l1_, tile.column) != tile.column) {
    order_pipes(Pipe::Mte1, Pipe::Mte2);  // an earlier job may have had an operand there
    order_pipes(Pipe::Fixpipe, Pipe::Mte2);
    load_part(scales_, job, *job.scales, DType::UInt64, {tile.column});
    order_pipes(Pipe::Mte2, Pipe::Fixpipe);
  }
  return scales_;
}

Result Engine::shape_of(const Job& job, const Tile& tile) const {
  const int64_t rows = a_.operand.padded(tile.rows);
  const int64_t columns = round_up(b_.operand.padded(tile.columns), kFractalRows);
  LocalView l0c = part_of(whole(TPosition::CO1), {}, job.sum_type());
  l0c.bytes = bytes_in(rows * columns, l0c.type).count;
  return {tile, l0c, rows};
}

Result Engine::take_l0c(const Job& job, const Tile& tile, int64_t buffer, bool wants_unit_flags) {
  Result result = shape_of(job, tile);
  result.l0c.offset = whole(TPosition::CO1).bytes / 2 * buffer;
  // Fixpipe hands back only the blocks that it reads, which must be all that Mmad filled.
  const int64_t stored_columns = round_up(tile.columns, std::max(kFractalRows, nz_width(job)));
  const bool is_read_whole =
      result.l0c_rows == round_up(tile.rows, kFractalRows) &&
      b_.operand.padded(tile.columns) == round_up(tile.columns, kFractalRows) &&
      (job.what->c.format != CubeFormat::NZ || stored_columns == b_.operand.padded(tile.columns));
  result.has_unit_flags = wants_unit_flags && is_read_whole && job.config().enUnitFlag &&
                          !job.config().isEnableChannelSplit && core().product.apis.has("Mmad.unitFlag");
  if (std::exchange(uses_unit_flags_, result.has_unit_flags) != result.has_unit_flags && !results_.empty()) {
    settle(store_pipe(), Pipe::Cube);
  }
  return result;
}

void Engine::compute(const Job& job, const Result& result, bool accumulates) {
  const Tile& tile = result.tile;
  const bool is_seeded = job.bias && !uses_bias_table(job) && !accumulates;
  if (is_seeded) seed_by_vector(job, result);
  AscendC::MmadParams params;
  // Sides within a fractal stay exact, so that padding is not read. But an m of one would mean a plain
  // vector.
  const auto side = [](int64_t size, int64_t padded) { return padded - size < kFractalRows ? size : padded; };
  params.m = std::max<int64_t>(2, side(tile.rows, result.l0c_rows));
  params.n = side(tile.columns, b_.operand.padded(tile.columns));
  const bool is_small = result.l0c.bytes < kSelfOrderingSums.count;
  const bool is_double_buffered = a_.buffers == 2 && b_.buffers == 2;
  // The manual gives no order. These are the ones that measured times agree with.
  const auto in_load_order = job.config().doMultiDataLoad ? std::array{&b_.cache, &a_.cache, &bias_}
                                                          : std::array{&a_.cache, &b_.cache, &bias_};

  for (int64_t k_step = 0; k_step < steps_of(job); ++k_step, ++step_) {
    core().port.charge(scalar_cost_of_step(job));
    for (bool has_loaded = true; has_loaded;) {
      has_loaded = false;
      for (L1Cache* cache : in_load_order) has_loaded |= cache->load_ahead(step_);
    }
    const Block a_block = block_of(job, InputName::A, tile, k_step);
    const Block b_block = block_of(job, InputName::B, tile, k_step);
    // Measured times show that neither goes on to L0 before both are in L1.
    const LocalView a_in_l1 = a_.await(a_block);
    const LocalView b_in_l1 = b_.await(b_block);
    const LocalView a = a_.fetch(a_block, a_in_l1);
    const LocalView b = b_.fetch(b_block, b_in_l1);
    std::optional<LocalView> bias;
    if (k_step == 0 && uses_bias_table(job)) bias = fetch_bias(job, tile);
    const bool adds_to_sums = k_step > 0 || accumulates || is_seeded;
    if (adds_to_sums) bias.reset();

    order_pipes(Pipe::Mte1, Pipe::Cube);
    if (is_double_buffered) order_pipes(Pipe::Cube, Pipe::Mte1);
    if (adds_to_sums && is_small) barrier(Pipe::Cube);
    params.k = a_block.k_size;
    params.cmatrixInitVal = !adds_to_sums && !bias;
    if (result.has_unit_flags) params.unitFlag = k_step + 1 == steps_of(job) ? 3 : 2;
    // The form that takes no bias tensor reads the start of the table, and suits more types.
    params.cmatrixSource = bias && core().product.apis.has("Mmad.cmatrixSource");
    job.what->b.is_sparse ? mmad_sparse(result.l0c, a, b, params)
                          : mmad(result.l0c, a, b, bias && !params.cmatrixSource ? &*bias : nullptr, params);
    if (!is_double_buffered) order_pipes(Pipe::Cube, Pipe::Mte1);
    table_is_in_use_ = bias && is_double_buffered;
  }
}

void Engine::write(const Job& job, std::span<const Result> results, std::span<Target> targets) {
  const Pipe pipe = store_pipe();
  const bool has_flags = !results.front().has_unit_flags;
  const bool leaves_a_buffer = std::ssize(results) < l0c_buffers_;
  if (has_flags) order_pipes(Pipe::Cube, pipe);
  if (has_flags && leaves_a_buffer) order_pipes(pipe, Pipe::Cube);
  for (const Result& result : results) {
    for (Target& target : targets) {
      pipe == Pipe::Vector ? store_by_vector(job, result, target)
                           : store_by_fixpipe(job, result, target, fetch_scales(job, result.tile));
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
  settle(Pipe::Fixpipe, Pipe::Cube);
}

void Engine::end() {
  if (!results_are_stored_) drop_unit_flags();
}

void Engine::multiply(const void* owner, const Job& job, std::span<const Tile> tiles, bool accumulates,
                      const std::optional<LocalView>& into) {
  if (accumulates && !into && owner != owner_) {
    fail(FindingKind::InvalidArgument,
         "Iterate is given enPartialSum, but L0C holds no result of this Matmul");
  }
  if (accumulates || !results_are_stored_) drop_unit_flags();
  prepare(job);
  if (accumulates && results_are_stored_) settle(store_pipe(), Pipe::Cube);
  if (!accumulates && !results_are_stored_) barrier(Pipe::Cube);
  if (!accumulates && results_are_stored_) ++l0c_buffer_;
  if (job.pairs_tiles() && !results_.empty()) settle(store_pipe(), Pipe::Cube);

  const TileAt tile_at = [&](int64_t index) { return tiles[index]; };
  const bool wants_unit_flags =
      !accumulates && !into && tiles.size() == 1 && job.what->callbacks.store == nullptr;
  begin_pass(job, std::ssize(tiles), tile_at);
  std::vector<Result> results;
  for (const Tile& tile : tiles) {
    const int64_t buffer = (l0c_buffer_ + std::ssize(results)) % l0c_buffers_;
    Result& result = results.emplace_back(take_l0c(job, tile, buffer, wants_unit_flags));
    if (into) {
      result.l0c.offset = into->offset;
      result.l0c.buffer = into->buffer;
    }
    compute(job, result, accumulates);
  }
  end_pass(job);
  results_ = std::move(results);
  results_are_stored_ = false;
  owner_ = owner;
}

void Engine::store(const void* owner, const Job& job, std::span<Target> targets) {
  if (owner != owner_) {
    fail_with_fix(FindingKind::SyncMisuse,
                  "GetTensorC asks for a result that another Matmul has since overwritten in L0C",
                  "fetch each result, and call End, before another Matmul object computes");
  }
  if (job.serial != serial_ && job.scales) prepare(job);
  if (results_are_stored_ || targets.size() > 1 || targets.front().halving != Halving::None)
    drop_unit_flags();
  barrier(store_pipe());  // the last call may have written the same bytes
  write(job, results_, targets);
}

void Engine::run(const Job& job, const TileOrder& order, std::span<Target> targets,
                 const std::function<void()>& after_tile) {
  if (!results_are_stored_) drop_unit_flags();
  prepare(job);
  if (!results_are_stored_) barrier(Pipe::Cube);
  if (!results_.empty()) barrier(store_pipe());
  owner_ = nullptr;
  const bool fills_l1 = is_in_l1(targets.front());
  if (fills_l1) order_pipes(Pipe::Mte1, Pipe::Fixpipe);
  const bool is_stored_once =
      targets.front().halving == Halving::None && job.what->callbacks.store == nullptr;
  const TileAt tile_at = [&](int64_t index) { return order[index]; };
  begin_pass(job, order.size(), tile_at);
  for (int64_t index = 0; index < order.size(); ++index) {
    if (results_are_stored_) ++l0c_buffer_;
    results_ = {take_l0c(job, order[index], l0c_buffer_ % l0c_buffers_, /*wants_unit_flags=*/is_stored_once)};
    compute(job, results_.front(), /*accumulates=*/false);
    write(job, results_, targets);
    after_tile();
  }
  end_pass(job);
  if (fills_l1) order_pipes(Pipe::Fixpipe, Pipe::Mte1);
}

}  // namespace aicsim::api::mm
