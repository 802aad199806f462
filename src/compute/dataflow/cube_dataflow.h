// Follows undefined data through the cube's instructions. Each function tells `sink` which bytes of the
// result are made from which bytes of the operands, but only for operands where sink.is_undefined() is true.
// So the caller must first mark as defined all the results that the instruction overwrites.
#pragma once

#include "compute/dataflow.h"

namespace aicsim {

void trace_undefined(const NdToNz& copy, FlowSink& sink);
void trace_undefined(const LoadFractals& load, FlowSink& sink);
void trace_undefined(const LoadWindows& load, FlowSink& sink);
// An undefined element of A taints a row of the result, and one of B or of the bias taints a column. Padding
// past k taints nothing, and padding past m or n taints only the result's own padding.
void trace_undefined(const CubeMultiply& instr, FlowSink& sink);
void trace_undefined(const CubeStore& store, FlowSink& sink);

}  // namespace aicsim
