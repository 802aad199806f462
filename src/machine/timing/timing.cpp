#include "machine/timing/timing.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "diag/finding.h"
#include "machine/timing/registers/function_timer.h"

namespace aicsim {
namespace {

// GM moves data in aligned units of `granule` bytes. Returns the bytes of the units that the bursts touch.
Bytes traffic_of(int64_t offset, Bytes burst, Bytes stride, int64_t bursts, int64_t granule) {
  if (bursts == 1) return {round_up(offset + burst.count, granule) - divide(offset, granule) * granule};
  // After `period` bursts, their positions within a granule repeat.
  const int64_t period = granule / std::gcd(stride.count, granule);
  Bytes traffic;
  for (int64_t i = 0; i < std::min(period, bursts); ++i) {
    const int64_t lead = (offset + stride.count * i) % granule;
    traffic += Bytes{round_up(lead + burst.count, granule)} * divide_up(bursts - i, period);
  }
  return traffic;
}

double cycles_per_repeat(const VectorWork& work, const Product& product) {
  const VectorFigures::Rate rate = product.vector.cycles_per_repeat[work.cost];
  return bits_of(work.type) <= 16 ? rate.narrow : rate.wide;
}

Timing timing(const VectorWork& work, const Product& product) {
  const VectorFigures& vector = product.vector;
  const double per_repeat = cycles_per_repeat(work, product);
  return {.occupancy = std::max(vector.least, whole_cycles(per_repeat * static_cast<double>(work.repeats))),
          .latency = vector.latency};
}

Timing timing(const VectorInstruction auto& instr, const Accesses& /*accesses*/, const Surroundings& around) {
  const VectorWork work = instr.work();
  Timing result = timing(work, around.product);
  // UB can serve a fused call's store and its one other source in the same cycle.
  if (around.is_fused) return result;
  const auto pace = static_cast<int32_t>(cycles_per_repeat(work, around.product));
  result.occupancy = std::max(result.occupancy, around.banks.cycles_of(instr, pace));
  return result;
}

// A vector function has finished all its work when it frees the pipe, so it has no latency.
Timing timing(const VectorFunction& function, const Accesses& /*accesses*/, const Surroundings& around) {
  return {.occupancy = time_of_function(*function.tape, around.product).cycles};
}

// The size of a copy, in the terms that decide its time.
struct Move {
  Bytes size;
  int64_t bursts = 1;  // Only the bursts in GM count.
  Bytes gm_traffic;
};

// `size` is the bytes that arrive on chip or leave it. The traffic in GM may be more, being whole granules.
Move move_of(const Accesses& accesses, Bytes size, const Product& product) {
  Move move{.size = size, .bursts = 0};
  for (const Access& access : accesses) {
    if (access.start.space != Space::Gm) continue;
    move.bursts += access.count;
    move.gm_traffic += traffic_of(access.start.offset, access.length, access.stride, access.count,
                                  product.memory.gm_granule.count);
  }
  return move;
}

// A copy takes the time of its bytes, but at least the path's minimum, and at least a fixed time per burst.
Timing over(const TransferFigures& path, const Move& move) {
  const Bytes moved = std::max(move.size, move.gm_traffic);
  return {.occupancy = std::max({path.least, path.per_burst * move.bursts,
                                 whole_cycles(static_cast<double>(moved.count) / path.bytes_per_cycle)}),
          .latency = path.latency,
          .gm_traffic = move.gm_traffic};
}

// The figures of the path between two memories. The cube's paths to and from GM have the same minimum times
// as UB's, but rates and latencies of their own.
TransferFigures path_between(Space from, Space to, const Product& product) {
  TransferFigures path = from == Space::Gm ? product.gm_read : product.gm_write;
  const std::optional<Route> route = route_between(from, to);
  if (!route) return path;
  if (from != Space::Gm && to != Space::Gm) path = {.least = {1}};
  if (!product.routes[*route].exists()) {
    throw Fault(FindingKind::NotOnProduct, "{} has no path from {} to {}", product.name, name_of(from),
                name_of(to));
  }
  path.bytes_per_cycle = product.routes[*route].bytes_per_cycle;
  path.latency = product.routes[*route].latency;
  return path;
}

// Times a copy between two memories. On a product with no path from UB to L1, such a copy goes by way of GM.
Timing between(Space from, Space to, const Move& move, const Product& product) {
  if (route_between(from, to) != Route::UbToL1 || product.routes[Route::UbToL1].exists()) {
    return over(path_between(from, to, product), move);
  }
  const Timing out = over(product.gm_write, move);
  const Timing back = over(path_between(Space::Gm, Space::L1, product), move);
  return {out.occupancy, out.latency + back.occupancy + back.latency, move.size * 2};
}

[[gnu::flatten]] Timing timing(const Transfer& transfer, const Accesses& accesses,
                               const Surroundings& around) {
  const Product& product = around.product;
  if (transfer.pipe() == Pipe::Vector) {
    const int64_t repeats = transfer.bursts * divide_up(transfer.burst.count, kRepeatBytes);
    return timing(VectorWork{VectorCost::Simple, DType::Half, repeats, kNoStreams}, product);
  }
  const Space to = transfer.dst.space;
  if (transfer.is_fill()) {
    // A fill writes at the rate of the usual path into its memory. Its latency is that of a move on chip.
    TransferFigures path = path_between(to == Space::L1 ? Space::Gm : Space::L1, to, product);
    path.latency = product.routes[Route::L1ToL0a].latency;
    return over(path, {.size = transfer.padding.right * transfer.bursts});
  }
  return between(transfer.src.space, to, move_of(accesses, transfer.burst * transfer.bursts, product),
                 product);
}

Timing timing(const NdToNz& copy, const Accesses& accesses, const Surroundings& around) {
  const Product& product = around.product;
  const double slowdown = around.shares_l1 ? product.cube.shared_l1_write_slowdown : 1;
  const Bytes size = blocks(copy.matrices.count * copy.rows.count * copy.column_blocks());
  const Move move = move_of(accesses, size, product);
  Timing result = between(copy.src.space, copy.dst.space, move, product);
  const double cutting = static_cast<double>(size.count) / product.cube.nd_to_nz_bytes_per_cycle;
  const double rows = static_cast<double>(move.bursts) * product.cube.nd_to_nz_row_cycles;
  result.occupancy = std::max(result.occupancy, whole_cycles(std::max(cutting * slowdown, rows)));
  result.cuts_fractals = copy.src.space == Space::Gm && copy.dst.space == Space::L1;
  return result;
}

Timing timing(const NdCopy& copy, const Accesses& accesses, const Surroundings& around) {
  return between(Space::Gm, Space::Ub, move_of(accesses, copy.stored(), around.product), around.product);
}

Timing timing(const LoadFractals& load, const Accesses& accesses, const Surroundings& around) {
  const Product& product = around.product;
  TransferFigures path = path_between(load.src.space, load.dst.space, product);
  const RouteFigures& own = product.routes[Route::L1ToL0bTransposing];
  if (load.transposition == Transposition::Dedicated && load.dst.space == Space::L0b && own.exists()) {
    path.bytes_per_cycle = own.bytes_per_cycle;
    path.latency = own.latency;
  }
  return over(path, move_of(accesses, fractals(load.fractal_count()), product));
}

// Each fractal of an im2col load takes extra cycles when the filter's stride is above 1, or when the
// fractal's 16 positions of the filter lie on several lines of the feature map.
Timing timing(const LoadWindows& load, const Accesses& /*accesses*/, const Surroundings& around) {
  const Product& product = around.product;
  const int64_t most_extra = product.cube.im2col_most_extra.count;
  const int64_t count = load.fractals_down() * load.fractals_across();
  const int64_t stride = load.across.stride;
  const int64_t lines =
      std::min(load.down.places(), divide_up(kFractalRows, std::max<int64_t>(load.across.places(), 1)));
  const int64_t extra = std::has_single_bit(static_cast<uint64_t>(stride))
                            ? 2 * (stride - 1) + (lines > 1 ? lines : 0)
                            : most_extra;
  Timing result = between(Space::L1, load.dst.space, {.size = fractals(count)}, product);
  result.occupancy += Cycles{std::min(extra, most_extra)} * count;
  return result;
}

Timing timing(const CubeMultiply& instr, const Accesses& /*accesses*/, const Surroundings& around) {
  const Product& product = around.product;
  const int64_t macs = instr.tiles_down() * kFractalRows * instr.tiles_across() * kFractalRows *
                       instr.k_blocks() * fractal_columns(bits_of(instr.a_type));
  return {.occupancy =
              product.cube.head + Cycles{divide_up(macs, macs_per_cycle(instr, product.cube.macs_per_cycle))},
          .latency = product.cube.latency};
}

Timing timing(const CubeStore& store, const Accesses& accesses, const Surroundings& around) {
  const Product& product = around.product;
  // With `halving`, a store writes half of the matrix to each vector core at once. A column-major store whose
  // source rows are not adjacent reads them more slowly.
  const bool skips_rows = store.group == 1 && store.rows.src > Bytes{kFractalRows * bytes_of(store.from)};
  const int64_t elements = store.matrices.count * store.rows.count * round_up(store.columns, kFractalRows) *
                           (skips_rows ? product.cube.skipping_store_slowdown : 1) /
                           (store.halving == Halving::None ? 1 : 2);
  Timing result = between(store.src.space, store.dst.space,
                          move_of(accesses, {elements * bytes_of(store.to)}, product), product);
  result.occupancy =
      std::max(result.occupancy, Cycles{divide_up(elements, product.cube.store_elements_per_cycle)});
  return result;
}

Timing timing(const TilingLoad& load, const Accesses& accesses, const Surroundings& around) {
  return between(Space::Gm, Space::Ub, move_of(accesses, load.size, around.product), around.product);
}

// The SIMT unit times a thread block as its threads run.
Timing timing(const ThreadBlock& /*block*/, const Accesses& /*accesses*/, const Surroundings& /*around*/) {
  return {};
}

// No figure is public for an uncached access, so it takes as long as a miss in the data cache.
Timing timing(const UncachedAccess& /*access*/, const Accesses& /*accesses*/, const Surroundings& around) {
  return {.occupancy = std::max(around.product.scalar.cache_miss, Cycles{1})};
}

// An instruction that only synchronises, spoils scratch bytes or clears unit flags takes its pipe one cycle.
template <class T>
requires OnlyOrders<T> || std::same_as<T, Spoil> || std::same_as<T, ClearUnitFlags> Timing
timing(const T& /*instr*/, const Accesses& /*accesses*/, const Surroundings& /*around*/) {
  return {};
}

Timing timing(const Barrier& barrier, const Accesses& /*accesses*/, const Surroundings& around) {
  return barrier.only ? Timing{} : Timing{.occupancy = around.product.sync.full_barrier};
}

}  // namespace

int macs_per_cycle(const CubeMultiply& instr, const CubeFigures::Rates& rates) {
  switch (bits_of(instr.a_type)) {
    case 4: return rates.b4;
    case 8: return rates.b8;
    case 16: return rates.b16;
    default: return instr.hf32.mantissa_bits > 0 ? rates.hf32 : rates.b32;
  }
}

Timing timing_of(const Instr& instr, const Accesses& accesses, const Surroundings& around) {
  Timing result = std::visit([&](const auto& each) { return timing(each, accesses, around); }, instr);
  if (around.shares_l1 && pipe_of(instr) == Pipe::Mte1 && !accesses.empty()) {
    result.occupancy = whole_cycles(static_cast<double>(result.occupancy.count) *
                                    around.product.cube.shared_l1_read_slowdown);
  }
  return result;
}

}  // namespace aicsim
