// Says which operations of a core an instruction of the IR stands for. scalar_counts.cpp has the rules.
#pragma once

#include <llvm/IR/Instruction.h>

#include "isa/scalar_ops.h"

namespace aicsim::pass {

ScalarOps ops_of(const llvm::Instruction& instruction);

}  // namespace aicsim::pass
