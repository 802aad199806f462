// Turns the arguments of a lane-wise call, such as Add or Cast, into its instruction.
#pragma once

#include "aicsim/vector/lanewise_call.h"
#include "ascendc/vector/vector_call.h"
#include "isa/lanewise.h"

namespace aicsim::api {

// Checks the operands and resolves the mask. The caller must check that the product has the call.
Lanewise lanewise_instr(std::string_view api, LaneOp op, const LocalView& dst, const LaneSource& src0,
                        const LaneSource& src1, const LaneLayout& layout);

// Returns the bits of the half that SetDeqScale last gave this core. It fails if there is none.
uint64_t dequantization_scale(std::string_view api);

}  // namespace aicsim::api
