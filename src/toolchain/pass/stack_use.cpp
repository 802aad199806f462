#include "toolchain/pass/stack_use.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"

namespace aicsim::pass {
namespace {

constexpr uint64_t kLargestNumberBytes = 8;

uint64_t users_bytes_in(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isArrayTy())
    return type->getArrayNumElements() * users_bytes_in(type->getArrayElementType(), layout);
  const uint64_t size = layout.getTypeAllocSize(type);
  const auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (record == nullptr || size <= kLargestNumberBytes) return size;  // half is a struct too
  if (record->hasName() &&
      (record->getName().contains(".AscendC::") || record->getName().contains(".aicsim::")))
    return 0;
  uint64_t bytes = 0;
  for (llvm::Type* field : record->elements()) bytes += users_bytes_in(field, layout);
  return bytes;
}

struct LocalVariable {
  const llvm::Instruction* declaration = nullptr;  // the variable's declaration, or else its first use
  uint64_t bytes = 0;
  bool is_used = false;
  bool is_table = false;  // It is copied from a constant, which a compiler may read instead.
};
using LocalVariables = llvm::MapVector<const llvm::AllocaInst*, LocalVariable>;

// Returns the function's variables, except those that fit in a register or that an optimiser drops.
LocalVariables variables_of(const llvm::Function& function, llvm::ArrayRef<const llvm::Instruction*> code) {
  LocalVariables variables;
  if (author_of(function.getSubprogram()) != Author::User) return variables;
  for (const llvm::Instruction* instruction : code) {
    for (const llvm::Value* operand : instruction->operand_values()) {
      const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(operand);
      if (slot == nullptr || !slot->getAllocatedType()->isAggregateType() || is_temporary(*slot)) continue;
      LocalVariable& variable = variables[slot];
      if (variable.declaration == nullptr) {
        variable = {instruction,
                    users_bytes_in(slot->getAllocatedType(), function.getParent()->getDataLayout())};
      }
      variable.is_used |= !instruction->isLifetimeStartOrEnd();
      const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction);
      variable.is_table |= copy != nullptr && llvm::isa<llvm::Constant>(copy->getRawSource());
    }
  }
  variables.remove_if([](const auto& entry) {
    return !entry.second.is_used || entry.second.is_table || entry.second.bytes <= kLargestNumberBytes;
  });
  return variables;
}

bool is_in_scope(const LocalVariable& variable, const llvm::Instruction& at) {
  const llvm::DIScope* scope = at.getDebugLoc()->getScope();
  while (scope != variable.declaration->getDebugLoc()->getScope()) {
    if (llvm::isa<llvm::DISubprogram>(scope)) return false;
    scope = scope->getScope();
  }
  return true;
}

}  // namespace

const StackNeed& StackUse::need_of(const llvm::Function& function) {
  const auto [entry, is_new] = needs_.try_emplace(&function);  // so a recursive call adds nothing
  if (!is_new || !is_kernel_code(function)) return entry->second;
  std::vector<const llvm::Instruction*> code;
  for (const llvm::BasicBlock* block : live_blocks(function)) {
    for (const llvm::Instruction& instruction : *block) {
      if (instruction.getDebugLoc()) code.push_back(&instruction);
    }
  }
  const LocalVariables variables = variables_of(function, code);

  StackNeed most;
  const auto consider = [&](const llvm::Instruction& at, StackNeed need) {
    need.path.insert(need.path.begin(), &at);
    for (const auto& [slot, variable] : variables) {
      if (!is_in_scope(variable, at)) continue;
      need.bytes += variable.bytes;
      if (variable.bytes > need.largest_bytes)
        need = {need.bytes, slot, variable.bytes, {variable.declaration}};
    }
    if (need.bytes > most.bytes) most = std::move(need);
  };
  for (const auto& [slot, variable] : variables) consider(*variable.declaration, {});
  for (const llvm::Instruction* instruction : code) {
    const llvm::Function* callee = callee_of(*instruction);
    if (callee != nullptr && need_of(*callee).bytes > 0) consider(*instruction, need_of(*callee));
  }
  return entry->second = std::move(most);
}

}  // namespace aicsim::pass
