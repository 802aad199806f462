#include "toolchain/pass/device_code.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

namespace aicsim::pass {
namespace {

constexpr llvm::StringLiteral kEntryMark = "aicsim.entry";
constexpr llvm::StringLiteral kAicoreMark = "aicsim.aicore";
constexpr llvm::StringLiteral kApiMark = "aicsim.api";
constexpr llvm::StringLiteral kDeviceMark = "aicsim.device";
constexpr llvm::StringLiteral kKernelMark = "aicsim.kernel";
constexpr llvm::StringLiteral kThreadMark = "aicsim.thread";
constexpr llvm::StringLiteral kDeclaredSimtMark = "aicsim.simt";
constexpr llvm::StringLiteral kServesThreadsMark = "aicsim.serves_threads";
constexpr llvm::StringLiteral kSimtCodeMark = "aicsim.simt_code";
constexpr llvm::StringLiteral kLaunchBoundMark = "aicsim.launch_bound";

llvm::cl::opt<std::string> own_headers("aicsim-own-headers");
llvm::cl::list<std::string> system_folders("aicsim-system-folder");

// Returns the number that follows an annotation's text, as text, or "" if there is none.
std::string argument_of(const llvm::ConstantStruct& annotation) {
  const auto* arguments = llvm::dyn_cast<llvm::GlobalVariable>(annotation.getOperand(4));
  if (arguments == nullptr) return "";
  const auto* number =
      llvm::dyn_cast_or_null<llvm::ConstantInt>(arguments->getInitializer()->getAggregateElement(0U));
  return number != nullptr ? std::to_string(number->getSExtValue()) : "";
}

// clang lists annotations in one global array, which would also keep every marked function alive.
void turn_annotations_into_attributes(llvm::Module& module) {
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return;
  for (const llvm::Use& use : annotations->getInitializer()->operands()) {
    const auto* annotation = llvm::cast<llvm::ConstantStruct>(use.get());
    auto* function = llvm::dyn_cast<llvm::Function>(annotation->getOperand(0));
    llvm::StringRef mark;
    if (function != nullptr && llvm::getConstantStringInfo(annotation->getOperand(1), mark))
      function->addFnAttr(mark, argument_of(*annotation));
  }
  annotations->eraseFromParent();
  for (const llvm::Function& function : module) function.removeDeadConstantUsers();
}

// Marks every function that `start` refers to, directly, through other functions or through a table.
void mark_reachable(llvm::Value& start, llvm::StringRef mark, bool enters_api) {
  llvm::SmallPtrSet<llvm::Value*, 16> seen;
  llvm::SmallVector<llvm::Value*> pending{&start};
  while (!pending.empty()) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(pending.pop_back_val());
    if (constant == nullptr || llvm::isa<llvm::ConstantData>(constant) || !seen.insert(constant).second)
      continue;
    auto* function = llvm::dyn_cast<llvm::Function>(constant);
    if (function == nullptr) {
      llvm::append_range(pending, constant->operand_values());
    } else if (!function->hasFnAttribute(mark) && !function->isIntrinsic() &&
               (enters_api || !is_api(*function))) {
      function->addFnAttr(mark);
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        llvm::append_range(pending, instruction.operand_values());
    }
  }
}

std::string normal_path(llvm::StringRef folder, llvm::StringRef name) {
  llvm::SmallString<256> path(llvm::sys::path::is_absolute(name) ? "" : folder);
  llvm::sys::path::append(path, name);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return std::string(path);
}

}  // namespace

void mark_device_code(llvm::Module& module) {
  turn_annotations_into_attributes(module);
  for (llvm::Function& function : module) {
    if (is_entry(function) || is_aicore(function)) mark_reachable(function, kDeviceMark, /*enters_api=*/true);
    if (starts_simt_code(function)) mark_reachable(function, kServesThreadsMark, /*enters_api=*/true);
  }
  for (llvm::Function& function : module) {
    const bool is_users = is_device_code(function) && author_of(function.getSubprogram()) == Author::User;
    if (is_entry(function) || is_users) mark_reachable(function, kKernelMark, /*enters_api=*/false);
  }
}

bool is_entry(const llvm::Function& function) { return function.hasFnAttribute(kEntryMark); }
bool is_aicore(const llvm::Function& function) { return function.hasFnAttribute(kAicoreMark); }
bool is_device_code(const llvm::Function& function) { return function.hasFnAttribute(kDeviceMark); }

bool is_api(const llvm::Function& function) {
  if (!function.isDeclaration()) return function.hasFnAttribute(kApiMark);
  llvm::StringRef name = function.getName();
  if (!name.consume_front("_ZN")) return false;
  name.consume_front("K");
  return !is_aicore(function) && (name.starts_with("6aicsim") || name.starts_with("7AscendC"));
}

bool is_kernel_code(const llvm::Function& function) {
  return !function.isDeclaration() && function.hasFnAttribute(kKernelMark);
}

bool is_thread_entry(const llvm::Function& function) { return function.hasFnAttribute(kThreadMark); }
bool serves_threads(const llvm::Function& function) { return function.hasFnAttribute(kServesThreadsMark); }
bool is_simt_code(const llvm::Function& function) { return function.hasFnAttribute(kSimtCodeMark); }
bool is_warp_call(const llvm::Function& function) { return function.getName().starts_with("__aicsim_warp_"); }

bool starts_simt_code(const llvm::Function& function) {
  return is_thread_entry(function) ||
         (function.hasFnAttribute(kDeclaredSimtMark) && function.hasExternalLinkage());
}

void mark_as_simt_code(llvm::Function& function) {
  function.removeFnAttr(kKernelMark);
  function.removeFnAttr(kApiMark);
  function.addFnAttr(kSimtCodeMark);
}

std::optional<int> launch_bound_of(const llvm::Function& function) {
  int bound = 0;
  if (function.getFnAttribute(kLaunchBoundMark).getValueAsString().getAsInteger(10, bound))
    return std::nullopt;
  return bound;
}

Author author_of(const llvm::DIScope* scope) {
  if (scope == nullptr || scope->getFile() == nullptr) return Author::System;
  static llvm::DenseMap<const llvm::DIFile*, Author> known;
  const auto [entry, is_new] = known.try_emplace(scope->getFile(), Author::User);
  if (!is_new) return entry->second;
  const std::string path = normal_path(scope->getDirectory(), scope->getFilename());
  const auto holds_it = [&](const std::string& folder) {
    return path.starts_with(normal_path("", folder) + '/');
  };
  if (llvm::any_of(system_folders, holds_it)) entry->second = Author::System;
  if (holds_it(own_headers)) entry->second = Author::Aicsim;
  return entry->second;
}

llvm::Function* callee_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return nullptr;
  // A constructor may be an alias of another.
  auto* callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCastsAndAliases());
  return callee != nullptr && callee->getFunctionType() == call->getFunctionType() ? callee : nullptr;
}

void keep_api_calls_apart(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::Function* callee = callee_of(instruction);
      if (callee == nullptr || callee->isDeclaration() || is_api(function) == is_api(*callee)) continue;
      if (is_api(*callee) || author_of(callee->getSubprogram()) == Author::User)
        llvm::cast<llvm::CallBase>(instruction).setIsNoInline();
    }
  }
}

}  // namespace aicsim::pass
