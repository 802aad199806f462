// What libaicsim.so offers a framework, such as the stand-in for torch_npu, beyond the ACL calls.
#pragma once

#include <cstddef>

#include "acl/acl_rt.h"

extern "C" {

// `count` runs of `length` bytes of GM, whose starts are `stride` bytes apart.
struct AicsimRuns {
  const void* start;
  size_t length;
  size_t count;
  size_t stride;
};

// Queues a task that reads or writes the runs, and checks it like a copy. The caller then does the task's
// work itself, through plain pointers. `actor` names the task in findings.
aclError aicsim_queue_access(aclrtStream stream, const char* actor, bool writes, const AicsimRuns* runs,
                             size_t count);

// Frees memory from aclrtMalloc as a framework's allocator does, in stream order: queued tasks may still use
// it.
aclError aicsim_free_in_order(void* pointer);

// After each call that launched a kernel or led to a finding, the listener gets JSON on the thread that made
// the call:
//   {"launches": [{"kernel", "blocks", "cycles", "task_us"}], "report": REPORT, "text": TEXT}
// The last two are there only if there are findings. If the listener returns false, it is offered the same
// news after the next call. Findings that no listener takes go to standard error, and an error then sets the
// exit status.
void aicsim_set_listener(bool (*listener)(const char* news));

}  // extern "C"
