// Tells which functions run on a core, and who wrote them. Our headers annotate functions such as kernels and
// Ascend C calls. The annotations become LLVM attributes here, so that they survive optimisation.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace aicsim::pass {

// Sets the attributes that the functions below read, so it must run first.
void mark_device_code(llvm::Module& module);

// An entry is the function that a core calls to run a kernel.
bool is_entry(const llvm::Function& function);
// Tells whether the function is declared __aicore__.
bool is_aicore(const llvm::Function& function);
// Device code is an entry, an __aicore__ function, or anything that these can reach.
bool is_device_code(const llvm::Function& function);
// An API function is an Ascend C call such as DataCopy. It is marked AICSIM_API, or defined in the simulator.
bool is_api(const llvm::Function& function);
// Kernel code is device code with a body that is reached without passing through an Ascend C call. It is the
// user's functions and the plain helpers that those call, such as AlignUp or std::min.
bool is_kernel_code(const llvm::Function& function);

// A thread's entry is the function that each SIMT thread runs.
bool is_thread_entry(const llvm::Function& function);
// SIMT code starts there, and at each function that the threads of another source may call.
bool starts_simt_code(const llvm::Function& function);
// Tells whether such a start can reach the function.
bool serves_threads(const llvm::Function& function);
// SIMT code is the version of a function that threads run. It is neither kernel code nor an API function.
bool is_simt_code(const llvm::Function& function);
void mark_as_simt_code(llvm::Function& function);
// A warp call is a hook that our headers call, such as that of a shuffle, and that lanes make together.
bool is_warp_call(const llvm::Function& function);
std::optional<int> launch_bound_of(const llvm::Function& function);

enum class Author : uint8_t { User, Aicsim, System };
// Tells who wrote the file that holds the scope. Code with no scope is generated, and counts as System.
Author author_of(const llvm::DIScope* scope);

// Returns the function that the instruction calls directly, or null.
llvm::Function* callee_of(const llvm::Instruction& instruction);

// Stops the optimiser from inlining Ascend C calls into the kernel's own code, or the reverse.
void keep_api_calls_apart(llvm::Module& module);

}  // namespace aicsim::pass
