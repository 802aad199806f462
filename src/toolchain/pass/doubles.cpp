#include "toolchain/pass/doubles.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/host_calls.h"
#include "toolchain/pass/ir_tools.h"

namespace aicsim::pass {
namespace {

bool is_double(const llvm::Value* value) {
  return value->getType()->isFloatingPointTy() && value->getType()->getScalarSizeInBits() >= 64;
}

bool is_scalar_built_in(const llvm::Function& function) {
  const std::string name = plain_name_of(function);
  return name == "sqrt" || name == "abs" || name == "fabs" || name.starts_with("llvm.fabs.");
}

// Whether the source gave the value its type: it is read from a variable, or is a function's result.
bool is_declared(const llvm::Value* value) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value))  // std::max(1.0 / x, 0.5) gives a reference
    return !llvm::isa<llvm::CallBase>(llvm::getUnderlyingObject(load->getPointerOperand()));
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  const llvm::Function* callee = call != nullptr ? callee_of(*call) : nullptr;
  return callee != nullptr && !callee->isDeclaration() &&
         (is_api(*callee) || author_of(callee->getSubprogram()) == Author::User);
}

bool is_computed(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  if (call == nullptr) return llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value);
  return refusal_of_call(*call).has_value();  // A library call such as pow computes too.
}

}  // namespace

bool Doubles::computes_at_run_time(const llvm::Instruction& instruction) {
  const auto is_refused = [&](const llvm::Value* value) {
    const Origins origins = origins_of(value);
    return origins.is_run_time && !origins.has_built_in;
  };
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const llvm::Value* value = store->getValueOperand();
    return is_double(value) && is_computed(value) && !is_temporary(*store->getPointerOperand()) &&
           is_refused(value);
  }
  if (!instruction.isBinaryOp() || !is_double(&instruction)) return false;
  // C++ converts one side to double implicitly, but never both. So two casts mean that the user wrote one.
  const auto is_cast = [](const llvm::Value* operand) { return llvm::isa<llvm::CastInst>(operand); };
  if (llvm::all_of(instruction.operand_values(), is_cast)) return is_refused(&instruction);
  return llvm::any_of(instruction.operand_values(), [&](const llvm::Value* operand) {
    return is_declared(operand) && is_refused(operand);
  });
}

std::optional<Doubles::Variable> Doubles::variable_at(const llvm::Value* pointer) {
  if (llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(pointer)) return Variable{pointer, nullptr};
  const auto* field = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  if (field == nullptr || !field->getSourceElementType()->isStructTy() || field->getNumIndices() != 2)
    return std::nullopt;
  return Variable{field->getSourceElementType(), field->getOperand(2)};
}

const std::vector<const llvm::Value*>& Doubles::values_stored_in(const Variable& variable) {
  if (!stored_.empty()) return stored_[variable];
  for (const llvm::Function& function : module_) {
    if (!is_kernel_code(function)) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      const auto target = store != nullptr ? variable_at(store->getPointerOperand()) : std::nullopt;
      if (target) stored_[*target].push_back(store->getValueOperand());
    }
  }
  return stored_[variable];
}

// Follows the value back through variables, parameters and calls. A pointer stands for what it points at.
Doubles::Origins Doubles::origins_of(const llvm::Value* start) {
  Origins origins;
  llvm::SmallPtrSet<const llvm::Value*, 16> seen;
  llvm::SmallVector<const llvm::Value*> pending{start};
  while (!pending.empty()) {
    const llvm::Value* value = pending.pop_back_val();
    if (!seen.insert(value).second) continue;
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(value));
    if (global != nullptr && global->isConstant()) continue;
    if (const std::optional<Variable> variable = variable_at(value)) {
      const std::vector<const llvm::Value*>& values = values_stored_in(*variable);
      // Several stores of one value, as by several constructors, can still leave the variable a constant.
      origins.is_run_time |= values.empty() || !llvm::all_equal(values);
      llvm::append_range(pending, values);
    } else if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(value)) {
      const size_t before = pending.size();
      for (const llvm::User* user : parameter->getParent()->users()) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
        if (call != nullptr && callee_of(*call) == parameter->getParent() &&
            is_kernel_code(*call->getFunction()))
          pending.push_back(call->getArgOperand(parameter->getArgNo()));
      }
      origins.is_run_time |= pending.size() == before;
    } else if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value)) {
      if (const llvm::Function* callee = callee_of(*instruction)) {
        origins.is_run_time |= is_api(*callee);
        origins.has_built_in |= is_double(value) && is_scalar_built_in(*callee);
      }
      llvm::append_range(pending, instruction->operand_values());
    }
  }
  return origins;
}

}  // namespace aicsim::pass
