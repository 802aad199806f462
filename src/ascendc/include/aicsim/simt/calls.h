// What SIMT code asks of the simulator. Compiled plugins hold these names and layouts, so they must not
// change.
//
// The vendor's compiler has names such as threadIdx and float2 built in. Here they are in the namespace
// aicsim::simt, which the toolchain opens only in a source that has SIMT code. So any other source may have a
// blockDim of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "numeric/dtype.h"

#ifdef AICSIM_PLUGIN
#define AICSIM_THREAD_CONSTANT const
#else
#define AICSIM_THREAD_CONSTANT
#endif

namespace aicsim::simt {

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}

  unsigned x, y, z;
};

// The runtime sets these whenever it turns to another thread.
extern __thread AICSIM_THREAD_CONSTANT dim3 threadIdx __attribute__((tls_model("initial-exec")));
extern __thread AICSIM_THREAD_CONSTANT dim3 blockIdx __attribute__((tls_model("initial-exec")));
extern __thread AICSIM_THREAD_CONSTANT dim3 blockDim __attribute__((tls_model("initial-exec")));
extern __thread AICSIM_THREAD_CONSTANT dim3 gridDim __attribute__((tls_model("initial-exec")));

inline constexpr int32_t warpSize = 32;

}  // namespace aicsim::simt

#undef AICSIM_THREAD_CONSTANT

namespace aicsim::api {

// A function with its arguments, which each thread runs. The runtime copies the closure's bytes.
struct ThreadFunction {
  void (*entry)(const void* closure);
  const void* closure;
  size_t size;
};

// These issue a block of threads: of the given size, or of the size that the kernel was launched with.
void call_threads(const simt::dim3& threads, const ThreadFunction& function);
void call_kernel_threads(const ThreadFunction& function);

// These add to the launch that is being made.
void set_launch_grid(const simt::dim3& grid, const simt::dim3& threads);
void set_dynamic_ub(size_t bytes);

enum class WarpCall : uint8_t { Shuffle, ShuffleUp, ShuffleDown, ShuffleXor, Ballot, Add, Max, Min };
// clang-format off
enum class ThreadAtomic : uint8_t { Add, Max, Min, Exchange, CompareAndSwap, And, Or, Xor, Increment, Decrement };
// clang-format on
enum class ThreadMemory : uint8_t { Gm, Ub, Stack, Other };

ThreadMemory memory_of(const volatile void* pointer);
// Returns the host address of a memory's byte 0.
uintptr_t start_of(ThreadMemory memory);
void idle_thread(int cycles);

// Maths functions that the C library lacks.
double inverse_erfc(double x);
double scaled_erfc(double x);
double modified_bessel(int order, double x);

}  // namespace aicsim::api

// The lanes of a warp make each of these calls together. The compiler pass fills in the first two arguments,
// which say where the thread is in its code.
extern "C" {
// `operand` is a shuffle's lane or distance.
uint64_t __aicsim_warp_exchange(uint64_t* place, uint64_t mark, aicsim::api::WarpCall call,
                                aicsim::DType type, uint64_t value, int32_t operand, int32_t width) noexcept;
// Changes `elements` neighbouring elements at once, and returns the bits that they held.
uint64_t __aicsim_warp_atomic(uint64_t* place, uint64_t mark, const volatile void* address,
                              aicsim::api::ThreadAtomic op, aicsim::DType type, int32_t elements,
                              uint64_t value, uint64_t expected) noexcept;
void __aicsim_warp_fence(uint64_t* place, uint64_t mark, bool is_for_block) noexcept;
void __aicsim_warp_flush(uint64_t* place, uint64_t mark) noexcept;
// Waits for the aligned group of `threads` threads, or with 0 for the block. Returns the value of the group's
// thread `source`, or with -1 the bitwise or of all the values.
uint64_t __aicsim_warp_barrier(uint64_t* place, uint64_t mark, int32_t threads, uint64_t value,
                               int32_t source) noexcept;
}
