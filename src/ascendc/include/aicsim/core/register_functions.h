// The three ways into a vector function: asc_vf_call, a call of a __simd_vf__ function, and a __VEC_SCOPE__
// block. Each holds a VectorScope while the body runs, and the toolchain puts one into each __simd_vf__ body.
// The register calls in the outermost scope become one instruction of the vector pipe.
#pragma once

#include "aicsim/core/annotate.h"

namespace aicsim::api {

// `frame` is the frame of the function that holds the scope.
void open_vector_scope(const void* frame);
void close_vector_scope();

struct VectorScope {
  AICSIM_ANNOTATE("aicsim.api")
  explicit VectorScope(const void* frame = __builtin_frame_address(0)) { open_vector_scope(frame); }
  AICSIM_ANNOTATE("aicsim.api") ~VectorScope() { close_vector_scope(); }
  VectorScope(const VectorScope&) = delete;
  VectorScope& operator=(const VectorScope&) = delete;
};

}  // namespace aicsim::api

#define __VEC_SCOPE__                                           \
  if (const ::aicsim::api::VectorScope aicsim_scope{}; false) { \
  } else

// Inlining lets the compiler pass see which buffers the arguments point into.
template <auto function, class... Arguments>
[[gnu::always_inline]] inline void asc_vf_call(Arguments&&... arguments) {
  __VEC_SCOPE__ { function(arguments...); }
}

namespace AscendC {

using ::asc_vf_call;

// The older name of asc_vf_call.
template <auto function, class... Arguments>
[[gnu::always_inline]] inline void VF_CALL(Arguments&&... arguments) {
  asc_vf_call<function>(arguments...);
}

}  // namespace AscendC
