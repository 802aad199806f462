#include "aicsim/framework.h"

#include "extension/process_device.h"
#include "runtime/host_thread.h"

namespace aicsim {

extern "C" {

aclError aicsim_queue_access(aclrtStream stream, const char* actor, bool writes, const AicsimRuns* runs,
                             size_t count) {
  return acl_call(actor, [&](AclState& acl) {
    acl.require_stream(stream);
    const AccessKind kind = writes ? AccessKind::Write : AccessKind::Read;
    const auto bytes = [](size_t size) { return Bytes{static_cast<int64_t>(size)}; };
    HostAction action{.kind = HostAction::Kind::Copy, .actor = actor};
    for (const AicsimRuns& each : std::span(runs, count)) {
      action.accesses.add(kind, acl.device.memory().global().address_of(each.start), bytes(each.length),
                          static_cast<int64_t>(each.count), bytes(each.stride));
    }
    acl.enqueue(stream, std::move(action));
    for (const AicsimRuns& each : std::span(runs, count)) {
      for (size_t run = 0; run < each.count; ++run) {
        acl.device.host_view(static_cast<const std::byte*>(each.start) + run * each.stride,
                             bytes(each.length), kind, actor);
      }
    }
  });
}

aclError aicsim_free_in_order(void* pointer) {
  return acl_call(__func__, [&](AclState& acl) {
    if (acl.device.free(pointer)) return;
    throw Fault(FindingKind::InvalidArgument,
                "a tensor's memory was freed while the framework still owned it");
  });
}

void aicsim_set_listener(bool (*listener)(const char*)) { ProcessDevice::instance().set_listener(listener); }

}  // extern "C"

}  // namespace aicsim
