#include "isa/reduce.h"

#include <fmt/format.h>

#include "isa/special_registers.h"

namespace aicsim {
namespace {

// Appends the writes of `repeats` repeats that share one mask, starting at repeat `first`.
void add_writes(const ReduceLanes& reduce, int64_t first, int64_t repeats, Accesses& out) {
  if (repeats == 0) return;
  const LaneMask mask = reduce.lanes.mask_of(first);
  const int32_t step = reduce.group_lanes();
  const LaneMask group = first_lanes(step);
  const Bytes stride = reduce.repeat_results_bytes() * reduce.dst_stride;
  const Bytes size = reduce.result_bytes();
  Address result = reduce.dst + stride * first;
  bool in_run = false;
  for (int32_t lane = 0; lane < reduce.lanes.width; lane += step, result = result + size) {
    const bool written = reduce.empty != EmptyGroup::Skipped || (mask >> lane & group).any();
    if (written && in_run) out.back().length += size;
    if (written && !in_run) out.push_back({AccessKind::Write, result, size, repeats, stride});
    in_run = written;
  }
}

}  // namespace

std::string_view ReduceLanes::mnemonic() const {
  static constexpr EnumNames<ReduceOp, 3> kByBlock{"VCGADD", "VCGMAX", "VCGMIN"};
  static constexpr EnumNames<ReduceOp, 3> kByRepeat{"VCADD", "VCMAX", "VCMIN"};
  if (group == ReduceGroup::Pair) return "VCPADD";
  return group == ReduceGroup::Block ? kByBlock[op] : kByRepeat[op];
}

std::string ReduceLanes::operands() const {
  return fmt::format("{} <- {}; {} x{}", to_string(dst), to_string(src.address), name_of(src.type),
                     lanes.repeats);
}

InstrTraits ReduceLanes::traits() const {
  return op == ReduceOp::Sum ? plain_traits(InstrRole::Work, {src.type, dst_type}) : kPlainMove;
}

void ReduceLanes::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  const int64_t short_repeats = lanes.last_width < lanes.width ? 1 : 0;
  add_writes(*this, 0, lanes.repeats - short_repeats, out);
  add_writes(*this, lanes.repeats - 1, short_repeats, out);
  add_lane_accesses(AccessKind::Read, src, lanes, out);
  if (group != ReduceGroup::Repeat) return;
  if (op == ReduceOp::Sum) {
    out.push_back(kRepeatSum.update());
  } else {
    out.insert(out.end(), {kExtremeValue.update(), kExtremeIndex.update()});
  }
}

VectorWork ReduceLanes::work() const {
  constexpr EnumArray<ReduceGroup, VectorCost, 3> kCosts{
      {VectorCost::Simple, VectorCost::ReduceBlock, VectorCost::ReduceRepeat}};
  return {kCosts[group], src.type, lanes, {{&src}, nullptr}};
}

int32_t ReduceLanes::group_lanes() const {
  if (group == ReduceGroup::Pair) return 2;
  return group == ReduceGroup::Block ? static_cast<int32_t>(kBlockBytes / bytes_of(src.type)) : lanes.width;
}

Bytes ReduceLanes::result_bytes() const {
  if (layout == ReduceLayout::Index) return {sizeof(uint32_t)};
  return Bytes{bytes_of(dst_type)} * (layout == ReduceLayout::Value ? 1 : 2);
}

}  // namespace aicsim
