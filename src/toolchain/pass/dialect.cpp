// Finds what the vendor's compiler refuses in device code, such as recursion, doubles or the STL. Calls added
// at each kernel's start report all such code that the kernel can reach, even if the run never goes there.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <tuple>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/doubles.h"
#include "toolchain/pass/host_calls.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"
#include "toolchain/pass/stack_use.h"

namespace aicsim::pass {
namespace {

// The vendor's manual gives no stack size. This is the -cce-aicore-stack-size that shipped projects use.
constexpr uint64_t kStackBytes = 0x8000;

struct RefusedCode {
  Refusal refusal;
  std::vector<const llvm::Instruction*> path;  // the calls that lead to it, and then the code itself

  // One line is reported once: the identity is equal for all its STL calls and template instantiations.
  [[nodiscard]] auto identity() const {
    const llvm::DebugLoc& at = path.back()->getDebugLoc();
    return std::tuple(at->getFile(), at.getLine(),
                      refusal.cause == Refusal::Cause::Stl ? "" : refusal.message);
  }
};
using RefusalIdentity = decltype(RefusedCode().identity());

bool names_symbol(const llvm::Instruction& instruction, llvm::StringRef prefix) {
  return llvm::any_of(instruction.operand_values(), [&](const llvm::Value* operand) {
    return llvm::isa<llvm::Constant>(operand) &&
           llvm::getUnderlyingObject(operand)->getName().starts_with(prefix);
  });
}

// Our own headers count here too, since calls such as Simt::GetThreadIdx read these variables. They are
// thread-local, so an intrinsic gives their address.
std::optional<Refusal> refusal_of_thread_variable(const llvm::Instruction& instruction) {
  constexpr std::array kVariables{"_ZN6aicsim4simt9threadIdxE", "_ZN6aicsim4simt8blockIdxE",
                                  "_ZN6aicsim4simt8blockDimE", "_ZN6aicsim4simt7gridDimE"};
  if (!llvm::isa<llvm::IntrinsicInst>(instruction) ||
      llvm::none_of(kVariables, [&](const char* name) { return names_symbol(instruction, name); }))
    return std::nullopt;
  return Refusal{
      "scalar code reads threadIdx, blockIdx, blockDim or gridDim, which only SIMT threads have",
      "start a __simt_vf__ function with asc_vf_call<f>(dim3(threads), ...), or compile a kernel of "
      "threads with --enable-simt"};
}

// Collects the refused code that one function can reach.
class DialectChecker {
 public:
  DialectChecker(const llvm::Function& root, Doubles& doubles, StackUse& stack) : doubles_(doubles) {
    visit(root);
    check_stack(stack.need_of(root));
    // A virtual call is a clearer place to report than the constructor of its class.
    const auto has_cause = [](Refusal::Cause cause) {
      return [cause](const RefusedCode& code) { return code.refusal.cause == cause; };
    };
    if (llvm::any_of(found_, has_cause(Refusal::Cause::VirtualCall)))
      std::erase_if(found_, has_cause(Refusal::Cause::VirtualClass));
  }

  [[nodiscard]] const std::vector<RefusedCode>& found() const { return found_; }

 private:
  void visit(const llvm::Function& function) {
    if (!is_kernel_code(function) || !visited_.insert(&function).second) return;
    const bool is_users = author_of(function.getSubprogram()) == Author::User;
    for (const llvm::BasicBlock* block : live_blocks(function)) {
      for (const llvm::Instruction& instruction : *block) {
        if (!instruction.getDebugLoc()) continue;
        path_.push_back(&instruction);
        std::optional<Refusal> refusal = refusal_of_thread_variable(instruction);
        if (!refusal && is_users) refusal = refusal_of(instruction);
        if (refusal) {
          add({*std::move(refusal), path_});
        } else {
          follow(instruction);
        }
        path_.pop_back();
      }
    }
    if (is_users) check_handlers(function);
  }

  void follow(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && is_constant_call(*call)) return;
    for (const llvm::Value* operand : instruction.operand_values()) {
      if (!llvm::isa<llvm::GlobalValue>(operand)) continue;
      if (const auto* function = llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases()))
        visit(*function);
    }
  }

  std::optional<Refusal> refusal_of(const llvm::Instruction& instruction) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      if (std::optional<Refusal> refusal = refusal_of_call(*call)) return refusal;
      if (is_recursive(*call)) {
        return Refusal{
            plain_name_of(*callee_of(*call)) + " is called recursively, which device code cannot do",
            "write it as a loop, or recurse on a template parameter"};
      }
    }
    if (names_symbol(instruction, "_ZTI")) return refusal_of_rtti();
    if (names_symbol(instruction, "_ZTV")) {
      return Refusal{"device code makes an object of a class with virtual functions or a virtual base",
                     "drop `virtual` from the class", Refusal::Cause::VirtualClass};
    }
    if (!doubles_.computes_at_run_time(instruction)) return std::nullopt;
    return Refusal{"device code computes with double, which the scalar unit lacks",
                   "use float, or compute the value on the host and pass it in"};
  }

  // Only direct calls count, since a function whose address is taken may never be called from there.
  [[nodiscard]] bool is_recursive(const llvm::CallBase& call) const {
    const llvm::Function* callee = callee_of(call);
    if (callee == nullptr || author_of(callee->getSubprogram()) != Author::User) return false;
    const llvm::Function* called = callee;
    for (const llvm::Instruction* step : llvm::reverse(path_)) {
      if (callee_of(*step) != called) return false;
      called = step->getFunction();
      if (called == callee) return true;
    }
    return false;
  }

  void check_handlers(const llvm::Function& function) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!instruction.getDebugLoc() || !names_symbol(instruction, "__cxa_begin_catch")) continue;
      RefusedCode code{refusal_of_exceptions(), path_};
      code.path.push_back(&instruction);
      add(std::move(code));
    }
  }

  void check_stack(const StackNeed& need) {
    if (need.bytes <= kStackBytes) return;
    add({{"local variables need " + std::to_string(need.bytes) + " bytes, but a core's stack has " +
              std::to_string(kStackBytes) + "; " + need.largest->getName().str() + " takes " +
              std::to_string(need.largest_bytes),
          "keep large arrays in UB, as a LocalTensor, or in the workspace"},
         need.path});
  }

  // A later refusal replaces an earlier one with the same identity, because the last call on a line is the
  // outermost: std::sort, rather than the begin() among its arguments.
  void add(RefusedCode code) {
    const auto [entry, is_new] = places_.try_emplace(code.identity(), found_.size());
    if (is_new) found_.emplace_back();
    found_[entry->second] = std::move(code);
  }

  Doubles& doubles_;
  llvm::SmallPtrSet<const llvm::Function*, 32> visited_;
  std::vector<const llvm::Instruction*> path_;
  std::vector<RefusedCode> found_;
  std::map<RefusalIdentity, size_t> places_;  // the index of each refusal in found_
};

// Returns the location that the path's last instruction would have if each call on it had been inlined.
llvm::DILocation* location_at_end_of(llvm::ArrayRef<const llvm::Instruction*> path) {
  llvm::DILocation* location = nullptr;
  for (const llvm::Instruction* step : path) {
    const llvm::DILocation& own = *step->getDebugLoc();
    location = llvm::DILocation::getDistinct(step->getContext(), own.getLine(), own.getColumn(),
                                             own.getScope(), location);
  }
  return location;
}

// aicsim annotates every `constexpr` in the source, so as to recognise constexpr functions. A variable with
// that annotation could not be kept in a register, so variables lose it here.
void drop_marks_of_variables(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::var_annotation) continue;
    while (!function.use_empty()) llvm::cast<llvm::Instruction>(function.user_back())->eraseFromParent();
  }
}

}  // namespace

void check_dialect(llvm::Module& module) {
  drop_marks_of_variables(module);
  // The vendor builds a program for CPU debugging with the host's compiler, which refuses none of this.
  const auto is_for_cpu = [](const llvm::Function& function) {
    return function.hasFnAttribute("aicsim.cpu_debug");
  };
  if (llvm::any_of(module, is_for_cpu)) return;
  Doubles doubles(module);
  StackUse stack;
  std::vector<std::pair<llvm::Function*, RefusedCode>> refused;
  for (llvm::Function& function : module) {
    const bool serves_other_sources =
        is_aicore(function) && function.hasExternalLinkage() && !serves_threads(function);
    if (!is_entry(function) && !serves_other_sources) continue;
    const DialectChecker checker(function, doubles, stack);
    for (const RefusedCode& code : checker.found()) refused.emplace_back(&function, code);
  }

  std::map<RefusalIdentity, llvm::GlobalVariable*> is_reported;
  for (const auto& [function, code] : llvm::reverse(refused)) {  // Each call is put before the others.
    IrBuilder builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation(location_at_end_of(code.path));
    llvm::GlobalVariable*& flag = is_reported[code.identity()];
    if (flag == nullptr) flag = add_global(module, "is_reported", builder.getInt8(0));
    call_hook(builder, "refuse",
              {flag, builder.CreateGlobalString(code.refusal.message),
               builder.CreateGlobalString(code.refusal.fix)});
  }
}

}  // namespace aicsim::pass
