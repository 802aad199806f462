#include "analysis/summary/verdict.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr double kSaturated = 0.8;   // A link to GM is the bound if it is busy for this share of the launch.
constexpr double kUnbalanced = 0.7;  // Cores are unbalanced if their mean time is below this share.
constexpr double kDominant = 0.5;    // A pipe or the overhead is the bound from this share of the launch.

std::string in_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

// Here and in bound_within_launch, the verdict's text is only the part after "Bound by".
Verdict bound_within_cores(const VerdictEvidence& all) {
  const PipeRow leading = all.pipes.most_critical();
  if (const double part = share(leading.on_path, all.cycles); part >= kDominant) {
    return {leading.pipe == Pipe::Scalar ? Bound::Scalar : Bound::Pipe, leading.pipe,
            share(all.most_busy[leading.pipe], all.cycles),
            fmt::format("{}, which is busy {} of the time and makes up {} of the critical path",
                        all.pipes.name_of(leading), in_percent(leading.busy_share()), in_percent(part))};
  }
  const PipeRow busiest = all.pipes.busiest();
  return {Bound::Synchronisation, busiest.pipe, share(all.most_busy[busiest.pipe], all.cycles),
          fmt::format(
              "latency and synchronisation: the pipes take turns, and the busiest, {}, works {} of the time",
              all.pipes.name_of(busiest), in_percent(busiest.busy_share()))};
}

Verdict bound_within_launch(const VerdictEvidence& all) {
  const bool is_memory = all.gm_busy >= all.l2_busy;
  if (const double used = share(std::max(all.gm_busy, all.l2_busy), all.cycles); used >= kSaturated) {
    return {is_memory ? Bound::GmBandwidth : Bound::L2Bandwidth, std::nullopt, used,
            fmt::format("{} bandwidth: the link to {} is busy {} of the time", is_memory ? "GM" : "L2",
                        is_memory ? "HBM" : "L2", in_percent(used))};
  }
  Verdict within_cores = bound_within_cores(all);
  const double mean = share(all.mean_core, all.cycles);
  if (mean >= kUnbalanced) return within_cores;
  return {Bound::Imbalance, std::nullopt, mean,
          fmt::format("imbalance: the average core runs for {} of the slowest one's time. "
                      "The cores that work are bound by {}",
                      in_percent(mean), within_cores.text)};
}

}  // namespace

void VerdictEvidence::add(const LaunchSummary& launch) {
  cycles += launch.cycles;
  task_us += launch.task_us;
  mean_core += mean_core_cycles(launch);
  if (launch.traffic) {
    gm_busy += launch.traffic->gm_busy;
    l2_busy += launch.traffic->l2_busy;
  }
  pipes.add(launch);
  PerPipe<Cycles> most{};
  for (const CoreSummary& core : launch.cores) {
    for (const PipeUsage& usage : core.pipes) most[usage.pipe] = std::max(most[usage.pipe], usage.busy);
  }
  for (const Pipe pipe : kPipes) most_busy[pipe] += most[pipe];
}

Verdict verdict_of(const VerdictEvidence& all, double clock_mhz) {
  Verdict verdict = bound_within_launch(all);
  const double overhead = 1 - static_cast<double>(all.cycles.count) / clock_mhz / all.task_us;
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
    if (core.kind() != slowest.kind()) continue;
    sum += core.cycles;
    ++count;
  }
  return {sum.count / std::max<int64_t>(count, 1)};
}

}  // namespace aicsim
