// The jobs of the compiler pass. Each one rewrites the LLVM IR of a source so that the runtime can see
// something that the kernel does. The file that is named in each comment has the details.
#pragma once

#include <llvm/IR/Module.h>

namespace aicsim::pass {

// Reports code that the vendor's compiler would refuse (dialect.cpp). It must run before any inlining.
void check_dialect(llvm::Module& module);
// Turns each use of an array in on-chip memory into a call that gives its address (static_arrays.cpp).
void address_static_arrays(llvm::Module& module);
// Makes each kernel start by telling the runtime which such arrays it has (static_arrays.cpp).
void list_static_arrays(llvm::Module& module);
// Counts the passes of the loops that an address register of the C API follows (loop_passes.cpp).
void count_loop_passes(llvm::Module& module);
// Fills event id variables with a marker, so that use of an uninitialised id is reported (unset_events.cpp).
void fill_unset_events(llvm::Module& module);
// Gives every other variable of a kernel the same start in each run, and warns where one is used unset
// (unset_locals.cpp).
void zero_locals(llvm::Module& module);
// Marks the reads that wait in a loop for another core's flag (polls.cpp).
void mark_polls(llvm::Module& module);
// Makes each function with __launch_bounds__ tell the runtime its limit (simt_code.cpp).
void announce_launch_bounds(llvm::Module& module);
// Gives SIMT threads their own copies of the functions that they reach (simt_code.cpp).
void separate_simt_code(llvm::Module& module);
// Ends the loops in which a thread waits on a plain load, as the vendor's compiler does (simt_waits.cpp).
void skip_plain_waits(llvm::Module& module);
// Stops the optimiser from removing the places where lanes meet again after a branch (simt_joins.cpp).
void mark_simt_joins(llvm::Module& module);
void unmark_simt_joins(llvm::Module& module);
// Makes SIMT code stop at each step that a warp takes together (simt_steps.cpp).
void mark_simt_steps(llvm::Module& module);
// Checks the indices of a thread's arrays, and refuses its stores to static variables (simt_variables.cpp).
void check_thread_variables(llvm::Module& module);
// Tracks integers that have lost bits to where they are used (integer_overflow.cpp).
void track_integer_overflow(llvm::Module& module);
// Makes device code divide by 1 wherever the host's processor would trap (integer_overflow.cpp).
void make_divisions_safe(llvm::Module& module);
// Tells the runtime which static variables a kernel may use as GM (tables.cpp).
void list_tables(llvm::Module& module);
// Counts the kernel's scalar operations by class and by line (scalar_counts.cpp).
void count_scalar_ops(llvm::Module& module);
// Tells the runtime which buffer each raw pointer came from (pointer_origins.cpp).
void track_pointer_origins(llvm::Module& module);
// Reports loads and stores to the runtime (accesses.cpp).
void hook_accesses(llvm::Module& module);
// Skips the calls that track_integer_overflow added whenever they have nothing to do (label_hooks.cpp).
void guard_label_hooks(llvm::Module& module);

}  // namespace aicsim::pass
