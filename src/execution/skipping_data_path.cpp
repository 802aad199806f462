// The DataPath of --timing-only. No instruction's cycles depend on its data, so transfers out of large
// allocations are skipped, and so is every instruction that reads what a skipped one should have written. The
// rest, such as a copy of tiling data, is computed at once.
//
// Scalar code could branch on a skipped byte, and the cycles would then be wrong. So this keeps a set of the
// skipped bytes, which errs towards too many, and refuses a scalar load of any of them. The exception is a
// value that a call such as ReduceSum only relays from one place to another, which then counts as skipped
// too.
#include <limits>
#include <vector>

#include "execution/data_path.h"
#include "memory/byte_ranges.h"

namespace aicsim {
namespace {

constexpr Bytes kLargeAllocation{1 << 20};
// A transfer of at most this size is made even from a large allocation: it may fetch a flag from a workspace.
constexpr Bytes kSmallTransfer{64};

class SkippingDataPath final : public DataPath {
 public:
  // Pages of GM are touched only when an instruction is computed, so that skipped data takes no RAM.
  SkippingDataPath(DeviceMemory& memory, Findings& findings)
      : DataPath(memory, Touch::Later),
        findings_(findings),
        on_chip_(memory.topology().size()),
        relays_skipped_(memory.topology().size()) {}

  void begin_launch() override {
    if (!std::exchange(has_host_read_skipped_, false)) return;
    findings_.add({.severity = Severity::Warning,
                   .kind = FindingKind::Unsupported,
                   .message =
                       "the host read results that --timing-only did not compute, so later launches are "
                       "timed right only if they do not depend on what it read"});
  }

  void submit(CoreId core, const Instr& instr, const Accesses& accesses) override {
    if (std::holds_alternative<UncachedAccess>(instr)) {  // The scalar unit's own load, store or atomic.
      for (const Access& access : accesses) before_scalar_access(core, access);
    } else if (decide_to_skip(core, instr, accesses)) {
      return;
    }
    for (const Access& access : accesses) {
      if (access.start.space == Space::Gm) memory_.global().check_bounds(access, mnemonic_of(instr));
    }
    execute_now(core, instr);
  }

  void before_scalar_access(CoreId core, const Access& access) override {
    if (access.kind == AccessKind::Write) {
      return skipped_in(core, access.start.space).remove(access.start.offset, access.end());
    }
    if (computes(core, access)) return;
    throw Fault(
        {.kind = FindingKind::Unsupported,
         .message = fmt::format("scalar code reads a value in {} that --timing-only did not compute, so the "
                                "cycles could be wrong",
                                name_of(access.start.space)),
         .fix = "run without --timing-only"});
  }

  void before_relay(CoreId core, const Access& access) override {
    if (access.kind == AccessKind::Read) {
      relays_skipped_[index_of(core)] = !computes(core, access);
    } else if (relays_skipped_[index_of(core)]) {
      skipped_in(core, access.start.space).add(access.start.offset, access.end());
    } else {
      before_scalar_access(core, access);
    }
  }

  bool computes(CoreId core, const Access& access) override {
    return !skipped_in(core, access.start.space).overlaps(access.start.offset, access.end());
  }

  void on_host_read(Address start, Bytes size) override {
    if (in_gm_.overlaps(start.offset, start.offset + size.count)) has_host_read_skipped_ = true;
  }

  void on_host_write(Address start, Bytes size, std::optional<Address> copied_from) override {
    if (copied_from && in_gm_.overlaps(copied_from->offset, copied_from->offset + size.count)) {
      in_gm_.add(start.offset, start.offset + size.count);
    } else {
      in_gm_.remove(start.offset, start.offset + size.count);
    }
  }

  void on_freed(Address start, Bytes size) override {
    in_gm_.remove(start.offset, start.offset + size.count);
  }

  void on_contents_discarded() override {
    in_gm_ = {};
    on_chip_.assign(on_chip_.size(), {});
  }

 private:
  ByteRanges& skipped_in(CoreId core, Space space) {
    if (space == Space::Gm) return in_gm_;
    return on_chip_[index_of(memory_.topology().owner_of(core, space))][at_home(space)];
  }

  [[nodiscard]] bool is_bulk(const Access& access) const {
    if (access.start.space != Space::Gm || access.length * access.count <= kSmallTransfer) return false;
    const Allocation* allocation = memory_.global().find(access.start);
    return allocation != nullptr && allocation->size >= kLargeAllocation;
  }

  // Returns whether to skip the instruction, and records which of the bytes that it writes count as skipped.
  bool decide_to_skip(CoreId core, const Instr& instr, const Accesses& accesses) {
    const InstrTraits traits = traits_of(instr);
    // If data decides which bytes the instruction touches, as in a Gather, it may touch any byte of UB.
    const bool is_inexact = traits.footprint != Footprint::Exact;
    const auto reads_skipped = [&](const Access& access) {
      return access.kind == AccessKind::Read &&
             ((is_bulk(access) && !traits.is_poll) || !computes(core, access));
    };
    const bool lacks_input =
        (is_inexact && !skipped_in(core, Space::Ub).empty()) || std::ranges::any_of(accesses, reads_skipped);
    // A GatherMask with a built-in pattern is computed even without its input. The count of the lanes that it
    // keeps, which it leaves in a special register for scalar code, does not depend on their values.
    const auto* compact = std::get_if<CompactLanes>(&instr);
    const bool counts_anyway = compact != nullptr && compact->fixed_pattern != 0;

    for (const Access& access : accesses) {
      if (access.kind == AccessKind::Read) continue;
      ByteRanges& skipped = skipped_in(core, access.start.space);
      const bool is_register = access.start.space == Space::Spr;
      const bool has_no_gaps = access.count == 1 || access.stride <= access.length;
      if (lacks_input && !(counts_anyway && is_register)) {
        skipped.add(access.start.offset, access.end());
      } else if (has_no_gaps && !accumulates(access) && (!is_inexact || is_register)) {
        skipped.remove(access.start.offset, access.end());  // Every byte of the range gets a true value.
      }
    }
    if (lacks_input && traits.footprint == Footprint::DynamicWrites)
      skipped_in(core, Space::Ub).add(0, std::numeric_limits<int64_t>::max());
    return lacks_input && !counts_anyway;
  }

  Findings& findings_;
  // These two hold the skipped bytes: those of GM, and those of each core's own spaces.
  ByteRanges in_gm_;
  std::vector<PerSpace<ByteRanges>> on_chip_;
  std::vector<bool> relays_skipped_;  // for each core, whether its last relayed load saw skipped bytes
  bool has_host_read_skipped_ = false;
};

}  // namespace

std::unique_ptr<DataPath> make_skipping_data_path(DeviceMemory& memory, Findings& findings) {
  return std::make_unique<SkippingDataPath>(memory, findings);
}

}  // namespace aicsim
