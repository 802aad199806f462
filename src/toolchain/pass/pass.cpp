// The LLVM plugin that clang loads to compile a kernel. It adds the calls through which the runtime sees what
// the kernel's own code does. This file puts its jobs in order.
#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "toolchain/pass/device_code.h"
#include "toolchain/pass/ir_tools.h"
#include "toolchain/pass/jobs.h"

namespace aicsim::pass {
namespace {

// These jobs need the program as it was written.
void before_optimising(llvm::Module& module) {
  address_block_variables_directly(module);
  mark_device_code(module);
  check_dialect(module);
  address_static_arrays(module);
  count_loop_passes(module);
  fill_unset_events(module);
  zero_locals(module);  // Its zeros go in ahead of the events' fill.
  promote_locals(module);
  mark_polls(module);
  announce_launch_bounds(module);
  track_integer_overflow(module);
  separate_simt_code(module);
  skip_plain_waits(module);
  make_divisions_safe(module);
  mark_simt_joins(module);
  keep_api_calls_apart(module);
}

// These jobs must see only the code that survives optimisation.
void after_optimising(llvm::Module& module) {
  unmark_simt_joins(module);
  list_static_arrays(module);
  list_tables(module);
  count_scalar_ops(module);
  mark_simt_steps(module);
  check_thread_variables(module);
  hook_accesses(module);
  track_pointer_origins(module);
  guard_label_hooks(module);
  hurry_huge_functions(module);
  // The linker's --wrap cannot redirect this one call, because libgcc has a __wrap_pthread_create of its own.
  llvm::Function* create = module.getFunction("pthread_create");
  if (create != nullptr && create->isDeclaration()) create->setName("aicsim_pthread_create");
}

template <void (*Jobs)(llvm::Module&)>
struct Stage : llvm::PassInfoMixin<Stage<Jobs>> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    Jobs(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

void add_stages(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, auto... /*level*/) { passes.addPass(Stage<before_optimising>()); });
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, auto... /*level*/) { passes.addPass(Stage<after_optimising>()); });
}

}  // namespace
}  // namespace aicsim::pass

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "aicsim", "1", aicsim::pass::add_stages};
}
