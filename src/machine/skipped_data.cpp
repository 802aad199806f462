#include "machine/skipped_data.h"

#include <limits>

#include "compute/dataflow.h"

namespace aicsim {
namespace {

// Whether its data may take it to bytes of UB that are not among its accesses.
bool may_stray(const Instr& instr) {
  if (std::holds_alternative<GatherLanes>(instr) || std::holds_alternative<GatherBlocks>(instr)) return true;
  return !accesses_tell_all(instr) && pipe_of(instr) == Pipe::Vector;
}

}  // namespace

ByteRanges& SkippedData::skipped_in(CoreId core, Space space) {
  return space == Space::Gm ? in_gm_ : on_chip_[index_of(topology_.owner_of(core, space))][at_home(space)];
}

bool SkippedData::is_skipped(CoreId core, const Access& access) {
  return skipped_in(core, access.start.space).overlaps(access.start.offset, access.end());
}

bool SkippedData::is_bulk(const Access& access) const {
  return access.start.space == Space::Gm && access.length * access.count > kSmallTransfer &&
         global_.find(access.start)->size >= kLargeAllocation;
}

bool SkippedData::skips(CoreId core, const Instr& instr, const Accesses& accesses) {
  if (std::holds_alternative<UncachedAccess>(instr)) {
    for (const Access& access : accesses) on_scalar_access(core, access);
    return false;
  }
  const bool strays = may_stray(instr);
  const bool has_wrong_input = (strays && !skipped_in(core, Space::Ub).empty()) ||
                               std::ranges::any_of(accesses, [&](const Access& access) {
                                 return access.kind == AccessKind::Read &&
                                        ((is_bulk(access) && !is_poll(instr)) || is_skipped(core, access));
                               });
  // How many lanes a fixed pattern keeps does not depend on their values, and scalar code waits to learn it.
  const auto* compact = std::get_if<CompactLanes>(&instr);
  const bool counts_anyway = compact != nullptr && compact->fixed_pattern != 0;

  for (const Access& access : accesses) {
    if (access.kind == AccessKind::Read) continue;
    ByteRanges& skipped = skipped_in(core, access.start.space);
    const bool is_wrong = has_wrong_input && (!counts_anyway || access.start.space != Space::Spr);
    const bool is_replaced = !accumulates(access) && (access.count == 1 || access.stride <= access.length);
    if (is_wrong) {
      skipped.add(access.start.offset, access.end());
    } else if (is_replaced && (!strays || access.start.space == Space::Spr)) {
      skipped.remove(access.start.offset, access.end());
    }
  }
  const bool writes_anywhere = std::holds_alternative<ScatterLanes>(instr) || (compact != nullptr && strays);
  if (has_wrong_input && writes_anywhere)
    skipped_in(core, Space::Ub).add(0, std::numeric_limits<int64_t>::max());
  return has_wrong_input && !counts_anyway;
}

void SkippedData::on_scalar_access(CoreId core, const Access& access) {
  if (access.kind == AccessKind::Write) {
    return skipped_in(core, access.start.space).remove(access.start.offset, access.end());
  }
  if (!is_skipped(core, access)) return;
  throw Fault(
      {.kind = FindingKind::Unsupported,
       .message = fmt::format("scalar code reads a value in {} that --timing-only did not compute, so the "
                              "cycles could be wrong",
                              name_of(access.start.space)),
       .fix = "run without --timing-only"});
}

}  // namespace aicsim
