// Finds the fastest tiling of one core's part (its "share"): the "base block" (the baseM x baseN x baseK of
// one Mmad), the order of C's tiles, and what L1 holds.
#include <algorithm>
#include <vector>

#include "ascendc/matmul/tiling/search.h"
#include "isa/cube_load.h"

namespace aicsim::api::cube_tiling {
namespace {

constexpr int64_t kSumBytes = 4;  // The size of an element of L0C or of the bias table.
// A load of more base blocks than this gains nothing, and the cube starts later.
constexpr int64_t kLongestStep = 8;
// Traffic that the cube's work hides still takes bandwidth from other cores, so this fraction of it counts.
constexpr double kTrafficWeight = 0.25;
// A kernel that takes tiles into UB needs a second buffer there for its own results. A tile that leaves no
// room for that counts as this many times slower, so it is chosen only if the program fixed it.
constexpr double kCrowdedUbFactor = 100;

double real(int64_t value) { return static_cast<double>(value); }

// Returns the lengths to try for a side of the base block, longest first: the whole side, then the unit times
// powers of two.
std::vector<int64_t> lengths_to_try(const Lengths& allowed, int64_t side) {
  if (allowed.fixed) return {allowed.least};
  const int64_t whole = std::clamp(round_up(side, allowed.unit), allowed.least, allowed.most);
  std::vector<int64_t> lengths{allowed.least};
  for (int64_t length = allowed.unit; length < whole; length *= 2) {
    if (length > allowed.least) lengths.push_back(length);
  }
  if (whole > allowed.least) lengths.push_back(whole);
  std::ranges::reverse(lengths);
  return lengths;
}

// The vendor's manual lets a base block be longer than its core's share only to complete a fractal.
bool overhangs(const Lengths& base, int64_t side) { return base.least > round_up(side, base.unit); }

int64_t ub_tiles(const Problem& problem) {
  return (problem.c_in_ub ? 1 : 0) + (problem.c_through_ub ? 1 : 0);
}

// The part of A or B that one core multiplies.
struct InputShare {
  const Input& input;
  int64_t side;  // The share's length along M or N. `base` is the base block's length on that axis.
  int64_t base;
  int64_t k;
  int64_t base_k;

  [[nodiscard]] int64_t tiles() const { return divide_up(side, base); }
  [[nodiscard]] int64_t steps() const { return divide_up(k, base_k); }
  [[nodiscard]] int64_t block_bytes() const { return input.bytes(base, base_k); }
  [[nodiscard]] double share_bytes() const {
    return real(round_up(side, input.side_unit)) * real(k * input.bits) / 8;
  }
  // The result is capped at INT32_MAX, far beyond any L1, so that sums cannot overflow.
  [[nodiscard]] int64_t l1_bytes(const L1Part& part) const {
    const double loads = real(block_bytes()) * real(part.depth());
    const auto held = [&](bool is_whole) { return std::max(loads, is_whole ? share_bytes() : 0); };
    const double scales =
        input.is_mx ? held(input.scales == ScaleLayout::InTscm) * 8 / real(input.bits * kElementsPerScale)
                    : 0;
    return static_cast<int64_t>(std::min(held(input.in_l1) + scales, real(INT32_MAX)));
  }
};

// Returns the bytes that one base block takes in each memory, with single buffers.
PerSpace<Bytes> least_needs(const Problem& problem, const Sides& share, const Sides& base) {
  const InputShare a{problem.a, share.m, base.m, share.k, base.k};
  const InputShare b{problem.b, share.n, base.n, share.k, base.k};
  const auto if_present = [&](Space space, int64_t bytes) {
    return Bytes{problem.product.memory.size[space].count > 0 ? bytes : 0};
  };
  PerSpace<Bytes> needs;
  needs[Space::L0a] = {a.block_bytes()};
  needs[Space::L0b] = {b.block_bytes()};
  needs[Space::L0c] = {base.m * base.n * kSumBytes * (problem.outer_product ? 2 : 1)};
  needs[Space::L1] = {a.l1_bytes({}) + b.l1_bytes({}) + base.n * (problem.bias_bytes + problem.scale_bytes)};
  needs[Space::Ub] = {base.m * base.n * problem.c_bytes * ub_tiles(problem)};
  needs[Space::BiasTable] = if_present(Space::BiasTable, problem.bias_bytes > 0 ? base.n * kSumBytes : 0);
  needs[Space::FixpipeBuffer] = if_present(Space::FixpipeBuffer, base.n * problem.scale_bytes);
  return needs;
}

std::optional<Space> overfilled(const Problem& problem, const PerSpace<Bytes>& needs) {
  for (const Space space : kOnChipSpaces) {
    if (needs[space] > problem.room[space]) return space;
  }
  return std::nullopt;
}

// One way to keep an input in L1, and the cycles that its loads then take.
struct L1Option {
  L1Part part;
  int64_t bytes = 0;
  int64_t loads_along_k = 1;
  double cycles = 0;
  double exposed = 0;  // The part of `cycles` during which the cube waits.
};

// Tiles advance along the "inner" input: along A if the order is M first. A strip of the other input (one
// tile wide, and all of K long) serves a whole row or column of tiles, if L1 holds all of it. The inner input
// is loaded again for each strip, unless L1 holds all of it.
std::vector<L1Part> parts_to_try(const Problem& problem, const InputShare& input_share, bool is_inner) {
  const int64_t steps = input_share.steps();
  if (problem.three_by_three) {
    if (steps > 3 || (is_inner && input_share.tiles() > 3)) return {};
    if (is_inner) return {{input_share.tiles(), steps, 1}};
    return {{1, steps, 2}, {1, steps, 1}};
  }
  if (problem.outer_product && !is_inner) {
    const int64_t pair = std::min<int64_t>(2, input_share.tiles());
    return {{pair, steps, 1}, {pair, steps, 2}};
  }
  if (input_share.input.in_l1) return {{1, steps, 1}};
  std::vector<L1Part> parts{{1, 1, 1}, {1, steps, 1}, {1, steps, 2}};
  for (int64_t step_k = 1; step_k < steps && step_k <= kLongestStep; step_k *= 2)
    parts.push_back({1, step_k, 2});
  // The vendor's Matmul regroups tiles by stepM and stepN, so those stay 1 if the program fixed the order and
  // may rely on it.
  if (is_inner && !problem.order && input_share.tiles() > 1) parts.push_back({input_share.tiles(), steps, 1});
  return parts;
}

class CoreSearch {
 public:
  CoreSearch(const Problem& problem, const Sides& share, int64_t cores) : problem_(problem), share_(share) {
    const Product& product = problem.product;
    const int64_t cubes =
        problem.called_by_vector_cores ? divide_up(cores, product.cores.vectors_per_ai_core) : cores;
    // Data that is read more than once comes from L2, so the faster of L2 and HBM sets the bandwidth.
    const double shared =
        std::max(product.memory.l2_gigabytes_per_second, product.memory.gm_gigabytes_per_second);
    load_rate_ = std::min(rate(Route::GmToL1), product.bytes_per_cycle(shared) / real(cubes));
  }

  std::optional<CoreTiling> run() && {
    const PerAxis<Lengths>& base = problem_.base;
    if (overhangs(base.m, share_.m) || overhangs(base.n, share_.n)) return std::nullopt;
    const std::vector<int64_t> ms = lengths_to_try(base.m, share_.m);
    const std::vector<int64_t> ks = lengths_to_try(base.k, share_.k);
    // Ties go to the first candidate, so this order favours a long baseN, which gives B and C long rows.
    for (const int64_t n : lengths_to_try(base.n, share_.n)) {
      for (const int64_t m : ms) {
        for (const int64_t k : ks) {
          if (try_base({m, n, k})) break;
        }
      }
    }
    return best_;
  }

 private:
  [[nodiscard]] double rate(Route route) const {
    return std::max(problem_.product.routes[route].bytes_per_cycle, 1.0);
  }

  // Tries one base block. It returns true if every input buffer can be doubled, since a shorter baseK then
  // has nothing to add.
  bool try_base(const Sides& base) {
    const PerSpace<Bytes> needs = least_needs(problem_, share_, base);
    if (overfilled(problem_, needs)) return false;
    const auto buffers = [&](Space space) { return needs[space] * 2 <= problem_.room[space] ? 2 : 1; };
    CoreTiling tiling{.base = base,
                      .l0a_buffers = buffers(Space::L0a),
                      .l0b_buffers = buffers(Space::L0b),
                      .l0c_buffers = problem_.outer_product ? 2 : buffers(Space::L0c),
                      .ub = {problem_.c_through_ub ? base.m * base.n * problem_.c_bytes : 0}};
    tiling.l0c = {base.m * base.n * kSumBytes * tiling.l0c_buffers};
    const bool l0_is_double = tiling.l0a_buffers == 2 && tiling.l0b_buffers == 2;
    const bool is_last_resort = base.k == problem_.base.k.least;
    if (!l0_is_double && !is_last_resort) return false;
    for (const Order order : {Order::AlongM, Order::AlongN}) {
      tiling.order = order;
      if (problem_.order.value_or(order) == order)
        try_l1(tiling, buffers(Space::Ub) == 2 ? 1 : kCrowdedUbFactor);
    }
    return buffers(Space::L1) == 2;
  }

  void try_l1(CoreTiling tiling, double factor) {
    const Sides& base = tiling.base;
    const InputShare a{problem_.a, share_.m, base.m, share_.k, base.k};
    const InputShare b{problem_.b, share_.n, base.n, share_.k, base.k};
    const double compute = compute_cycles(tiling, a, b);
    const double store = real(share_.m * share_.n) * real(problem_.c_bytes) /
                         rate(problem_.c_through_ub ? Route::L0cToUb : Route::L0cToGm);
    const double steady = tiling.l0c_buffers == 2 ? std::max(compute, store) : compute + store;
    if (best_ && steady * factor >= best_->cycles) return;

    const std::vector<L1Option> b_options = l1_options(b, tiling.order == Order::AlongN, a.tiles());
    for (const L1Option& of_a : l1_options(a, tiling.order == Order::AlongM, b.tiles())) {
      for (const L1Option& of_b : b_options) {
        tiling.l1 = {of_a.bytes + of_b.bytes + base.n * (problem_.bias_bytes + problem_.scale_bytes)};
        // The MDL template nests one input's loop over K in the other's, so one count must divide the other.
        const auto [fewer, more] = std::minmax(of_a.loads_along_k, of_b.loads_along_k);
        if (tiling.l1 > problem_.room[Space::L1] || more % fewer != 0) continue;
        const double loads = of_a.cycles + of_b.cycles;
        const double exposed = of_a.exposed + of_b.exposed;
        tiling.cycles =
            factor * (exposed + std::max(steady, loads - exposed) + kTrafficWeight * (loads + store));
        tiling.a = of_a.part;
        tiling.b = of_b.part;
        if (!best_ || tiling.cycles < best_->cycles * kClearGain) best_ = tiling;
      }
    }
  }

  [[nodiscard]] double compute_cycles(const CoreTiling& tiling, const InputShare& a,
                                      const InputShare& b) const {
    const CubeFigures& cube = problem_.product.cube;
    const double macs = real(round_up(share_.m, 16) * round_up(share_.n, 16)) *
                        real(round_up(share_.k, problem_.base.k.unit));
    const double mmads = real(a.tiles() * b.tiles()) * real(a.steps());
    const double multiply = macs / problem_.macs_per_cycle + mmads * real((cube.head + cube.latency).count);
    const double feed = a.share_bytes() * real(b.tiles()) / rate(Route::L1ToL0a) +
                        b.share_bytes() * real(a.tiles()) / rate(Route::L1ToL0b);
    return tiling.l0a_buffers == 2 && tiling.l0b_buffers == 2 ? std::max(multiply, feed) : multiply + feed;
  }

  [[nodiscard]] std::vector<L1Option> l1_options(const InputShare& input_share, bool is_inner,
                                                 int64_t other_tiles) const {
    std::vector<L1Option> all;
    for (const L1Part& part : parts_to_try(problem_, input_share, is_inner)) {
      L1Option option{part, input_share.l1_bytes(part), divide_up(input_share.steps(), part.step_k)};
      if (!input_share.input.in_l1) {
        const bool is_kept = option.loads_along_k == 1 && (!is_inner || part.step == input_share.tiles());
        const double passes = is_kept ? 1 : real(other_tiles);
        const double loads = passes * real(divide_up(input_share.tiles(), part.step) * option.loads_along_k);
        const double latency = real(problem_.product.routes[Route::GmToL1].latency.count);
        option.cycles = passes * input_share.share_bytes() / load_rate_ + loads * latency / 2;
        option.exposed = part.buffers == 2 ? option.cycles / loads : option.cycles;
      }
      all.push_back(option);
    }
    return all;
  }

  const Problem& problem_;
  Sides share_;
  double load_rate_ = 0;
  std::optional<CoreTiling> best_;
};

}  // namespace

std::optional<CoreTiling> tile_share(const Problem& problem, const Sides& share, int64_t cores) {
  return CoreSearch(problem, share, cores).run();
}

void refuse_share(const Problem& problem, const Sides& share) {
  const Sides base{problem.base.m.least, problem.base.n.least, problem.base.k.least};
  reject_if(overhangs(problem.base.m, share.m), "baseM is {}, but a core has only {} rows", base.m, share.m);
  reject_if(overhangs(problem.base.n, share.n), "baseN is {}, but a core has only {} columns", base.n,
            share.n);
  const PerSpace<Bytes> needs = least_needs(problem, share, base);
  if (const std::optional<Space> space = overfilled(problem, needs)) {
    throw TilingError("the smallest base block allowed, {} x {} x {}, needs {} bytes of {}, but has {}",
                      base.m, base.n, base.k, needs[*space].count, name_of(*space),
                      problem.room[*space].count);
  }
  reject_if(problem.three_by_three, "N_BUFFER_33 cannot cut a share's A, {} x {}, into 3 x 3 base blocks",
            share.m, share.k);
  throw TilingError(
      "the {} bytes of L1 cannot hold the whole of K, {}, as this schedule or an input in TSCM needs",
      problem.room[Space::L1].count, share.k);
}

}  // namespace aicsim::api::cube_tiling
