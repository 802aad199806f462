// Tells the runtime which buffer each raw pointer to on-chip memory came from. The address alone cannot say:
// with `__ubuf__ float x[64], y[64]`, the pointer `x + 64` equals `y`.
//
// A pointer's origin is the static array or the GetPhyAddr that it was computed from. A call announces the
// origins of its pointers, and a function that the optimiser has not inlined asks for those of its
// parameters. ascendc/memory/pointer_origins.h has the hooks.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

constexpr llvm::StringLiteral kArrayHook = "__aicsim_array_address";

bool gives_address(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  const llvm::Function* callee = call != nullptr ? callee_of(*call) : nullptr;
  return callee != nullptr && (callee->getName() == kArrayHook || callee->hasFnAttribute("aicsim.address"));
}

// Returns the only assignment to a pointer variable that stays in memory, or null. An Ascend C call may take
// the variable by reference, since it only advances it.
llvm::StoreInst* sole_assignment(llvm::Value& place) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&place);
  if (variable == nullptr || !variable->getAllocatedType()->isPointerTy()) return nullptr;
  llvm::StoreInst* assignment = nullptr;
  for (llvm::User* user : variable->users()) {
    auto* use = llvm::cast<llvm::Instruction>(user);
    const llvm::Function* callee = callee_of(*use);
    if (llvm::isa<llvm::LoadInst>(use) || use->isLifetimeStartOrEnd() ||
        (callee != nullptr && is_api(*callee)))
      continue;
    auto* store = llvm::dyn_cast<llvm::StoreInst>(use);
    if (store == nullptr || store->getPointerOperand() != variable) return nullptr;
    if (llvm::isa<llvm::ConstantPointerNull>(store->getValueOperand())) continue;
    if (assignment != nullptr) return nullptr;
    assignment = store;
  }
  return assignment;
}

// References, and `this`, are known to be dereferenceable.
bool is_raw_pointer(const llvm::Argument& parameter) {
  return parameter.getType()->isPointerTy() && parameter.getDereferenceableBytes() == 0 &&
         !parameter.hasPointeeInMemoryValueAttr();
}

class OriginTracker {
 public:
  explicit OriginTracker(llvm::Function& function) : function_(function), dominators_(function) {}

  void announce_pointers(llvm::CallBase& call, const llvm::Function& callee) {
    HookBuilder builder(&call);
    unsigned position = 0;
    for (const llvm::Argument& parameter : callee.args()) {
      llvm::Value* pointer = call.getArgOperand(parameter.getArgNo());
      if (!is_raw_pointer(parameter)) {
        if (!is_api(callee) || sole_assignment(*pointer) == nullptr) continue;
        pointer = builder.CreateLoad(pointer->getType(), pointer);
      }
      llvm::Value* source = source_of(*pointer, call);
      call_hook(builder, "pass_pointer",
                {builder.getInt32(position++), pointer,
                 source != nullptr ? origin_at(*source) : builder.getInt32(0)});
    }
  }

 private:
  // Returns the one call or parameter that the pointer is computed from, or null.
  llvm::Value* source_of(llvm::Value& pointer, const llvm::Instruction& use, int depth = 0) const {
    constexpr int kDeepest = 8;
    llvm::SmallVector<const llvm::Value*, 2> objects;
    llvm::getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
    if (objects.size() != 1 || depth == kDeepest) return nullptr;
    auto* object = const_cast<llvm::Value*>(objects.front());
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(object)) {
      llvm::StoreInst* assignment = sole_assignment(*load->getPointerOperand());
      return assignment != nullptr ? source_of(*assignment->getValueOperand(), use, depth + 1) : nullptr;
    }
    if (auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(object)) object = cast->getOperand(0);
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(object))
      return is_raw_pointer(*parameter) ? object : nullptr;
    return gives_address(*object) && dominators_.dominates(object, &use) ? object : nullptr;
  }

  llvm::Value* origin_at(llvm::Value& source) {
    llvm::Value*& origin = origins_[&source];
    if (origin != nullptr) return origin;
    if (auto* call = llvm::dyn_cast<llvm::Instruction>(&source)) {
      HookBuilder builder(point_after(*call));
      return origin = call_hook(builder, "latest_origin", {}, builder.getInt32Ty());
    }
    const auto earlier = llvm::make_range(function_.arg_begin(), llvm::cast<llvm::Argument>(&source));
    HookBuilder builder(&*function_.getEntryBlock().getFirstInsertionPt());
    return origin = call_hook(builder, "passed_origin",
                              {builder.getInt32(llvm::count_if(earlier, is_raw_pointer)), &source},
                              builder.getInt32Ty());
  }

  llvm::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> origins_;
};

}  // namespace

void track_pointer_origins(llvm::Module& module) {
  const auto takes_raw_pointers = [](const llvm::Function& function) {
    return function.getName() == kArrayHook || function.getName().contains("open_vector_scope");
  };
  if (llvm::none_of(module, takes_raw_pointers)) return;
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function) || is_api(function)) continue;
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::Function* callee = callee_of(instruction);
      if (callee != nullptr && !callee->isDeclaration() && (is_api(*callee) || is_kernel_code(*callee)))
        calls.push_back(llvm::cast<llvm::CallBase>(&instruction));
    }
    OriginTracker tracker(function);
    for (llvm::CallBase* call : calls) tracker.announce_pointers(*call, *callee_of(*call));
  }
}

}  // namespace aicsim::pass
