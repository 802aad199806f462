#include "runtime/simt/thread_port.h"

#include "runtime/simt/block_threads.h"

namespace aicsim {

const CoreRole& ThreadPort::role() const { return block_.core().role(); }
SourceLine ThreadPort::line_of(SiteId site) const { return block_.host().sites.line(site); }
std::byte* ThreadPort::pointer_to(Address address) const {
  return block_.core().memory().pointer_to(address);
}
Address ThreadPort::address_of(const volatile void* pointer) const {
  return block_.core().memory().address_of(pointer);
}
Cycles ThreadPort::now() {
  return block_.unit().time_of(Lane::running->thread / kWarpLanes, __aicsim_thread_ops);
}

SiteId ThreadPort::site() {
  return acting_for_ ? *acting_for_ : block_.host().calls.of_caller(Lane::running->stack_top());
}

void ThreadPort::begin_poll_pass(const PollPass& pass) {
  if (std::exchange(Lane::running->poll_state, pass.state) != pass.state) block_.note_counting_loop();
}

BufferId ThreadPort::declare_buffer(Address start, Bytes size, std::string_view label) {
  return block_.core().memory().buffers().declare(start, size, label, site());
}

// Where the C API's header is included too, asc_dcci_single is the C API's.
void ThreadPort::flush_data_cache(const void* /*pointer*/) {
  block_.unit().take({.op = WarpOp::Flush, .warp = Lane::running->thread / kWarpLanes, .site = site()}, {});
}

void ThreadPort::report(Finding finding) {
  block_.unit().report(block_.unit().at(site(), Lane::running->thread, std::move(finding)));
}

void ThreadPort::fail(Finding finding) {
  for (LaunchHook* hook : block_.host().hooks) hook->on_kernel_fault();
  std::exception_ptr fault =
      std::make_exception_ptr(Fault(block_.unit().at(site(), Lane::running->thread, std::move(finding))));
  Lane::running->warp->give_up(std::move(fault));
}

void ThreadPort::refuse() {
  fail({.kind = FindingKind::Unsupported,
        .message = "aicsim does not model this Ascend C call in SIMT code",
        .fix = "make the call in the kernel, and pass the threads a pointer"});
}

}  // namespace aicsim
