#include "isa/strided.h"

#include <algorithm>
#include <span>

namespace aicsim {
namespace {

constexpr size_t kMostAxes = 8;

// Appends a copy of `run` for every combination of steps along the axes.
void add_each(const Access& run, std::span<const Axis> axes, Accesses& out) {
  if (axes.empty()) return out.push_back(run);
  for (int64_t i = 0; i < axes.back().count; ++i) {
    Access moved = run;
    moved.start = run.start + axes.back().stride * i;
    add_each(moved, axes.first(axes.size() - 1), out);
  }
}

}  // namespace

void add_strided(AccessKind kind, Address start, Bytes length, std::initializer_list<Axis> axes,
                 Accesses& out) {
  if (length.count == 0) return;
  // Sorts the axes by the size of their stride. Pointers avoid copying axes that will be merged away.
  std::array<const Axis*, kMostAxes> ascending;
  size_t moving = 0;
  const auto step_of = [](const Axis* axis) { return Bytes{std::abs(axis->stride.count)}; };
  for (const Axis& axis : axes) {
    if (axis.count == 0) return;
    if (axis.count <= 1) continue;
    if (axis.stride.count < 0) start = start + axis.stride * (axis.count - 1);
    size_t place = moving++;
    for (; place > 0 && step_of(ascending[place - 1]) > step_of(&axis); --place)
      ascending.at(place) = ascending[place - 1];
    ascending.at(place) = &axis;
  }

  boost::container::small_vector<Axis, 4> loops;
  for (const Axis* axis : std::span(ascending).first(moving)) {
    const Bytes step = step_of(axis);
    if (step <= length) {
      length += step * (axis->count - 1);
    } else if (!loops.empty() && step == loops.back().stride * loops.back().count) {
      loops.back().count *= axis->count;
    } else {
      Axis& loop = loops.emplace_back();
      loop.count = axis->count;
      loop.stride = step;
    }
  }
  if (loops.empty()) return out.add(kind, start, length);
  if (loops.size() == 1) return out.add(kind, start, length, loops[0].count, loops[0].stride);
  // An access has only one stride. It takes the loop with the most steps, and the other loops are unrolled.
  const auto longest = std::ranges::max_element(loops, {}, &Axis::count);
  const Access run{kind, start, length, longest->count, longest->stride};
  loops.erase(longest);
  add_each(run, {loops.data(), loops.size()}, out);
}

}  // namespace aicsim
