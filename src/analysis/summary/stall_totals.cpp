#include "analysis/summary/stall_totals.h"

#include <algorithm>

namespace aicsim {
namespace {

template <class Key, class Total>
std::vector<Total> by_falling_cycles(const std::map<Key, Total>& totals) {
  std::vector<Total> sorted;
  sorted.reserve(totals.size());
  for (const auto& [key, total] : totals) sorted.push_back(total);
  std::ranges::stable_sort(sorted, std::greater{}, &Total::cycles);
  return sorted;
}

}  // namespace

void StallTotals::add(const StallTotal& stall) {
  const auto [entry, is_new] =
      totals_.try_emplace({stall.waiter.where, stall.waiter.pipe, stall.cause, stall.waited_for}, stall);
  if (is_new) return;
  entry->second.cycles += stall.cycles;
  entry->second.count += stall.count;
  entry->second.critical += stall.critical;
}

std::vector<StallTotal> StallTotals::costliest_first() const { return by_falling_cycles(totals_); }

std::vector<StallTotal> most_critical_first(std::vector<StallTotal> stalls) {
  std::ranges::stable_sort(stalls, std::greater{}, [](const StallTotal& stall) {
    return std::pair(!stall.waited_for, stall.critical);
  });
  return stalls;
}

void PathTotals::add(const PathTotal& part) {
  if (part.cycles.count == 0) return;
  const auto [entry, is_new] = totals_.try_emplace(part.place, part);
  if (is_new) return;
  entry->second.cycles += part.cycles;
  entry->second.latency += part.latency;
}

std::vector<PathTotal> PathTotals::costliest_first() const { return by_falling_cycles(totals_); }

void CallTotals::add(const PathCall& call) {
  if (call.cycles.count == 0) return;
  totals_.try_emplace(call.where, PathCall{call.where}).first->second.cycles += call.cycles;
}

std::vector<PathCall> CallTotals::costliest_first() const { return by_falling_cycles(totals_); }

}  // namespace aicsim
