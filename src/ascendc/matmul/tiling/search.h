// Searches for the fastest Matmul tiling. It tries each way to split the product among the cores. For a
// core's part (its "share") it then tries each "base block" (the baseM x baseN x baseK of one Mmad), each
// order of the tiles, and each way to keep A and B in L1.
//
// Candidates are ranked by a rough count of cycles. The cube, the loads into L0, the loads into L1 and the
// stores run side by side if they have two buffers, and one after another if they have one. This estimate
// only chooses a tiling: the cycles that a run reports come from the simulated machine.
#pragma once

#include "ascendc/matmul/tiling/problem.h"

namespace aicsim::api::cube_tiling {

// A candidate replaces an earlier one only if it takes less than this fraction of its cycles, so rounding
// never decides.
inline constexpr double kClearGain = 1 - 1e-9;

// How an input is kept in L1: there is room for `buffers` loads, each of `step` x `step_k` base blocks.
struct L1Part {
  int64_t step = 1;
  int64_t step_k = 1;
  int64_t buffers = 1;

  [[nodiscard]] int64_t depth() const { return step * step_k * buffers; }
};

struct CoreTiling {
  Sides base;
  L1Part a;
  L1Part b;
  Order order = Order::AlongM;
  int64_t l0a_buffers = 1;
  int64_t l0b_buffers = 1;
  int64_t l0c_buffers = 1;
  Bytes l1;
  Bytes l0c;
  Bytes ub;  // The UB that Matmul itself takes, apart from the kernel's tensors.
  double cycles = 0;
};

// Returns the fastest tiling of a share that fits in memory, given that `cores` cores share GM's bandwidth.
std::optional<CoreTiling> tile_share(const Problem& problem, const Sides& share, int64_t cores);

// Throws the TilingError that says why tile_share found nothing.
[[noreturn]] void refuse_share(const Problem& problem, const Sides& share);

struct Split {
  Sides share;
  Sides parts;  // The number of shares along each axis.

  [[nodiscard]] int64_t cores() const { return parts.m * parts.n * parts.k; }
};

struct Choice {
  Split split;
  CoreTiling tiling;
};

// Returns the split whose cores finish first. It throws a TilingError if nothing fits.
Choice choose_tiling(const Problem& problem);

}  // namespace aicsim::api::cube_tiling
