// Checks a thread's accesses to its own variables and to static ones. These lie outside device memory, so
// they are no steps of the warp, and nothing else sees them. The checks are added after the operations have
// been counted, so they cost no cycles.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// Returns nothing unless `object` is a local or static variable of a known size.
std::optional<uint64_t> bytes_of_variable(const llvm::Value& object, const llvm::DataLayout& layout) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    if (!local->isArrayAllocation()) return layout.getTypeAllocSize(local->getAllocatedType());
  } else if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
    if (!global->isDeclaration()) return layout.getTypeAllocSize(global->getValueType());
  }
  return std::nullopt;
}

void check_index(llvm::Instruction& access, llvm::Value* pointer, llvm::Type* type) {
  const llvm::DataLayout& layout = access.getModule()->getDataLayout();
  llvm::Value* object = llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0);
  const std::optional<uint64_t> bytes = bytes_of_variable(*object, layout);
  const uint64_t size = layout.getTypeStoreSize(type);
  if (!bytes || size > *bytes || pointer->stripInBoundsConstantOffsets() == object) return;
  HookBuilder builder(&access);
  llvm::Value* offset = builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                                          builder.CreatePtrToInt(object, builder.getInt64Ty()));
  llvm::Value* is_outside = builder.CreateICmpUGT(offset, builder.getInt64(*bytes - size));
  builder.move_before(llvm::SplitBlockAndInsertIfThen(is_outside, &access, /*Unreachable=*/false), &access);
  call_hook(builder, "simt_overrun",
            {offset, builder.getInt64(*bytes), builder.getInt32(llvm::isa<llvm::StoreInst>(access) ? 1 : 0)});
}

// Returns null if the instruction changes no memory.
llvm::Value* pointer_changed_by(llvm::Instruction& instruction) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return store->getPointerOperand();
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) return block->getRawDest();
  const llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && callee->getName() == "__aicsim_warp_atomic" ? instruction.getOperand(2)
                                                                          : nullptr;
}

bool changes_static_variable(llvm::Instruction& instruction) {
  const llvm::Value* pointer = pointer_changed_by(instruction);
  if (pointer == nullptr) return false;
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer, 0));
  return global != nullptr && !is_instrumentation(*global);
}

}  // namespace

void check_thread_variables(llvm::Module& module) {
  std::vector<llvm::Instruction*> code;
  for (llvm::Function& function : module) {
    if (is_simt_code(function))
      llvm::append_range(code, llvm::make_pointer_range(llvm::instructions(function)));
  }
  for (llvm::Instruction* instruction : code) {
    if (changes_static_variable(*instruction)) {
      HookBuilder builder(instruction);
      call_hook(builder, "simt_change_static", {});
    } else if (llvm::Value* pointer = llvm::getLoadStorePointerOperand(instruction)) {
      check_index(*instruction, pointer, llvm::getLoadStoreType(instruction));
    }
  }
}

}  // namespace aicsim::pass
