// Follows integers that have lost bits, or that come from a division by zero, to where they are used.
//
//   uint8_t repeats = n / 64;                 // 320 becomes 64, and gets a label
//   Duplicate(t, 0.0f, 64, repeats, 1, 8);    // the labelled value is used as a count, which is reported
//
// A loss alone is no fault. `total - done` may wrap on a core that then returns, and `a - b + c` comes out
// right even if `a - b` wraps. So each integer that could matter gets a label: a second integer, under which
// the runtime keeps the exact value. A use is a fault only if the value differs from the exact one. This file
// chooses the integers that need a label, and add_labels() adds the code that carries the labels.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/integer_flow.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"
#include "toolchain/pass/label_hooks.h"

namespace aicsim::pass {
namespace {

using api::IntegerOp;
using Node = IntegerFlow::Node;
using Nodes = IntegerFlow::Nodes;
namespace pattern = llvm::PatternMatch;

// A chip does not trap on `x / 0` or `x % 0`, and shipped kernels compute both and then ignore the result.
void make_division_safe(llvm::Instruction& division) {
  HookBuilder builder(&division);
  llvm::Value* divisor = division.getOperand(1);
  const unsigned bits = divisor->getType()->getIntegerBitWidth();
  llvm::Value* traps = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) {
    llvm::Value* overflows = builder.CreateAnd(
        builder.CreateICmpEQ(division.getOperand(0), builder.getInt(llvm::APInt::getSignedMinValue(bits))),
        builder.CreateICmpEQ(divisor, builder.getInt(llvm::APInt::getAllOnes(bits))));
    traps = builder.CreateOr(traps, overflows);
  }
  division.setOperand(1, builder.CreateSelect(traps, builder.getIntN(bits, 1), divisor));
}

bool may_divide_by_zero(const llvm::Instruction& instruction) {
  if (!instruction.isIntDivRem() || !instruction.getType()->isIntegerTy()) return false;
  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  return divisor == nullptr || divisor->isZero();
}

// No dimension of a tensor is odd and this large, whereas the multipliers of hashes nearly all are.
constexpr uint64_t kLeastHashMultiplier = 1 << 20;
// A smaller multiplier makes a hash if the product is fed back, as in `h = h * 31 + c`.
constexpr uint64_t kLeastFedBackMultiplier = 17;

// Returns the odd constant that the instruction multiplies by, or 0 if it is no such multiplication.
uint64_t odd_multiplier_of(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() != llvm::Instruction::Mul) return 0;
  for (const llvm::Value* operand : instruction.operand_values()) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand);
    if (constant != nullptr && constant->getValue()[0]) return constant->getValue().abs().getZExtValue();
  }
  return 0;
}

// A remainder or a few masked bits of a hash are an ordinary number again.
bool stays_mixed(Node node) {
  const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(node);
  return operation == nullptr ||
         (operation->getOpcode() != llvm::Instruction::And && step_of(*operation).op != IntegerOp::Remainder);
}

bool is_right_shift(const llvm::Value* value) {
  return pattern::match(value, pattern::m_Shr(pattern::m_Value(), pattern::m_Value()));
}

// Tells whether the value is shifted right again, as in `(x << 4) >> 4` and `int8_t(x << 4) >> 4`.
bool is_shifted_back(const llvm::Value* value) {
  return llvm::any_of(value->users(), [](const llvm::User* user) {
    return is_right_shift(user) || (llvm::isa<llvm::CastInst>(user) && is_shifted_back(user));
  });
}

bool adds_one(const llvm::Value* value) {
  return pattern::match(value, pattern::m_Add(pattern::m_Value(), pattern::m_One()));
}

// In practice, adding 1 never overflows 32 bits, and only an unsigned subtraction overflows 64 bits.
bool may_lose_bits(const llvm::Instruction& operation) {
  const api::IntegerStep step = step_of(operation);
  if (step.bits < 8 || step.op > IntegerOp::Narrow || !is_integer(operation.getOperand(0))) return false;
  if (step.op == IntegerOp::Narrow) return true;
  return step.bits == 64 ? step.op == IntegerOp::Subtract && !step.is_signed
                         : step.bits < 32 || !adds_one(&operation);
}

// Recognises the operations that lose bits on purpose: those of hashes, bit fields and ring indices.
class LossFinder {
 public:
  LossFinder(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow& flow) : flow_(flow) {
    for (const llvm::Instruction* each : code) {
      const auto* bits =
          is_right_shift(each) ? llvm::dyn_cast<llvm::ConstantInt>(each->getOperand(1)) : nullptr;
      if (bits != nullptr) shifted_.insert({variable_of(each->getOperand(0)), bits->getLimitedValue(64)});
    }
  }

  [[nodiscard]] bool mixes_bits(const llvm::Instruction& operation) const {
    if (operation.getOpcode() == llvm::Instruction::Xor)
      return !llvm::isa<llvm::Constant>(operation.getOperand(0)) &&
             !llvm::isa<llvm::Constant>(operation.getOperand(1));
    const uint64_t multiplier = odd_multiplier_of(operation);
    return multiplier >= kLeastHashMultiplier ||
           (multiplier >= kLeastFedBackMultiplier && is_fed_back(operation));
  }

  // A byte that counts by ones is the index of a ring, and `bit <<= 1` is meant to run out.
  [[nodiscard]] bool drops_bits_on_purpose(const llvm::Instruction& operation) const {
    const api::IntegerStep step = step_of(operation);
    if (step.op == IntegerOp::Narrow) return !may_narrow_by_mistake(operation, step.bits);
    if (step.op == IntegerOp::ShiftLeft) return is_shifted_back(&operation) || is_fed_back(operation);
    return step.bits == 8 && adds_one(&operation);
  }

 private:
  [[nodiscard]] Node variable_of(const llvm::Value* value) const {
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value))
      return variable_of(llvm::cast<llvm::User>(value)->getOperand(0));
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    return load != nullptr ? flow_.place_of(load->getPointerOperand()) : value;
  }

  [[nodiscard]] bool is_fed_back(const llvm::Instruction& operation) const {
    const IntegerFlow::Nodes reached = flow_.reached_from({&operation}, stays_mixed);
    return llvm::any_of(operation.operand_values(), [&](Node operand) { return reached.contains(operand); });
  }

  // `uint16_t(word)` beside `word >> 16`, and `uint8_t(word >> 8)`, take a word apart.
  [[nodiscard]] bool may_narrow_by_mistake(const llvm::Instruction& narrowing, unsigned bits) const {
    // clang names the source's conversions "conv". Other truncations unpack a struct passed in a register.
    if (!narrowing.getName().starts_with("conv")) return false;
    const llvm::Value* wide = narrowing.getOperand(0);
    if (shifted_.contains({variable_of(wide), bits})) return false;
    if (pattern::match(wide, pattern::m_Shl(pattern::m_Value(), pattern::m_Value())) && is_shifted_back(wide))
      return false;
    if (bits == 8 && adds_one(wide) && is_fed_back(narrowing)) return false;
    if (!is_right_shift(wide)) return true;
    const auto& shift = llvm::cast<llvm::Instruction>(*wide);
    return step_of(shift).op == IntegerOp::ShiftRight &&
           llvm::cast<llvm::ConstantInt>(shift.getOperand(1))->getZExtValue() != bits;
  }

  const IntegerFlow& flow_;
  llvm::DenseSet<std::pair<Node, uint64_t>> shifted_;  // each variable that is shifted right, with the shift
};

struct Losses {
  Nodes mistakes;    // the operations that may lose bits by mistake
  Nodes on_purpose;  // the operations that drop bits on purpose, and all values computed from a hash
};

Losses find_losses(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow& flow) {
  const LossFinder finder(code, flow);
  IntegerFlow::Nodes mixers;
  Losses losses;
  for (const llvm::Instruction* each : code) {
    if (!is_integer(each) || !llvm::isa<llvm::BinaryOperator, llvm::CastInst>(each)) continue;
    if (finder.mixes_bits(*each)) mixers.insert(each);
    if (may_lose_bits(*each)) losses.mistakes.insert(each);
    if (finder.drops_bits_on_purpose(*each)) losses.on_purpose.insert(each);
  }
  for (const Node node : flow.reached_from(mixers, stays_mixed)) losses.on_purpose.insert(node);
  for (const Node node : losses.on_purpose) losses.mistakes.erase(node);
  return losses;
}

void add_common(const Nodes& one, const Nodes& other, Nodes& to) {
  for (const Node node : one) {
    if (other.contains(node)) to.insert(node);
  }
}

// Picks the integers on a path from a loss to an address, a count or a stride, or from a division to any use.
LabelPlan plan_labels(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow& flow,
                      std::vector<IntegerUse> uses) {
  Nodes quotients;
  Nodes counts;
  Nodes used;
  for (const llvm::Instruction* each : code) {
    if (llvm::isa<llvm::StoreInst>(each) && is_integer(each->getOperand(0))) {
      const Node place = flow.place_of(each->getOperand(1));
      used.insert(place);
      if (use_of_field(each->getOperand(1), 64).reading != api::Reading::Data) counts.insert(place);
    }
    if (is_integer(each) && may_divide_by_zero(*each)) quotients.insert(each);
  }
  for (const IntegerUse& use : uses) {
    const Node node = use.referred_bytes > 0 ? flow.place_of(use.value) : use.value;
    used.insert(node);
    if (use.reading != api::Reading::Data) counts.insert(node);
  }

  const auto [losses, on_purpose] = find_losses(code, flow);
  LabelPlan plan{.on_purpose = on_purpose};
  const auto keeps_loss = [&](Node node) {
    if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst>(node)) return true;
    return !plan.on_purpose.contains(node) &&
           step_of(*llvm::cast<llvm::Instruction>(node)).op < IntegerOp::Remainder;
  };
  add_common(flow.reached_from(losses, keeps_loss), flow.leading_to(counts, keeps_loss), plan.labelled);
  add_common(losses, plan.labelled, plan.losses);
  const Nodes divided = flow.reached_from(quotients, IntegerFlow::any_node);
  add_common(divided, flow.leading_to(used, IntegerFlow::any_node), plan.labelled);

  std::erase_if(uses, [&](const IntegerUse& use) {
    return use.referred_bytes == 0 &&
           !(use.reading == api::Reading::Data ? divided : plan.labelled).contains(use.value);
  });
  plan.uses = std::move(uses);
  return plan;
}

}  // namespace

void track_integer_overflow(llvm::Module& module) {
  std::vector<llvm::Instruction*> code;  // Each instruction comes after its operands, except for a phi.
  std::vector<IntegerUse> uses;
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function)) continue;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function))
      llvm::append_range(code, llvm::make_pointer_range(*block));
    llvm::append_range(uses, integer_uses_in(function));
  }
  const IntegerFlow flow(code);
  add_labels(code, flow, plan_labels(code, flow, std::move(uses)));
}

void make_divisions_safe(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!is_device_code(function)) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (may_divide_by_zero(instruction)) make_division_safe(instruction);
    }
  }
}

}  // namespace aicsim::pass
