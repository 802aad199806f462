// Checks a host program's request for a Matmul tiling, and restates it for the search that chooses one. A
// core's "share" is its part of the product, singleCoreM x singleCoreN x singleCoreK. A "base block" is the
// baseM x baseN x baseK that one Mmad takes.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>

#include "aicsim/matmul/tiling_request.h"
#include "product/product.h"

namespace aicsim::api::cube_tiling {

// Says why no tiling meets a request. It does not end the run: GetTiling catches it and returns -1.
struct TilingError : std::runtime_error {
  template <class... Args>
  explicit TilingError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

template <class... Args>
void reject_if(bool is_wrong, fmt::format_string<Args...> reason, Args&&... args) {
  if (is_wrong) throw TilingError(reason, std::forward<Args>(args)...);
}

template <class T>
struct PerAxis {
  T m{};
  T n{};
  T k{};
};
using Sides = PerAxis<int64_t>;

// The lengths that a side may have: the multiples of `unit` from `least` to `most`.
struct Lengths {
  int64_t unit = 1;
  int64_t least = 1;
  int64_t most = 1;
  bool fixed = false;  // The host program fixed the length. It is then `least`, whatever the unit.
};

struct Input {
  int64_t bits = 0;
  int64_t side_unit = 0;  // The length of its fractals along M or N.
  bool in_l1 = false;     // The kernel puts the whole input in L1 (TSCM) itself.
  bool is_mx = false;
  ScaleLayout scales = ScaleLayout::Other;

  [[nodiscard]] int64_t bytes(int64_t side, int64_t k) const {
    return round_up(side, side_unit) * k * bits / 8;
  }
};

enum class Order : uint8_t { AlongM, AlongN };  // These are the values of iterateOrder.

struct Problem {
  const Product& product;
  Sides shape;
  Sides original;  // The whole matrices. `k` is Ka.
  int64_t original_kb = 0;
  Input a;
  Input b;
  int64_t c_bytes = 0;      // The size of an element of C.
  int64_t bias_bytes = 0;   // The size of an element of the bias, or zero if there is none.
  int64_t scale_bytes = 0;  // The size of a column's quantisation scale, or zero if there is none.
  bool c_in_ub = false;
  bool c_through_ub = false;  // The chip has no route from L0C to GM, so C passes through UB.
  int macs_per_cycle = 0;
  PerSpace<Bytes> room;
  PerAxis<Lengths> base;
  PerAxis<Lengths> share;
  int64_t cores = 1;
  bool called_by_vector_cores = false;  // Each of `cores` is a vector core, and two share one cube.
  std::optional<Order> order;
  bool outer_product = false;   // Two tiles are computed at a time.
  bool three_by_three = false;  // A stays in L1, as at most 3 x 3 base blocks.
};

// Throws a TilingError if the request contradicts itself or the vendor's manual.
Problem state_problem(const TilingRequest& request, const Product& product);

ScaleLayout scale_layout(matmul_tiling::TPosition position, matmul_tiling::CubeFormat format,
                         bool k_runs_down);

}  // namespace aicsim::api::cube_tiling
