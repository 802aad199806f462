#include "toolchain/pass/loop_flow.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "toolchain/pass/device_code.h"

namespace aicsim::pass {
namespace {

constexpr int64_t kAnyOffset = int64_t{1} << 40;

bool is_block_copy(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  return llvm::isa<llvm::MemTransferInst>(instruction) ||
         (callee != nullptr && (callee->getName() == "memcpy" || callee->getName() == "memmove"));
}

uint64_t bytes_passed(const llvm::CallBase& call, unsigned argument, const llvm::DataLayout& layout) {
  if (is_block_copy(call)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(2));
    return size != nullptr ? size->getZExtValue() : 1;
  }
  llvm::Type* result = call.getParamStructRetType(argument);
  return result != nullptr ? layout.getTypeAllocSize(result).getFixedValue()
                           : call.getParamDereferenceableBytes(argument);
}

// Tells whether the instruction's result cycles through a few values, as that of `i % 4` or `1 - i` does.
bool wraps_round(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  if (instruction.getOpcode() == I::Sub) {
    const auto* from = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
    return from != nullptr && from->isOne();
  }
  return llvm::is_contained({unsigned{I::URem}, unsigned{I::SRem}, unsigned{I::And}, unsigned{I::Xor}},
                            instruction.getOpcode());
}

bool is_arithmetic(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst, llvm::PHINode,
                   llvm::SelectInst>(instruction) &&
         instruction.getOpcode() != llvm::Instruction::Or;
}

// Recognises an addend that is often 0, such as `ready` or `ready ? 1 : 0` in `done += ready`.
bool is_often_zero(const llvm::Value* value) {
  if (value->getType()->isIntegerTy(1)) return true;
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(value)) return is_often_zero(cast->getOperand(0));
  const auto is_zero = [](const llvm::Value* each) {
    return llvm::isa<llvm::ConstantInt>(each) && llvm::cast<llvm::ConstantInt>(each)->isZero();
  };
  return llvm::isa<llvm::SelectInst>(value) &&
         llvm::any_of(llvm::cast<llvm::User>(value)->operand_values(), is_zero);
}

// Recognises an increment that the loop may undo, as in `for (...; ++i) { if (!ready) --i; }`.
bool is_undone_increment(const llvm::Value* value, const llvm::Value& variable) {
  using namespace llvm::PatternMatch;
  const auto* step = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const auto* meeting = step != nullptr && match(step, m_Add(m_Value(), m_One()))
                            ? llvm::dyn_cast<llvm::PHINode>(step->getOperand(0))
                            : nullptr;
  return meeting != nullptr && llvm::any_of(meeting->operand_values(), [&](const llvm::Value* each) {
           return match(each, m_Add(m_Specific(&variable), m_AllOnes())) ||
                  match(each, m_Sub(m_Specific(&variable), m_One()));
         });
}

// Collects the values that `value` may equal, looking through phis, selects and casts as far as `variable`.
void add_alternatives(llvm::Value* value, llvm::Value& variable, llvm::SmallPtrSetImpl<llvm::Value*>& seen,
                      llvm::SmallVectorImpl<llvm::Value*>& found) {
  if (!seen.insert(value).second) return;
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (value != &variable && llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::CastInst>(value)) {
    for (llvm::Value* each :
         llvm::drop_begin(instruction->operand_values(), llvm::isa<llvm::SelectInst>(value) ? 1 : 0))
      add_alternatives(each, variable, seen, found);
    return;
  }
  found.push_back(value);
  if (is_undone_increment(value, variable)) found.push_back(&variable);
  if (llvm::isa<llvm::BinaryOperator>(value) && is_often_zero(instruction->getOperand(1)))
    add_alternatives(instruction->getOperand(0), variable, seen, found);
}

llvm::SmallVector<llvm::Value*> alternatives_of(llvm::Value* value, llvm::Value& variable) {
  llvm::SmallPtrSet<llvm::Value*, 8> seen;
  llvm::SmallVector<llvm::Value*> found;
  add_alternatives(value, variable, seen, found);
  return found;
}

// Maps a block where branches meet to the predecessors from which the variables arrive unchanged.
using UnchangedEdges = llvm::DenseMap<llvm::BasicBlock*, llvm::SmallPtrSet<llvm::BasicBlock*, 4>>;

// Returns false if the variable stays unchanged only on branches where a variable in `unchanged` changes. A
// binary search is an example: each pass moves either `low` or `high`.
bool may_be_unchanged_too(llvm::PHINode& variable, llvm::Value* update, UnchangedEdges& unchanged) {
  auto* meeting = llvm::dyn_cast<llvm::PHINode>(update);
  if (meeting == nullptr) return true;
  llvm::SmallPtrSet<llvm::BasicBlock*, 4> ways;
  for (llvm::BasicBlock* way : meeting->blocks()) {
    if (llvm::is_contained(alternatives_of(meeting->getIncomingValueForBlock(way), variable), &variable))
      ways.insert(way);
  }
  if (ways.empty()) return true;
  auto& shared = unchanged.try_emplace(meeting->getParent(), ways).first->second;
  return llvm::any_of(ways, [&](llvm::BasicBlock* way) { return shared.contains(way); });
}

// An abnormal exit is one for a failed assertion or an exception.
bool is_abnormal_exit(const llvm::BasicBlock& block) {
  return block.isEHPad() || llvm::isa<llvm::UnreachableInst>(block.getTerminator());
}

}  // namespace

bool writes_argument(const llvm::CallBase& call, unsigned argument) {
  if (is_block_copy(call)) return argument == 0;
  const llvm::Function* callee = callee_of(call);
  if (callee == nullptr || callee->isIntrinsic() || argument >= callee->arg_size()) return false;
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(call.getArgOperand(argument));
  return call.paramHasAttr(argument, llvm::Attribute::StructRet) ||
         (callee->getArg(argument)->getName() == "this" && !callee->getName().starts_with("_ZNK")) ||
         (local != nullptr && local->getAllocatedType()->isSingleValueType());
}

LoopFlow::LoopFlow(const llvm::Loop& loop)
    : loop_(loop), layout_(loop.getHeader()->getModule()->getDataLayout()) {
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) add_writes(instruction);
  }
}

void LoopFlow::add_writes(llvm::Instruction& instruction) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const uint64_t size = layout_.getTypeStoreSize(store->getValueOperand()->getType());
    writes_.push_back({store, AccessPath::of(store->getPointerOperand(), size, layout_)});
  } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    for (unsigned i = 0; i < call->arg_size(); ++i) {
      if (writes_argument(*call, i))
        writes_.push_back(
            {call, AccessPath::of(call->getArgOperand(i), bytes_passed(*call, i, layout_), layout_)});
    }
  }
}

llvm::SmallVector<AccessPath, 2> LoopFlow::paths_read_by(const llvm::Instruction& instruction) const {
  llvm::SmallVector<AccessPath, 2> paths;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    paths.push_back(
        AccessPath::of(load->getPointerOperand(), layout_.getTypeStoreSize(load->getType()), layout_));
  } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    for (unsigned i = is_block_copy(*call) || call->hasStructRetAttr() ? 1 : 0; i < call->arg_size(); ++i) {
      if (call->getArgOperand(i)->getType()->isPointerTy())
        paths.push_back(AccessPath::of(call->getArgOperand(i), bytes_passed(*call, i, layout_), layout_));
    }
  }
  return paths;
}

llvm::Instruction* LoopFlow::inside(llvm::Value* value) const {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr && loop_.contains(instruction) ? instruction : nullptr;
}

// A carried variable lives in a register from one pass (iteration) of the loop to the next.
bool LoopFlow::is_carried(const llvm::Value* value) const {
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
  return phi != nullptr && phi->getParent() == loop_.getHeader();
}

llvm::SmallVector<llvm::Instruction*> LoopFlow::writers_for(const llvm::Instruction& reader) const {
  llvm::SmallVector<llvm::Instruction*> writers;
  for (const AccessPath& path : paths_read_by(reader)) {
    for (const Write& write : writes_) {
      if (write.by != &reader && write.path.overlaps(path)) writers.push_back(write.by);
    }
  }
  return writers;
}

// Returns the blocks from which a pass can reach its end without running `block`.
llvm::SmallPtrSet<llvm::BasicBlock*, 16> LoopFlow::blocks_that_may_skip(llvm::BasicBlock* block) const {
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> found;
  llvm::SmallVector<llvm::BasicBlock*> pending;
  loop_.getLoopLatches(pending);
  while (!pending.empty()) {
    llvm::BasicBlock* each = pending.pop_back_val();
    if (each != block && found.insert(each).second && each != loop_.getHeader())
      llvm::append_range(pending, llvm::predecessors(each));
  }
  return found;
}

// The branches that choose whether a pass runs the block.
LoopFlow::Values LoopFlow::branches_that_control(llvm::BasicBlock* block) const {
  const auto skippers = blocks_that_may_skip(block);
  const auto must_run_it = [&](llvm::BasicBlock* next) {
    return loop_.contains(next) && next != loop_.getHeader() && !skippers.contains(next);
  };
  Values branches;
  for (llvm::BasicBlock* each : loop_.blocks()) {
    if (skippers.contains(each) && llvm::any_of(llvm::successors(each), must_run_it))
      branches.push_back(each->getTerminator());
  }
  return branches;
}

Instructions LoopFlow::slice(bool stops_at_counters) const {
  Instructions found;
  const auto add = [&](const auto& values) {
    for (llvm::Value* value : values) {
      llvm::Instruction* instruction = inside(value);
      if (instruction != nullptr && !(stops_at_counters && compares_with_counter(*instruction)))
        found.insert(instruction);
    }
  };
  // An invoke ends its block, but has no say in where a pass goes.
  const auto add_branch_of = [&](llvm::BasicBlock* block) {
    if (!loop_.contains(block)) return;
    add(llvm::isa<llvm::InvokeInst>(block->getTerminator()) ? branches_that_control(block)
                                                            : Values{block->getTerminator()});
  };
  for (llvm::BasicBlock* block : loop_.blocks()) {
    const auto leaves = [&](llvm::BasicBlock* next) {
      return !loop_.contains(next) && !is_abnormal_exit(*next);
    };
    if (llvm::any_of(llvm::successors(block), leaves)) add_branch_of(block);
  }
  for (size_t next = 0; next < found.size();) {  // `found` grows during the loop.
    llvm::Instruction& instruction = *found[next++];
    add(instruction.operand_values());
    add(writers_for(instruction));
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) llvm::for_each(phi->blocks(), add_branch_of);
    if (instruction.isTerminator() || instruction.mayWriteToMemory())
      add(branches_that_control(instruction.getParent()));
  }
  return found;
}

// Returns the values and all that they are computed from within one pass.
Instructions LoopFlow::inputs_of(Values values, Through through) const {
  Instructions found;
  while (!values.empty()) {
    llvm::Instruction* instruction = inside(values.pop_back_val());
    if (instruction == nullptr || !found.insert(instruction) || is_carried(instruction) ||
        wraps_round(*instruction))
      continue;
    const bool is_followed = through == Through::Anything || is_arithmetic(*instruction) ||
                             llvm::isa<llvm::StoreInst>(instruction);
    if (is_followed) llvm::append_range(values, instruction->operand_values());
    if (is_followed || llvm::isa<llvm::LoadInst>(instruction))
      llvm::append_range(values, writers_for(*instruction));
  }
  return found;
}

LoopFlow::Values LoopFlow::updates_of(llvm::PHINode& variable) const {
  Values updates;
  for (llvm::BasicBlock* way : variable.blocks()) {
    if (loop_.contains(way)) updates.push_back(variable.getIncomingValueForBlock(way));
  }
  return updates;
}

// Tells whether each pass computes a new value of the variable from its old one. `variable` is a phi in the
// loop's header, or the store or copy that updates a variable in memory.
bool LoopFlow::is_induction_variable(llvm::Instruction& variable, Through through) const {
  const auto is_step = [&](llvm::Value* value) {
    return value != &variable && inputs_of({value}, through).contains(&variable);
  };
  const auto are_steps = [&](llvm::Value* update) {
    return llvm::all_of(alternatives_of(update, variable), is_step);
  };
  if (is_carried(&variable)) return llvm::all_of(updates_of(llvm::cast<llvm::PHINode>(variable)), are_steps);

  const auto own = llvm::find_if(writes_, [&](const Write& write) { return write.by == &variable; });
  const auto is_rival = [&](const Write& write) {
    return write.by != &variable && write.path.overlaps(own->path);
  };
  if (own == writes_.end() || llvm::any_of(writes_, is_rival) ||
      blocks_that_may_skip(variable.getParent()).contains(loop_.getHeader()))
    return false;
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&variable)) {
    const auto is_old_value = [&](llvm::Value* value) {
      return llvm::isa<llvm::LoadInst>(value) &&
             llvm::is_contained(writers_for(*llvm::cast<llvm::LoadInst>(value)), store);
    };
    return are_steps(store->getValueOperand()) &&
           llvm::none_of(alternatives_of(store->getValueOperand(), variable), is_old_value);
  }
  return is_block_copy(variable) && llvm::any_of(writers_for(variable), is_step);
}

bool LoopFlow::compares_with_counter(llvm::Instruction& instruction) const {
  if (!llvm::isa<llvm::CmpInst>(instruction)) return false;
  return llvm::any_of(
      inputs_of(Values(instruction.operand_values()), Through::Arithmetic),
      [&](llvm::Instruction* input) { return is_induction_variable(*input, Through::Arithmetic); });
}

bool LoopFlow::advances(llvm::Instruction& access) const {
  UnchangedEdges unchanged;
  for (llvm::Instruction* input : inputs_of({&access}, Through::Anything)) {
    if (is_induction_variable(*input, Through::Anything)) return true;
    if (!is_carried(input)) continue;
    auto& variable = llvm::cast<llvm::PHINode>(*input);
    for (llvm::Value* update : updates_of(variable)) {
      if (!may_be_unchanged_too(variable, update, unchanged)) return true;
    }
  }
  return false;
}

AccessPath AccessPath::of(const llvm::Value* pointer, uint64_t size, const llvm::DataLayout& layout) {
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    llvm::APInt offset(64, 0);
    if (step->accumulateConstantOffset(layout, offset)) {
      AccessPath path = of(step->getPointerOperand(), size, layout);
      path.from += offset.getSExtValue();
      path.to += offset.getSExtValue();
      return path;
    }
    // An unknown element of an array stands for all of it.
    llvm::Type* whole = step->getSourceElementType();
    return of(step->getPointerOperand(),
              whole->isArrayTy() ? layout.getTypeAllocSize(whole).getFixedValue() : kAnyOffset, layout);
  }
  AccessPath path{pointer};
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer)) {
    path = of(load->getPointerOperand(), 1, layout);
    path.loads.push_back(path.from);
  }
  path.from = 0;
  path.to = static_cast<int64_t>(size);
  return path;
}

bool AccessPath::may_be_device_memory() const {
  const bool is_variable =
      llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(root) || root->getName() == "this";
  return !is_variable || !loads.empty();
}

}  // namespace aicsim::pass
