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

using Handover = RelayFiber::Handover;

// Outside device memory, a thread has only its own variables and the program's static ones.
void check_other_memory(const Lane& lane, const void* at) {
  if (lane.has_on_stack(at) || lane.block->host().lanes->is_static(at)) return;
  if (lane.block->kernel_stack.contains(at)) {
    lane.block->port().fail({.kind = FindingKind::OutOfBounds,
                             .message = "a thread uses a pointer to a local variable of the kernel, which "
                                        "only the scalar unit can reach",
                             .fix = "pass the value itself, or keep it in UB or GM"});
  }
  lane.block->port().fail(
      {.kind = FindingKind::OutOfBounds,
       .message =
           at == nullptr
               ? "a thread uses a null pointer"
               : "a thread uses a pointer that leads neither to GM, nor to UB, nor to its own variables",
       .fix = "check the index, and pass memory from aclrtMalloc, not the host's or another thread's"});
}

[[gnu::noinline]] void access_without_step(WarpOp op, const void* at, uint64_t size) {
  if (Lane::running == nullptr)
    return op == WarpOp::Load ? __aicsim_read(at, size) : __aicsim_write(at, size);
  if (size > 0) check_other_memory(*Lane::running, at);
}

// Returns the fiber that runs next, or null if the caller has no need to stop.
[[gnu::always_inline]] inline RelayFiber* stop_for_access(Lane* lane, WarpOp op, uint64_t* place,
                                                          uint64_t mark, const void* at, const void* base,
                                                          uint64_t size, uint64_t value) {
  if (lane == nullptr || size == 0 || !lane->block->device_memory.contains(at)) [[unlikely]] {
    access_without_step(op, at, size);
    return nullptr;
  }
  __builtin_prefetch(at);  // The other lanes run before this one makes its access.
  *lane->access = {at, base, size, value};
  return &lane->stop(op, place, mark);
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

// The pass plants a call of __aicsim_simt_resume after each of the next two, which hands it their result.
// Each ends in a tail call, which g++ makes only if the hook itself spells it.
Handover __aicsim_warp_load(uint64_t* place, uint64_t mark, const void* at, const void* base, uint64_t size) {
  Lane* const lane = Lane::running;
  RelayFiber* const next = stop_for_access(lane, WarpOp::Load, place, mark, at, base, size, 0);
  if (next == nullptr) return {};
  return lane->fiber.pass_to(*next);
}

Handover __aicsim_warp_store(uint64_t* place, uint64_t mark, const void* at, const void* base, uint64_t size,
                             uint64_t value) {
  Lane* const lane = Lane::running;
  RelayFiber* const next = stop_for_access(lane, WarpOp::Store, place, mark, at, base, size, value);
  if (next == nullptr) return {};
  return lane->fiber.pass_to(*next);
}

void __aicsim_simt_resume(Handover handover) {
  if (handover.data != nullptr) Lane::running->fiber.take_over(handover);
}

// Is planted in a loop that waits on a plain load, and ends instead of going round again.
void __aicsim_simt_skips_wait(int32_t would_go_on) {
  if (would_go_on != 0 && Lane::running != nullptr) Lane::running->block->warn_of_skipped_wait();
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
  return lane.stop_for_result(WarpOp::Atomic, place, mark | std::countr_zero(size) << kAlignmentShift);
}

uint64_t __aicsim_warp_exchange(uint64_t* place, uint64_t mark, api::WarpCall call, DType type,
                                uint64_t value, int32_t operand, int32_t width) noexcept {
  Lane& lane = running_lane(place);
  lane.call = static_cast<uint8_t>(call);
  lane.type = type;
  lane.value = value;
  lane.operand = operand;
  lane.width = width;
  return lane.stop_for_result(WarpOp::Exchange, place, mark);
}

void __aicsim_warp_fence(uint64_t* place, uint64_t mark, bool is_for_block) noexcept {
  running_lane(place).stop_for_result(is_for_block ? WarpOp::BlockFence : WarpOp::Fence, place, mark);
}

void __aicsim_warp_flush(uint64_t* place, uint64_t mark) noexcept {
  running_lane(place).stop_for_result(WarpOp::Flush, place, mark);
}

uint64_t __aicsim_warp_barrier(uint64_t* place, uint64_t mark, int32_t threads, uint64_t value,
                               int32_t source) noexcept {
  Lane& lane = running_lane(place);
  lane.width = threads;
  lane.value = value;
  lane.operand = source;
  return lane.stop_for_result(WarpOp::Barrier, place, mark);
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
  return reinterpret_cast<uintptr_t>(lane->stack.data());
}

void api::idle_thread(int cycles) {
  __aicsim_thread_ops.simple +=
      static_cast<uint32_t>(std::llround(cycles / core().product.simt.operation_latency));
}

}  // namespace aicsim
