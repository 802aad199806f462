#include "analysis/summary/verdict.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr double kSaturated = 0.8;   // A link to GM is the bound if it is busy for this share of the launch.
constexpr double kUnbalanced = 0.7;  // Cores are unbalanced if their mean time is below this share.
constexpr double kDominant = 0.5;    // A pipe or the overhead is the bound from this share of the launch.

std::string in_percent(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

// Finds the bound, leaving launch overhead aside. The verdict's text is only the part after "Bound by".
Verdict bound_within_cores(const LaunchSummary& launch, const GmLoad& gm) {
  const bool is_memory = gm.memory_busy >= gm.l2_busy;
  if (const double used = share(is_memory ? gm.memory_busy : gm.l2_busy, launch.cycles); used >= kSaturated) {
    return {is_memory ? Bound::GmBandwidth : Bound::L2Bandwidth, std::nullopt, used,
            fmt::format("{} bandwidth, of which it takes {}", is_memory ? "GM" : "L2", in_percent(used))};
  }
  if (const double mean = share(mean_core_cycles(launch), launch.cycles); mean < kUnbalanced) {
    return {
        Bound::Imbalance, std::nullopt, mean,
        fmt::format("imbalance: the average core runs for {} of the slowest one's time", in_percent(mean))};
  }

  PerPipe<Cycles> busy{};  // each pipe's busy time on the core where it is busiest
  for (const CoreSummary& core : launch.cores) {
    for (const PipeUsage& usage : core.pipes) busy[usage.pipe] = std::max(busy[usage.pipe], usage.busy);
  }
  PerPipe<Cycles> on_path{};
  for (const PathTotal& total : launch.critical_path)
    on_path[total.place.pipe] += total.cycles - total.latency;

  const Pipe leading = std::ranges::max(kPipes, {}, [&](Pipe pipe) { return on_path[pipe]; });
  if (const double part = share(on_path[leading], launch.cycles); part >= kDominant) {
    const double used = share(busy[leading], launch.cycles);
    const bool is_scalar = leading == Pipe::Scalar;
    return {
        is_scalar ? Bound::Scalar : Bound::Pipe, leading, used,
        fmt::format("{}, which is busy {} of the time and makes up {} of the critical path",
                    is_scalar ? "the scalar unit" : name_of(leading), in_percent(used), in_percent(part))};
  }
  const Pipe busiest = std::ranges::max(kPipes, {}, [&](Pipe pipe) { return busy[pipe]; });
  const double used = share(busy[busiest], launch.cycles);
  return {Bound::Synchronisation, busiest, used,
          fmt::format(
              "latency and synchronisation: the pipes take turns, and the busiest, {}, works {} of the time",
              name_of(busiest), in_percent(used))};
}

}  // namespace

Verdict verdict_of(const LaunchSummary& launch, const GmLoad& gm, const Product& product) {
  Verdict verdict = bound_within_cores(launch, gm);
  const double overhead = 1 - product.microseconds(launch.cycles) / launch.task_us;
  if (overhead > kDominant) {
    return {Bound::LaunchOverhead, std::nullopt, overhead,
            fmt::format("Bound by launch overhead, at {} of its time, and then by {}.", in_percent(overhead),
                        verdict.text)};
  }
  verdict.text = fmt::format("Bound by {}.", verdict.text);
  return verdict;
}

Cycles mean_core_cycles(const LaunchSummary& launch) {
  if (launch.cores.empty()) return launch.cycles;
  const CoreSummary& slowest = *std::ranges::max_element(launch.cores, {}, &CoreSummary::cycles);
  Cycles sum;
  int64_t count = 0;
  for (const CoreSummary& core : launch.cores) {
    if (!std::ranges::equal(core.pipes, slowest.pipes, {}, &PipeUsage::pipe, &PipeUsage::pipe)) continue;
    sum += core.cycles;
    ++count;
  }
  return {sum.count / std::max<int64_t>(count, 1)};
}

}  // namespace aicsim
