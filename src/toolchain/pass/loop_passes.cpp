// Gives the C API's address registers their loop indices. On the chip, asc_update_addr_reg_b16(stride) reads
// the counters of the hardware loops around it, which the source does not name. So the call has default
// arguments that ask for them (aicsim/c_api/register_memory.h), and each such loop gets a counter here.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

llvm::Value* add_pass_counter(const llvm::Loop& loop) {
  llvm::BasicBlock& header = *loop.getHeader();
  HookBuilder builder(&*header.getFirstInsertionPt());
  llvm::PHINode* counter = builder.add_phi(header, builder.getInt32Ty());
  builder.move_before(&*header.getFirstInsertionPt());
  llvm::Value* next = builder.CreateAdd(counter, builder.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(&header))
    counter->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return counter;
}

void answer_loop_queries(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> queries) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> counters{
      {nullptr, llvm::Constant::getAllOnesValue(queries.front()->getType())}};
  for (llvm::CallInst* query : queries) {
    const llvm::Loop* loop = loops.getLoopFor(query->getParent());
    for (uint64_t depth = llvm::cast<llvm::ConstantInt>(query->getArgOperand(0))->getZExtValue();
         depth > 0 && loop != nullptr; --depth)
      loop = loop->getParentLoop();
    llvm::Value*& counter = counters[loop];
    if (counter == nullptr) counter = add_pass_counter(*loop);
    query->replaceAllUsesWith(counter);
    query->eraseFromParent();
  }
}

}  // namespace

void count_loop_passes(llvm::Module& module) {
  llvm::Function* hook = module.getFunction("__aicsim_loop_pass");
  if (hook == nullptr) return;
  llvm::MapVector<llvm::Function*, llvm::SmallVector<llvm::CallInst*>> queries;
  for (llvm::User* user : hook->users()) {
    auto* query = llvm::dyn_cast<llvm::CallInst>(user);
    if (query != nullptr && query->arg_size() == 1 && llvm::isa<llvm::ConstantInt>(query->getArgOperand(0)))
      queries[query->getFunction()].push_back(query);
  }
  for (const auto& [function, calls] : queries) answer_loop_queries(*function, calls);
}

}  // namespace aicsim::pass
