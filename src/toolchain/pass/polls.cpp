// Finds the loops that poll. A read is a poll if its value decides whether the loop that re-reads that place
// goes on, however the loop is spelt:
//   while (flag.GetValue(0) == 0) {}                      polls
//   for (int i = 0; i < 1000 && !ok; ++i) ok = Ready();   polls, if Ready reads a flag
//   while (i < n) sum += parts.GetValue(i++);             does not: the value decides nothing
//   while (parts.GetValue(i) != 0) ++i;                   does not: no place is read twice
// The race checker exempts such reads. Each pass (iteration) of a polling loop also reports its state to the
// runtime, so that a poll that nothing will ever end is found to be a deadlock.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "diag/scramble.h"
#include "diag/site.h"
#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"
#include "toolchain/pass/loop_flow.h"

namespace aicsim::pass {
namespace {

// This depth is enough to match `Tensor(workspace)[8 * slot].GetValue(0)`, and it ends any cycle.
constexpr int kDeepestMatch = 8;

// Returns the calls that construct a temporary object, such as the tensor that operator[] returns.
llvm::SmallVector<const llvm::Instruction*, 2> makers_of(const llvm::AllocaInst& object) {
  llvm::SmallVector<const llvm::Instruction*, 2> makers;
  for (const llvm::Use& use : object.uses()) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr && use.getOperandNo() == 0 && writes_argument(*call, 0)) makers.push_back(call);
  }
  return makers;
}

// A poll often makes its first read before its loop, and that read is part of the poll too:
//   value = flag.GetValue(0);
//   while (value == 0) value = flag.GetValue(0);
// This class matches a value from before the loop with one in the loop's first iteration.
class FirstIterationMatcher {
 public:
  explicit FirstIterationMatcher(const llvm::Loop& loop) : loop_(loop) {}

  [[nodiscard]] bool match(const llvm::Value* earlier, llvm::Value* inside, int depth) const {
    inside = in_first_iteration(inside);
    if (earlier == inside) return true;
    const auto* one = llvm::dyn_cast<llvm::Instruction>(earlier);
    const auto* other = llvm::dyn_cast<llvm::Instruction>(inside);
    if (one == nullptr || other == nullptr || depth == kDeepestMatch) return false;
    if (!llvm::isa<llvm::AllocaInst>(one) || !llvm::isa<llvm::AllocaInst>(other))
      return match_operands(*one, *other, 0, depth);

    const auto makers = makers_of(*llvm::cast<llvm::AllocaInst>(one));
    return !makers.empty() &&
           std::ranges::is_permutation(makers, makers_of(*llvm::cast<llvm::AllocaInst>(other)),
                                       [&](const auto* first, const auto* second) {
                                         return match_operands(*first, *second, 1, depth);
                                       });
  }

  [[nodiscard]] bool match_operands(const llvm::Instruction& one, const llvm::Instruction& other,
                                    unsigned first, int depth) const {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&one);
    const auto* other_call = llvm::dyn_cast<llvm::CallBase>(&other);
    const bool are_calls = call != nullptr && other_call != nullptr;
    if (are_calls ? call->getCalledOperand() != other_call->getCalledOperand() ||
                        call->arg_size() != other_call->arg_size()
                  : !one.isSameOperationAs(&other))
      return false;
    for (unsigned i = first; i < (are_calls ? call->arg_size() : one.getNumOperands()); ++i) {
      if (!match(one.getOperand(i), other.getOperand(i), depth + 1)) return false;
    }
    return true;
  }

 private:
  // The inliner has folded the constants of the earlier call, so those of the first pass are folded too.
  [[nodiscard]] llvm::Value* in_first_iteration(llvm::Value* value) const {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !loop_.contains(instruction)) return value;
    auto* carried = llvm::dyn_cast<llvm::PHINode>(value);
    if (carried != nullptr && carried->getParent() == loop_.getHeader() &&
        loop_.getLoopPredecessor() != nullptr)
      return carried->getIncomingValueForBlock(loop_.getLoopPredecessor());
    if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value)) return value;
    llvm::SmallVector<llvm::Constant*, 2> operands;
    for (llvm::Value* operand : instruction->operand_values()) {
      operands.push_back(llvm::dyn_cast<llvm::Constant>(in_first_iteration(operand)));
      if (operands.back() == nullptr) return value;
    }
    llvm::Constant* folded =
        llvm::ConstantFoldInstOperands(instruction, operands, instruction->getModule()->getDataLayout());
    return folded != nullptr ? folded : value;
  }

  const llvm::Loop& loop_;
};

// Returns the instructions that always run before the loop, within any loop around it.
llvm::SmallVector<llvm::Instruction*> code_before_loop(const llvm::Loop& loop,
                                                       const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::Instruction*> before_loop;
  for (const auto* node = dominators.getNode(loop.getHeader())->getIDom(); node != nullptr;
       node = node->getIDom()) {
    if (loop.getParentLoop() != nullptr && !loop.getParentLoop()->contains(node->getBlock())) break;
    llvm::append_range(before_loop, llvm::make_pointer_range(*node->getBlock()));
  }
  return before_loop;
}

bool repeats_in_first_iteration(const llvm::Instruction& earlier, const llvm::Instruction& inside,
                                const llvm::Loop& loop) {
  return FirstIterationMatcher(loop).match_operands(earlier, inside, 0, 0);
}

// These limits end the inlining of recursive helpers.
constexpr int kDeepestPollHelper = 8;
constexpr unsigned kLargestPollingFunction = 50'000;  // instructions

bool calls_kernel_code(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && is_kernel_code(*callee);
}

bool calls_api(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && is_api(*callee);
}

// Recognises an Ascend C call that returns a bool from state that the loop cannot see, as Iterate does.
bool asks_api(const llvm::Instruction& instruction) {
  return calls_api(instruction) && instruction.getType()->isIntegerTy(1);
}

llvm::SmallVector<llvm::Instruction*> instructions_of(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::Instruction*> all;
  for (llvm::BasicBlock* block : loop.blocks()) llvm::append_range(all, llvm::make_pointer_range(*block));
  return all;
}

// Most loops only count, or ask the API when to stop.
bool may_poll(const llvm::Loop& loop) {
  return llvm::any_of(LoopFlow(loop).deciding_slice(), [](const llvm::Instruction* each) {
    return llvm::isa<llvm::LoadInst>(each) || (llvm::isa<llvm::CallBase>(each) && !asks_api(*each));
  });
}

// Inlines the functions that a possible poll calls. The analysis then sees the whole poll, and the poll gets
// its own copy of a helper that also serves plain reads. Returns whether any loop may poll.
bool inline_into_polls(llvm::Function& function) {
  for (int depth = 0;; ++depth) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    llvm::SetVector<llvm::Instruction*> calls;
    bool has_candidate = false;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (!may_poll(*loop)) continue;
      has_candidate = true;
      llvm::SmallPtrSet<const llvm::Function*, 8> helpers;
      for (llvm::Instruction* each : instructions_of(*loop)) {
        if (!calls_kernel_code(*each) || callee_of(*each) == &function) continue;
        calls.insert(each);
        helpers.insert(callee_of(*each));
      }
      for (llvm::Instruction* each : code_before_loop(*loop, dominators)) {
        if (helpers.contains(callee_of(*each))) calls.insert(each);
      }
    }
    if (!has_candidate) return false;
    inline_and_split_locals(function, calls.getArrayRef());
    if (calls.empty() || depth == kDeepestPollHelper ||
        function.getInstructionCount() > kLargestPollingFunction)
      return true;
  }
}

// Recognises the instructions that may just step a counter. Their operands are left out of a pass's state, or
// no two passes would be alike. So `flags.GetValue(i++ % 4)` gives four states, however far `i` counts.
bool only_counts(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  const auto* mask = instruction.getOpcode() == I::And
                         ? llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1))
                         : nullptr;
  return llvm::isa<llvm::PHINode, llvm::CastInst, llvm::LoadInst, llvm::StoreInst>(instruction) ||
         (mask != nullptr && mask->getValue().isMask()) ||
         llvm::is_contained({unsigned{I::Add}, unsigned{I::Sub}, unsigned{I::URem}, unsigned{I::SRem}},
                            instruction.getOpcode());
}

class PollMarker {
 public:
  explicit PollMarker(llvm::Function& function) : function_(function) {}

  void run() {
    const llvm::DominatorTree dominators(function_);
    const llvm::LoopInfo loops(dominators);
    std::vector<PollingLoop> polls;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      const LoopFlow flow(*loop);
      if (!assign_roles(*loop, flow)) continue;
      extend_roles(*loop, dominators);
      PollingLoop& poll = polls.emplace_back(PollingLoop{loop->getHeader(), flow.exit_slice()});
      loop->getLoopLatches(poll.latches);
    }
    for (const PollingLoop& poll : polls) announce_passes(poll);
    for (const auto& [instruction, role] : roles_) announce_role(*instruction, role);
  }

 private:
  struct PollingLoop {
    llvm::BasicBlock* header;
    Instructions exit_slice;
    llvm::SmallVector<llvm::BasicBlock*> latches;
  };

  static bool may_read_device(const llvm::Instruction& instruction, const LoopFlow& flow) {
    if (calls_api(instruction)) return !asks_api(instruction);
    return llvm::any_of(flow.paths_read_by(instruction), std::mem_fn(&AccessPath::may_be_device_memory));
  }

  // Marks the reads that decide the loop as Look, and copies that may feed them as Fetch. Returns whether
  // there is a Look, that is, whether the loop polls.
  bool assign_roles(const llvm::Loop& loop, const LoopFlow& flow) {
    bool has_look = false;
    for (llvm::Instruction* each : flow.deciding_slice()) {
      if (!may_read_device(*each, flow) || flow.advances(*each)) continue;
      roles_[each] = PollRole::Look;
      has_look = true;
    }
    if (!has_look) return false;
    for (llvm::Instruction* each : instructions_of(loop)) {
      const bool may_copy = calls_api(*each) && flow.paths_read_by(*each).size() >= 2;
      if (may_copy && !flow.advances(*each)) roles_.insert({each, PollRole::Fetch});
    }
    return true;
  }

  void extend_roles(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
    const auto before_loop = code_before_loop(loop, dominators);
    for (llvm::Instruction* inside : instructions_of(loop)) {
      const PollRole role = roles_.lookup(inside);
      if (role == PollRole::None) continue;
      for (llvm::Instruction* earlier : before_loop) {
        if (repeats_in_first_iteration(*earlier, *inside, loop))
          roles_[earlier] = std::max(roles_[earlier], role);
      }
    }
  }

  static void announce_role(llvm::Instruction& instruction, PollRole role) {
    for (llvm::Instruction* before : {&instruction, point_after(instruction)}) {
      HookBuilder builder(before);
      call_hook(builder, "poll_role",
                {builder.getInt32(static_cast<uint32_t>(before == &instruction ? role : PollRole::None))});
    }
  }

  // A pass's state is a hash of the values that it uses on its way to deciding whether to go on.
  void announce_passes(const PollingLoop& poll) {
    HookBuilder builder(&*function_.getEntryBlock().getFirstInsertionPt());
    llvm::Type* word = builder.getInt64Ty();
    llvm::Value* state = builder.CreateAlloca(word);
    builder.CreateStore(builder.getInt64(0), state);

    llvm::PHINode* number = builder.add_phi(*poll.header, word);
    builder.move_before(&*poll.header->getFirstInsertionPt());
    llvm::Value* next_number = builder.CreateAdd(number, builder.getInt64(1));
    for (llvm::BasicBlock* way : llvm::predecessors(poll.header))
      number->addIncoming(llvm::is_contained(poll.latches, way) ? next_number : builder.getInt64(0), way);
    llvm::Value* name = add_global(*function_.getParent(), "poll_loop", builder.getInt8(0));
    call_hook(builder, "poll_pass", {name, number, builder.CreateLoad(word, state)});
    builder.CreateStore(builder.getInt64(0), state);

    for (llvm::Instruction* each : poll.exit_slice) {
      if (only_counts(*each)) continue;
      builder.move_before(each);
      for (llvm::Value* operand : each->operand_values()) add_to_state(builder, state, operand);
      if (asks_api(*each)) add_to_state(builder, state, number);
    }
  }

  static void add_to_state(HookBuilder& builder, llvm::Value* state, llvm::Value* value) {
    llvm::Type* type = value->getType();
    llvm::Type* word = builder.getInt64Ty();
    if (llvm::isa<llvm::Constant, llvm::AllocaInst>(value) ||
        !(type->isIntOrPtrTy() || type->isFloatingPointTy()))
      return;
    llvm::Value* bits = type->isPointerTy()
                            ? builder.CreatePtrToInt(value, word)
                            : builder.CreateBitCast(value, builder.getIntNTy(type->getScalarSizeInBits()));
    llvm::Value* sum =
        builder.CreateAdd(builder.CreateLoad(word, state), builder.CreateZExtOrTrunc(bits, word));
    builder.CreateStore(builder.CreateMul(sum, builder.getInt64(kGoldenRatio)), state);
  }

  llvm::Function& function_;
  llvm::MapVector<llvm::Instruction*, PollRole> roles_;
};

}  // namespace

void mark_polls(llvm::Module& module) {
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (is_kernel_code(function) && inline_into_polls(function)) functions.push_back(&function);
  }
  for (llvm::Function* function : functions) PollMarker(*function).run();
}

}  // namespace aicsim::pass
