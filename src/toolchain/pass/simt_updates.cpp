#include "toolchain/pass/simt_updates.h"

#include <llvm/IR/Constants.h>

#include "aicsim/simt/calls.h"
#include "toolchain/pass/device_code.h"

namespace aicsim::pass {

bool prepares_atomic(const llvm::LoadInst& load, const llvm::DominatorTree& tree) {
  const llvm::Value* pointer = load.getPointerOperand();
  if (llvm::isa<llvm::Constant>(pointer)) return false;  // Its users may be in other functions.
  return llvm::any_of(pointer->users(), [&](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    const llvm::Function* callee = call != nullptr ? callee_of(*call) : nullptr;
    if (callee == nullptr || callee->getName() != "__aicsim_warp_atomic") return false;
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(3));
    if (number == nullptr) return false;
    using enum api::ThreadAtomic;
    const auto op = static_cast<api::ThreadAtomic>(number->getZExtValue());
    return (op == CompareAndSwap || op == Max || op == Min) && tree.dominates(&load, call);
  });
}

bool adds_to_old_value(const llvm::StoreInst& store) {
  using Ir = llvm::Instruction;
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(store.getValueOperand());
  const auto is_old_value = [&](const llvm::Value* operand) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(operand);
    return load != nullptr && load->getPointerOperand() == store.getPointerOperand();
  };
  return sum != nullptr &&
         llvm::is_contained(std::array{Ir::Add, Ir::Sub, Ir::FAdd, Ir::FSub}, sum->getOpcode()) &&
         llvm::any_of(sum->operand_values(), is_old_value);
}

}  // namespace aicsim::pass
