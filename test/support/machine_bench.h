// Runs instructions on a product with round figures, so that a test can state the exact cycle of each.
#pragma once

#include <map>

#include "ascendc/core/core_context.h"
#include "support/faults.h"
#include "support/kernel_rig.h"

namespace aicsim::test {

inline constexpr Cycles kIssue{2};  // of every instruction and call
inline constexpr Cycles kAccess{5};
inline constexpr Cycles kCacheMiss{70};
inline constexpr Cycles kReadLatency{100};
inline constexpr Cycles kWriteLatency{60};
inline constexpr Cycles kVectorLatency{20};
inline constexpr Cycles kFlagLatency{7};
inline constexpr Cycles kCrossCoreLatency{50};
inline constexpr int64_t kCoreBytesPerCycle = 64;
inline constexpr int64_t kChipBytesPerCycle = 128;
inline constexpr int kQueueDepth = 4;

inline CorePort& port() { return api::core().port; }
inline Address ub(int64_t offset) { return {.space = Space::Ub, .offset = offset}; }

// Takes one cycle for each 256 bytes.
inline Transfer vector_copy(int64_t to, int64_t from, int64_t cycles) {
  return {.dst = ub(to), .src = ub(from), .burst = Bytes{kRepeatBytes * cycles}};
}

class Bench : public Observer {
 public:
  struct Times {
    Cycles issued;
    Cycles start;
    Cycles busy_until;
    Cycles end;
  };

  explicit Bench(std::vector<std::string> overrides = {}, const DataPathOptions& data_path = {},
                 bool in_step = false)
      : rig_("a2", figures(std::move(overrides)), data_path, in_step) {
    rig_.device().attach(*this);
  }

  static void use_gm_of(KernelRig& rig) {
    base = rig.device().memory().global().address_of(rig.upload(std::vector<uint8_t>(1 << 20))).offset;
  }
  [[nodiscard]] static Address gm(int64_t offset) { return Address{.offset = base + offset}; }
  // These occupy their pipe for `cycles` when they have the link to themselves.
  [[nodiscard]] static Transfer load(int64_t cycles, int64_t to = 0, int64_t from = 0) {
    return {.dst = ub(to), .src = gm(from), .burst = Bytes{kCoreBytesPerCycle * cycles}};
  }
  [[nodiscard]] static Transfer store(int64_t cycles, int64_t to = 0, int64_t from = 0) {
    return {.dst = gm(to), .src = ub(from), .burst = Bytes{kCoreBytesPerCycle * cycles}};
  }

  void run(const std::function<void()>& kernel, int64_t blocks = 1, KernelKind kind = KernelKind::Vector) {
    use_gm_of(rig_);
    run_again(kernel, blocks, kind);
  }
  // On the same GM.
  void run_again(const std::function<void()>& kernel, int64_t blocks = 1,
                 KernelKind kind = KernelKind::Vector) {
    rig_.device().launch({.name = "test",
                          .kind = kind,
                          .blocks = blocks,
                          .auto_sync = auto_sync,
                          .body = [&](CoreKind) { kernel(); },
                          .vf_fusion = vf_fusion});
  }

  // Of the n-th instruction, from 1, that a core issued. Core 1 is the first vector core.
  [[nodiscard]] const Times& of(uint64_t sequence, int core = 1) const { return times_.at({core, sequence}); }
  [[nodiscard]] const std::vector<Finding>& findings() const { return rig_.findings(); }

  [[nodiscard]] Cycles occupancy(uint64_t sequence, int core = 1) const {
    return of(sequence, core).busy_until - of(sequence, core).start;
  }
  [[nodiscard]] Cycles latency(uint64_t sequence, int core = 1) const {
    return of(sequence, core).end - of(sequence, core).busy_until;
  }
  [[nodiscard]] Device& device() { return rig_.device(); }

  bool auto_sync = true;
  bool vf_fusion = true;
  std::vector<Stall> stalls;
  std::vector<BlockEvent> begun;
  LaunchEnd end;

 private:
  static std::vector<std::string> figures(std::vector<std::string> overrides) {
    const std::pair<const char*, int64_t> round[] = {
        {"clock_mhz", 1000},
        {"cores.ai_cores", 2},
        {"gm.gigabytes_per_second", 1'000'000},
        {"gm.granule_bytes", 64},
        {"gm_read.bytes_per_cycle", kCoreBytesPerCycle},
        {"gm_write.bytes_per_cycle", kCoreBytesPerCycle},
        {"gm_read.least_cycles", 1},
        {"gm_write.least_cycles", 1},
        {"gm_read.burst_cycles", 0},
        {"gm_write.burst_cycles", 0},
        {"gm_read.latency_cycles", kReadLatency.count},
        {"gm_write.latency_cycles", kWriteLatency.count},
        {"vector.latency_cycles", kVectorLatency.count},
        {"queue_depth.mte2", kQueueDepth},
        {"scalar.issue_cycles", kIssue.count},
        {"scalar.copy_cycles", kIssue.count},
        {"scalar.call_cycles", kIssue.count},
        {"scalar.access_cycles", kAccess.count},
        {"scalar.store_cycles", kAccess.count},
        {"scalar.cache_hit_cycles", kAccess.count},
        {"scalar.cache_miss_cycles", kCacheMiss.count},
        {"scalar.start_cycles", 0},
        // What a test does not turn on costs nothing.
        {"l2.gigabytes_per_second", kChipBytesPerCycle},
        {"gm.miss_latency_cycles", 0},
        {"scalar.fetch_cycles", 0},
        {"scalar.count_cycles", 0},
        {"scalar.start_code_bytes", 0},
        {"gm_read.setup_cycles", 0},
        {"cube.nd_to_nz_lines_in_flight", 1000},
        {"cube.nd_to_nz_row_cycles", 0},
        {"gm.straddle_refetch", 0},
        {"gm.same_line_cycles", 0},
        {"gm.drift", 0},
        {"l2.turn_cycles", 0},
        {"gm.atomic_latency_cycles", 0},
        {"cube.read_requests_in_flight", 1000},
        {"gm_read.requests_in_flight", 1000},
        {"gm_write.requests_in_flight", 1000},
        {"launch.cold_us", 0},
        {"sync.per_core_latency_cycles", 0},
        {"sync.full_barrier_cycles", 1},
        {"sync.flag_latency_cycles", kFlagLatency.count},
        {"sync.cross_core_latency_cycles", kCrossCoreLatency.count},
        {"sync.spin_limit_cycles", 100'000}};
    for (const auto& [key, value] : round)
      overrides.insert(overrides.begin(), fmt::format("{}={}", key, value));
    return overrides;
  }

  Interests interests() const override { return interests_of(this); }
  void on_executed(const Executed& done) override {
    times_[{index_of(done.ref.core), done.ref.sequence}] = {done.issued, done.start, done.busy_until,
                                                            done.end};
  }
  void on_stall(const Stall& stall) override { stalls.push_back(stall); }
  void on_block_begin(const BlockEvent& block) override { begun.push_back(block); }
  void on_launch_end(const LaunchEnd& launch) override { end = launch; }

  static inline int64_t base = 0;  // of the zeroed GM that the running test uses
  KernelRig rig_;
  std::map<std::pair<int, uint64_t>, Times> times_;
};

inline void issue(std::initializer_list<Instr> instructions) {
  for (const Instr& instr : instructions) port().issue(instr);
}

inline uint8_t read_byte(Address address, ScalarOrdering ordering = ScalarOrdering::AutoSync) {
  std::byte byte{};
  port().load(address, {&byte, 1}, ordering);
  return static_cast<uint8_t>(byte);
}

inline void write_byte(Address address, uint8_t value) {
  const std::byte byte{value};
  port().store(address, {&byte, 1}, ScalarOrdering::AutoSync);
}

}  // namespace aicsim::test

template <>
struct Catch::StringMaker<aicsim::Cycles> {
  static std::string convert(aicsim::Cycles cycles) { return std::to_string(cycles.count); }
};
