// Remembers the newest task (launch or copy) of one stream to read, write or atomically update each byte.
//
// Most programs wait for a stream before any question is asked of its history, so accesses are indexed by
// byte only on demand. Until then an access is "open" while a loop's next accesses may still be merged into
// it, and "closed" afterwards. Without the merging, the `instructions` row of tools/bench takes 1.5 times as
// long. A closed access is added to the set of bytes that its line has touched. One with many runs is only
// listed at first, since adding each run makes that tool's strided copy take twice as long.
#pragma once

#include <unordered_map>

#include "analysis/interval_map.h"
#include "analysis/offset_set.h"
#include "machine/host_events.h"

namespace aicsim {

// Describes the host's call that queued a task.
struct TaskOrigin {
  HostAction::Kind kind = HostAction::Kind::Copy;
  std::string actor;
  SiteId site = SiteId::Unknown;
  int thread = 0;
  bool blocks = false;  // The call returns only when the task has ended.
  bool is_on_default_stream = false;

  auto operator<=>(const TaskOrigin&) const = default;
};

// Says which task made an access, and from where.
struct TaskUse {
  uint64_t number = 0;  // Tasks are numbered from 1, in the order in which they were queued.
  const TaskOrigin* origin = nullptr;
  SiteId site = SiteId::Unknown;  // For a launch, this is where the kernel's source makes the access.
  AtomicOp atomic = AtomicOp::None;

  auto operator<=>(const TaskUse&) const = default;
};

class StreamHistory {
 public:
  struct Conflict {
    TaskUse use;
    AccessKind kind = AccessKind::Read;
    Address start;
    Bytes length;
  };

  void add(const Access& access, const TaskUse& use, CoreId core = {});

  // Calls `visit` once for each source location that conflicts with the access, in the tasks after number
  // `ended`. Two reads do not conflict, and neither do two atomics in the same mode.
  void find_conflicts(const Access& access, AtomicOp atomic, uint64_t ended,
                      const std::function<void(const Conflict&)>& visit);

  // Drops the history of freed memory, because another allocation may get its addresses.
  void forget(const Access& freed);

  [[nodiscard]] uint64_t newest_task() const { return newest_.number; }
  [[nodiscard]] const TaskOrigin& newest_origin() const { return *newest_.origin; }

 private:
  struct OpenAccess {
    Access access;
    TaskUse use;
  };
  using ModalAccess = std::pair<Access, AtomicOp>;
  struct AccessHash {
    size_t operator()(const ModalAccess& key) const;
  };

  void close(OpenAccess& open);
  void add_to_touched(const Access& access, const TaskUse& use);
  void empty_closed();
  void index_touched(uint64_t before_task);
  void index_all();

  std::vector<OpenAccess> open_;  // Each core has slots for eight open accesses.
  bool has_open_ = false;
  std::unordered_map<ModalAccess, TaskUse, AccessHash> closed_;
  std::map<std::pair<TaskUse, AccessKind>, OffsetSet> touched_;  // The oldest task comes first.
  std::map<std::pair<AccessKind, AtomicOp>, IntervalMap<TaskUse>> indexed_;
  TaskUse newest_;
};

}  // namespace aicsim
