// Adds the code that carries labels beside a kernel's integers. A label is 0 while its integer is exact. Once
// the integer has lost bits, the label names the runtime's record of the exact value.
#pragma once

#include "toolchain/pass/integer_flow.h"
#include "toolchain/pass/integer_uses.h"

namespace aicsim::pass {

struct LabelPlan {
  IntegerFlow::Nodes labelled;
  IntegerFlow::Nodes losses;      // the labelled operations that may lose bits
  IntegerFlow::Nodes on_purpose;  // the operations that want only some bits, and so clear a label
  std::vector<IntegerUse> uses;
};

// Describes an integer operation or cast for the runtime.
api::IntegerStep step_of(const llvm::Instruction& instruction);

void add_labels(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow& flow, const LabelPlan& plan);

}  // namespace aicsim::pass
