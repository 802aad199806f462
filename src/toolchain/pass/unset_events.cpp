// Fills each local variable or member that holds an event id with kUnsetEventByte when its life begins.
//
// Shipped kernels set and wait on ids that they never initialise. A chip takes the low bits of whatever is
// there, and goes on. The zero that other locals get (unset_locals.cpp) is a valid id, and would hide the
// mistake. This fill gives every run the same finding instead.
#include <llvm/IR/InstIterator.h>

#include "aicsim/core/integer_labels.h"
#include "toolchain/pass/device_code.h"
#include "toolchain/pass/integer_flow.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// Returns the event id that the instruction passes to SetFlag, WaitFlag or their intrinsics, or null.
const llvm::Value* event_id_of(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr || callee->arg_empty() || is_kernel_code(*callee)) return nullptr;
  for (const char* mangled : {"7SetFlag", "8WaitFlag", "8set_flag", "9wait_flag"}) {
    if (callee->getName().contains(mangled)) return instruction.getOperand(callee->arg_size() - 1);
  }
  return nullptr;
}

bool holds_only_integers(const llvm::Type* type) {
  return type->isArrayTy() ? holds_only_integers(type->getArrayElementType()) : type->isIntegerTy();
}

class EventFiller {
 public:
  EventFiller(llvm::ArrayRef<llvm::Instruction*> code, const IntegerFlow::Nodes& ids) : flow_(code) {
    // An operand of arithmetic, such as the index of a stage, is not an id itself.
    sources_ =
        flow_.leading_to(ids, [](const llvm::Value* node) { return !llvm::isa<llvm::BinaryOperator>(node); });
    for (const llvm::Instruction* each : code) {
      const auto field = field_at(each);
      if (field.first != nullptr && sources_.contains(flow_.place_of(each))) fields_.insert(field);
    }
  }

  void fill(llvm::AllocaInst& local) const {
    const llvm::DataLayout& layout = local.getModule()->getDataLayout();
    Parts parts;
    add_parts(layout, local.getAllocatedType(), 0, sources_.contains(flow_.place_of(&local)), parts);
    if (parts.empty()) return;
    for (llvm::Instruction* birth : births_of(local)) {
      HookBuilder builder(birth);
      for (const auto& [offset, type] : parts) {
        const llvm::APInt value =
            llvm::APInt::getSplat(type->getIntegerBitWidth(), llvm::APInt(8, api::kUnsetEventByte));
        llvm::Value* place =
            offset == 0 ? &local : builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &local, offset);
        builder.CreateAlignedStore(builder.getInt(value), place,
                                   llvm::commonAlignment(local.getAlign(), offset));
      }
    }
  }

 private:
  using Parts = llvm::SmallVector<std::pair<uint64_t, llvm::Type*>>;  // integers, each with its offset
  static constexpr uint64_t kLongestArray = 64;                       // A longer one is data.

  void add_parts(const llvm::DataLayout& layout, llvm::Type* type, uint64_t offset, bool is_id,
                 Parts& parts) const {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      for (unsigned i = 0; i < record->getNumElements(); ++i) {
        const uint64_t start = layout.getStructLayout(record)->getElementOffset(i);
        add_parts(layout, record->getElementType(i), offset + start, fields_.contains({record, i}), parts);
      }
    } else if (type->isArrayTy() && type->getArrayNumElements() <= kLongestArray &&
               (is_id || !holds_only_integers(type))) {
      llvm::Type* element = type->getArrayElementType();
      for (uint64_t i = 0; i < type->getArrayNumElements(); ++i)
        add_parts(layout, element, offset + i * layout.getTypeAllocSize(element).getFixedValue(), is_id,
                  parts);
    } else if (is_id && type->isIntegerTy() && type->getIntegerBitWidth() >= 8) {
      parts.emplace_back(offset, type);
    }
  }

  IntegerFlow flow_;
  IntegerFlow::Nodes sources_;  // the values and places from which an id may be copied
  llvm::DenseSet<std::pair<llvm::StructType*, unsigned>> fields_;  // the members among those places
};

}  // namespace

void fill_unset_events(llvm::Module& module) {
  std::vector<llvm::Instruction*> code;
  IntegerFlow::Nodes ids;
  for (llvm::Function& function : module) {
    if (!is_kernel_code(function)) continue;
    for (llvm::Instruction& each : llvm::instructions(function)) {
      code.push_back(&each);
      const llvm::Value* id = event_id_of(each);
      if (id != nullptr && !llvm::isa<llvm::Constant>(id)) ids.insert(id);
    }
  }
  if (ids.empty()) return;
  const EventFiller filler(code, ids);
  for (llvm::Instruction* each : code) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(each);
    if (local != nullptr && local->isStaticAlloca()) filler.fill(*local);
  }
}

}  // namespace aicsim::pass
