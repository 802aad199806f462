// Hands the arrays in on-chip memory, such as `__ubuf__ float x[64]`, over to the runtime. The toolchain has
// made each a thread-local variable in a section named after its qualifier. Here a description takes the
// variable's place, and each use asks the runtime for the address. A kernel's entry first passes the list of
// all descriptions that it can reach, so every core lays the arrays out alike, whichever of them it uses.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

constexpr llvm::StringLiteral kArraySection = "aicsim.";
constexpr llvm::StringLiteral kDescriptionPrefix = "__aicsim_array.";

// A local's symbol demangles to text such as `scale(float*)::tile`.
std::string source_name_of(const llvm::GlobalVariable& variable) {
  const std::string whole = llvm::demangle(variable.getName().split('.').first.str());
  return whole.substr(whole.rfind(':') + 1);
}

// Makes a StaticArray of ascendc/memory/static_arrays.h.
llvm::GlobalVariable* describe_array(llvm::Module& module, const llvm::GlobalVariable& variable) {
  IrBuilder builder(module.getContext());
  const auto text = [&](const std::string& words) {
    llvm::Constant* letters = llvm::ConstantDataArray::getString(module.getContext(), words);
    return add_global(module, "array_text", letters);
  };
  const bool is_dynamic = variable.isDeclaration();
  const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
  llvm::Constant* fields = llvm::ConstantStruct::getAnon(
      {text((is_dynamic ? "dynamic array '" : "static array '") + source_name_of(variable) + "'"),
       text(variable.getSection().drop_front(kArraySection.size()).str()),
       builder.getInt64(is_dynamic ? UINT64_MAX : bytes),
       builder.getInt64(variable.getAlign().valueOrOne().value())});
  // An inline function's array is one array in all sources.
  const auto linkage =
      variable.isWeakForLinker() ? llvm::GlobalValue::LinkOnceODRLinkage : llvm::GlobalValue::InternalLinkage;
  auto* description = new llvm::GlobalVariable(module, fields->getType(), /*isConstant=*/true, linkage,
                                               fields, kDescriptionPrefix + variable.getName());
  if (variable.isWeakForLinker()) description->setComdat(module.getOrInsertComdat(description->getName()));
  return description;
}

bool is_description(const llvm::GlobalVariable& variable) {
  return variable.getName().starts_with(kDescriptionPrefix);
}

// Returns all that the entry refers to, directly, through other functions or through a table.
llvm::SmallPtrSet<const llvm::Value*, 16> constants_reached_from(const llvm::Function& entry) {
  llvm::SmallPtrSet<const llvm::Value*, 16> reached;
  llvm::SmallVector<const llvm::Value*> pending{&entry};
  while (!pending.empty()) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(pending.pop_back_val());
    if (constant == nullptr || llvm::isa<llvm::ConstantData>(constant) || !reached.insert(constant).second)
      continue;
    if (const auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
      for (const llvm::Instruction& instruction : llvm::instructions(*function))
        llvm::append_range(pending, instruction.operand_values());
    } else {
      llvm::append_range(pending, constant->operand_values());
    }
  }
  return reached;
}

}  // namespace

void address_static_arrays(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isThreadLocal() && variable.getSection().starts_with(kArraySection))
      variables.push_back(&variable);
  }
  for (llvm::GlobalVariable* variable : variables) {
    llvm::GlobalVariable* description = describe_array(module, *variable);
    // clang reaches a thread-local variable only through calls of llvm.threadlocal.address.
    for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
      auto* use = llvm::cast<llvm::Instruction>(user);
      HookBuilder builder(use);
      llvm::CallInst* address = call_hook(builder, "array_address", {description}, use->getType());
      address->setDoesNotAccessMemory();  // so that the optimiser merges the calls for one array
      use->replaceAllUsesWith(address);
      use->eraseFromParent();
    }
    variable->eraseFromParent();
  }
}

// The module lists the descriptions in the order in which clang compiled their declarations.
void list_static_arrays(llvm::Module& module) {
  if (llvm::none_of(module.globals(), is_description)) return;
  for (llvm::Function& function : module) {
    if (!is_entry(function) || function.isDeclaration()) continue;
    const auto reached = constants_reached_from(function);
    std::vector<llvm::Constant*> descriptions;
    for (llvm::GlobalVariable& variable : module.globals()) {
      if (is_description(variable) && reached.contains(&variable)) descriptions.push_back(&variable);
    }
    if (descriptions.empty()) continue;
    auto* type = llvm::ArrayType::get(descriptions.front()->getType(), descriptions.size());
    HookBuilder builder(&*function.getEntryBlock().getFirstInsertionPt());
    call_hook(builder, "lay_out_arrays",
              {add_global(module, "arrays", llvm::ConstantArray::get(type, descriptions)),
               builder.getInt64(descriptions.size())});
  }
}

}  // namespace aicsim::pass
