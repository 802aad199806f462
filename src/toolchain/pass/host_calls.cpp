#include "toolchain/pass/host_calls.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

#include "toolchain/pass/device_code.h"

namespace aicsim::pass {
namespace {

using Names = std::vector<llvm::StringRef>;

const Names kHeapFunctions{"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign"};
const Names kHeapOperators{"_Znw", "_Zna", "_Zdl", "_Zda"};  // how the symbols of new and delete start

// The vendor's compiler has these built in.
const Names kBuiltIns{"sqrt",  "sqrtf",  "abs",     "labs",   "llabs",  "fabs",
                      "fabsf", "memcpy", "memmove", "memset", "printf", "clock"};

// Device code may call these only in their __builtin_ form. Both forms call the same symbol, but only the
// plain call carries the `pure` attribute from the C library's header.
const Names kPureFunctions{"memcmp", "bcmp", "memchr", "strlen", "strcmp", "strncmp", "strchr"};

// The headers of libstdc++ that define containers, algorithms and streams, without their extensions.
const Names kStlHeaders{"basic_string", "deque",         "forward_list",  "fstream",         "istream",
                        "ostream",      "random",        "shared_ptr",    "shared_ptr_base", "sstream",
                        "std_function", "stl_algo",      "stl_algobase",  "stl_bvector",     "stl_deque",
                        "stl_heap",     "stl_list",      "stl_map",       "stl_multimap",    "stl_multiset",
                        "stl_numeric",  "stl_queue",     "stl_set",       "stl_stack",       "stl_vector",
                        "unique_ptr",   "unordered_map", "unordered_set", "valarray",        "vector"};
const Names kConstexprAlgorithms{"min",         "max",         "minmax",        "clamp",
                                 "min_element", "max_element", "minmax_element"};

struct FunctionName {
  std::string scope;  // without template arguments
  std::string base;
  bool is_constructor_or_destructor = false;
};

FunctionName name_of(const llvm::Function& function) {
  const std::string symbol = function.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return {"", symbol};
  const auto take = [](char* text) {
    std::string copy = text != nullptr ? text : "";
    std::free(text);
    return copy;
  };
  const std::string scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
  return {scope.substr(0, scope.find('<')), take(demangler.getFunctionBaseName(nullptr, nullptr)),
          demangler.isCtorOrDtor()};
}

// Asks libm whether it defines the function. That search covers libc too.
bool is_refused_c_function(const llvm::Function& function) {
  static void* const libraries = dlopen(LIBM_SO, RTLD_LAZY);
  const llvm::StringRef name = function.getName();
  return function.isDeclaration() && !name.starts_with("_") && !llvm::is_contained(kBuiltIns, name) &&
         dlsym(libraries, name.str().c_str()) != nullptr;
}

// Tells whether the function calls the C library: std::exp calls expf, while std::fabs is an instruction.
bool wraps_c_function(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const llvm::Function* callee = callee_of(instruction);
    return callee != nullptr && is_refused_c_function(*callee);
  });
}

bool is_constexpr(const llvm::Function& function) { return function.hasFnAttribute("aicsim.constexpr"); }

bool is_mathematics(const llvm::CallBase& call) {
  return call.getType()->isFloatingPointTy() && !call.arg_empty();
}

bool has_constant_arguments(const llvm::CallBase& call);

// Tells whether an optimiser would fold the value to a constant, as it would `-log(10000.0f) / 128`.
bool folds_to_constant(const llvm::Value* value) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(value)) return global->isConstant();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(value)) {
    const llvm::Function* callee = callee_of(*call);
    return callee != nullptr &&
           (is_constexpr(*callee) || is_mathematics(*call) ||
            llvm::is_contained(kConstexprAlgorithms, name_of(*callee).base)) &&
           has_constant_arguments(*call);
  }
  if (llvm::isa<llvm::AllocaInst>(value)) {  // clang puts ".tmp" in a temporary's name, as for a `const T&`.
    return value->getName().contains(".tmp") && llvm::all_of(value->users(), [](const llvm::User* user) {
             if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user))
               return llvm::isa<llvm::Constant>(copy->getRawSource());
             return !llvm::isa<llvm::StoreInst>(user) || llvm::isa<llvm::ConstantData>(user->getOperand(0));
           });
  }
  if (llvm::isa<llvm::BinaryOperator, llvm::UnaryInstruction, llvm::GetElementPtrInst>(value))
    return llvm::all_of(llvm::cast<llvm::User>(value)->operand_values(), folds_to_constant);
  return llvm::isa<llvm::ConstantData>(value);
}

bool has_constant_arguments(const llvm::CallBase& call) {
  return llvm::all_of(call.args(),
                      [](const llvm::Use& argument) { return folds_to_constant(argument.get()); });
}

std::optional<Refusal> refusal_of_c_call(const llvm::CallBase& call, const std::string& name) {
  if (llvm::is_contained(kPureFunctions, name) && !call.getAttributes().hasFnAttr(llvm::Attribute::Memory))
    return std::nullopt;
  if (is_mathematics(call) && has_constant_arguments(call)) return std::nullopt;
  return Refusal{"device code calls " + name + ", but the C library runs only on the host",
                 is_mathematics(call)
                     ? "use an Ascend C call on a tensor, or compute the value on the host and pass it in"
                     : "do this on the host, or write it as an __aicore__ function"};
}

std::optional<Refusal> refusal_of_library_call(const llvm::CallBase& call, const llvm::Function& callee) {
  const FunctionName name = name_of(callee);
  if (name.scope != "std" && !name.scope.starts_with("std::")) return std::nullopt;
  if (name.scope == "std::type_info") return refusal_of_rtti();
  if (!callee.isDeclaration()) {
    const llvm::StringRef header = llvm::sys::path::stem(callee.getSubprogram()->getFilename());
    if (header == "cmath" && wraps_c_function(callee)) return refusal_of_c_call(call, "std::" + name.base);
    if (!llvm::is_contained(kStlHeaders, header) || llvm::is_contained(kConstexprAlgorithms, name.base))
      return std::nullopt;
  }
  if (name.base.starts_with('~')) return std::nullopt;  // the object is refused where it is made
  const std::string used = name.scope == "std" ? name.base : name.scope.substr(name.scope.rfind(':') + 1);
  return Refusal{"device code uses std::" + used + ", but the STL runs only on the host",
                 "use a tensor or an array of fixed size, and a loop or an Ascend C call",
                 Refusal::Cause::Stl};
}

// A member that is `= default` needs no __aicore__, and in the IR looks just like one that is written out.
bool may_be_defaulted(const llvm::Function& function) {
  const FunctionName name = name_of(function);
  const bool may_copy = function.arg_size() == 2 && function.getParamDereferenceableBytes(1) > 0;
  if (name.is_constructor_or_destructor) return function.arg_size() == 1 || may_copy;
  return may_copy && (name.base == "operator=" || name.base == "operator==" || name.base == "operator<=>");
}

bool is_host_function(const llvm::Function& function) {
  const llvm::DISubprogram& source = *function.getSubprogram();
  const auto* owner = llvm::dyn_cast_or_null<llvm::DICompositeType>(source.getScope());
  const bool is_lambda = owner != nullptr && owner->getName().empty();
  return !is_aicore(function) && !function.hasFnAttribute("aicsim.global") && !is_constexpr(function) &&
         !is_lambda && !source.isArtificial() && !may_be_defaulted(function);
}

// clang gives the name "vtable" to the pointer that a virtual call loads from the object.
bool is_virtual_call(const llvm::CallBase& call) {
  const auto* target = llvm::dyn_cast<llvm::LoadInst>(call.getCalledOperand());
  return target != nullptr &&
         llvm::getUnderlyingObject(target->getPointerOperand())->getName().starts_with("vtable");
}

}  // namespace

std::optional<Refusal> refusal_of_call(const llvm::CallBase& call) {
  if (is_virtual_call(call)) {
    return Refusal{"device code calls a virtual function",
                   "drop `virtual`, and choose the class with a template parameter or an `if`",
                   Refusal::Cause::VirtualCall};
  }
  const llvm::Function* callee = callee_of(call);
  if (callee == nullptr || callee->isIntrinsic() || is_api(*callee) || is_aicore(*callee))
    return std::nullopt;
  if (!callee->isDeclaration()) {
    if (callee->getSubprogram() == nullptr) return std::nullopt;
    const Author author = author_of(callee->getSubprogram());
    if (author == Author::System) return refusal_of_library_call(call, *callee);
    if (author == Author::Aicsim || !is_host_function(*callee)) return std::nullopt;
    const std::string name = plain_name_of(*callee);
    return Refusal{"device code calls " + name + ", which is a host function",
                   "declare " + name + " __aicore__, or constexpr if host code calls it too"};
  }
  const llvm::StringRef symbol = callee->getName();
  if (llvm::is_contained(kHeapFunctions, symbol) ||
      llvm::is_contained(kHeapOperators, symbol.take_front(4))) {
    return Refusal{"device code uses " + plain_name_of(*callee) + ", but a core has no heap",
                   "use a local variable, or a buffer from a TPipe"};
  }
  if (symbol == "__cxa_throw" || symbol == "__cxa_rethrow") return refusal_of_exceptions();
  if (is_refused_c_function(*callee)) return refusal_of_c_call(call, symbol.str());
  return refusal_of_library_call(call, *callee);  // An extern function outside std:: is allowed.
}

Refusal refusal_of_exceptions() {
  return {"device code cannot throw or catch exceptions", "return a status, or stop the kernel with assert"};
}

Refusal refusal_of_rtti() {
  return {"device code cannot use typeid or dynamic_cast",
          "compare types at compile time, with std::is_same_v, and convert with static_cast"};
}

bool is_constant_call(const llvm::CallBase& call) {
  const llvm::Function* callee = callee_of(call);
  return callee != nullptr && is_constexpr(*callee) && has_constant_arguments(call);
}

std::string plain_name_of(const llvm::Function& function) { return name_of(function).base; }

}  // namespace aicsim::pass
