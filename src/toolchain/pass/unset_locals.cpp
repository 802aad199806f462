// Zeroes each local variable of a kernel's code when its life begins.
//
// Shipped kernels read locals and members that they never set, where the value is harmless on a chip. On the
// host it would be a leftover of the stack, such as an address that varies from run to run, or a value that
// the optimiser may choose anew at each use.
#include <llvm/IR/InstIterator.h>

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

void zero_local(llvm::AllocaInst& local) {
  llvm::Type* type = local.getAllocatedType();
  const uint64_t size = local.getModule()->getDataLayout().getTypeAllocSize(type).getFixedValue();
  for (llvm::Instruction* birth : births_of(local)) {
    HookBuilder builder(birth);
    // The optimiser splits a memset into stores that keep only its line, and line 0 is not the kernel's work.
    if (llvm::DISubprogram* scope = local.getFunction()->getSubprogram())
      builder.SetCurrentDebugLocation(llvm::DILocation::get(local.getContext(), 0, 0, scope));
    if (type->isSingleValueType() &&
        !local.isArrayAllocation()) {  // A memset would keep it out of a register.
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
  for (llvm::AllocaInst* local : locals) zero_local(*local);
}

}  // namespace aicsim::pass
