// The vendor's compiler moves a block's loads ahead of the code that uses earlier ones, so that they are in
// flight together. The counts follow that order. In `a = x[i] * 2; b = y[i]; z[i] = a + b`, the second load
// does not wait, and the multiplication is counted at the store, which does.
#include "toolchain/pass/simt_work.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "isa/simt/thread_ops.h"
#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/operation_classes.h"

namespace aicsim::pass {
namespace {

constexpr uint32_t kConstantDivisionOps = 3;  // A multiplication by the reciprocal, and its corrections.
constexpr uint32_t kDivisionsInWideOne = 4;   // Schoolbook division of 64 bits by words of 32.
constexpr double kLargeAngle = 105615;        // The manual's ASCRT_TRIG_PLOSS_F.

// The vendor's routines are not public. These are the lengths of the usual ones: a reduction of the argument,
// a polynomial, and the special cases. The vector unit has instructions for the second row.
struct Routines {
  llvm::StringRef names;
  ThreadOps ops;
};
const Routines kRoutines[]{
    {"fma fmuladd fmin fmax minnum maxnum fabs copysign floor ceil rint round trunc nearbyint",
     {.simple = 1}},
    {"sqrt exp log", {.special = 1}},
    {"exp2 exp10 log2 log10", {.simple = 1, .special = 1}},
    {"fdim frexp ldexp scalbn scalbln modf logb nextafter", {.simple = 8}},
    {"expm1 log1p sinh cosh tanh cbrt hypot", {.simple = 15, .special = 2}},
    {"sin cos", {.simple = 25}},
    {"sincos", {.simple = 35}},
    {"tan asin acos atan asinh acosh atanh erf fmod remainder remquo", {.simple = 30, .special = 1}},
    {"pow atan2 erfc", {.simple = 40, .special = 2}}};
constexpr ThreadOps kOtherRoutine{.simple = 80, .special = 3};  // Such as lgammaf.

// Gives "sin" for sinf and llvm.sin.f32, "erf" for erff, and "" for what is no call of a library.
llvm::StringRef routine_name(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return "fmod";
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr || !callee->isDeclaration()) return "";
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) return name.split('.').first;
  if (callee->arg_size() > 0 && callee->getArg(0)->getType()->isFloatTy()) name.consume_back("f");
  return name;
}

ThreadOps thread_ops_of(const llvm::Instruction& instruction) {
  using enum ScalarOp;
  const ScalarOps ops = ops_of(instruction);
  if (ops == ScalarOps{} || llvm::isa<llvm::MemIntrinsic>(instruction)) return {};
  if (const llvm::StringRef name = routine_name(instruction); !name.empty()) {
    for (const Routines& row : kRoutines) {
      if (llvm::is_contained(llvm::split(row.names, ' '), name)) return row.ops;
    }
    if (ops[Call] > 0 && instruction.getType()->isFloatingPointTy()) return kOtherRoutine;
  }
  if (ops[FloatDivide] > 0) return {.special = 1};
  if (ops[Divide] == 0) return {.simple = ops[Load] + ops[Store] > 0 ? 0U : 1U};
  if (llvm::isa<llvm::Constant>(instruction.getOperand(1))) return {.simple = kConstantDivisionOps};
  return {.divisions = instruction.getType()->getScalarSizeInBits() > 32 ? kDivisionsInWideOne : 1};
}

class WorkCounter {
 public:
  WorkCounter(llvm::Function& function, llvm::function_ref<bool(const llvm::Instruction&)> is_step)
      : function_(function), is_step_(is_step) {}

  StepSet run() {
    for (llvm::BasicBlock& block : function_) count_block(block);
    // A use after a block's last step delays whichever step comes next, such as a loop's first load.
    llvm::SmallPtrSet<const llvm::BasicBlock*, 16> seen;
    while (!ends_waiting_.empty()) {
      for (const llvm::BasicBlock* next : llvm::successors(ends_waiting_.pop_back_val())) {
        if (!seen.insert(next).second) continue;
        if (const llvm::Instruction* step = first_steps_.lookup(next)) {
          waiting_steps_.insert(step);
        } else {
          ends_waiting_.push_back(next);
        }
      }
    }
    return waiting_steps_;
  }

 private:
  // A load that its own block does not use may still be in flight in a later one.
  [[nodiscard]] bool arrives_late(const llvm::Value* value, const llvm::BasicBlock& block) const {
    const auto* load = llvm::dyn_cast<llvm::Instruction>(value);
    return load != nullptr && load->getParent() != &block && is_step_(*load) &&
           !load->isUsedInBasicBlock(load->getParent());
  }

  void count_block(llvm::BasicBlock& block) {
    llvm::SmallPtrSet<const llvm::Value*, 16> pending;  // Loads in flight, and what is computed from them.
    bool uses_pending = false;
    ThreadOps ready;
    ThreadOps deferred;
    const std::vector<llvm::Instruction*> code(llvm::pointer_iterator(block.begin()),
                                               llvm::pointer_iterator(block.end()));
    for (llvm::Instruction* instruction : code) {
      const bool depends = llvm::any_of(instruction->operand_values(), [&](const llvm::Value* operand) {
        return pending.contains(operand) || arrives_late(operand, block);
      });
      uses_pending |= depends;
      const bool is_step = is_step_(*instruction);
      if (!is_step) {
        (depends ? deferred : ready) += thread_ops_of(*instruction);
        count_long_reduction(*instruction);
        if (depends) pending.insert(instruction);
        // A call such as clock() must see the operations before it.
        if (instruction->isTerminator() || is_opaque_call(*instruction))
          add_before(*instruction, std::exchange(ready += std::exchange(deferred, {}), {}));
        continue;
      }
      first_steps_.try_emplace(&block, instruction);
      if (uses_pending && (depends || !llvm::isa<llvm::LoadInst>(instruction))) {
        waiting_steps_.insert(instruction);
        ready += std::exchange(deferred, {});
        pending.clear();
        uses_pending = false;
      }
      add_before(*instruction, std::exchange(ready, {}));
      pending.insert(instruction);
    }
    if (uses_pending) ends_waiting_.push_back(&block);
  }

  static bool is_opaque_call(const llvm::Instruction& instruction) {
    const llvm::Function* callee = callee_of(instruction);
    return callee != nullptr && !callee->isIntrinsic() && !is_instrumentation(*callee) &&
           llvm::none_of(callee->args(),
                         [](const llvm::Argument& each) { return each.getType()->isFloatingPointTy(); }) &&
           ops_of(instruction)[ScalarOp::Call] > 0;
  }

  void count_long_reduction(llvm::Instruction& call) {
    if (!llvm::is_contained({"sin", "cos", "tan", "sincos"}, routine_name(call))) return;
    llvm::Value* angle = call.getOperand(0);
    if (!angle->getType()->isFloatingPointTy()) return;
    IrBuilder builder(&call);
    llvm::Value* is_large = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, angle),
                                                  llvm::ConstantFP::get(angle->getType(), kLargeAngle));
    add_to(builder, offsetof(ThreadOps, reductions), builder.CreateZExt(is_large, builder.getInt32Ty()));
  }

  void add_before(llvm::Instruction& instruction, const ThreadOps& ops) {
    IrBuilder builder(&instruction);
    for (const auto& [offset, count] : {std::pair(offsetof(ThreadOps, simple), ops.simple),
                                        std::pair(offsetof(ThreadOps, special), ops.special),
                                        std::pair(offsetof(ThreadOps, divisions), ops.divisions)}) {
      if (count > 0) add_to(builder, offset, builder.getInt32(count));
    }
  }

  void add_to(IrBuilder& builder, size_t offset, llvm::Value* amount) {
    llvm::Type* word = builder.getInt32Ty();
    llvm::Value* counters =
        runtime_variable(*function_.getParent(), "__aicsim_thread_ops",
                         llvm::ArrayType::get(word, sizeof(ThreadOps) / sizeof(uint32_t)));
    llvm::Value* counter = builder.CreateConstGEP1_64(word, counters, offset / sizeof(uint32_t));
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, counter), amount), counter);
  }

  llvm::Function& function_;
  llvm::function_ref<bool(const llvm::Instruction&)> is_step_;
  StepSet waiting_steps_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> first_steps_;
  llvm::SmallVector<const llvm::BasicBlock*> ends_waiting_;
};

}  // namespace

StepSet count_thread_work(llvm::Function& function,
                          llvm::function_ref<bool(const llvm::Instruction&)> is_step) {
  return WorkCounter(function, is_step).run();
}

}  // namespace aicsim::pass
