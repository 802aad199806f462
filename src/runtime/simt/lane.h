// One SIMT thread while it runs: a fiber, and the step at which the thread has stopped.
//
// A thread stops before each access to device memory, and at each call that its warp makes together. Lanes
// that have stopped at the same place take that step as one. A place is a path of words: one for each loop
// around it, with the loop's position in the code and its pass, one for each call that leads to it, and one
// for the step. The smallest path is the earliest place, so running its lanes first makes diverged lanes meet
// again.
#pragma once

#include <deque>
#include <optional>

#include "aicsim/simt/calls.h"
#include "machine/simt/simt_unit.h"
#include "runtime/fiber.h"

// The compiler pass makes SIMT code add its operations to this.
extern "C" constinit thread_local aicsim::ThreadOps __aicsim_thread_ops;

namespace aicsim {

class BlockThreads;

struct Lane {
  static constexpr size_t kStackBytes = 256 << 10;

  explicit Lane(std::span<std::byte> memory) : stack(memory) { restart(); }

  // Gives the lane a new fiber, which runs one thread after another.
  void restart();
  [[nodiscard]] std::span<const uint64_t> place() const { return {path.data(), path_end}; }
  [[nodiscard]] bool has_on_stack(const volatile void* pointer) const {
    return reinterpret_cast<uintptr_t>(stack.context().sp) - reinterpret_cast<uintptr_t>(pointer) <=
           stack.context().size;
  }

  // The thread calls this to wait until its step has been taken. `frame` is the caller's own.
  [[gnu::always_inline]] uint64_t stop(WarpOp step, uint64_t* place, uint64_t mark, const void* its_frame) {
    *place = mark >> 32 << 32;
    path_end = place + 1;
    op = step;
    flags = static_cast<uint32_t>(mark);
    frame = its_frame;
    fiber->suspend();
    return result;
  }

  static inline constinit thread_local Lane* running = nullptr;

  // The thread.
  BlockThreads* block = nullptr;
  int thread = 0;
  simt::dim3 index;
  LaneAccess* access = nullptr;  // Its part of its warp's next access.
  uint64_t poll_state = 0;

  // Its step, which is WarpOp::End once it has ended. An exchange, an atomic and a barrier have operands.
  WarpOp op = WarpOp::End;
  uint8_t call = 0;  // A WarpCall or a ThreadAtomic.
  DType type = DType::None;
  uint32_t flags = 0;
  int32_t operand = 0;
  int32_t width = 0;
  uint64_t value = 0;
  uint64_t expected = 0;
  uint64_t result = 0;
  const void* frame = nullptr;

  FiberStack stack;
  std::optional<Fiber> fiber;
  uint64_t* path_end = nullptr;
  std::array<uint64_t, 256> path{};
};

// Lanes for all the cores of a device. Threads without a barrier need only a warp's worth at a time, and a
// block gives its lanes back when it ends. The stacks have no guard pages, since Linux limits the number of
// mappings.
class LanePool {
 public:
  Lane& take();
  void give_back(Lane& lane) { idle_.push_back(&lane); }

 private:
  struct Unmap {
    void operator()(std::byte* stacks) const;
  };

  std::vector<std::unique_ptr<std::byte, Unmap>> mappings_;
  std::deque<Lane> lanes_;
  std::vector<Lane*> idle_;
};

}  // namespace aicsim
