// Fixed figures for the scoreboard of vector functions, so that no fit moves a test's cycles.
#pragma once

#include <fmt/format.h>

#include "product/catalog.h"

namespace aicsim::test {

inline constexpr int64_t kSimpleLatency = 4;
inline constexpr int64_t kSlowLatency = 10;
inline constexpr int64_t kReduceLatency = 16;
inline constexpr int64_t kLoadLatency = 6;
inline constexpr int64_t kStoreLatency = 9;
inline constexpr int64_t kBarrierCycles = 5;
inline constexpr int64_t kLoopStart = 7;
inline constexpr int64_t kCallCycles = 30;
inline constexpr int kDispatchWidth = 5;

// Returns the overrides that set those figures, and then `overrides`.
inline std::vector<std::string> with_register_figures(std::vector<std::string> overrides = {}) {
  const std::pair<const char*, int64_t> figures[] = {
      {"simple_latency_cycles", kSimpleLatency}, {"slow_latency_cycles", kSlowLatency},
      {"reduce_latency_cycles", kReduceLatency}, {"load_latency_cycles", kLoadLatency},
      {"store_latency_cycles", kStoreLatency},   {"barrier_cycles", kBarrierCycles},
      {"loop_start_cycles", kLoopStart},         {"call_cycles", kCallCycles},
      {"dispatch_width", kDispatchWidth},        {"window", 58}};
  for (const auto& [key, value] : figures)
    overrides.insert(overrides.begin(), fmt::format("registers.{}={}", key, value));
  return overrides;
}

inline Product round_950(const std::vector<std::string>& overrides = {}) {
  return load_product("950pr", with_register_figures(overrides));
}

}  // namespace aicsim::test
