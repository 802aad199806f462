// Zeroes each local variable of a kernel's code when its life begins.
//
// Shipped kernels read locals and members that they never set, where the value is harmless on a chip. On the
// host it would be a leftover of the stack, such as an address that varies from run to run, or a value that
// the optimiser may choose anew at each use. The zero would hide a mistake such as `float sum; sum += x;`,
// so a computation on a variable that cannot have been set yet gets a warning.
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// A parameter's slot, which clang names NAME.addr, and the result of an Ascend C call are always set.
bool is_always_set(const llvm::AllocaInst& local) {
  return local.getName().ends_with(".addr") || llvm::any_of(local.uses(), [](const llvm::Use& use) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
           const llvm::Function* callee = call != nullptr ? callee_of(*call) : nullptr;
           return callee != nullptr && is_api(*callee) && call->hasStructRetAttr() && use.getOperandNo() == 0;
         });
}

// A value that is only copied or passed on may never matter.
bool is_computed_with(const llvm::Value& value) {
  return llvm::any_of(value.users(), [](const llvm::User* user) {
    if (llvm::isa<llvm::CastInst>(user)) return is_computed_with(*user);
    return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::GetElementPtrInst,
                     llvm::BranchInst, llvm::SwitchInst, llvm::IntrinsicInst>(user);
  });
}

// Tells whether a store to the variable can come before the first run of the load. So the search does not go
// back through the load itself, as it would to the store of a `sum += x` in a loop.
bool may_follow_store(const llvm::LoadInst& load,
                      const llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& storing) {
  for (const llvm::Instruction* each = &load; each != nullptr; each = each->getPrevNode()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(each);
    if (store != nullptr && store->getPointerOperand() == load.getPointerOperand()) return true;
  }
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> seen{load.getParent()};
  llvm::SmallVector<const llvm::BasicBlock*> pending(llvm::predecessors(load.getParent()));
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (storing.contains(block)) return true;
    llvm::append_range(pending, llvm::predecessors(block));
  }
  return false;
}

void report_unset_reads(llvm::AllocaInst& local) {
  if (is_temporary(local) || !local.getAllocatedType()->isSingleValueType() ||
      !llvm::isAllocaPromotable(&local))
    return;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> storing;
  for (const llvm::User* user : local.users()) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) storing.insert(store->getParent());
  }
  for (llvm::User* user : local.users()) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (load == nullptr || !is_computed_with(*load) || may_follow_store(*load, storing)) continue;
    HookBuilder builder(load);
    call_hook(builder, "read_unset", {add_global(*local.getModule(), "is_reported", builder.getInt8(0))});
  }
}

void zero_local(llvm::AllocaInst& local) {
  llvm::Type* type = local.getAllocatedType();
  const uint64_t size = local.getModule()->getDataLayout().getTypeAllocSize(type).getFixedValue();
  for (llvm::Instruction* birth : births_of(local)) {
    HookBuilder builder(birth);
    // The optimiser splits a memset into stores that keep only its line, and line 0 is not the kernel's work.
    if (llvm::DISubprogram* scope = local.getFunction()->getSubprogram())
      builder.SetCurrentDebugLocation(llvm::DILocation::get(local.getContext(), 0, 0, scope));
    // A memset would keep a scalar out of a register.
    if (type->isSingleValueType() && !local.isArrayAllocation()) {
      builder.CreateAlignedStore(llvm::Constant::getNullValue(type), &local, local.getAlign());
    } else {
      llvm::Value* count = builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty());
      builder.CreateMemSet(&local, builder.getInt8(0), builder.CreateMul(count, builder.getInt64(size)),
                           local.getAlign());
    }
  }
}

}  // namespace

void zero_locals(llvm::Module& module) {
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function)) continue;
    for (llvm::Instruction& each : llvm::instructions(function)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&each);
      if (local != nullptr && !is_always_set(*local)) locals.push_back(local);
    }
  }
  for (llvm::AllocaInst* local : locals) {
    report_unset_reads(*local);
    zero_local(*local);
  }
}

}  // namespace aicsim::pass
