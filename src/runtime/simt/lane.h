// The threads of one warp while they run. Each is a fiber, which stops before each access to device memory
// and at each call that its warp makes together. Lanes that have stopped at the same place take that step as
// one. isa/simt/place.h says what a place is.
#pragma once

#include <bit>
#include <deque>

#include "aicsim/simt/calls.h"
#include "isa/simt/place.h"
#include "machine/simt/simt_unit.h"
#include "runtime/address_range.h"
#include "runtime/fiber.h"

// The compiler pass makes SIMT code add its operations to this.
extern "C" constinit thread_local aicsim::ThreadOps __aicsim_thread_ops;

namespace aicsim {

class BlockThreads;
class WarpLanes;

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(LaneSet lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct Lane {
  static constexpr size_t kStackBytes = 256 << 10;

  [[nodiscard]] CodePlace place() const { return {path.data(), path_end}; }
  [[nodiscard]] const void* stack_top() const { return stack.data() + stack.size(); }
  [[nodiscard]] bool has_on_stack(const volatile void* pointer) const {
    return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(stack.data()) < stack.size();
  }

  // A hook that the thread has called stops with one of these until the step has been taken. They must be
  // inlined into it, to find its caller. stop() only returns the fiber to which the hook must pass control.
  [[gnu::always_inline]] inline RelayFiber& stop(WarpOp step, uint64_t* place, uint64_t mark);
  [[gnu::always_inline]] uint64_t stop_for_result(WarpOp step, uint64_t* place, uint64_t mark) {
    fiber.take_over(fiber.pass_to(stop(step, place, mark)));
    return result;
  }

  static inline constinit thread_local Lane* running = nullptr;

  RelayFiber fiber;  // It runs one thread after another.
  WarpLanes* warp = nullptr;
  LaneAccess* access = nullptr;  // Its part of its warp's next access.
  std::span<std::byte> stack;

  // The thread.
  BlockThreads* block = nullptr;
  int thread = 0;
  simt::dim3 index;
  uint64_t poll_state = 0;

  // Its step. An exchange, an atomic and a barrier have operands.
  WarpOp op = WarpOp::End;
  uint8_t call = 0;  // A WarpCall or a ThreadAtomic.
  DType type = DType::None;
  uint32_t flags = 0;
  int32_t operand = 0;
  int32_t width = 0;
  uint64_t value = 0;
  uint64_t expected = 0;
  uint64_t result = 0;
  const void* frame = nullptr;  // That of the function which called the hook.
  const void* return_address = nullptr;

  uint64_t* path_end = nullptr;
  std::array<uint64_t, 256> path{};
};

class WarpLanes {
 public:
  // What the lanes did in one run. The warp takes as long as the lane with the most to do.
  struct Run {
    LaneSet ended = 0;
    ThreadOps ops;
  };

  WarpLanes();
  WarpLanes(const WarpLanes&) = delete;
  WarpLanes& operator=(const WarpLanes&) = delete;

  Lane& operator[](int index) { return lanes_[index]; }
  const Lane& operator[](int index) const { return lanes_[index]; }
  [[nodiscard]] const Lane& first_of(LaneSet lanes) const { return lanes_[std::countr_zero(lanes)]; }
  [[nodiscard]] std::span<const LaneAccess, kWarpLanes> accesses() const { return accesses_; }

  // Gives the lanes the threads of a block's warp.
  void assign(BlockThreads& block, int warp);
  // Abandons the threads that have not ended.
  void restart();
  // Runs each of the lanes to its next step or its end, from the lowest up. Throws the Fault that one met.
  Run run(LaneSet lanes);
  // Returns those of the stopped lanes that are at the earliest place.
  [[nodiscard]] LaneSet earliest_of(LaneSet lanes) const;

  // The running lane calls these.
  [[gnu::always_inline]] RelayFiber& next_to_run() {
    // The thread has just stored to `simple`, and the host would stall on a load of all the counters at once.
    ThreadOps& ops = __aicsim_thread_ops;
    run_.ops.simple = std::max(run_.ops.simple, std::exchange(ops.simple, 0));
    if ((ops.special | ops.divisions | ops.reductions) != 0)
      run_.ops = ThreadOps::most(run_.ops, std::exchange(ops, {}));
    return yet_to_run_ != 0 ? turn_to_next() : scheduler_;
  }
  [[noreturn]] void give_up(std::exception_ptr reason);

 private:
  struct Unmap {
    void operator()(std::byte* stacks) const;
  };

  [[noreturn]] static void run_threads(RelayFiber::Handover handover);

  RelayFiber& turn_to_next() {
    Lane& lane = lanes_[std::countr_zero(yet_to_run_)];
    yet_to_run_ &= yet_to_run_ - 1;
    Lane::running = &lane;
    simt::threadIdx = lane.index;
    return lane.fiber;
  }

  LaneSet yet_to_run_ = 0;
  Run run_;
  RelayFiber scheduler_;
  std::exception_ptr failure_;
  // The stacks have no guard pages, since Linux limits the number of mappings.
  std::unique_ptr<std::byte, Unmap> stacks_;
  std::array<LaneAccess, kWarpLanes> accesses_;
  std::array<Lane, kWarpLanes> lanes_;
};

RelayFiber& Lane::stop(WarpOp step, uint64_t* place, uint64_t mark) {
  *place = mark >> kPassBits << kPassBits;
  path_end = place + 1;
  op = step;
  flags = static_cast<uint32_t>(mark);
  frame = *static_cast<const void* const*>(__builtin_frame_address(0));
  return_address = __builtin_return_address(0);
  return warp->next_to_run();
}

// Lanes for all the cores of a device. A warp gives its lanes back when it ends, so short threads without a
// barrier need only one warp's worth.
class LanePool {
 public:
  WarpLanes& take();
  void give_back(WarpLanes& lanes) { idle_.push_back(&lanes); }

  // Tells whether the address is that of a static or thread-local variable, such as a table of constants.
  bool is_static(const void* pointer);

 private:
  std::deque<WarpLanes> warps_;
  std::vector<WarpLanes*> idle_;
  std::vector<AddressRange> static_ranges_;  // Those that threads have used so far.
};

}  // namespace aicsim
