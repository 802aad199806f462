// Runs the threads of one block, natively and warp by warp. A warp's turn lasts until it ends, reaches a
// barrier, is found to poll or has run for long. Its lanes go in lockstep: all that have stopped at the
// earliest place take their step together, and then each runs on to its next one. See lane.h.
#pragma once

#include <csetjmp>

#include "runtime/kernel_thread.h"
#include "runtime/simt/branch_sides.h"
#include "runtime/simt/spin_detector.h"
#include "runtime/simt/thread_port.h"
#include "runtime/simt/warp_calls.h"

namespace aicsim {

inline constexpr int kMostBlockThreads = kMostWarps * kWarpLanes;
// The limit of a function that has no __launch_bounds__.
inline constexpr int kDefaultLaunchBound = 1024;

// Returns the error for a block that has more threads than its function's launch bound allows.
Finding too_many_threads(int threads, std::optional<int> bound);

class BlockThreads final : public ThreadCode {
 public:
  // `kernel` is the context of the scalar code that issues the block.
  BlockThreads(KernelThread& thread, const api::CoreContext& kernel, const BlockShape& shape,
               const simt::dim3& grid, const api::ThreadFunction& function);
  ~BlockThreads() override;

  [[nodiscard]] const BlockShape& shape() const override { return shape_; }
  Stop run(SimtUnit& unit) override;
  bool try_to_go_on(SimtUnit& unit) override;
  [[nodiscard]] Finding deadlock() const override;

  // The rest is for the threads themselves.
  void run_thread() const { entry_(closure_.data()); }
  void set_launch_bound(int threads);
  void check_stack(Bytes arrays);
  void warn_of_skipped_wait();
  // Says that a polling loop keeps a count, so it may yet give up.
  void note_counting_loop() { has_counting_loop_ = true; }
  // Leaves the running thread and ends the launch with interruption(). A signal handler may call it.
  [[noreturn]] void abandon() { std::longjmp(way_out_, 1); }

  [[nodiscard]] ThreadPort& port() { return port_; }
  [[nodiscard]] SimtUnit& unit() const { return *unit_; }
  [[nodiscard]] KernelHost& host() const { return host_; }
  [[nodiscard]] Core& core() const { return core_; }

  const AddressRange device_memory;
  const AddressRange kernel_stack;

 private:
  // Each lane that has not ended is in exactly one of the first three masks.
  struct Warp {
    LaneSet runnable = 0;
    LaneSet stopped = 0;  // at a step that has not been taken
    LaneSet at_barrier = 0;
    LaneSet all = 0;
    LaneSet polling = 0;            // the lanes that were last found to poll
    SiteId site = SiteId::Unknown;  // of the latest step
    SiteId barrier_site = SiteId::Unknown;
    ThreadOps ops;  // since the latest step
    uint32_t steps = 0;
    SpinDetector spin;
    BranchSides sides;
    WarpLanes* lanes = nullptr;  // It is null before the warp starts and after it ends.

    [[nodiscard]] Lane& lane(int index) const { return (*lanes)[index]; }
  };
  struct alignas(64) ClosurePiece {
    std::array<std::byte, 64> bytes;
  };

  Stop run_warps();
  bool run_warp(Warp& warp);
  void run_lanes(Warp& warp);
  bool take_step(Warp& warp, LaneSet lanes);
  bool access(Warp& warp, WarpStep& step);
  void wait_at_barrier(Warp& warp, const WarpStep& step);
  void warn_of_two_barriers(SiteId site, int thread, SiteId other_site, int other_thread);
  void exchange(Warp& warp, const WarpStep& step);
  bool open_barriers();
  void open_barrier(std::span<Warp> warps);
  // Tells whether the core's scalar code has polled since it issued the block, and so may see its every
  // store.
  [[nodiscard]] bool is_watched() const {
    return host_.poll_passes[index_of(core_.id())] != passes_at_issue_;
  }
  [[nodiscard]] int index_of_warp(const Warp& warp) const { return static_cast<int>(&warp - warps_.data()); }
  [[nodiscard]] int first_thread(const Warp& warp, LaneSet lanes) const {
    return index_of_warp(warp) * kWarpLanes + std::countr_zero(lanes);
  }

  KernelHost& host_;
  Core& core_;
  BlockShape shape_;
  simt::dim3 grid_;
  void (*entry_)(const void*);
  std::vector<ClosurePiece> closure_;
  ThreadPort port_{*this};
  api::CoreContext context_;
  SimtUnit* unit_ = nullptr;
  std::vector<Warp> warps_;
  int threads_left_;
  int64_t passes_at_issue_;
  int64_t looks_ = 0;              // The reads by which a warp could be waiting, since the block last paused.
  bool has_passed_fence_ = false;  // A watched block has passed a fence or a barrier since it last paused.
  std::optional<int> launch_bound_;
  bool has_checked_bound_;
  bool has_counting_loop_ = false;
  bool has_warned_of_stack_ = false;
  bool interleaves_lanes_ = false;  // Lanes no longer wait for polling lanes of their own warp.
  std::set<SiteId> warned_sites_;
  std::jmp_buf way_out_{};
};

}  // namespace aicsim
