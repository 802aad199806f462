#include "toolchain/pass/integer_flow.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "toolchain/pass/device_code.h"

namespace aicsim::pass {
namespace {

// Calls `visit(from, to)` for each value that the instruction hands on, other than through memory.
void for_each_handover(const llvm::Instruction& instruction,
                       llvm::function_ref<void(const llvm::Value*, const llvm::Value*)> visit) {
  if (llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::PHINode, llvm::SelectInst>(instruction)) {
    for (const llvm::Value* operand : instruction.operand_values()) visit(operand, &instruction);
  }
  if (const llvm::ICmpInst* comparison = comparison_behind(instruction)) {
    for (const llvm::Value* operand : comparison->operand_values()) visit(operand, &instruction);
  }
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr || !is_kernel_code(*callee)) return;
  for (const llvm::Argument& parameter : callee->args())
    visit(instruction.getOperand(parameter.getArgNo()), &parameter);
  if (instruction.getType()->isVoidTy()) return;
  for (const llvm::BasicBlock& block : *callee) {
    if (const auto* leave = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator()))
      visit(leave->getReturnValue(), &instruction);
  }
}

// Compares two values by their structure, since `a < b ? a : b` computes or loads its operands twice.
bool is_same_expression(const llvm::Value* one, const llvm::Value* other) {
  if (one == other) return true;
  if (!llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::BinaryOperator, llvm::CastInst>(one))
    return false;
  const auto* first = llvm::cast<llvm::Instruction>(one);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(other);
  return second != nullptr && first->isSameOperationAs(second, llvm::Instruction::CompareIgnoringAlignment) &&
         std::equal(first->value_op_begin(), first->value_op_end(), second->value_op_begin(),
                    is_same_expression);
}

// Returns the value that a load or store moves, or null for any other instruction.
const llvm::Value* value_moved_by(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::StoreInst>(instruction)) return instruction.getOperand(0);
  return llvm::isa<llvm::LoadInst>(instruction) ? &instruction : nullptr;
}

}  // namespace

std::pair<llvm::StructType*, unsigned> field_at(const llvm::Value* pointer) {
  std::pair<llvm::StructType*, unsigned> field;
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  if (step == nullptr) return field;
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    if (index.isStruct())
      field = {index.getStructType(), llvm::cast<llvm::ConstantInt>(index.getOperand())->getZExtValue()};
  }
  return field;
}

llvm::ICmpInst* comparison_behind(const llvm::Instruction& choice) {
  const llvm::Instruction* branch = llvm::isa<llvm::SelectInst>(choice) ? &choice : nullptr;
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&choice);
      phi != nullptr && phi->getNumIncomingValues() == 2) {
    const auto fork_of = [](const llvm::BasicBlock* way) {
      return way->getSingleSuccessor() != nullptr ? way->getSinglePredecessor() : way;
    };
    const llvm::BasicBlock* fork = fork_of(phi->getIncomingBlock(0));
    if (fork != nullptr && fork == fork_of(phi->getIncomingBlock(1))) branch = fork->getTerminator();
  }
  auto* comparison = branch != nullptr ? llvm::dyn_cast<llvm::ICmpInst>(branch->getOperand(0)) : nullptr;
  if (comparison == nullptr || comparison->isEquality() ||
      comparison->getOperand(0)->getType() != choice.getType())
    return nullptr;
  const auto is_compared = [&](const llvm::Value* value) {
    return llvm::any_of(comparison->operand_values(),
                        [&](const llvm::Value* operand) { return is_same_expression(value, operand); });
  };
  return llvm::all_of(llvm::drop_begin(choice.operand_values(), choice.getNumOperands() - 2), is_compared)
             ? comparison
             : nullptr;
}

bool is_integer(const llvm::Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

IntegerFlow::IntegerFlow(llvm::ArrayRef<llvm::Instruction*> code) {
  name_places(code);
  for (const llvm::Instruction* instruction : code) {
    for_each_handover(*instruction, [&](const llvm::Value* from, const llvm::Value* to) {
      if (is_integer(from) && is_integer(to)) connect(from, to);
    });
    const llvm::Value* moved = value_moved_by(*instruction);
    if (moved == nullptr || !is_integer(moved)) continue;
    const Node place = place_of(llvm::getLoadStorePointerOperand(instruction));
    moved == instruction ? connect(place, moved) : connect(moved, place);
  }
}

// Two pointers name one place if they select the same field, or if one is copied to the other.
void IntegerFlow::name_places(llvm::ArrayRef<llvm::Instruction*> code) {
  llvm::DenseMap<std::pair<llvm::StructType*, unsigned>, const llvm::Value*> fields;
  for (const llvm::Instruction* instruction : code) {
    for_each_handover(*instruction,
                      [&](const llvm::Value* from, const llvm::Value* to) { join_places(from, to); });
    for (const llvm::Value* operand : instruction->operand_values()) {
      const auto* step = llvm::dyn_cast<llvm::GEPOperator>(operand);
      if (step == nullptr) continue;
      const auto field = field_at(step);
      join_places(step, field.first != nullptr ? fields.try_emplace(field, step).first->second
                                               : step->getPointerOperand());
    }
  }
  // Pointers that are stored in one place are joined too, as when a lambda captures by reference.
  for (bool has_joined = true; std::exchange(has_joined, false);) {
    llvm::DenseMap<Node, const llvm::Value*> contents;
    for (const llvm::Instruction* instruction : code) {
      const llvm::Value* moved = value_moved_by(*instruction);
      if (moved == nullptr || !moved->getType()->isPointerTy() || llvm::isa<llvm::ConstantData>(moved))
        continue;
      has_joined |= join_places(
          moved,
          contents.try_emplace(place_of(llvm::getLoadStorePointerOperand(instruction)), moved).first->second);
    }
  }
}

bool IntegerFlow::join_places(const llvm::Value* one, const llvm::Value* other) {
  const auto is_place = [](const llvm::Value* value) {
    return value->getType()->isPointerTy() && !llvm::isa<llvm::ConstantData>(value);
  };
  if (!is_place(one) || !is_place(other)) return false;
  const auto [first, second] = std::pair(place_of(one), place_of(other));
  if (first == second) return false;
  same_place_[first] = second;
  same_place_[one] = second;  // keeps the chains short
  return true;
}

IntegerFlow::Node IntegerFlow::place_of(const llvm::Value* pointer) const {
  while (const Node next = same_place_.lookup(pointer)) pointer = next;
  return pointer;
}

void IntegerFlow::connect(const llvm::Value* from, const llvm::Value* to) {
  if (llvm::isa<llvm::ConstantData>(from)) return;
  successors_[from].push_back(to);
  predecessors_[to].push_back(from);
}

IntegerFlow::Nodes IntegerFlow::search(const Edges& edges, Nodes reached, Filter enters, Filter leaves) {
  std::vector<Node> pending(reached.begin(), reached.end());
  while (!pending.empty()) {
    const auto from = edges.find(pending.back());
    pending.pop_back();
    if (from == edges.end() || !leaves(from->first)) continue;
    llvm::copy_if(from->second, std::back_inserter(pending),
                  [&](Node next) { return enters(next) && reached.insert(next).second; });
  }
  return reached;
}

IntegerFlow::Nodes IntegerFlow::reached_from(const Nodes& starts, Filter passes) const {
  return search(successors_, starts, passes, any_node);
}

IntegerFlow::Nodes IntegerFlow::leading_to(const Nodes& ends, Filter passes) const {
  return search(predecessors_, ends, any_node, passes);
}

}  // namespace aicsim::pass
