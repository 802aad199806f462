#include "analysis/summary/traffic_counter.h"

#include <algorithm>

#include "machine/simt/warp_step.h"
#include "machine/timing/timing.h"

namespace aicsim {
namespace {

int64_t enabled_lanes(const Lanes& lanes) {
  if (lanes.repeats == 0) return 0;
  if (lanes.are_all_on()) return lanes.width * (lanes.repeats - 1) + lanes.last_width;
  const auto per_repeat = static_cast<int64_t>(lanes.mask.count());
  return per_repeat * (lanes.repeats - 1) + static_cast<int64_t>(lanes.mask_of(lanes.repeats - 1).count());
}

}  // namespace

void TrafficCounter::add(const Scheduled& scheduled, const Product& product) {
  if (std::holds_alternative<ThreadBlock>(scheduled.instr)) return;  // Its steps have been counted.
  for (const Access& access : scheduled.accesses) {
    if (access.start.space != Space::Gm) continue;
    (access.kind == AccessKind::Read ? gm_read_ : gm_written_) += access.length * access.count;
  }
  std::visit(
      [&]<class T>(const T& instr) {
        if constexpr (VectorInstruction<T>) {
          const VectorWork work = instr.work();
          const int bits = std::max<int>(bits_of(work.type), 8);
          int64_t width = kRepeatBytes * 8 / bits;
          int64_t ops = width * work.repeats;
          if (work.lanes != nullptr) {
            width = std::max(work.lanes->width, 1);
            ops = enabled_lanes(*work.lanes);
          }
          const VectorFigures::Rate best = product.vector.cycles_per_repeat[VectorCost::Simple];
          vector_.ops += ops;
          vector_.least_cycles +=
              static_cast<double>(ops) * (bits <= 16 ? best.narrow : best.wide) / static_cast<double>(width);
        } else if constexpr (std::is_same_v<T, CubeMultiply>) {
          const int64_t macs = instr.m * instr.n * instr.k;
          cube_.ops += 2 * macs;
          cube_.least_cycles +=
              static_cast<double>(macs) / macs_per_cycle(instr, product.cube.macs_per_cycle);
        }
      },
      scheduled.instr);
}

void TrafficCounter::add(const WarpStep& step) {
  for (const AccessRun& run : step.runs) {
    if (run.start.space == Space::Gm) (step.op == WarpOp::Load ? gm_read_ : gm_written_) += run.size();
  }
}

double TrafficCounter::Unit::peak(Pipe pipe, const std::vector<CoreSummary>& cores) const {
  const int64_t units = std::ranges::count_if(cores, [&](const CoreSummary& core) {
    return std::ranges::count(core.pipes, pipe, &PipeUsage::pipe) > 0;
  });
  return least_cycles > 0 ? static_cast<double>(units) * static_cast<double>(ops) / least_cycles : 0;
}

Traffic TrafficCounter::total(const std::vector<CoreSummary>& cores, const GmLoad& gm,
                              const Product& product) const {
  return {.gm_read = gm_read_,
          .gm_written = gm_written_,
          .l2_missed = gm.missed,
          .vector_ops = vector_.ops,
          .cube_ops = cube_.ops,
          .peak_gm_bytes = product.bytes_per_cycle(product.memory.gm_gigabytes_per_second),
          .peak_l2_bytes = product.bytes_per_cycle(product.memory.l2_gigabytes_per_second),
          .peak_vector_ops = vector_.peak(Pipe::Vector, cores),
          .peak_cube_ops = cube_.peak(Pipe::Cube, cores),
          .gm_busy = gm.memory_busy,
          .l2_busy = gm.l2_busy};
}

}  // namespace aicsim
