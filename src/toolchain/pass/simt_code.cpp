// Sets SIMT code apart. A helper such as std::min may serve both a kernel's scalar code and its threads,
// which need different hooks. So each function that a thread can reach is copied, and threads call the
// copies. The other jobs leave the copies alone, since those are not marked as kernel code.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// These store through their last arguments, from the given one on.
const std::pair<llvm::StringRef, unsigned> kMathsWithOutputs[]{
    {"sincosf", 1}, {"frexpf", 1}, {"modff", 1}, {"remquof", 2}};

// The C library's stores would go unseen. So it gets local variables, and the thread itself stores them.
void store_outputs_in_thread(llvm::CallInst& call, unsigned first_output) {
  llvm::BasicBlock& entry = call.getFunction()->getEntryBlock();
  IrBuilder at_entry(&entry, entry.begin());
  IrBuilder after(call.getNextNode());
  after.SetCurrentDebugLocation(call.getDebugLoc());
  for (unsigned i = first_output; i < call.arg_size(); ++i) {
    llvm::Value* local = at_entry.CreateAlloca(after.getInt32Ty());
    after.CreateStore(after.CreateLoad(after.getInt32Ty(), local), call.getArgOperand(i));
    call.setArgOperand(i, local);
  }
}

// A convergent call is never duplicated into branches, which would split the lanes that make it together.
void prepare_calls(llvm::Function& function) {
  function.setConvergent();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    llvm::Function* callee = callee_of(instruction);
    if (callee == nullptr) continue;
    auto& call = llvm::cast<llvm::CallBase>(instruction);
    if (is_warp_call(*callee) || (callee->isDeclaration() && is_aicore(*callee))) call.setConvergent();
    for (const auto& [name, first_output] : kMathsWithOutputs) {
      if (callee->isDeclaration() && callee->getName() == name && llvm::isa<llvm::CallInst>(call))
        store_outputs_in_thread(llvm::cast<llvm::CallInst>(call), first_output);
    }
  }
}

// In a thread, a float that an integer cannot hold converts to the nearest one, and a NaN to 0. The manual
// states this for integers of 32 and 64 bits. In C++ the result is undefined, and x86 gives INT_MIN.
void saturate_conversions(llvm::Function& function) {
  for (llvm::Instruction& cast : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast) || cast.getType()->getScalarSizeInBits() < 32)
      continue;
    llvm::Value* source = cast.getOperand(0);
    const auto saturating =
        llvm::isa<llvm::FPToSIInst>(cast) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
    cast.replaceAllUsesWith(
        IrBuilder(&cast).CreateIntrinsic(saturating, {cast.getType(), source->getType()}, {source}));
    cast.eraseFromParent();
  }
}

llvm::Function* copy_for_threads(llvm::Function& function, const llvm::Function& caller) {
  llvm::ValueToValueMapTy values;
  llvm::Function* copy = llvm::CloneFunction(&function, values);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  // The vendor's compiler inlines all that it can. A kernel's body, which our headers call, is marked
  // noinline only to keep it out of host code.
  if (author_of(caller.getSubprogram()) == Author::Aicsim && !copy->hasOptNone())
    copy->removeFnAttr(llvm::Attribute::NoInline);
  if (!copy->hasFnAttribute(llvm::Attribute::NoInline)) copy->addFnAttr(llvm::Attribute::AlwaysInline);
  return copy;
}

}  // namespace

void announce_launch_bounds(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const std::optional<int> bound = launch_bound_of(function);
    if (!bound || function.isDeclaration()) continue;
    HookBuilder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    call_hook(builder, "launch_bound", {builder.getInt32(*bound)});
  }
}

void separate_simt_code(llvm::Module& module) {
  llvm::DenseMap<llvm::Function*, llvm::Function*> for_threads;
  std::vector<llvm::Function*> pending;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !starts_simt_code(function)) continue;
    pending.push_back(for_threads[&function] = &function);
  }
  while (!pending.empty()) {
    llvm::Function& function = *pending.back();
    pending.pop_back();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::Use& operand : instruction.operands()) {
        if (!llvm::isa<llvm::GlobalValue>(operand.get())) continue;
        auto* named = llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases());
        if (named == nullptr || named->isDeclaration()) continue;
        llvm::Function*& version = for_threads[named];
        if (version == nullptr) pending.push_back(version = copy_for_threads(*named, function));
        operand.set(version);
      }
    }
    mark_as_simt_code(function);
    prepare_calls(function);
    saturate_conversions(function);
  }
}

}  // namespace aicsim::pass
