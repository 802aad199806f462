#include "isa/vector_shape.h"

namespace aicsim {
namespace {

// Appends the same run of bytes in each of `repeats` repeats, as a single run if they touch or overlap.
inline void add_run(AccessKind kind, const VectorOperand& operand, Bytes from, Bytes length, int64_t repeats,
                    Accesses& out) {
  const Bytes stride = operand.repeat_stride;
  if (stride <= length) return out.add(kind, operand.address + from, stride * (repeats - 1) + length);
  out.add(kind, operand.address + from, length, repeats, stride);
}

// Appends the runs of bytes that `mask` enables in each of `repeats` repeats, starting at `first_repeat`.
void add_runs(AccessKind kind, const VectorOperand& operand, const LaneMask& mask, int32_t width,
              int64_t first_repeat, int64_t repeats, Accesses& out) {
  const auto add = [&](Bytes from, Bytes to) { add_run(kind, operand, from, to - from, repeats, out); };
  const Bytes element{bytes_of(operand.type)};
  const auto enabled = static_cast<int64_t>(mask.count());
  if (enabled == 0 || repeats == 0) return;
  if (operand.block_stride == blocks(1) && mask == first_lanes(enabled)) {
    return add(operand.position(first_repeat, 0), operand.position(first_repeat, enabled - 1) + element);
  }
  Bytes from;
  Bytes to;
  for (int32_t lane = 0; lane < width; ++lane) {
    if (!mask[lane]) continue;
    const Bytes position = operand.position(first_repeat, lane);
    if (position < from || position > to) {
      if (to > from) add(from, to);
      from = to = position;
    }
    to = std::max(to, position + element);
  }
  add(from, to);
}

}  // namespace

Lanes Lanes::masked(const LaneMask& mask, int32_t width, int64_t repeats) {
  return {.mask = mask & first_lanes(width), .repeats = repeats, .width = width, .last_width = width};
}

Lanes Lanes::counted(int64_t count, int32_t width) {
  const int64_t repeats = divide_up(count, width);
  return {.mask = first_lanes(width),
          .repeats = repeats,
          .width = width,
          .last_width = static_cast<int32_t>(count - (repeats - 1) * width),
          .is_counted = true};
}

void add_lane_accesses(AccessKind kind, const VectorOperand& operand, const Lanes& lanes, Accesses& out) {
  if (lanes.repeats == 0) return;
  if (operand.block_stride == blocks(1) && lanes.are_all_on()) {
    const auto add_repeats = [&](int64_t first, int64_t repeats, int32_t width) {
      add_run(kind, operand, operand.repeat_stride * first,
              {divide_up(int64_t{width} * bits_of(operand.type), 8)}, repeats, out);
    };
    const int64_t whole = lanes.last_width == lanes.width ? lanes.repeats : lanes.repeats - 1;
    if (whole > 0) add_repeats(0, whole, lanes.width);
    if (whole < lanes.repeats && lanes.last_width > 0) add_repeats(whole, 1, lanes.last_width);
    return;
  }
  if (lanes.last_width == lanes.width) {
    return add_runs(kind, operand, lanes.mask, lanes.width, 0, lanes.repeats, out);
  }
  const int64_t last = lanes.repeats - 1;
  add_runs(kind, operand, lanes.mask, lanes.width, 0, last, out);
  add_runs(kind, operand, lanes.mask_of(last), lanes.width, last, 1, out);
}

}  // namespace aicsim
