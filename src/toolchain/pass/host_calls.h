// Decides which functions device code may not call. Like the vendor's compiler, it allows any function that
// is __aicore__ or constexpr, any lambda, and the members that the compiler generates.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include <optional>
#include <string>

namespace aicsim::pass {

// Says why the vendor's compiler would refuse a piece of code, and how to mend it.
struct Refusal {
  enum class Cause : uint8_t { Other, Stl, VirtualCall, VirtualClass };

  std::string message;
  std::string fix;
  Cause cause = Cause::Other;
};

std::optional<Refusal> refusal_of_call(const llvm::CallBase& call);
Refusal refusal_of_exceptions();
Refusal refusal_of_rtti();

// Whether the compiler can work the call out, as with Log2(16) where Log2 is constexpr.
bool is_constant_call(const llvm::CallBase& call);

// Returns the function's name without its scope and template arguments.
std::string plain_name_of(const llvm::Function& function);

}  // namespace aicsim::pass
