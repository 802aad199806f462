// Support for a source that needs g_coreType to be a constant, as in `if constexpr (ASCEND_IS_AIC)`. Such a
// source is compiled twice, once for cube cores and once for vector cores, with AICSIM_CORE_TYPE set to the
// kind. Each result is called an image, and both are linked into the one library that aicsim loads.
#pragma once

#include <typeinfo>

#include "aicsim/core/launch.h"
#include "aicsim/core/system.h"

#undef g_coreType
#undef ASCEND_IS_AIC
#undef ASCEND_IS_AIV
#define g_coreType AICSIM_CORE_TYPE
#define ASCEND_IS_AIC (AICSIM_CORE_TYPE == 1)
#define ASCEND_IS_AIV (AICSIM_CORE_TYPE == 2)
static_assert(AscendC::AIC == 1 && AscendC::AIV == 2);

namespace aicsim::api {

template <class Kernel, class Closure>
inline const bool kIsCubeEntry = add_cube_entry(typeid(Kernel*).name(), sizeof(Closure), &run_body<Closure>);

// Replaces run_kernel in such a source. The cube image only registers the kernel's body, and the vector image
// launches both bodies. `Kernel` is a type that the kernel declares, whose name pairs the two.
template <class Kernel, class... Parameters, class Body>
AICSIM_ANNOTATE("aicsim.api")
void run_imaged_kernel(const char* name, uint8_t kind, bool kind_is_guessed, Body body,
                       std::remove_reference_t<Parameters>&... arguments) {
  using Closure = ClosureOf<Body, Parameters...>;
  if constexpr (ASCEND_IS_AIC) {
    static_cast<void>(&kIsCubeEntry<Kernel, Closure>);
  } else {
    const Closure closure{{arguments}..., body};
    launch_kernel({name, kind, kind_is_guessed, &closure, &run_body<Closure>,
                   find_cube_entry(typeid(Kernel*).name(), sizeof(Closure))});
  }
}

}  // namespace aicsim::api
