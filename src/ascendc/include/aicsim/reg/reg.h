// The register API of the Ascend 950: the calls that a vector function makes, in AscendC::Reg.
//
// A call computes nothing when it is made. Its body, in ascendc/reg/, appends steps to the function's
// recording (isa/reg/recording.h), and the whole function is issued as one instruction when its scope ends.
#pragma once

#include "aicsim/reg/arithmetic.h"
#include "aicsim/reg/masks.h"
#include "aicsim/reg/memory.h"
#include "aicsim/reg/older_names.h"
#include "aicsim/reg/rearrange.h"
#include "aicsim/toolkit/cast_traits.h"

template <class T, class U>
AICSIM_API aicsim::api::reg::IfVector<U> asc_dump_reg(const U& input, uint32_t desc, uint32_t dump_size) {
  using namespace aicsim::api::reg;
  dump(kCall<Fn::Store, U, Lanes<T>>, input.reg, desc, dump_size);
}

template <class T, class U>
AICSIM_API aicsim::api::reg::IfVector<U> asc_dump(const U& input, uint32_t desc, uint32_t dump_size) {
  asc_dump_reg<T>(input, desc, dump_size);
}
