// Counts the operations of SIMT code, and finds where it waits for its loads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace aicsim::pass {

using StepSet = llvm::SmallPtrSet<const llvm::Instruction*, 32>;

// Makes the function add its operations to the thread's ThreadOps, and returns the steps before which a warp
// must wait for its loads. `is_step` tells the instructions at which the lanes of a warp act together.
StepSet count_thread_work(llvm::Function& function,
                          llvm::function_ref<bool(const llvm::Instruction&)> is_step);

}  // namespace aicsim::pass
