// Makes SIMT code stop at each step that the lanes of a warp take together: an access to device memory, a
// shuffle, a barrier and so on. isa/simt/place.h says how the runtime finds the lanes that are at one
// place. For that, this job numbers the steps in an order in which every branch comes before the code where
// it rejoins, and counts the passes of the loops around them. simt_work.h counts the operations.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include "diag/site.h"
#include "isa/simt/place.h"
#include "isa/simt/step_flags.h"
#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"
#include "toolchain/pass/simt_updates.h"
#include "toolchain/pass/simt_work.h"

namespace aicsim::pass {
namespace {

constexpr uint64_t kWidestAccess = 16;

// Numbers the blocks in reverse post-order, but takes the successors of each from the last to the first.
llvm::DenseMap<const llvm::BasicBlock*, uint64_t> mirror_order_of(const llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, uint64_t> order;
  std::vector<std::pair<const llvm::BasicBlock*, unsigned>> open;  // each with its successors that are left
  const auto enter = [&](const llvm::BasicBlock* block) {
    if (order.try_emplace(block).second) open.emplace_back(block, llvm::succ_size(block));
  };
  enter(&function.getEntryBlock());
  for (uint64_t next = function.size(); !open.empty();) {
    auto& [block, left] = open.back();
    if (left > 0) {
      enter(block->getTerminator()->getSuccessor(--left));
      continue;
    }
    order[block] = next--;
    open.pop_back();
  }
  return order;
}

class StepMarker {
 public:
  explicit StepMarker(llvm::Function& function)
      : function_(function), layout_(function.getParent()->getDataLayout()), tree_(function), loops_(tree_) {}

  void run() {
    waiting_steps_ =
        count_thread_work(function_, [this](const llvm::Instruction& each) { return is_step(each); });
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      orders_[block] = ++order_;
      const std::vector<llvm::Instruction*> code(llvm::pointer_iterator(block->begin()),
                                                 llvm::pointer_iterator(block->end()));
      mark_steps(code);
    }
    for (llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      if (counted_loops_.contains(loop)) count_passes(*loop);
    }
    if (array_bytes() > 0) path();
  }

 private:
  static bool is_atomic_call(const llvm::Instruction& instruction) {
    const llvm::Function* callee = callee_of(instruction);
    return callee != nullptr && callee->getName() == "__aicsim_warp_atomic";
  }

  // The only argument of a thread's entry is its closure.
  [[nodiscard]] bool may_be_device_memory(const llvm::Value* pointer) const {
    const llvm::Value* object = llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0);
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(object))
      return intrinsic->getIntrinsicID() != llvm::Intrinsic::threadlocal_address;
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object))
      return !is_thread_entry(function_) && !argument->hasByValAttr();
    return !llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(object);
  }

  [[nodiscard]] uint64_t array_bytes() const {
    uint64_t bytes = 0;
    for (const llvm::Instruction& instruction : function_.getEntryBlock()) {
      const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && local->getAllocatedType()->isArrayTy())
        bytes += layout_.getTypeAllocSize(local->getAllocatedType());
    }
    return bytes;
  }

  // Returns the function's own part of the thread's path.
  llvm::Value* path() {
    if (path_ != nullptr) return path_;
    llvm::BasicBlock& entry = function_.getEntryBlock();
    IrBuilder builder(&entry, entry.begin());
    if (llvm::DISubprogram* source = function_.getSubprogram())
      builder.SetCurrentDebugLocation(
          llvm::DILocation::get(function_.getContext(), source->getLine(), 0, source));
    return path_ = call_hook(builder, "simt_enter", {builder.getInt64(array_bytes())}, builder.getPtrTy());
  }

  // Returns the first two arguments of a step's hook: where its word of the path goes, and that word.
  std::pair<llvm::Value*, llvm::Value*> next_place(IrBuilder& builder, uint32_t flags) {
    llvm::Loop* loop = loops_.getLoopFor(builder.GetInsertBlock());
    const unsigned depth = loop != nullptr ? loop->getLoopDepth() : 0;
    for (; loop != nullptr; loop = loop->getParentLoop()) counted_loops_.insert(loop);
    return {builder.CreateConstGEP1_64(builder.getInt64Ty(), path(), depth),
            builder.getInt64(place_word(++order_, mirrors_.lookup(builder.GetInsertBlock())) | flags)};
  }

  void count_passes(llvm::Loop& loop) {
    llvm::BasicBlock* header = loop.getHeader();
    IrBuilder builder(header, header->begin());
    llvm::PHINode* pass = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.SetInsertPoint(header, header->getFirstInsertionPt());
    llvm::Value* next = builder.CreateAdd(pass, builder.getInt32(1));
    for (llvm::BasicBlock* from : llvm::predecessors(header))
      pass->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
    llvm::Value* word = builder.CreateOr(builder.CreateZExt(pass, builder.getInt64Ty()),
                                         place_word(orders_[header], mirrors_.lookup(header)));
    builder.CreateStore(word,
                        builder.CreateConstGEP1_64(builder.getInt64Ty(), path(), loop.getLoopDepth() - 1));
  }

  [[nodiscard]] bool is_step(const llvm::Instruction& instruction) const {
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction))
      return may_be_device_memory(pointer);
    if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block);
      return may_be_device_memory(block->getRawDest()) ||
             (copy != nullptr && may_be_device_memory(copy->getRawSource()));
    }
    const llvm::Function* callee = callee_of(instruction);
    return callee != nullptr && is_warp_call(*callee);
  }

  void mark_steps(llvm::ArrayRef<llvm::Instruction*> code) {
    vector_.clear();
    bool polls = false;
    for (llvm::Instruction* instruction : code) {
      const llvm::Function* callee = callee_of(*instruction);
      if (callee != nullptr && callee->getName() == "__aicsim_poll_role") {
        const auto* role = llvm::dyn_cast<llvm::ConstantInt>(instruction->getOperand(0));
        polls = role != nullptr && role->equalsInt(static_cast<uint64_t>(PollRole::Look));
        instruction->eraseFromParent();
        continue;
      }
      awaits_loads_ |= waiting_steps_.contains(instruction);
      mark_step(*instruction, callee, polls);
    }
  }

  void mark_step(llvm::Instruction& instruction, const llvm::Function* callee, bool polls) {
    IrBuilder builder(&instruction);
    const uint32_t manner = instruction.isVolatile() ? kVolatile : 0U;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const uint32_t flags = manner | (polls ? kPolls : 0U) |
                             (prepares_atomic(*load, tree_) ? kVolatile : 0U) |
                             continuation(instruction, load->getType(), load->getAlign());
      add_access(builder, load->getPointerOperand(), size_of(load->getType()), load->getAlign(), flags,
                 nullptr);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      if (!may_be_device_memory(store->getPointerOperand())) return;
      llvm::Type* type = store->getValueOperand()->getType();
      llvm::Value* bits = bits_of_value(builder, store->getValueOperand());
      const uint32_t flags = manner | (bits != nullptr ? kKnowsValue : 0U) |
                             (adds_to_old_value(*store) ? kAddsToOld : 0U) |
                             continuation(instruction, type, store->getAlign());
      add_access(builder, store->getPointerOperand(), size_of(type), store->getAlign(), flags,
                 bits != nullptr ? bits : builder.getInt64(0));
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      llvm::Value* size = builder.CreateZExtOrTrunc(block->getLength(), builder.getInt64Ty());
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
        add_access(builder, copy->getRawSource(), size, copy->getSourceAlign().valueOrOne(), manner, nullptr);
        awaits_loads_ |= may_be_device_memory(copy->getRawSource());
      }
      add_access(builder, block->getRawDest(), size, block->getDestAlign().valueOrOne(), manner,
                 builder.getInt64(0));
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
               call != nullptr && !call->isInlineAsm()) {
      mark_call(builder, *call, callee);
    }
  }

  void mark_call(IrBuilder& builder, llvm::CallBase& call, const llvm::Function* callee) {
    if (callee != nullptr && is_warp_call(*callee)) {
      const bool is_atomic = is_atomic_call(call);
      const auto [place, mark] =
          next_place(builder, take_awaits() | (is_atomic && !call.use_empty() ? kUsesResult : 0U));
      if (is_atomic) builder.CreateStore(llvm::getUnderlyingObject(call.getArgOperand(2), 0), place);
      call.setArgOperand(0, place);
      call.setArgOperand(1, mark);
      call.addFnAttr(llvm::Attribute::NoMerge);
    } else if (callee != nullptr && callee->isDeclaration() &&
               (callee->getName() == "memcpy" || callee->getName() == "memmove" ||
                callee->getName() == "memset")) {
      if (callee->getName() != "memset")
        add_access(builder, call.getArgOperand(1), call.getArgOperand(2), {}, 0, nullptr);
      add_access(builder, call.getArgOperand(0), call.getArgOperand(2), {}, 0, builder.getInt64(0));
    } else if (callee == nullptr || !callee->isDeclaration() ||
               !(callee->isIntrinsic() || is_instrumentation(*callee) || is_api(*callee) ||
                 callee->onlyReadsMemory())) {
      const auto [place, mark] = next_place(builder, 0);
      call_hook(builder, "simt_call", {place, mark});
    }
  }

  // `stored` is null for a load.
  void add_access(IrBuilder& builder, llvm::Value* pointer, llvm::Value* size, llvm::Align alignment,
                  uint32_t flags, llvm::Value* stored) {
    if (!may_be_device_memory(pointer)) return;
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(size);
    // The first element of a float4 that the optimiser has split still needs the vector's alignment.
    const unsigned needed =
        bytes == nullptr
            ? 0
            : llvm::Log2(llvm::commonAlignment(alignment, std::lcm(bytes->getZExtValue(), kWidestAccess)));
    const auto [place, mark] = next_place(builder, flags | take_awaits() | needed << kAlignmentShift);
    llvm::SmallVector<llvm::Value*> arguments{place, mark, pointer, llvm::getUnderlyingObject(pointer, 0),
                                              size};
    if (stored != nullptr) arguments.push_back(stored);
    llvm::Value* handover = call_hook(builder, stored != nullptr ? "warp_store" : "warp_load", arguments,
                                      llvm::StructType::get(builder.getPtrTy(), builder.getPtrTy()));
    call_hook(builder, "simt_resume",
              {builder.CreateExtractValue(handover, 0), builder.CreateExtractValue(handover, 1)});
  }

  uint32_t take_awaits() { return std::exchange(awaits_loads_, false) ? kAwaitsLoads : 0U; }

  [[nodiscard]] llvm::ConstantInt* size_of(llvm::Type* type) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()), layout_.getTypeStoreSize(type));
  }

  // Returns null for a value of more than 8 bytes.
  llvm::Value* bits_of_value(IrBuilder& builder, llvm::Value* value) const {
    llvm::Type* type = value->getType();
    if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
    const uint64_t bits = type->getPrimitiveSizeInBits();
    if (bits == 0 || bits > 64) return nullptr;
    return builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(bits)), builder.getInt64Ty());
  }

  // The optimiser splits a float4 into its elements, whereas a chip moves an aligned vector in one access.
  uint32_t continuation(const llvm::Instruction& access, llvm::Type* type, llvm::Align alignment) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    if (!may_be_device_memory(pointer)) return 0;
    llvm::APInt constant(64, 0);
    const llvm::Value* base =
        pointer->stripAndAccumulateConstantOffsets(layout_, constant, /*AllowNonInbounds=*/true);
    const int64_t offset = constant.getSExtValue();
    const auto size = static_cast<int64_t>(size_of(type)->getZExtValue());
    Vector& open = vector_[{access.getOpcode(), base}];
    if (offset > open.start && offset + size <= open.end) return kContinues;
    open = {offset, offset + static_cast<int64_t>(std::min(alignment.value(), kWidestAccess))};
    return 0;
  }

  struct Vector {
    int64_t start = 0;
    int64_t end = 0;
  };

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  llvm::DominatorTree tree_;
  llvm::LoopInfo loops_;
  llvm::Value* path_ = nullptr;
  uint64_t order_ = 0;
  llvm::DenseMap<const llvm::BasicBlock*, uint64_t> orders_;
  llvm::DenseMap<const llvm::BasicBlock*, uint64_t> mirrors_ = mirror_order_of(function_);
  llvm::SmallPtrSet<const llvm::Loop*, 8> counted_loops_;
  StepSet waiting_steps_;
  bool awaits_loads_ = false;
  llvm::DenseMap<std::pair<unsigned, const llvm::Value*>, Vector>
      vector_;  // by opcode and base, within a block
};

}  // namespace

void mark_simt_steps(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (is_simt_code(function) && !function.isDeclaration()) StepMarker(function).run();
  }
}

}  // namespace aicsim::pass
