// Keeps the places where the lanes of a warp meet again. The host's optimiser thinks of one thread, so it
// turns
//
//   if (lane == 1) shared = 7;
//   if (lane == 0) out = shared;
//
// into two sides of one branch, and the load may then run before the store. A mark where the first branch
// rejoins stops that. The marks are removed once the optimiser is done.
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

bool may_touch_shared_memory(const llvm::Instruction& instruction) {
  if (is_instrumentation(instruction) || instruction.isLifetimeStartOrEnd()) return false;
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr) return instruction.mayWriteToMemory();
  return !llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer));
}

void mark_joins(llvm::Function& function) {
  const llvm::DominatorTree before(function);
  const llvm::PostDominatorTree after(function);
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> joins;
  for (const llvm::BasicBlock& block : function) {
    if (!before.isReachableFromEntry(&block) || llvm::none_of(block, may_touch_shared_memory)) continue;
    // A join comes after this side in any case, and can also be reached without it.
    const llvm::BasicBlock* side = &block;
    for (const auto* node = after.getNode(side)->getIDom(); node != nullptr; node = node->getIDom()) {
      llvm::BasicBlock* later = node->getBlock();
      if (later == nullptr || later->isEHPad()) break;
      const bool is_loop_head = before.dominates(later, side);
      if (is_loop_head || before.dominates(side, later)) continue;
      if (!joins.insert(later).second) break;
      side = later;
    }
  }
  for (llvm::BasicBlock* join : joins) {
    HookBuilder builder(&*join->getFirstInsertionPt());
    builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::sideeffect, {})->setConvergent();
  }
}

}  // namespace

void mark_simt_joins(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (is_simt_code(function)) mark_joins(function);
  }
}

void unmark_simt_joins(llvm::Module& module) {
  llvm::Function* mark = module.getFunction("llvm.sideeffect");
  if (mark == nullptr) return;
  for (llvm::User* use : llvm::make_early_inc_range(mark->users()))
    llvm::cast<llvm::Instruction>(use)->eraseFromParent();
}

}  // namespace aicsim::pass
