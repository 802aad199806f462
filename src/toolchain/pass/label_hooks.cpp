#include "toolchain/pass/label_hooks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

#include "aicsim/core/integer_labels.h"
#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// A label travels beside an integer: it is 0, or names the runtime's record of the value before bits were
// lost. These are the runtime's functions for labels, in the order of kLabelHookNames.
enum class LabelHook : uint8_t {
  Compute,    // gives the label of an operation that may lose bits
  Derive,     // gives the label of any other operation
  Recall,     // gives the label of a load
  Keep,       // records the label of a store
  Copy,       // copies the labels in a struct
  Use,        // checks the use of an integer
  UseStored,  // checks the integers behind a reference
};

constexpr std::array<llvm::StringRef, 7> kLabelHookNames{"label_compute",   "label_derive", "label_recall",
                                                         "label_keep",      "label_copy",   "label_use",
                                                         "label_use_stored"};

std::optional<LabelHook> label_hook_of(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr || !is_instrumentation(*callee)) return std::nullopt;
  const auto* name =
      llvm::find_if(kLabelHookNames, [&](llvm::StringRef each) { return callee->getName().ends_with(each); });
  return name == kLabelHookNames.end()
             ? std::nullopt
             : std::optional(static_cast<LabelHook>(name - kLabelHookNames.begin()));
}

llvm::Value* exchange_word(HookBuilder& builder, unsigned word) {
  auto* type = llvm::ArrayType::get(builder.getInt32Ty(), sizeof(api::LabelExchange) / sizeof(uint32_t));
  llvm::Constant* exchange =
      runtime_variable(*builder.GetInsertBlock()->getModule(), "__aicsim_labels", type);
  return builder.CreateConstInBoundsGEP2_32(type, exchange, 0, word);
}

// The operands have been widened to 64 bits, so the result is exact, or for 64 bits has the right sign.
llvm::Value* is_negative_or_too_large(HookBuilder& builder, api::IntegerStep step, llvm::Value* left,
                                      llvm::Value* right) {
  llvm::Value* exact = left;
  if (step.op == api::IntegerOp::Add) exact = builder.CreateAdd(left, right);
  if (step.op == api::IntegerOp::Subtract) exact = builder.CreateSub(left, right);
  if (step.op == api::IntegerOp::Multiply) exact = builder.CreateMul(left, right);
  if (step.op == api::IntegerOp::ShiftLeft) exact = builder.CreateShl(left, builder.CreateAnd(right, 31));
  return builder.CreateICmpUGT(exact, builder.getInt64(llvm::maxIntN(step.bits)));
}

llvm::Value* has_work(HookBuilder& builder, LabelHook hook, const llvm::CallInst& call) {
  const auto argument = [&](unsigned i) { return call.getArgOperand(i); };
  if (hook == LabelHook::Use) return builder.CreateIsNotNull(argument(0));
  if (hook != LabelHook::Compute && hook != LabelHook::Derive) {
    llvm::Value* stored =
        builder.CreateLoad(builder.getInt32Ty(), exchange_word(builder, 0), /*isVolatile=*/true);
    return builder.CreateIsNotNull(hook == LabelHook::Keep ? builder.CreateOr(stored, argument(0)) : stored);
  }
  llvm::Value* is_labelled = builder.CreateIsNotNull(builder.CreateOr(argument(2), argument(4)));
  const auto step = std::bit_cast<api::IntegerStep>(
      static_cast<uint32_t>(llvm::cast<llvm::ConstantInt>(argument(0))->getZExtValue()));
  if (hook == LabelHook::Compute)
    return builder.CreateOr(is_negative_or_too_large(builder, step, argument(1), argument(3)), is_labelled);
  const bool divides = step.op == api::IntegerOp::Divide || step.op == api::IntegerOp::Remainder;
  return divides ? builder.CreateOr(builder.CreateIsNull(argument(3)), is_labelled) : is_labelled;
}

void guard(llvm::CallInst& call, LabelHook hook) {
  HookBuilder builder(&call);
  llvm::Value* condition = has_work(builder, hook, call);
  llvm::Value* label = builder.getInt32(0);
  if (condition != builder.getFalse()) {
    llvm::BasicBlock* before = call.getParent();
    llvm::MDNode* rarely = llvm::MDBuilder(call.getContext()).createBranchWeights(1, 1 << 20);
    builder.move_before(llvm::SplitBlockAndInsertIfThen(condition, &call, false, rarely), &call);
    llvm::Instruction* guarded = builder.Insert(call.clone());
    if (!call.use_empty()) {
      llvm::PHINode* either = builder.add_phi(*call.getParent(), call.getType());
      either->addIncoming(label, before);
      either->addIncoming(guarded, guarded->getParent());
      label = either;
    }
  }
  if (!call.use_empty()) call.replaceAllUsesWith(label);
  call.eraseFromParent();
}

llvm::Value* call_label_hook(HookBuilder& builder, LabelHook hook, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call = call_hook(builder, kLabelHookNames.at(static_cast<size_t>(hook)), arguments,
                                   hook <= LabelHook::Recall ? builder.getInt32Ty() : nullptr);
  // Only UseStored reads the program's memory, so the others stand in no optimisation's way.
  if (hook != LabelHook::UseStored) call->setOnlyAccessesInaccessibleMemory();
  return call;
}

// Returns the address of a slot in which a label crosses a call: 0 for the result, and 1 + i for argument i.
llvm::Value* label_slot(HookBuilder& builder, unsigned slot) { return exchange_word(builder, 1 + slot); }

// A short shift, as in `bytes >> 5`, divides. A shift by more bits than this picks the high bits of a hash.
constexpr uint64_t kLongestDividingShift = 10;

class LabelWriter {
 public:
  LabelWriter(llvm::Instruction& first, const IntegerFlow& flow, const LabelPlan& plan)
      : module_(*first.getModule()), flow_(flow), plan_(plan), builder_(&first) {}

  void run(llvm::ArrayRef<llvm::Instruction*> code) {
    for (llvm::Instruction* each : code) {
      if (is_integer(each) && plan_.labelled.contains(each)) labels_[each] = make_label(*each);
      if (llvm::isa<llvm::StoreInst>(each)) keep(llvm::cast<llvm::StoreInst>(*each));
    }
    while (add_copies_of_objects(code)) continue;
    for (llvm::Instruction* each : code) propagate(*each);
    for (const IntegerUse& use : plan_.uses) check(use);
  }

 private:
  llvm::Value* label_of(llvm::Value* value) {
    if (llvm::Value* known = labels_.lookup(value)) return known;
    auto* parameter = llvm::dyn_cast<llvm::Argument>(value);
    if (parameter == nullptr || !has_slot(*parameter)) return builder_.getInt32(0);
    HookBuilder entry(&*parameter->getParent()->getEntryBlock().getFirstInsertionPt());
    return labels_[value] =
               entry.CreateLoad(entry.getInt32Ty(), label_slot(entry, 1 + parameter->getArgNo()));
  }

  [[nodiscard]] bool has_slot(const llvm::Argument& parameter) const {
    return is_integer(&parameter) && plan_.labelled.contains(&parameter) &&
           1 + parameter.getArgNo() < api::kLabelSlots;
  }

  llvm::Value* wide(llvm::Value* value) { return builder_.CreateSExt(value, builder_.getInt64Ty()); }
  llvm::Value* number(auto value) { return builder_.getInt32(static_cast<uint32_t>(value)); }

  llvm::Value* text(llvm::StringRef what) {
    llvm::Value*& known = texts_[what];
    if (known == nullptr) known = builder_.CreateGlobalString(what, "", 0, &module_);
    return known;
  }

  llvm::Value* make_label(llvm::Instruction& instruction) {
    const llvm::ICmpInst* comparison = comparison_behind(instruction);
    if (llvm::isa<llvm::PHINode>(instruction) && comparison == nullptr)
      return builder_.add_phi(*instruction.getParent(), builder_.getInt32Ty());
    builder_.move_before(point_after(instruction), comparison != nullptr ? comparison : &instruction);
    if (comparison != nullptr) {
      const auto bits = static_cast<uint8_t>(instruction.getType()->getIntegerBitWidth());
      return derive(LabelHook::Derive, {api::IntegerOp::MinOrMax, bits, comparison->isSigned(), 0},
                    *comparison, instruction);
    }
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction))
      return builder_.CreateSelect(choice->getCondition(), label_of(choice->getTrueValue()),
                                   label_of(choice->getFalseValue()));
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      return call_label_hook(builder_, LabelHook::Recall, {load->getPointerOperand(), wide(load)});
    if (llvm::isa<llvm::CallBase>(instruction)) {
      labelled_results_.insert(callee_of(instruction));
      return builder_.CreateLoad(builder_.getInt32Ty(), label_slot(builder_, 0));
    }
    return derive(instruction);
  }

  llvm::Value* derive(llvm::Instruction& operation) {
    api::IntegerStep step = step_of(operation);
    const bool divides = step.op == api::IntegerOp::Divide || step.op == api::IntegerOp::Remainder;
    if (plan_.on_purpose.contains(&operation))
      step.op = divides ? api::IntegerOp::Remainder : api::IntegerOp::Other;
    const bool may_lose = plan_.losses.contains(&operation);
    if (may_lose) operation.dropPoisonGeneratingFlags();  // so that it wraps, as on a chip
    return derive(may_lose ? LabelHook::Compute : LabelHook::Derive, step, operation, operation);
  }

  llvm::Value* derive(LabelHook hook, api::IntegerStep step, const llvm::User& operands,
                      llvm::Value& result) {
    llvm::Value* left = operands.getOperand(0);
    llvm::Value* right = operands.getNumOperands() > 1 ? operands.getOperand(1) : builder_.getInt64(0);
    return call_label_hook(builder_, hook,
                           {number(std::bit_cast<uint32_t>(step)), wide(left), label_of(left), wide(right),
                            label_of(right), wide(&result)});
  }

  void keep(llvm::StoreInst& store) {
    llvm::Value* value = store.getValueOperand();
    llvm::Value* pointer = store.getPointerOperand();
    if (!is_integer(value) || !plan_.labelled.contains(flow_.place_of(pointer))) return;
    for (const llvm::Value* part = pointer; llvm::isa<llvm::GEPOperator>(part);) {
      part = llvm::cast<llvm::GEPOperator>(part)->getPointerOperand();
      labelled_objects_.insert(flow_.place_of(part));
    }
    const unsigned bits = value->getType()->getIntegerBitWidth();
    const IntegerUse use = use_of_field(pointer, bits);
    builder_.move_before(&store);
    call_label_hook(builder_, LabelHook::Keep,
                    {label_of(value), pointer, wide(value), number(use.reading), text(use.what)});
  }

  // Marks the destination of each copy of an object that holds labels. Returns whether any was new.
  bool add_copies_of_objects(llvm::ArrayRef<llvm::Instruction*> code) {
    const size_t known = labelled_objects_.size();
    for (const llvm::Instruction* each : code) {
      const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(each);
      if (copy != nullptr && holds_labels(copy->getRawSource()))
        labelled_objects_.insert(flow_.place_of(copy->getRawDest()));
    }
    return labelled_objects_.size() > known;
  }

  [[nodiscard]] bool holds_labels(const llvm::Value* pointer) const {
    const IntegerFlow::Node place = flow_.place_of(pointer);
    return labelled_objects_.contains(place) || plan_.labelled.contains(place);
  }

  // Labels cross calls in the runtime's slots, and move with a struct that is copied.
  void propagate(llvm::Instruction& instruction) {
    builder_.move_before(&instruction);
    const llvm::Function* callee = callee_of(instruction);
    if (auto* label = llvm::isa<llvm::PHINode>(instruction)
                          ? llvm::dyn_cast_or_null<llvm::PHINode>(labels_.lookup(&instruction))
                          : nullptr) {
      const auto& phi = llvm::cast<llvm::PHINode>(instruction);
      for (llvm::BasicBlock* way : phi.blocks())
        label->addIncoming(label_of(phi.getIncomingValueForBlock(way)), way);
    } else if (llvm::isa<llvm::ReturnInst>(instruction) &&
               labelled_results_.contains(instruction.getFunction())) {
      builder_.CreateStore(label_of(instruction.getOperand(0)), label_slot(builder_, 0));
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      if (!holds_labels(block->getRawDest())) return;
      llvm::Value* source = llvm::isa<llvm::MemTransferInst>(block)
                                ? block->getArgOperand(1)
                                : llvm::ConstantPointerNull::get(builder_.getPtrTy());
      call_label_hook(builder_, LabelHook::Copy, {block->getRawDest(), source, wide(block->getLength())});
    } else if (callee != nullptr) {
      for (const llvm::Argument& parameter : callee->args()) {
        const unsigned i = parameter.getArgNo();
        if (has_slot(parameter))
          builder_.CreateStore(label_of(instruction.getOperand(i)), label_slot(builder_, 1 + i));
      }
    }
  }

  void check(const IntegerUse& use) {
    builder_.move_before(use.user);
    if (use.referred_bytes == 0) {
      call_label_hook(builder_, LabelHook::Use,
                      {label_of(use.value), wide(use.value), number(use.reading), text(use.what)});
    } else if (holds_labels(use.value)) {
      call_label_hook(
          builder_, LabelHook::UseStored,
          {use.value, builder_.getInt64(use.referred_bytes), number(use.reading), text(use.what)});
    }
  }

  llvm::Module& module_;
  const IntegerFlow& flow_;
  const LabelPlan& plan_;
  HookBuilder builder_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> labels_;
  llvm::StringMap<llvm::Value*> texts_;
  llvm::DenseSet<const llvm::Function*> labelled_results_;
  IntegerFlow::Nodes labelled_objects_;  // the structs and arrays around labelled places
};

}  // namespace

api::IntegerStep step_of(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  using Op = api::IntegerOp;
  const auto step = [&](Op op, bool is_signed) {
    return api::IntegerStep{op, static_cast<uint8_t>(instruction.getType()->getIntegerBitWidth()), is_signed,
                            0};
  };
  const unsigned opcode = instruction.getOpcode();
  const auto* constant =
      llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  switch (opcode) {
    case I::Add: return step(Op::Add, instruction.hasNoSignedWrap());
    case I::Sub: return step(Op::Subtract, instruction.hasNoSignedWrap());
    case I::Mul: return step(Op::Multiply, instruction.hasNoSignedWrap());
    case I::Shl: return step(Op::ShiftLeft, false);
    case I::Trunc:
      return step(Op::Narrow, llvm::any_of(instruction.users(), [](const llvm::User* user) {
                    return llvm::isa<llvm::SExtInst>(user);
                  }));
    case I::ZExt:
    case I::SExt: return step(Op::Widen, opcode == I::SExt);
    case I::UDiv:
    case I::SDiv: return step(Op::Divide, opcode == I::SDiv);
    case I::URem:
    case I::SRem: return step(Op::Remainder, opcode == I::SRem);
    case I::LShr:
    case I::AShr:
      return step(
          constant != nullptr && constant->getValue().ule(kLongestDividingShift) ? Op::ShiftRight : Op::Other,
          opcode == I::AShr);
    case I::And:
      return step(constant == nullptr || constant->isNegative() ? Op::AlignDown : Op::Other, false);
    default: return step(Op::Other, false);
  }
}

void add_labels(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow& flow, const LabelPlan& plan) {
  if (!plan.labelled.empty()) LabelWriter(*code.front(), flow, plan).run(code);
}

// Nearly every label is 0, and then its hook has nothing to do. The hooks are plain calls during
// optimisation, which keeps compiling quick. Afterwards this function puts each call behind an inline test,
// which keeps the run quick.
void guard_label_hooks(llvm::Module& module) {
  // The calls go in program order, so when one call's label folds to 0, the tests that use it fold too.
  std::vector<std::pair<llvm::CallInst*, LabelHook>> calls;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      for (llvm::Instruction& instruction : *block) {
        if (const auto hook = label_hook_of(instruction))
          calls.emplace_back(llvm::cast<llvm::CallInst>(&instruction), *hook);
      }
    }
  }
  for (const auto& [call, hook] : calls) guard(*call, hook);
}

}  // namespace aicsim::pass
