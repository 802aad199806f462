// Calls that concern a kernel's launch as a whole: overlapping it with its neighbours in a fused kernel,
// running a function on one kind of core, and clearing its output.
#pragma once

#include "aicsim/core/constraint.h"
#include "aicsim/core/system.h"
#include "aicsim/memory/global_tensor.h"
#include "aicsim/sync/flags.h"
#include "numeric/convert.h"

namespace aicsim::api {

void mark_task_edge(const char* api);
void require_ub_size();
void init_output(const GlobalView& dst, uint64_t count, uint64_t value_bits);

}  // namespace aicsim::api

namespace AscendC {

// These let the parts of a SuperKernel overlap. In a kernel launched by itself they do nothing.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
AICSIM_API void SetNextTaskStart() {
  constexpr bool kFitsVector =
      AIV_PIPE == PIPE_MTE2 || AIV_PIPE == PIPE_MTE3 || AIV_PIPE == PIPE_S || AIV_PIPE == PIPE_V;
  constexpr bool kFitsCube = AIC_PIPE != PIPE_S && AIC_PIPE != PIPE_V && AIC_PIPE != PIPE_ALL;
  if constexpr (!kFitsVector || !kFitsCube) {
    aicsim::api::warn_of_constraint(
        "SetNextTaskStart names a pipe that the manual does not allow there",
        "AIV_PIPE takes MTE2, MTE3, S or V, and AIC_PIPE takes MTE1, MTE2, MTE3, FIX or M");
  }
  aicsim::api::mark_task_edge("SetNextTaskStart");
}
template <bool FORCE = false>
AICSIM_API void WaitPreTaskEnd() {
  aicsim::api::mark_task_edge("WaitPreTaskEnd");
}

// GCC 12 wrongly warns that these enumerators shadow the constants AscendC::AIC and AscendC::AIV.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
enum class EngineType : int32_t { AIC = AscendC::AIC, AIV = AscendC::AIV };
#pragma GCC diagnostic pop

template <EngineType engine, auto funPtr, class... Args>
void Async(Args... args) {
  if (aicsim::api::core_type() == static_cast<int32_t>(engine)) funPtr(args...);
}

// The vendor's manual makes this constexpr, so only a call at run time can check that the product offers it.
AICSIM_API constexpr uint32_t GetUBSizeInBytes() {
  if (!__builtin_is_constant_evaluated()) aicsim::api::require_ub_size();
  return 248 * 1024;
}

// Fills GM with a value. Unlike Fill, it may be called after InitBuffer.
template <class T>
AICSIM_API void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, PrimT<T> value = {}) {
  aicsim::api::init_output(gmWorkspaceAddr.view(), size, aicsim::raw_bits(value));
}

}  // namespace AscendC
