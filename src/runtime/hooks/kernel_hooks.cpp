// The calls that the compiler pass plants to tell the running core what it found in a kernel's code. Host
// code may share a function with a kernel, so each call does nothing outside a kernel.
#include "ascendc/core/core_context.h"
#include "runtime/host_thread.h"

namespace aicsim {

extern "C" {

// The next two are planted in polling loops, which re-read memory until another core changes it.
void __aicsim_poll_role(uint32_t role) {
  if (api::on_core()) api::core().port.set_poll_role(static_cast<PollRole>(role));
}

void __aicsim_poll_pass(const void* loop, int64_t number, uint64_t state) {
  if (api::on_core()) api::core().port.begin_poll_pass({reinterpret_cast<uintptr_t>(loop), number, state});
}

// Reports code that the vendor's compiler would refuse, such as a `new` in a kernel. The call is planted at
// the kernel's start, but its debug information gives the refused code's line. `mistake` is an address that
// identifies the refused code, so that it is reported only once.
void __aicsim_refuse(const void* mistake, const char* message, const char* fix) {
  if (!api::on_core() || !this_host().reported_mistakes.insert(mistake).second) return;
  api::core().port.report({.kind = FindingKind::NotDeviceCode, .message = message, .fix = fix});
}

// Is planted before a load of a local variable that nothing can have set when the load first runs.
void __aicsim_read_unset(const void* mistake) {
  if (!api::on_core() || !this_host().reported_mistakes.insert(mistake).second) return;
  api::core().port.report({.severity = Severity::Warning,
                           .kind = FindingKind::Uninitialized,
                           .message = "scalar code uses a local variable that was never set; it holds zero "
                                      "here, but any value on a chip",
                           .fix = "initialise the variable"});
}

// Is called before a thread's access that leaves a local or constant array of `bytes` bytes. A store ends the
// run, since it would overwrite the thread's stack.
void __aicsim_simt_overrun(int64_t offset, int64_t bytes, int32_t is_store) {
  if (!api::on_core() ||
      (is_store == 0 && !this_host().reported_mistakes.insert(__builtin_return_address(0)).second))
    return;
  Finding finding{.kind = FindingKind::OutOfBounds,
                  .message = fmt::format("a thread {} byte {} of an array of {} bytes",
                                         is_store != 0 ? "writes" : "reads", offset, bytes),
                  .fix = "keep the index within the array"};
  if (is_store != 0) api::core().port.fail(finding);
  api::core().port.report(std::move(finding));
}

void __aicsim_simt_change_static() {
  if (!api::on_core()) return;
  api::core().port.fail({.kind = FindingKind::Unsupported,
                         .message = "aicsim does not model threads that change a static or global variable",
                         .fix = "keep the value in UB, or in GM that the host allocates"});
}

}  // extern "C"

}  // namespace aicsim
