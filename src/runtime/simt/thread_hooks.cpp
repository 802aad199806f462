// The calls that SIMT code makes, most of which the compiler pass plants. A function that other sources can
// call is compiled only once, as SIMT code, so the hooks of loads and stores also serve callers that are no
// threads.
#include "aicsim/core/scalar.h"
#include "runtime/hooks/raw_access.h"
#include "runtime/host_thread.h"
#include "runtime/simt/block_threads.h"

namespace aicsim {
namespace {

// A function's loops add at most this many words to the path.
constexpr size_t kPathWordsPerCall = 32;

[[noreturn, gnu::noinline]] void refuse_outside_threads() {
  const Finding finding{.kind = FindingKind::NotDeviceCode,
                        .message = "a SIMT call is made outside SIMT code",
                        .fix =
                            "make it in a __simt_vf__ function that asc_vf_call starts with a dim3, or "
                            "compile with --enable-simt"};
  if (api::on_core()) api::core().port.fail(finding);
  serve_host([&] { throw Fault(this_host().device.at_host_line(finding)); });
  std::terminate();
}

Lane& running_lane(const uint64_t* place) {
  if (Lane::running == nullptr || place == nullptr) refuse_outside_threads();
  return *Lane::running;
}

[[gnu::noinline]] void check_other_memory(const Lane& lane, const void* at) {
  if (!lane.block->kernel_stack.contains(at)) return;
  lane.block->port().fail(
      {.kind = FindingKind::OutOfBounds,
       .message =
           "a thread uses a pointer to a local variable of the kernel, which only the scalar unit can reach",
       .fix = "pass the value itself, or keep it in UB or GM"});
}

[[gnu::always_inline]] inline void stop_for_access(Lane& lane, WarpOp op, uint64_t* place, uint64_t mark,
                                                   const LaneAccess& access) {
  if (!lane.block->device_memory.contains(access.pointer)) return check_other_memory(lane, access.pointer);
  if (access.size == 0) return;
  *lane.access = access;
  lane.stop(op, place, mark, __builtin_frame_address(0));
  asm volatile("");  // A tail call would give up the frame by which the step's line is found.
}

}  // namespace

extern "C" {

// Returns where the function's own words of the path go. `arrays` is the size of its local arrays.
uint64_t* __aicsim_simt_enter(int64_t arrays) {
  Lane* const lane = Lane::running;
  if (lane == nullptr) {
    static constinit thread_local std::array<uint64_t, kPathWordsPerCall> unused{};
    return unused.data();
  }
  if (arrays > 0) lane->block->check_stack({arrays});
  if (lane->place().size() + kPathWordsPerCall > lane->path.size()) {
    lane->block->port().fail({.kind = FindingKind::Capacity,
                              .message = "a thread's calls go so deep that its stack overflows",
                              .fix = "write the recursion as a loop"});
  }
  return lane->path_end;
}

void __aicsim_simt_call(uint64_t* place, uint64_t mark) {
  if (Lane::running == nullptr) return;
  *place = mark;
  Lane::running->path_end = place + 1;
}

// Is planted in a __simt_vf__ function, and in the host's side of a kernel.
void __aicsim_launch_bound(int32_t threads) {
  if (Lane::running != nullptr) return Lane::running->block->set_launch_bound(threads);
  HostThread* const thread = HostThread::current;
  if (!api::on_core() && thread != nullptr && !thread->configurations.empty())
    thread->configurations.back().simt.launch_bound = threads;
}

void __aicsim_warp_load(uint64_t* place, uint64_t mark, const void* at, const void* base, uint64_t size) {
  if (Lane::running == nullptr) return __aicsim_read(at, size);
  stop_for_access(*Lane::running, WarpOp::Load, place, mark, {at, base, size});
}

void __aicsim_warp_store(uint64_t* place, uint64_t mark, const void* at, const void* base, uint64_t size,
                         uint64_t value) {
  if (Lane::running == nullptr) return __aicsim_write(at, size);
  stop_for_access(*Lane::running, WarpOp::Store, place, mark, {at, base, size, value});
}

uint64_t __aicsim_warp_atomic(uint64_t* place, uint64_t mark, const volatile void* address,
                              api::ThreadAtomic op, DType type, int32_t elements, uint64_t value,
                              uint64_t expected) noexcept {
  if (Lane::running == nullptr && api::on_core() && elements == 1) {  // It is the C API's scalar atomic.
    const auto call =
        static_cast<api::ElementCall>(static_cast<int>(api::ElementCall::Add) + static_cast<int>(op));
    return api::call_on_element(call, const_cast<const void*>(address), type, value, expected);
  }
  Lane& lane = running_lane(place);
  const auto size = static_cast<uint64_t>(elements * bits_of(type) / 8);
  const api::ThreadMemory memory = api::memory_of(address);
  if (memory == api::ThreadMemory::Stack || (memory == api::ThreadMemory::Ub && size == sizeof(uint64_t))) {
    lane.block->port().fail(
        {.kind = FindingKind::InvalidArgument,
         .message = memory == api::ThreadMemory::Ub
                        ? "an atomic on 64 bits works only in GM, but this one is in UB"
                        : "an atomic works only in GM and UB, but this one is on a local variable"});
  }
  // The pass has put the pointer's base where the step's own word of the path will go.
  *lane.access = {const_cast<const void*>(address), reinterpret_cast<const void*>(*place), size};
  lane.call = static_cast<uint8_t>(op);
  lane.type = type;
  lane.value = value;
  lane.expected = expected;
  return lane.stop(WarpOp::Atomic, place, mark | std::countr_zero(size) << kAlignmentShift,
                   __builtin_frame_address(0));
}

uint64_t __aicsim_warp_exchange(uint64_t* place, uint64_t mark, api::WarpCall call, DType type,
                                uint64_t value, int32_t operand, int32_t width) noexcept {
  Lane& lane = running_lane(place);
  lane.call = static_cast<uint8_t>(call);
  lane.type = type;
  lane.value = value;
  lane.operand = operand;
  lane.width = width;
  return lane.stop(WarpOp::Exchange, place, mark, __builtin_frame_address(0));
}

void __aicsim_warp_fence(uint64_t* place, uint64_t mark, bool is_for_block) noexcept {
  running_lane(place).stop(is_for_block ? WarpOp::BlockFence : WarpOp::Fence, place, mark,
                           __builtin_frame_address(0));
  asm volatile("");
}

void __aicsim_warp_flush(uint64_t* place, uint64_t mark) noexcept {
  running_lane(place).stop(WarpOp::Flush, place, mark, __builtin_frame_address(0));
  asm volatile("");
}

uint64_t __aicsim_warp_barrier(uint64_t* place, uint64_t mark, int32_t threads, uint64_t value,
                               int32_t source) noexcept {
  Lane& lane = running_lane(place);
  lane.width = threads;
  lane.value = value;
  lane.operand = source;
  return lane.stop(WarpOp::Barrier, place, mark, __builtin_frame_address(0));
}

}  // extern "C"

api::ThreadMemory api::memory_of(const volatile void* pointer) {
  const Lane* lane = Lane::running;
  if (lane == nullptr) refuse_outside_threads();
  if (lane->has_on_stack(pointer)) return ThreadMemory::Stack;
  if (!lane->block->device_memory.contains(const_cast<const void*>(pointer))) return ThreadMemory::Other;
  return lane->block->port().address_of(pointer).space == Space::Gm ? ThreadMemory::Gm : ThreadMemory::Ub;
}

// A pointer into GM is its own address.
uintptr_t api::start_of(ThreadMemory memory) {
  const Lane* lane = Lane::running;
  if (lane == nullptr) refuse_outside_threads();
  if (memory == ThreadMemory::Gm) return 0;
  if (memory == ThreadMemory::Ub)
    return reinterpret_cast<uintptr_t>(lane->block->port().pointer_to({Space::Ub}));
  return reinterpret_cast<uintptr_t>(lane->stack.context().sp) - lane->stack.context().size;
}

void api::idle_thread(int cycles) {
  __aicsim_thread_ops.simple +=
      static_cast<uint32_t>(std::llround(cycles / core().product.simt.operation_latency));
}

}  // namespace aicsim
