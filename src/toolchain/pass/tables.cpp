// Lists the static variables whose addresses a kernel's code holds, such as `constexpr __gm__ float table[]`.
// On a chip these lie in GM, with the kernel's binary, so a copy may read them. The host's variables do not.
#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// Returns the constants that a kernel's code names, and those that they name in turn, as a table of tables
// does.
llvm::SetVector<llvm::Constant*> constants_in_kernels(llvm::Module& module) {
  llvm::SetVector<llvm::Constant*> constants;
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operand_values()) {
      auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
      if (constant != nullptr && !llvm::isa<llvm::ConstantData, llvm::Function>(constant))
        constants.insert(constant);
    }
  };
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function) || function.hasAvailableExternallyLinkage()) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::LoadInst>(instruction)) add_operands(instruction);
    }
  }
  size_t visited = 0;
  while (visited < constants.size()) add_operands(*constants[visited++]);
  return constants;
}

}  // namespace

void list_tables(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> tables;
  for (llvm::Constant* constant : constants_in_kernels(module)) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(constant);
    // A private variable, such as a string literal, has no symbol from which the runtime could learn its
    // size.
    if (variable != nullptr && !variable->hasPrivateLinkage() && !variable->isThreadLocal() &&
        !is_instrumentation(*variable))
      tables.push_back(variable);
  }
  if (tables.empty()) return;
  llvm::Function* constructor = llvm::createSanitizerCtor(module, "aicsim.add_tables");
  IrBuilder builder(constructor->getEntryBlock().getTerminator());
  for (llvm::GlobalVariable* table : tables)
    call_hook(builder, "add_table", {table, builder.getInt32(table->isConstant() ? 1 : 0)});
  llvm::appendToGlobalCtors(module, constructor, /*Priority=*/0);
}

}  // namespace aicsim::pass
