// What the softmax and normalisation calls share. They work along the rows of a matrix, always in float.
#pragma once

#include "aicsim/highlevel/row_call.h"
#include "ascendc/highlevel/formula/program.h"

namespace aicsim::api::library {

// Returns the formula of the call's last pass over the data, having added any earlier passes to `program`.
Formula row_formula(const RowCall& call, FormulaProgram& program);

// Warns of shapes and types that the vendor's manual forbids, and has the inputs' values range-checked.
void check_row_constraints(const RowCall& call);

// Builds a call's passes so that the host can measure their scratch. The request's tensors need only types.
FormulaProgram program_to_measure(const RowCall& request);

}  // namespace aicsim::api::library
