// Adds a call into the runtime before each load, store and block copy that could reach device memory, a
// static variable, or a host buffer that a queued copy uses. The runtime checks these accesses for races.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

constexpr int kNone = -1;

// Says which bytes a C or C++ library function touches. Each number is the position of an argument.
struct LibraryCall {
  std::vector<llvm::StringRef> names;
  std::vector<unsigned> reads;
  int writes = kNone;
  std::vector<unsigned> size;  // The size is the product of these arguments. For strings it is only a limit.
  bool takes_strings = false;
};

const std::vector<LibraryCall> kLibraryCalls{
    {{"memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk"}, {1}, 0, {2}},
    {{"memset", "__memset_chk"}, {}, 0, {2}},
    {{"bzero", "explicit_bzero"}, {}, 0, {1}},
    {{"bcopy"}, {0}, 1, {2}},
    {{"memcmp", "bcmp"}, {0, 1}, kNone, {2}},
    {{"memchr", "memrchr"}, {0}, kNone, {2}},
    {{"qsort"}, {0}, 0, {1, 2}},
    {{"fwrite"}, {0}, kNone, {1, 2}},
    {{"fread"}, {}, 0, {1, 2}},
    {{"write", "pwrite", "_ZNSo5writeEPKcl"}, {1}, kNone, {2}},  // the last is std::ostream::write
    {{"read", "pread", "_ZNSi4readEPcl"}, {}, 1, {2}},
    {{"strlen", "strchr", "strrchr", "strdup", "puts", "fputs", "atoi", "atol", "atof"},
     {0},
     kNone,
     {},
     true},
    {{"strnlen"}, {0}, kNone, {1}, true},
    {{"strcmp", "strcasecmp", "strstr"}, {0, 1}, kNone, {}, true},
    {{"strncmp", "strncasecmp"}, {0, 1}, kNone, {2}, true},
    {{"strcpy", "stpcpy"}, {1}, 0, {}, true},
    {{"strncpy"}, {1}, 0, {2}, true},
};

// A program may have its own function with a library function's name, so the parameters are checked too.
bool has_the_parameters(const llvm::CallBase& call, const LibraryCall& known) {
  const auto is_pointer = [&](unsigned i) {
    return i < call.arg_size() && call.getArgOperand(i)->getType()->isPointerTy();
  };
  const auto is_size = [&](unsigned i) {
    return i < call.arg_size() && call.getArgOperand(i)->getType()->isIntegerTy(64);
  };
  return llvm::all_of(known.reads, is_pointer) && (known.writes == kNone || is_pointer(known.writes)) &&
         llvm::all_of(known.size, is_size);
}

// Reports the bytes that a call of a library function touches. Returns false if the function is unknown.
bool hook_known_library_call(llvm::CallBase& call, llvm::StringRef function) {
  const auto known = llvm::find_if(
      kLibraryCalls, [&](const LibraryCall& each) { return llvm::is_contained(each.names, function); });
  if (known == kLibraryCalls.end() || !has_the_parameters(call, *known)) return false;

  IrBuilder builder(&call);
  llvm::Value* size = builder.getInt64(known->size.empty() ? UINT64_MAX : 1);
  for (const unsigned factor : known->size) size = builder.CreateMul(size, call.getArgOperand(factor));
  llvm::Value* written = size;
  for (const unsigned pointer : known->reads) {
    if (!known->takes_strings) {
      call_hook(builder, "read", {call.getArgOperand(pointer), size});
      continue;
    }
    llvm::Value* length =
        call_hook(builder, "read_string", {call.getArgOperand(pointer), size}, builder.getInt64Ty());
    if (known->size.empty()) written = length;
  }
  if (known->writes != kNone) call_hook(builder, "write", {call.getArgOperand(known->writes), written});
  return true;
}

class AccessHooks {
 public:
  explicit AccessHooks(llvm::Instruction& instruction)
      : instruction_(instruction), function_(*instruction.getFunction()), builder_(&instruction) {}

  void add() {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction_)) {
      announce(load->getPointerOperand(), size_of(load->getType()), Use::Read);
      if (load->isAtomic()) acquire(load->getPointerOperand());
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction_)) {
      if (store->isAtomic()) release(store->getPointerOperand());
      announce(store->getPointerOperand(), size_of(store->getValueOperand()->getType()), Use::Write);
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction_)) {
      llvm::Value* pointer = instruction_.getOperand(0);
      release(pointer);
      announce(pointer, size_of(instruction_.getOperand(1)->getType()), Use::Write);
      acquire(pointer);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction_)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
        announce(copy->getRawSource(), copy->getLength(), Use::Read);
      announce(block->getRawDest(), block->getLength(), Use::Write);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction_);
               call != nullptr && !call->isInlineAsm()) {
      add_to_call(*call);
    }
  }

 private:
  enum class Use : bool { Read, Write };

  llvm::Value* size_of(llvm::Type* type) {
    return builder_.getInt64(function_.getParent()->getDataLayout().getTypeStoreSize(type));
  }

  // A function that has no body in this source cannot be instrumented, so its arguments are reported.
  void add_to_call(llvm::CallBase& call) {
    const llvm::Function* callee = callee_of(call);
    if (callee != nullptr) {
      if (!callee->isDeclaration() || callee->isIntrinsic() || is_instrumentation(*callee)) return;
      if (is_aicore(*callee) || hook_known_library_call(call, callee->getName())) return;
    }
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      llvm::Value* argument = call.getArgOperand(i);
      if (!argument->getType()->isPointerTy() || !may_be_device_memory(argument)) continue;
      if (callee != nullptr && is_api(*callee)) {
        const uint64_t referred = call.getParamDereferenceableBytes(i);
        if (referred > 0) call_hook(builder_, "read_device", {argument, builder_.getInt64(referred)});
      } else if (is_kernel_code(function_)) {
        call_hook(builder_, "lend", {argument, call.getCalledOperand()});
      }
    }
  }

  // Our own objects, such as tensors and queues, never lie in device memory.
  [[nodiscard]] bool may_be_device_memory(const llvm::Value* pointer) const {
    const llvm::Value* object = llvm::getUnderlyingObject(pointer);
    if (llvm::isa<llvm::AllocaInst, llvm::Constant>(object)) return false;
    return !is_api(function_) || !llvm::isa<llvm::Argument>(object) || object->getName() != "this";
  }

  [[nodiscard]] bool may_be_watched(const llvm::Value* pointer) const {
    const llvm::Value* object = llvm::getUnderlyingObject(pointer);
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object))
      return !global->isConstant() && !is_instrumentation(*global);
    return !llvm::isa<llvm::AllocaInst>(object) ||
           !is_device_code(function_);  // Host code may copy to its stack.
  }

  // An Ascend C call updates the user's queue and tensor objects, which does not count as an access by the
  // kernel. But cores may race on such an object if it is static, so our headers make the accesses that
  // should be checked volatile.
  void announce(llvm::Value* pointer, llvm::Value* size, Use use) {
    const bool is_bookkeeping = is_api(function_) && !instruction_.isVolatile();
    if (pointer->getType()->getPointerAddressSpace() != 0) return;
    if (is_bookkeeping ? !may_be_device_memory(pointer) : !may_be_watched(pointer)) return;
    const std::string hook =
        std::string(use == Use::Read ? "read" : "write") + (is_bookkeeping ? "_device" : "");
    call_hook(builder_, hook, {pointer, builder_.CreateZExtOrTrunc(size, builder_.getInt64Ty())});
  }

  // An atomic operation orders the host threads that use it, whatever memory order it asks for.
  void release(llvm::Value* pointer) { call_hook(builder_, "release", {pointer}); }
  void acquire(llvm::Value* pointer) {
    IrBuilder after(instruction_.getNextNode());
    call_hook(after, "acquire", {pointer});
  }

  llvm::Instruction& instruction_;
  const llvm::Function& function_;
  IrBuilder builder_;
};

// The runtime must know where the program lies before any of its static constructors runs.
void add_first_constructor(llvm::Module& module) {
  llvm::Function* constructor = llvm::createSanitizerCtor(module, "aicsim.init");
  IrBuilder builder(constructor->getEntryBlock().getTerminator());
  call_hook(builder, "init", {});
  llvm::appendToGlobalCtors(module, constructor, /*Priority=*/0);
}

}  // namespace

void hook_accesses(llvm::Module& module) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : module) {
    if (is_simt_code(function)) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.mayReadOrWriteMemory()) instructions.push_back(&instruction);
    }
  }
  for (llvm::Instruction* instruction : instructions) AccessHooks(*instruction).add();
  add_first_constructor(module);
}

}  // namespace aicsim::pass
