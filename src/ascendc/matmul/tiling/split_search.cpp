// Splits a matrix product into a part (a "share") for each core, and picks the split that finishes first.
#include <algorithm>
#include <vector>

#include "ascendc/matmul/tiling/search.h"

namespace aicsim::api::cube_tiling {
namespace {

// A split with a shorter last share must be this much faster to be chosen. The second factor applies if C
// goes to UB or the last share of K is shorter, because such kernels often cannot handle a shorter share.
constexpr double kRaggedFactor = 1.03;
constexpr double kRaggedFactorForTiles = 1.3;
// A split with a shorter last share must also save this many cycles. A smaller gain is lost in the cost of a
// launch, and kernels written for one small shape often cannot handle a shorter share either. The same goes
// for a cut through interleaved MX scales, where such kernels forget that a share starts at twice its row or
// column.
constexpr double kRaggedCycles = 1000;
// Cutting K makes the kernel clear C first, and turns each store into a read and a write.
constexpr double kSplitKFactor = 1.2;

// Returns the distinct lengths that cutting a side into 1 to `cores` parts gives, longest first.
std::vector<int64_t> shares_of(int64_t whole, const Lengths& allowed, int64_t cores) {
  std::vector<int64_t> shares;
  for (int64_t parts = 1; parts <= cores; ++parts) {
    const int64_t even = std::max(divide_up(whole, parts), allowed.least);
    const int64_t share = std::min(round_up(even, allowed.unit), whole);
    if (share <= allowed.most && (shares.empty() || share < shares.back())) shares.push_back(share);
  }
  return shares;
}

// Lists the splits in order of preference, which settles ties: cutting M comes before cutting N, and K last.
std::vector<Split> splits_of(const Problem& problem) {
  const Sides& shape = problem.shape;
  const std::vector<int64_t> ms = shares_of(shape.m, problem.share.m, problem.cores);
  const std::vector<int64_t> ns = shares_of(shape.n, problem.share.n, problem.cores);
  std::vector<Split> splits;
  for (const int64_t k : shares_of(shape.k, problem.share.k, problem.cores)) {
    for (const int64_t n : ns) {
      for (const int64_t m : ms) {
        const Split split{{m, n, k}, {divide_up(shape.m, m), divide_up(shape.n, n), divide_up(shape.k, k)}};
        if (split.cores() <= problem.cores) splits.push_back(split);
      }
    }
  }
  // A program that fixes both singleCoreM and singleCoreN may intend each core to take several shares.
  const PerAxis<Lengths>& share = problem.share;
  if (splits.empty() && share.m.fixed && share.n.fixed && share.k.most >= shape.k) {
    splits.push_back({{share.m.most, share.n.most, shape.k},
                      {divide_up(shape.m, share.m.most), divide_up(shape.n, share.n.most), 1}});
  }
  return splits;
}

// Drops the choices for which `is_wanted` is false, unless that would drop them all.
template <class Predicate>
void prefer(std::vector<Choice>& choices, Predicate is_wanted) {
  if (std::ranges::none_of(choices, is_wanted)) return;
  std::erase_if(choices, [&](const Choice& choice) { return !is_wanted(choice); });
}

double weighted_cycles(const Problem& problem, const Choice& choice) {
  const Sides& shape = problem.shape;
  const Sides& share = choice.split.share;
  const Sides& parts = choice.split.parts;
  const bool cuts_scales = (parts.m > 1 && problem.a.scales == ScaleLayout::Interleaved) ||
                           (parts.n > 1 && problem.b.scales == ScaleLayout::Interleaved);
  const double cycles =
      choice.tiling.cycles * (parts.k > 1 ? kSplitKFactor : 1) + (cuts_scales ? kRaggedCycles : 0);
  const bool ragged_k = shape.k % share.k != 0;
  if (!ragged_k && shape.m % share.m == 0 && shape.n % share.n == 0) return cycles;
  return cycles * (ragged_k || problem.c_in_ub ? kRaggedFactorForTiles : kRaggedFactor) + kRaggedCycles;
}

}  // namespace

Choice choose_tiling(const Problem& problem) {
  const std::vector<Split> splits = splits_of(problem);
  if (splits.empty()) {
    const PerAxis<Lengths>& share = problem.share;
    throw TilingError(
        "{} cores cannot cover {} x {} x {} with shares of at most {} x {} x {}, in multiples of {} x {} x "
        "{}",
        problem.cores, problem.shape.m, problem.shape.n, problem.shape.k, share.m.most, share.n.most,
        share.k.most, share.m.unit, share.n.unit, share.k.unit);
  }
  std::vector<Choice> choices;
  for (const Split& split : splits) {
    if (const auto tiling = tile_share(problem, split.share, std::min<int64_t>(split.cores(), problem.cores)))
      choices.push_back({split, *tiling});
  }
  if (choices.empty()) refuse_share(problem, splits.front().share);

  // Avoid cutting an input in TSCM: kernels copy it whole, since a share's rows do not lie together in NZ.
  if (problem.a.in_l1) prefer(choices, [](const Choice& choice) { return choice.split.parts.m == 1; });
  if (problem.b.in_l1) prefer(choices, [](const Choice& choice) { return choice.split.parts.n == 1; });
  // The host launches usedCoreNum / 2 blocks, so with an odd number of shares the last would be dropped.
  if (problem.called_by_vector_cores) {
    const int per_block = problem.product.cores.vectors_per_ai_core;
    prefer(choices, [&](const Choice& choice) { return choice.split.cores() % per_block == 0; });
  }
  // A program that fixes baseN at exactly N / cores intends each core to take baseN columns.
  if (problem.base.n.fixed && problem.base.n.least * problem.cores == problem.shape.n) {
    prefer(choices, [&](const Choice& choice) { return choice.split.parts.n == problem.cores; });
  }
  const Choice* best = &choices.front();
  for (const Choice& choice : choices) {
    if (weighted_cycles(problem, choice) < weighted_cycles(problem, *best) * kClearGain) best = &choice;
  }
  return *best;
}

}  // namespace aicsim::api::cube_tiling
