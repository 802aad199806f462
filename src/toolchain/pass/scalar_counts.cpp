// Counts the scalar operations of a kernel's own code, by class and by source line. Each region of code
// without branches starts by adding to a few counters, from which the runtime builds the launch's profile of
// scalar operations.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <filesystem>
#include <map>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"
#include "toolchain/pass/operation_classes.h"

namespace aicsim::pass {
namespace {

constexpr uint64_t kRegisterBytes = 8;

ScalarOp class_of_library_call(llvm::StringRef name) {
  if (name.starts_with("_ZN6aicsim12convert_bits")) return ScalarOp::Conversion;  // converts small floats
  return name == "sqrt" || name == "sqrtf" ? ScalarOp::FloatDivide : ScalarOp::Call;
}

std::optional<ScalarOp> class_of_call(const llvm::CallBase& call) {
  const llvm::Function* callee = callee_of(call);
  if (callee == nullptr) return call.isInlineAsm() ? std::nullopt : std::optional(ScalarOp::Call);
  if (is_instrumentation(*callee)) return std::nullopt;
  if (!callee->isIntrinsic()) return class_of_library_call(callee->getName());
  if (llvm::isa<llvm::MemIntrinsic>(call)) return ScalarOp::Call;
  if (!callee->doesNotAccessMemory() || call.getType()->isVoidTy() || call.getType()->isPointerTy())
    return std::nullopt;  // Such an intrinsic is only a hint to the optimiser.
  if (const auto* checked = llvm::dyn_cast<llvm::BinaryOpIntrinsic>(&call))
    return checked->getBinaryOp() == llvm::Instruction::Mul ? ScalarOp::Multiply : ScalarOp::Alu;
  if (callee->getIntrinsicID() == llvm::Intrinsic::sqrt) return ScalarOp::FloatDivide;
  return call.getType()->isFPOrFPVectorTy() ? ScalarOp::Float : ScalarOp::Alu;
}

// Returns nothing for what needs no instruction, such as a change of an integer's width or a fixed offset.
std::optional<ScalarOp> class_of(const llvm::Instruction& instruction) {
  using Ir = llvm::Instruction;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return class_of_call(*call);
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return address->hasAllConstantIndices() ? std::nullopt : std::optional(ScalarOp::Alu);
  if (instruction.isTerminator())
    return instruction.getNumSuccessors() > 1 ? std::optional(ScalarOp::Branch) : std::nullopt;
  const auto is = [&](std::initializer_list<unsigned> opcodes) {
    return llvm::is_contained(opcodes, instruction.getOpcode());
  };
  if (is({Ir::Mul})) return ScalarOp::Multiply;
  if (instruction.isIntDivRem()) return ScalarOp::Divide;
  if (is({Ir::FAdd, Ir::FSub, Ir::FMul, Ir::FNeg, Ir::FCmp})) return ScalarOp::Float;
  if (is({Ir::FDiv, Ir::FRem})) return ScalarOp::FloatDivide;
  if (is({Ir::FPToSI, Ir::FPToUI, Ir::SIToFP, Ir::UIToFP, Ir::FPExt, Ir::FPTrunc}))
    return ScalarOp::Conversion;
  if (instruction.isBinaryOp() || is({Ir::ICmp, Ir::Select})) return ScalarOp::Alu;
  if (is({Ir::Load})) return ScalarOp::Load;
  if (is({Ir::Store, Ir::AtomicRMW, Ir::AtomicCmpXchg})) return ScalarOp::Store;
  return std::nullopt;
}

std::string full_path_of(const llvm::DIFile& file) {
  return std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
}

// Returns the block that always and only follows this one, ignoring exceptions, or null.
llvm::BasicBlock* fall_through_of(llvm::BasicBlock& block) {
  const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator());
  llvm::BasicBlock* next = invoke != nullptr ? invoke->getNormalDest() : block.getSingleSuccessor();
  return next != nullptr && next->getSinglePredecessor() == &block ? next : nullptr;
}

class ScalarCounting {
 public:
  explicit ScalarCounting(llvm::Module& module) : module_(module), builder_(module.getContext()) {}

  void run() {
    for (llvm::Function& function : module_) {
      if (!is_kernel_code(function) || is_entry(function) || function.hasAvailableExternallyLinkage())
        continue;
      for (const llvm::BasicBlock* live : live_blocks(function)) {
        auto* block = const_cast<llvm::BasicBlock*>(live);
        llvm::BasicBlock* before = block->getSinglePredecessor();
        if (before == nullptr || fall_through_of(*before) != block) add_region(*block);
      }
    }
    if (regions_.empty()) return;
    // `passes` counts the runs of each region. Its second half counts those by host code, which are ignored.
    llvm::GlobalVariable* passes = add_global(
        module_, "passes",
        llvm::ConstantAggregateZero::get(llvm::ArrayType::get(builder_.getInt64Ty(), 2 * regions_.size())));
    add_counters(passes);
    register_tables(passes);
  }

 private:
  struct CountedRegion {
    llvm::BasicBlock* start;
    ScalarOps ops;
  };
  using Line = std::pair<uint32_t, uint32_t>;  // the index of a file, and a line number

  // An inlined helper of ours or of the system counts for the user's line that called it.
  Line line_of(const llvm::DILocation* location) {
    while (location != nullptr &&
           (location->getLine() == 0 || author_of(location->getScope()) != Author::User))
      location = location->getInlinedAt();
    const llvm::DIFile* file = location != nullptr ? location->getFile() : nullptr;
    return {files_.insert({file, files_.size()}).first->second,
            location != nullptr ? location->getLine() : 0};
  }

  void add_region(llvm::BasicBlock& start) {
    std::map<Line, ScalarOps> lines;
    for (llvm::BasicBlock* block = &start; block != nullptr; block = fall_through_of(*block)) {
      // Code that is hoisted out of a loop loses its line, and takes that of what follows it.
      const llvm::DILocation* location = nullptr;
      for (const llvm::Instruction& instruction : llvm::reverse(*block)) {
        if (instruction.getDebugLoc()) location = instruction.getDebugLoc().get();
        const ScalarOps ops = ops_of(instruction);
        if (ops == ScalarOps{}) continue;
        ScalarOps& sum = lines[line_of(location)];
        for (size_t op = 0; op < kScalarOpClasses; ++op) sum.counts[op] += ops.counts[op];
      }
    }
    if (lines.empty()) return;
    const auto index = static_cast<uint32_t>(regions_.size());
    CountedRegion& region = regions_.emplace_back(CountedRegion{&start, {}});
    for (const auto& [line, ops] : lines) {
      for (uint32_t op = 0; op < kScalarOpClasses; ++op) {
        if (ops.counts[op] == 0) continue;
        region.ops.counts[op] += ops.counts[op];
        rows_.push_back({index, line.first, line.second, op, static_cast<uint32_t>(ops.counts[op])});
      }
    }
  }

  void add_to(llvm::Value* counters, size_t index, int64_t amount) {
    llvm::Value* counter = builder_.CreateConstGEP1_64(builder_.getInt64Ty(), counters, index);
    llvm::Value* count = builder_.CreateLoad(builder_.getInt64Ty(), counter);
    builder_.CreateStore(builder_.CreateAdd(count, builder_.getInt64(amount)), counter);
  }

  void add_counters(llvm::GlobalVariable* passes) {
    llvm::Type* counter = builder_.getInt64Ty();
    llvm::Value* by_class =
        runtime_variable(module_, "__aicsim_scalar_ops", llvm::ArrayType::get(counter, kScalarOpClasses));
    llvm::Value* runs_cores = runtime_variable(module_, "__aicsim_runs_cores", builder_.getInt8Ty());
    llvm::Instruction* half = nullptr;  // the half of `passes` that the current function adds to
    for (size_t i = 0; i < regions_.size(); ++i) {
      llvm::BasicBlock* start = regions_[i].start;
      llvm::Function* function = start->getParent();
      if (half == nullptr || half->getFunction() != function) {
        builder_.SetInsertPoint(&function->getEntryBlock(), function->getEntryBlock().getFirstInsertionPt());
        builder_.SetCurrentDebugLocation({});
        llvm::Value* is_host = builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt8Ty(), runs_cores));
        half = llvm::cast<llvm::Instruction>(builder_.CreateGEP(
            counter, passes,
            builder_.CreateSelect(is_host, builder_.getInt64(regions_.size()), builder_.getInt64(0))));
      }
      builder_.SetInsertPoint(
          start, start->isEntryBlock() ? std::next(half->getIterator()) : start->getFirstInsertionPt());
      // Elsewhere the counting takes its block's line, so that a timeout in a tight loop names that loop.
      if (start->isEntryBlock()) builder_.SetCurrentDebugLocation({});
      add_to(half, i, 1);
      for (size_t op = 0; op < kScalarOpClasses; ++op) {
        if (regions_[i].ops.counts[op] != 0) add_to(by_class, op, regions_[i].ops.counts[op]);
      }
    }
  }

  void register_tables(llvm::GlobalVariable* passes) {
    llvm::Function* constructor = llvm::createSanitizerCtor(module_, "aicsim.add_counters");
    IrBuilder builder(constructor->getEntryBlock().getTerminator());
    std::vector<llvm::Constant*> paths;
    for (const auto& [file, index] : files_)
      paths.push_back(builder.CreateGlobalString(file != nullptr ? full_path_of(*file) : ""));
    const llvm::ArrayRef<uint32_t> words(reinterpret_cast<const uint32_t*>(rows_.data()),
                                         rows_.size() * (sizeof(ScalarOpRow) / sizeof(uint32_t)));
    call_hook(
        builder, "add_counters",
        {passes, builder.getInt64(regions_.size()),
         add_global(module_, "rows", llvm::ConstantDataArray::get(module_.getContext(), words)),
         builder.getInt64(rows_.size()),
         add_global(module_, "paths",
                    llvm::ConstantArray::get(llvm::ArrayType::get(builder.getPtrTy(), paths.size()), paths)),
         builder.getInt64(paths.size())});
    llvm::appendToGlobalCtors(module_, constructor, /*Priority=*/0);
  }

  llvm::Module& module_;
  IrBuilder builder_;
  std::vector<CountedRegion> regions_;
  std::vector<ScalarOpRow> rows_;
  llvm::MapVector<const llvm::DIFile*, uint32_t> files_;  // null stands for code outside the user's
};

}  // namespace

ScalarOps ops_of(const llvm::Instruction& instruction) {
  ScalarOps ops;
  const llvm::DebugLoc& location = instruction.getDebugLoc();
  if ((location && location.getLine() == 0) || is_instrumentation(instruction))
    return ops;  // The instruction is instrumentation.
  const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  if (const auto* bytes =
          block != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(block->getLength()) : nullptr) {
    ops[ScalarOp::Store] = llvm::divideCeil(bytes->getZExtValue(), kRegisterBytes);
    if (llvm::isa<llvm::MemTransferInst>(block)) ops[ScalarOp::Load] = ops[ScalarOp::Store];
  } else if (const std::optional<ScalarOp> op = class_of(instruction)) {
    ops[*op] = 1;
  }
  return ops;
}

void count_scalar_ops(llvm::Module& module) { ScalarCounting(module).run(); }

}  // namespace aicsim::pass
