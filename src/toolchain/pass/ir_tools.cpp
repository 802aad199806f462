#include "toolchain/pass/ir_tools.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "toolchain/pass/device_code.h"

namespace aicsim::pass {
namespace {

constexpr unsigned kLargestMinOrMax = 32;  // instructions

// Recognises a function such as std::min, which takes two references and returns one of them.
bool chooses_a_reference(const llvm::Function& function) {
  return is_kernel_code(function) && function.getReturnType()->isPointerTy() && function.arg_size() == 2 &&
         function.getArg(1)->getType()->isPointerTy() && function.getInstructionCount() <= kLargestMinOrMax;
}

void inline_min_and_max(llvm::Function& function) {
  std::vector<llvm::Instruction*> calls;
  for (llvm::Instruction& each : llvm::instructions(function)) {
    const llvm::Function* callee = callee_of(each);
    if (callee != nullptr && callee != &function && chooses_a_reference(*callee)) calls.push_back(&each);
  }
  if (!calls.empty()) inline_and_split_locals(function, calls);
}

constexpr llvm::StringLiteral kHookPrefix = "__aicsim_";

void mark_as_added(llvm::Instruction* instruction) {
  instruction->setMetadata(llvm::LLVMContext::MD_nosanitize,
                           llvm::MDNode::get(instruction->getContext(), {}));
}

}  // namespace

std::vector<const llvm::BasicBlock*> live_blocks(const llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> seen;
  llvm::SmallVector<const llvm::BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.pop_back_val();
    if (block->isEHPad() || !seen.insert(block).second) continue;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch != nullptr && branch->isConditional() &&
        llvm::isa<llvm::ConstantInt>(branch->getCondition())) {
      pending.push_back(
          branch->getSuccessor(llvm::cast<llvm::ConstantInt>(branch->getCondition())->isOne() ? 0 : 1));
    } else {
      llvm::append_range(pending, llvm::successors(block));
    }
  }
  std::vector<const llvm::BasicBlock*> live;
  for (const llvm::BasicBlock& block : function) {
    if (seen.contains(&block)) live.push_back(&block);
  }
  return live;
}

// clang gives temporaries names such as ref.tmp, byval-temp and retval.
bool is_temporary(const llvm::Value& slot) {
  const llvm::StringRef name = slot.getName();
  return llvm::isa<llvm::AllocaInst>(slot) &&
         (name.find_first_of(".-") != llvm::StringRef::npos || name == "retval");
}

llvm::SmallVector<llvm::Instruction*> births_of(llvm::AllocaInst& local) {
  llvm::SmallVector<llvm::Instruction*> births;
  for (llvm::User* user : local.users()) {
    auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      births.push_back(marker->getNextNode());
  }
  if (births.empty()) {  // Nothing may come between the allocas that open the function.
    births.push_back(&local);
    while (llvm::isa<llvm::AllocaInst>(births[0])) births[0] = births[0]->getNextNode();
  }
  return births;
}

llvm::GlobalVariable* add_global(llvm::Module& module, llvm::StringRef name, llvm::Constant* value) {
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/false,
                                  llvm::GlobalValue::InternalLinkage, value, "__aicsim_" + name);
}

llvm::GlobalVariable* runtime_variable(llvm::Module& module, llvm::StringRef name, llvm::Type* type) {
  auto* variable = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, type));
  variable->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);  // This model needs no call.
  return variable;
}

void address_block_variables_directly(llvm::Module& module) {
  for (const char* name : {"block_idx", "block_num"}) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(name);
    if (variable == nullptr) continue;
    for (llvm::User* user : llvm::to_vector(variable->users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::threadlocal_address) continue;
      call->replaceAllUsesWith(variable);
      call->eraseFromParent();
    }
  }
}

HookBuilder::HookBuilder(llvm::Instruction* before)
    : IRBuilder(before->getContext(), llvm::ConstantFolder(),
                llvm::IRBuilderCallbackInserter(mark_as_added)) {
  move_before(before);
}

void HookBuilder::move_before(llvm::Instruction* before, const llvm::Instruction* like) {
  SetInsertPoint(before);
  if (like != nullptr) SetCurrentDebugLocation(like->getDebugLoc());
}

llvm::PHINode* HookBuilder::add_phi(llvm::BasicBlock& block, llvm::Type* type) {
  SetInsertPoint(&block, block.begin());  // block.begin() lies before any debug records.
  return CreatePHI(type, 2);
}

llvm::CallInst* call_hook(llvm::IRBuilderBase& builder, llvm::StringRef name,
                          llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  auto* type = llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), parameters, false);
  llvm::FunctionCallee hook =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction((kHookPrefix + name).str(), type);
  llvm::cast<llvm::Function>(hook.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);  // saves a jump
  llvm::CallInst* call = builder.CreateCall(hook, arguments);
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::NoMerge);  // The runtime finds the source line by the return address.
  return call;
}

bool is_instrumentation(const llvm::Instruction& instruction) {
  return instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize);
}

bool is_instrumentation(const llvm::GlobalValue& global) { return global.getName().starts_with(kHookPrefix); }

llvm::Instruction* point_after(llvm::Instruction& instruction) {
  if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&instruction)) {
    llvm::BasicBlock* next = invoke->getNormalDest();
    if (next->getSinglePredecessor() == nullptr) next = llvm::SplitEdge(invoke->getParent(), next);
    return &*next->getFirstInsertionPt();
  }
  return llvm::isa<llvm::PHINode>(instruction) ? &*instruction.getParent()->getFirstInsertionPt()
                                               : instruction.getNextNode();
}

void promote_locals(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function) || function.hasOptNone()) continue;
    inline_min_and_max(function);
    std::vector<llvm::AllocaInst*> locals;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && llvm::isAllocaPromotable(local)) locals.push_back(local);
    }
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(locals, dominators);
  }
}

void hurry_huge_functions(llvm::Module& module) {
  constexpr size_t kMostBlocksToOptimise = 3000;
  for (llvm::Function& function : module) {
    if (function.size() <= kMostBlocksToOptimise) continue;
    // LLVM takes OptimizeNone only with NoInline, and without these three.
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.removeFnAttr(llvm::Attribute::OptimizeForSize);
    function.removeFnAttr(llvm::Attribute::MinSize);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }
}

void inline_and_split_locals(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> calls) {
  for (llvm::Instruction* call : calls) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*llvm::cast<llvm::CallBase>(call), info);
  }
  llvm::FunctionAnalysisManager analyses;
  llvm::PassBuilder().registerFunctionAnalyses(analyses);
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
  llvm::removeUnreachableBlocks(function);
}

}  // namespace aicsim::pass
