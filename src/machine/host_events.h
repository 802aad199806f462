// The events that the runtime announces about the user's host program: what it queues on streams, what it has
// waited for, and which of its static variables a kernel touches.
#pragma once

#include <algorithm>
#include <map>

#include "machine/events.h"

namespace aicsim {

// Identifies a queue of tasks. The value is an aclrtStream, or an aclrtContext for that context's default
// stream, or a host thread's number for that thread's blocking copies.
enum class StreamId : uintptr_t {};

// Identifies a task, which is a launch or an asynchronous copy. Tasks are numbered from 1, in the order in
// which they were queued.
struct TaskId {
  StreamId stream{};
  uint64_t number = 0;

  bool operator==(const TaskId&) const = default;
};

// A vector clock over streams. It holds the number of each stream's newest task that is known to have ended.
// A stream runs its tasks in order, so that stream's older tasks have ended too.
struct StreamClock {
  std::map<StreamId, uint64_t> ended;

  [[nodiscard]] uint64_t of(StreamId stream) const {
    const auto found = ended.find(stream);
    return found != ended.end() ? found->second : 0;
  }
  void catch_up_with(const StreamClock& other) {
    for (const auto& [stream, number] : other.ended) ended[stream] = std::max(of(stream), number);
  }
};

// Something that the host queues on a stream or does itself. If the action is a launch, the
// machine's events for that launch follow at once.
struct HostAction {
  enum class Kind : uint8_t {
    Launch,
    BatchModeLaunch,  // a launch that starts only when all its cores are free
    Copy,             // a copy or a fill
    Free,
    HostCode,  // a load or store by host code, in memory that a queued copy uses
    Exit,      // The program ends. `accesses` lists the host memory that queued copies still write.
  };

  Kind kind = Kind::Copy;
  std::string_view actor;        // the name of the kernel or of the ACL call
  std::function<SiteId()> site;  // finds the calling line by walking the stack, which is slow
  Accesses accesses;             // Host memory is given by its offset from the start of GM.
  std::optional<TaskId> task;    // empty if the action is complete when the call returns
  // The action is ordered after every task in these two clocks.
  const StreamClock* awaited_by_host = nullptr;
  const StreamClock* awaited_by_stream = nullptr;
  int thread = 0;
  bool has_other_threads = false;  // Other host threads may not have waited for the same tasks.
  // True for a blocking copy. Such a copy has a `task` only because other host threads can race with it.
  bool blocks = false;
  bool is_on_default_stream = false;
};

// A static variable of the user's program, at the host addresses from `begin` to just before `end`.
struct StaticVariable {
  std::string name;  // empty if unknown
  int64_t begin = 0;
  int64_t end = 0;
};

// A kernel's load or store of one of the program's static variables, announced just before it is made.
struct StaticAccess {
  InstrRef ref;
  AccessKind kind = AccessKind::Read;
  std::span<const std::byte> bytes;
  std::function<StaticVariable(int64_t address)> variable_at;  // This searches the symbols, so it is slow.
};

}  // namespace aicsim
