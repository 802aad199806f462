#include "analysis/summary/unvalidated.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace aicsim {

UnvalidatedFinder::MainFigures UnvalidatedFinder::figures_of_copy(const Accesses& accesses) {
  std::optional<Space> from;
  std::optional<Space> to;
  for (const Access& access : accesses) {
    std::optional<Space>& end = access.kind == AccessKind::Read ? from : to;
    if (!end) end = access.start.space;
  }
  if (!from || !to) return {};
  const std::optional<Route> route = route_between(*from, *to);
  const bool reaches_gm = from == Space::Gm || to == Space::Gm;
  if (!route && !reaches_gm) return {};
  std::string path = from == Space::Gm ? "gm_read" : "gm_write";
  if (route) path = fmt::format("route.{}", kRouteNames[*route]);
  return {path + ".bytes_per_cycle", path + ".latency_cycles", reaches_gm};
}

void UnvalidatedFinder::learn(size_t index, const Scheduled& scheduled) {
  if (index >= figures_.size()) figures_.resize(index + 1);
  figures_[index] = std::visit(
      [&]<class T>(const T& instr) -> MainFigures {
        if constexpr (VectorInstruction<T>) {
          const VectorWork work = instr.work();
          return {fmt::format("vector.{}.b{}_cycles", kVectorCostNames[work.cost],
                              bits_of(work.type) <= 16 ? 16 : 32),
                  "vector.latency_cycles"};
        } else if constexpr (std::is_same_v<T, VectorFunction>) {
          return {"registers.simple_latency_cycles"};
        } else if constexpr (std::is_same_v<T, CubeMultiply>) {
          return {fmt::format("cube.b{}_macs_per_cycle", bits_of(instr.a_type)), "cube.latency_cycles"};
        } else if constexpr (std::is_same_v<T, ThreadBlock>) {
          return {"estimated SIMT timing"};  // No product lists this key, so it counts as assumed.
        } else if constexpr (std::is_same_v<T, UncachedAccess>) {
          return {"scalar.cache_miss_cycles"};
        } else {
          return figures_of_copy(scheduled.accesses);
        }
      },
      scheduled.instr);
}

UnvalidatedFinder::MainFigures UnvalidatedFinder::figures_of(const PathSegment& segment) const {
  if (segment.stall) {
    if (segment.stall->cause == StallCause::CrossCore) return {.latency = "sync.cross_core_latency_cycles"};
    if (segment.stall->cause == StallCause::WaitFlag) return {.latency = "sync.flag_latency_cycles"};
    return {};
  }
  const size_t index = index_at(segment.site, segment.pipe);
  if (index < figures_.size() && figures_[index]) return figures_[index].value_or(MainFigures{});
  if (segment.pipe != Pipe::Scalar) return {};
  return {segment.site == SiteId::Unknown ? "scalar.start_cycles" : "scalar.issue_cycles"};
}

// A product does not list the figures of a path that it lacks, for which aicsim assumes a way round.
bool UnvalidatedFinder::is_assumed(std::string_view key) const {
  if (key.empty()) return false;
  const auto origin = std::ranges::find(product_.origins, key, &FigureOrigin::key);
  return origin == product_.origins.end() || origin->basis == "assumed";
}

std::vector<Unvalidated> UnvalidatedFinder::total(const std::vector<PathSegment>& path,
                                                  const LaunchEnd& launch) const {
  if (!product_.calibrated) return {{"estimated timing", launch.cycles}};
  // A link that is busy for most of the launch, and not a core's own rate, paces the copies to and from GM.
  std::string_view busy_link;
  if (std::max(launch.gm.memory_busy, launch.gm.l2_busy) * 2 > launch.cycles) {
    busy_link =
        launch.gm.memory_busy > launch.gm.l2_busy ? "gm.gigabytes_per_second" : "l2.gigabytes_per_second";
  }
  std::map<std::string, Cycles> by_cause;
  Cycles scalar_work_on_path;
  for (const PathSegment& segment : path) {
    if (const std::string_view call = sites_.high_level_call(segment.site); !call.empty()) {
      by_cause[std::string(call)] += segment.work + segment.latency;
      continue;
    }
    MainFigures figures = figures_of(segment);
    if (figures.reaches_gm && !busy_link.empty()) figures.work = busy_link;
    if (is_assumed(figures.work)) {
      by_cause[figures.work] += segment.work;
    } else if (segment.pipe == Pipe::Scalar && !segment.stall) {
      scalar_work_on_path += segment.work;
    }
    if (is_assumed(figures.latency)) by_cause[figures.latency] += segment.latency;
  }
  // The kernel's own operations always count: their cost is fitted, but to kernels that have few of them. A
  // segment does not tell them from calls, so they get the share that they have of the launch's scalar work.
  if (scalar_work_.count > 0) {
    const double share =
        std::min(1.0, static_cast<double>(launch.own_code.count) / static_cast<double>(scalar_work_.count));
    by_cause["scalar.operation_cycles"] = {
        static_cast<int64_t>(share * static_cast<double>(scalar_work_on_path.count))};
  }
  std::vector<Unvalidated> causes;
  for (const auto& [cause, cycles] : by_cause) {
    if (cycles.count > 0) causes.push_back({cause, cycles});
  }
  std::ranges::stable_sort(causes, std::greater{}, &Unvalidated::cycles);
  return causes;
}

}  // namespace aicsim
