// Ends the loops in which a SIMT thread waits on a plain load:
//
//   while (*key == kLocked) {}
//
// C++ lets a compiler assume that no other thread changes the value and that the loop ends, so an optimiser
// deletes it. The vendor's hash table example depends on that, since some of its lanes would wait for ever
// for their own warp. Here such a loop makes two passes at most, and warns if it would have made more.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

bool begins_poll_pass(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && callee->getName() == "__aicsim_poll_pass";
}

// A volatile load has an effect, as has any call that may store.
bool has_effect(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.mayHaveSideEffects() && !is_instrumentation(instruction) &&
         (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic());
}

// Tells whether every pass of the loop computes the same value, as long as memory stays as it is.
bool is_same_in_each_pass(const llvm::Value* value, const llvm::Loop& loop) {
  llvm::SmallSetVector<const llvm::Value*, 16> inputs;
  inputs.insert(value);
  for (size_t next = 0; next < inputs.size(); ++next) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(inputs[next]);
    if (instruction == nullptr || !loop.contains(instruction)) continue;
    if (llvm::isa<llvm::PHINode>(instruction)) return false;
    inputs.insert(instruction->value_op_begin(), instruction->value_op_end());
  }
  return true;
}

// Recognises a polling loop whose third pass could only repeat its second.
bool is_plain_wait(const llvm::Loop& loop) {
  const auto carries_state = [&](const llvm::PHINode& variable) {
    return !is_instrumentation(variable) &&
           !llvm::all_of(variable.operand_values(),
                         [&](const llvm::Value* each) { return is_same_in_each_pass(each, loop); });
  };
  return loop.isInnermost() && llvm::any_of(*loop.getHeader(), begins_poll_pass) &&
         llvm::none_of(loop.getHeader()->phis(), carries_state) &&
         llvm::none_of(loop.blocks(),
                       [](const llvm::BasicBlock* block) { return llvm::any_of(*block, has_effect); });
}

void end_after_two_passes(const llvm::Loop& loop, llvm::BranchInst& exit) {
  HookBuilder builder(&exit);
  llvm::PHINode* is_second = builder.add_phi(*loop.getHeader(), builder.getInt1Ty());
  for (llvm::BasicBlock* way : llvm::predecessors(loop.getHeader()))
    is_second->addIncoming(builder.getInt1(loop.contains(way)), way);
  builder.move_before(&exit);
  const bool stays_if_true = loop.contains(exit.getSuccessor(0));
  llvm::Value* stays = stays_if_true ? exit.getCondition() : builder.CreateNot(exit.getCondition());
  llvm::Value* is_cut = builder.CreateAnd(stays, is_second);
  call_hook(builder, "simt_skips_wait", {builder.CreateZExt(is_cut, builder.getInt32Ty())});
  exit.setCondition(builder.CreateXor(exit.getCondition(), is_cut));
}

}  // namespace

void skip_plain_waits(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!is_simt_code(function) || llvm::none_of(llvm::instructions(function), begins_poll_pass)) continue;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      llvm::BasicBlock* exiting = loop->getExitingBlock();
      auto* exit = exiting != nullptr ? llvm::dyn_cast<llvm::BranchInst>(exiting->getTerminator()) : nullptr;
      if (exit != nullptr && is_plain_wait(*loop)) end_after_two_passes(*loop, *exit);
    }
  }
}

}  // namespace aicsim::pass
