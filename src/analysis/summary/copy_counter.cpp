#include "analysis/summary/copy_counter.h"

namespace aicsim {
namespace {

Bytes rest_of_block(Bytes size) { return Bytes{round_up(size.count, kBlockBytes)} - size; }

// Returns the bytes that a copy to or from GM adds or drops on the chip.
Bytes on_chip_padding(const Transfer& copy) {
  if (copy.src.space == Space::Gm)
    return (copy.padding.left + copy.padding.right) * (copy.padding.after_last_only ? 1 : copy.bursts);
  const bool is_packed = copy.src_stride == copy.burst;
  return is_packed ? rest_of_block(copy.burst * copy.bursts) : rest_of_block(copy.burst) * copy.bursts;
}

Bytes on_chip_padding(const NdToNz& copy) {
  return rest_of_block(copy.element * copy.columns) * (copy.rows.count * copy.matrices.count);
}

}  // namespace

void CopyCounter::add(const Scheduled& scheduled) {
  if (scheduled.ref.pipe == Pipe::Scalar || scheduled.ref.pipe == Pipe::Vector) return;
  Bytes in_gm;
  const auto* transfer = std::get_if<Transfer>(&scheduled.instr);
  for (const Access& access : scheduled.accesses) {
    if (access.start.space != Space::Gm) continue;
    (access.kind == AccessKind::Read ? total_.load_bursts : total_.store_bursts) += access.count;
    in_gm += access.length * access.count;
    if (transfer != nullptr) total_.padding += overlap_of(scheduled.ref, access);
  }
  if (in_gm == Bytes{}) return;
  Bytes on_chip;
  if (transfer != nullptr) on_chip = on_chip_padding(*transfer);
  if (const auto* matrix = std::get_if<NdToNz>(&scheduled.instr)) on_chip = on_chip_padding(*matrix);
  total_.padding += on_chip;
  total_.moved += in_gm + on_chip;
}

// Returns the bytes by which bursts run into their successors, from the call's previous burst on.
Bytes CopyCounter::overlap_of(const InstrRef& ref, const Access& in_gm) {
  const auto overlap = [](const Burst& burst, int64_t next_start) {
    const int64_t bytes = burst.end - next_start;
    return Bytes{next_start > burst.start && bytes > 0 && bytes < kBlockBytes ? bytes : 0};
  };
  if (latest_.size() <= index_of(ref.core)) latest_.resize(index_of(ref.core) + 1);
  Burst& latest = latest_[index_of(ref.core)][ref.site];
  const Bytes before = overlap(latest, in_gm.start.offset);
  latest = {in_gm.end() - in_gm.length.count, in_gm.end()};
  return before + overlap(latest, latest.start + in_gm.stride.count) * (in_gm.count - 1);
}

}  // namespace aicsim
