// Finds the places where a kernel uses an integer, and whether as an address, a count, a stride or data.
#pragma once

#include <llvm/IR/Instructions.h>

#include "aicsim/core/integer_labels.h"

namespace aicsim::pass {

struct IntegerUse {
  llvm::Instruction* user = nullptr;
  // The value is the integer, or a reference to integers, such as a DataCopyParams given to an Ascend C call.
  llvm::Value* value = nullptr;
  api::Reading reading = api::Reading::Data;
  std::string what;  // names the use in a finding, such as "repeatTime of Duplicate"
  uint64_t referred_bytes = 0;
};

std::vector<IntegerUse> integer_uses_in(llvm::Function& function);

// If the pointer selects a field of an Ascend C struct, tells how a call will use the integer stored there.
IntegerUse use_of_field(const llvm::Value* pointer, unsigned bits);

}  // namespace aicsim::pass
