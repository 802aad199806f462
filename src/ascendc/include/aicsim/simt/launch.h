// The two ways into SIMT code. Both copy the arguments, and issue one instruction that runs a block of
// threads.
//
//   asc_vf_call<f>(dim3(256), x)            a vector kernel calls a __simt_vf__ function
//   k<<<grid, block, ub, stream>>>(x)       under --enable-simt, each block of a kernel does only that
#pragma once

#include "aicsim/core/launch.h"
#include "aicsim/core/register_functions.h"
#include "aicsim/simt/calls.h"

namespace aicsim::api {

// The compiler pass takes all that this function reaches to be SIMT code.
template <class Closure>
AICSIM_ANNOTATE("aicsim.api")
AICSIM_ANNOTATE("aicsim.thread") void run_thread(const void* closure) {
  Closure own = *static_cast<const Closure*>(closure);
  own();
}

template <class Closure>
AICSIM_ANNOTATE("aicsim.api")
ThreadFunction thread_function(const Closure& closure) {
  return {&run_thread<Closure>, &closure, sizeof(Closure)};
}

template <auto function>
struct CallOf {
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    function(arguments...);
  }
};

// A reference would bind to each thread's own copy of the argument, so what they store there would be lost.
template <class Result, class... Parameters>
constexpr bool can_change_arguments(Result (* /*function*/)(Parameters...)) {
  return ((std::is_lvalue_reference_v<Parameters> && !std::is_const_v<std::remove_reference_t<Parameters>>) ||
          ...);
}

// Stands in for the body of a kernel that has only threads.
template <class Body, class... Parameters>
struct InThreads {
  AICSIM_ANNOTATE("aicsim.api") void operator()(Parameters&&... arguments) const {
    const ClosureOf<Body, Parameters...> closure{{arguments}..., body};
    call_kernel_threads(thread_function(closure));
  }

  Body body;
};

// The toolchain calls this in place of run_kernel.
template <class... Parameters, class Body>
AICSIM_ANNOTATE("aicsim.api")
void run_simt_kernel(const char* name, uint8_t kind, bool /*kind_is_guessed*/, Body body,
                     std::remove_reference_t<Parameters>&... arguments) {
  run_kernel<Parameters...>(name, kind, false, InThreads<Body, Parameters...>{body}, arguments...);
}

// The toolchain makes these in place of a Launch: the first under --enable-simt, and the second in any other
// source with SIMT code.
struct GridLaunch : Launch {
  explicit GridLaunch(simt::dim3 grid, simt::dim3 threads, size_t dynamic_ub = 0, void* stream = nullptr)
      : Launch(int64_t{grid.x} * grid.y * grid.z, nullptr, stream) {
    set_launch_grid(grid, threads);
    set_dynamic_ub(dynamic_ub);
  }
};

struct HybridLaunch : Launch {
  template <class Size = std::nullptr_t>
  explicit HybridLaunch(int64_t blocks, [[maybe_unused]] Size dynamic_ub = {}, void* stream = nullptr)
      : Launch(blocks, nullptr, stream) {
    if constexpr (std::is_integral_v<Size>) set_dynamic_ub(dynamic_ub);
  }
};

}  // namespace aicsim::api

template <auto function, class... Arguments>
AICSIM_ANNOTATE("aicsim.api")
void asc_vf_call(aicsim::simt::dim3 threads, Arguments&&... arguments) {
  using namespace aicsim::api;
  static_assert(
      !can_change_arguments(function),
      "a __simt_vf__ function cannot take a reference that is not const; pass a pointer to GM or UB");
  const ClosureOf<CallOf<function>, std::decay_t<Arguments>...> closure{{arguments}..., {}};
  call_threads(threads, thread_function(closure));
}

namespace AscendC {
using ::asc_vf_call;
}
