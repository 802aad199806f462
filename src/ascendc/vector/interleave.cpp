// The bodies of Interleave and DeInterleave.
#include "aicsim/vector/interleave.h"

#include <span>

#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/vector_call.h"

namespace aicsim::api {
namespace {

// Moves elements between two planes, such as a0 a1 and b0 b1, and their mixture a0 b0 a1 b1, which is cut
// into one or two tensors of `count` elements. With `joins`, the planes are the source.
void shuffle_planes(bool joins, std::span<const LocalView> mixed, std::span<const LocalView> planes,
                    int64_t count) {
  const ApiRow api = joins ? ApiRow("Interleave") : ApiRow("DeInterleave");
  const DType type = mixed[0].type;
  require_api(api, {type});
  require_range(api, "count", count, 0, INT32_MAX);
  require_multiple(api, "count", count, 2);
  const Bytes size{bytes_of(type)};
  const Bytes half = size * (count / 2);
  const int64_t repeats = divide_up(half.count, kRepeatBytes);
  const std::span<const LocalView> results = joins ? mixed : planes;
  const Bytes each = half * std::ssize(mixed);
  check_apart(api, OperandBytes::runs("dst0", ub_address(api, "dst0", results[0]), each),
              OperandBytes::runs("dst1", ub_address(api, "dst1", results[1]), each));
  if (count == 0) check_empty_call(api);
  for (int64_t part = 0; part < std::ssize(mixed); ++part) {
    for (int64_t plane = 0; plane < 2; ++plane) {
      const int64_t lead = planes[plane].offset - mixed[part].offset;
      demand_that(lead >= (size * count).count || -lead >= each.count,
                  "a source and a destination of {} overlap, which it does not support", api);
      const Address spread = ub_address(api, joins ? "dst" : "src", mixed[part]) + size * plane;
      const Address packed = ub_address(api, joins ? "src" : "dst", planes[plane]) + half * part;
      core().port.issue(joins ? ShuffleLanes{spread, packed, {count / 2, size * 2, size}, type, repeats}
                              : ShuffleLanes{packed, spread, {count / 2, size, size * 2}, type, repeats});
    }
  }
}

}  // namespace

void interleave(const LocalView (&dst)[2], const LocalView (&src)[2], int64_t count) {
  shuffle_planes(/*joins=*/true, dst, src, count);
}

void deinterleave(const LocalView (&dst)[2], const LocalView (&src)[2], int64_t count) {
  shuffle_planes(/*joins=*/false, src, dst, count);
}

void deinterleave_one(const LocalView (&dst)[2], const LocalView& src, int64_t count) {
  shuffle_planes(/*joins=*/false, {&src, 1}, dst, count);
}

}  // namespace aicsim::api
