// The Ascend C kernel API, and a map of src/ascendc. A call such as Add(z, x, y, 128) takes three steps:
//
//   1. Its template, in include/aicsim/vector/arithmetic.h, is compiled into the user's plugin (the shared
//      library that aicsim makes of a program). It only turns the element type into a value, and passes plain
//      structs (memory/tensor_view.h) to the call's body.
//   2. The body, in vector/arithmetic.cpp, is part of the simulator. It checks the arguments against the
//      vendor's manual and the product (core/checks.h), reads the core's mode registers (core/registers.h),
//      and builds the instruction that the hardware would run.
//   3. The body issues the instruction to core().port, the CorePort of the running core (isa/core_port.h).
//      From there on the machine times it and computes it, and nothing knows that it came from Add.
//
// Templates and bodies have the same folders: core/, memory/, copy/, vector/, reg/, cube/, sync/, debug/ and
// host/ for the basic calls, and highlevel/ and matmul/ for calls that are made of many instructions.
// toolkit/ has what kernels use of the vendor's toolkit although its manual omits it. The other headers under
// include/ have the paths that users' sources include. All of include/ stays within C++17, and the functions
// and structs that it declares are the interface of compiled plugins, so they must not change.
//
// This header has no guard, so that including it after defining NDEBUG still turns assert off.

#include "aicsim/copy/data_copy.h"
#include "aicsim/copy/layout_copy.h"
#include "aicsim/copy/nd_copy.h"
#include "aicsim/core/control.h"
#include "aicsim/core/limits.h"
#include "aicsim/core/scalar.h"
#include "aicsim/core/system.h"
#include "aicsim/core/task.h"
#include "aicsim/core/types.h"
#include "aicsim/core/utility.h"
#include "aicsim/cube/bit_mode.h"
#include "aicsim/cube/cube_copy.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load_data.h"
#include "aicsim/cube/mmad.h"
#include "aicsim/debug/debug.h"
#include "aicsim/highlevel/math.h"
#include "aicsim/highlevel/norms.h"
#include "aicsim/highlevel/pad.h"
#include "aicsim/highlevel/softmax.h"
#include "aicsim/highlevel/tensors.h"
#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/layout.h"
#include "aicsim/memory/local_tensor.h"
#include "aicsim/memory/tpipe.h"
#include "aicsim/reg/reg.h"
#include "aicsim/sync/cross_core.h"
#include "aicsim/sync/flags.h"
#include "aicsim/sync/groups.h"
#include "aicsim/toolkit/constants.h"
#include "aicsim/toolkit/helpers.h"
#include "aicsim/toolkit/intrinsics.h"
#include "aicsim/vector/arithmetic.h"
#include "aicsim/vector/bilinear.h"
#include "aicsim/vector/cast.h"
#include "aicsim/vector/dequantize.h"
#include "aicsim/vector/duplicate.h"
#include "aicsim/vector/gather.h"
#include "aicsim/vector/interleave.h"
#include "aicsim/vector/operator_overloads.h"
#include "aicsim/vector/reduce.h"
#include "aicsim/vector/select.h"
#include "aicsim/vector/sort.h"
#include "aicsim/vector/transpose.h"
#ifdef AICSIM_PLUGIN  // SIMT code cannot run without the compiler pass.
#include "aicsim/simt/simt.h"
#endif

// Names the struct that GET_TILING_DATA reads in an operator project, in place of the one that the host code
// registered. Outside a project these three have no effect.
#define REGISTER_TILING_DEFAULT(...) using AicsimTilingData = __VA_ARGS__
// The vendor's build sizes the tiling buffer from these two. aicsim uses the size that the host code wrote.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(sizeof(__VA_ARGS__) > 0)
#define REGISTER_NONE_TILING static_assert(true)

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// These come last, because they redefine macros of aicsim/debug/debug.h.
#include <cassert>

#include "aicsim/debug/debug_switches.h"
