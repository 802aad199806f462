// Estimates the least stack that a function needs on a chip: the user's variables that are live together
// along its deepest chain of calls. Tensors and queues count as 0, since the vendor's have other sizes than
// ours.
#pragma once

#include <llvm/IR/Instructions.h>

#include <map>
#include <vector>

namespace aicsim::pass {

struct StackNeed {
  uint64_t bytes = 0;
  const llvm::AllocaInst* largest = nullptr;  // the largest of the variables
  uint64_t largest_bytes = 0;
  std::vector<const llvm::Instruction*> path;  // the calls that lead to `largest`, then its declaration
};

class StackUse {
 public:
  const StackNeed& need_of(const llvm::Function& function);

 private:
  std::map<const llvm::Function*, StackNeed> needs_;
};

}  // namespace aicsim::pass
