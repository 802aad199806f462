#include "toolchain/pass/integer_uses.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/Regex.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/integer_flow.h"

namespace aicsim::pass {
namespace {

using api::Reading;

// Nearly all the integers that Ascend C takes are counts, offsets and strides. The others are known by their
// parameter names in our headers: operands, bit patterns, and the size of a GlobalTensor.
Reading reading_by_name(llvm::StringRef name, unsigned bits) {
  static const llvm::Regex data(
      "^(value|scalar|arg|mask|key|counter|src[01]?$|expected|alpha|beta|epsilon|step$|min$|max$|pad$|tag$|"
      "rsv|reserved|bufferSize$)|"
      "^(pad|padding|init|constant|first|diff|deq|min|max)_?value|(deq|quant)scalar|_bits$",
      llvm::Regex::IgnoreCase);
  static const llvm::Regex steps_back("offset|addr|index|idx|stride|gap|start|pad|left|top",
                                      llvm::Regex::IgnoreCase);
  if (data.match(name) && !name.contains("Index")) return Reading::Data;
  return bits >= 32 && (name.empty() || steps_back.match(name)) ? Reading::Either : Reading::Count;
}

// Returns the name of the field that a pointer selects, without the number that LLVM appends to it.
llvm::StringRef field_name(const llvm::Value& pointer) { return pointer.getName().rtrim("0123456789"); }

std::string name_of_call(const llvm::Function& callee) {
  const llvm::DISubprogram* source = callee.getSubprogram();
  if (source == nullptr) return "an Ascend C call";
  const llvm::StringRef name = source->getName();
  return name.starts_with("operator") ? name.str()
                                      : name.take_until([](char each) { return each == '<'; }).str();
}

void add_arguments(llvm::CallBase& call, const llvm::Function& callee, std::vector<IntegerUse>& uses) {
  for (const llvm::Argument& parameter : callee.args()) {
    const unsigned i = parameter.getArgNo();
    llvm::Value* value = call.getArgOperand(i);
    const llvm::StringRef name = parameter.getName();
    const uint64_t referred = call.getParamDereferenceableBytes(i);
    if (name == "this" || llvm::isa<llvm::ConstantData>(value) || (!is_integer(value) && referred == 0))
      continue;
    const unsigned bits = referred == 0 ? value->getType()->getIntegerBitWidth() : 8 * referred;
    // A name with a dot is part of a struct passed in registers. It counts as data, as does an empty name.
    Reading reading = name.empty() || name.contains('.') ? Reading::Data : reading_by_name(name, bits);
    if (reading != Reading::Data && call.paramHasAttr(i, llvm::Attribute::ZExt)) reading = Reading::Unsigned;
    if (reading != Reading::Data && call.paramHasAttr(i, llvm::Attribute::SExt)) reading = Reading::Signed;
    uses.push_back({&call, value, reading,
                    (name.empty() ? "an argument" : name.str()) + " of " + name_of_call(callee), referred});
  }
}

bool is_loop_variable(const llvm::Value* value, const llvm::Loop& loop) {
  if (llvm::isa<llvm::CastInst, llvm::BinaryOperator>(value))
    return is_loop_variable(llvm::cast<llvm::User>(value)->getOperand(0), loop);
  return llvm::isa<llvm::PHINode>(value) && llvm::cast<llvm::PHINode>(value)->getParent() == loop.getHeader();
}

// In `i < tiles` and in `left > 0`, `tiles` and `left` are counts. The `i` is not, as it may wrap on purpose
// to end a loop that counts down.
void add_operands(llvm::ICmpInst& comparison, const llvm::Loop* loop, std::vector<IntegerUse>& uses) {
  const bool ends_loop =
      loop != nullptr && llvm::any_of(comparison.users(), [&](const llvm::User* user) {
        const auto* branch = llvm::cast<llvm::Instruction>(user);
        return branch->isTerminator() && loop->contains(branch) && loop->isLoopExiting(branch->getParent());
      });
  for (const unsigned i : {0U, 1U}) {
    const llvm::Value* other = comparison.getOperand(1 - i);
    const bool is_zero =
        llvm::isa<llvm::ConstantInt>(other) && llvm::cast<llvm::ConstantInt>(other)->isZero();
    if (!ends_loop || !(is_zero || is_loop_variable(other, *loop))) {
      uses.push_back({&comparison, comparison.getOperand(i), Reading::Data, "a comparison"});
      continue;
    }
    const Reading reading = comparison.isEquality() ? Reading::Either
                            : comparison.isSigned() ? Reading::Signed
                                                    : Reading::Unsigned;
    uses.push_back({&comparison, comparison.getOperand(i), reading, "the count of a loop"});
  }
}

}  // namespace

std::vector<IntegerUse> integer_uses_in(llvm::Function& function) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  std::vector<IntegerUse> uses;
  for (llvm::Instruction& each : llvm::instructions(function)) {
    if (const llvm::Function* callee = callee_of(each); callee != nullptr && is_api(*callee)) {
      add_arguments(llvm::cast<llvm::CallBase>(each), *callee, uses);
    } else if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&each)) {
      for (llvm::Value* index : step->indices())
        uses.push_back({&each, index, Reading::Offset, "the offset of a pointer"});
    } else if (llvm::isa<llvm::IntToPtrInst>(each)) {
      uses.push_back({&each, each.getOperand(0), Reading::Either, "an address"});
    } else if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&each)) {
      add_operands(*comparison, loops.getLoopFor(each.getParent()), uses);
    } else if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst, llvm::SwitchInst>(each)) {
      uses.push_back({&each, each.getOperand(0), Reading::Data, "a value"});
    }
  }
  std::erase_if(uses, [](const IntegerUse& use) {
    return llvm::isa<llvm::ConstantData>(use.value) || (use.referred_bytes == 0 && !is_integer(use.value));
  });
  return uses;
}

IntegerUse use_of_field(const llvm::Value* pointer, unsigned bits) {
  const llvm::StructType* type = field_at(pointer).first;
  const llvm::StringRef owner = type != nullptr && type->hasName() ? type->getName() : "";
  if (!owner.starts_with("struct.AscendC::") && !owner.starts_with("struct.aicsim::api::")) return {};
  const llvm::StringRef name = field_name(*pointer);  // The name is empty for a union.
  const bool is_gap = (owner.contains("::DataCopyParams") || owner.contains("::DataCopyExtParams")) &&
                      (name.empty() || name.ends_with("Stride"));
  return {.reading = is_gap ? Reading::BurstGap : reading_by_name(name, bits),
          .what = name.empty() ? "a stride" : name.str()};
}

}  // namespace aicsim::pass
