// Helpers that the jobs of the compiler pass share, to inspect IR and to add hooks. A hook is a call from the
// compiled program into the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace aicsim::pass {

using IrBuilder = llvm::IRBuilder<>;

// Adds instructions and marks them as instrumentation, so that they are not counted as the kernel's work.
class HookBuilder : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
 public:
  explicit HookBuilder(llvm::Instruction* before);

  // Moves the insertion point. New instructions get the source line of `like`, or else of `before`.
  void move_before(llvm::Instruction* before, const llvm::Instruction* like = nullptr);
  // Adds a phi at the start of the block. The caller adds its incoming values.
  llvm::PHINode* add_phi(llvm::BasicBlock& block, llvm::Type* type);
};

// Calls the runtime's function `__aicsim_<name>`, which returns nothing unless `result` is given.
llvm::CallInst* call_hook(llvm::IRBuilderBase& builder, llvm::StringRef name,
                          llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);

// Whether a function or variable is one that a job of the pass added. Their names start with `__aicsim_`.
bool is_instrumentation(const llvm::GlobalValue& global);
// Whether an instruction is a check or a hook, such as a HookBuilder adds, and not the kernel's own work.
bool is_instrumentation(const llvm::Instruction& instruction);

// Returns the first instruction at which the result of `instruction` is available.
llvm::Instruction* point_after(llvm::Instruction& instruction);

// Returns the blocks that can run unless an exception is thrown, in the function's order. A branch on a
// constant goes one way only.
std::vector<const llvm::BasicBlock*> live_blocks(const llvm::Function& function);

// Tells whether the value is a stack slot that the source does not name.
bool is_temporary(const llvm::Value& slot);

// Returns the instructions before which the variable's life begins. Code that is added before one of them
// runs ahead of any that was added there earlier.
llvm::SmallVector<llvm::Instruction*> births_of(llvm::AllocaInst& local);

// Adds a variable that is private to this source and counts as instrumentation.
llvm::GlobalVariable* add_global(llvm::Module& module, llvm::StringRef name, llvm::Constant* value);

// Declares a thread-local variable that the runtime defines.
llvm::GlobalVariable* runtime_variable(llvm::Module& module, llvm::StringRef name, llvm::Type* type);

// clang reaches the thread-local block_idx and block_num through a call that gives their address. A kernel
// never changes threads, so this removes those calls, and the other jobs then see two ordinary variables.
void address_block_variables_directly(llvm::Module& module);

// Moves the kernel's local variables into registers, where analyses can follow them. It skips -O0 code.
void promote_locals(llvm::Module& module);

// Asks for quick, plain machine code for each function of thousands of blocks. The time that good code takes
// grows with the square of a function's size: CATLASS kernels spent minutes on it.
void hurry_huge_functions(llvm::Module& module);

// Inlines the calls, and then splits local structs, such as an inlined lambda's captures, into scalars.
void inline_and_split_locals(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> calls);

}  // namespace aicsim::pass
