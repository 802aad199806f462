// Finds races above the level of one launch: between the tasks of two streams, and between a task and a host
// that has not waited for it. A task is a launch or an asynchronous copy, and a launch counts with the bytes
// of GM that it really touched.
#pragma once

#include <set>

#include "analysis/check_context.h"
#include "analysis/host/stream_history.h"

namespace aicsim {

class StreamChecker final : public Observer {
 public:
  explicit StreamChecker(CheckContext& context) : context_(context) {}

  Interests interests() const override { return interests_of<ScalarDelivery::GmOnly>(this); }
  void on_host_action(const HostAction& action) override;
  void on_executed(const Executed& executed) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  void on_static_access(const StaticAccess& access) override;
  void on_launch_end(const LaunchEnd& /*launch*/) override { own_ = nullptr; }

 private:
  // A rival is a stream that may still be running tasks during the host's current action, such as a copy.
  struct Rival {
    StreamId stream{};
    StreamHistory* history = nullptr;
    uint64_t ended = 0;  // The stream's tasks up to this number have surely ended.
  };

  void find_rivals(const HostAction& action);
  void check(const Access& access, const InstrRef& by, AtomicOp atomic = AtomicOp::None);
  void report_conflict(const Access& access, const InstrRef& by, Rival& rival,
                       const StreamHistory::Conflict& conflict);
  [[nodiscard]] std::string describe_bytes(const StreamHistory::Conflict& conflict);
  [[nodiscard]] std::string describe_race(const Access& access, const StreamHistory::Conflict& conflict);
  [[nodiscard]] std::string fix_for(const TaskOrigin& earlier, const Rival& rival) const;

  CheckContext& context_;
  std::map<StreamId, StreamHistory> streams_;  // The host has not yet waited for these streams.
  std::set<TaskOrigin> origins_;
  std::set<std::tuple<const TaskOrigin*, SiteId, const TaskOrigin*, SiteId>> reported_;
  // For each stream, or the host (the empty key), the tasks that a reported error has told the user to wait
  // for. Those waits count as made from then on, so that one missing wait gives one error.
  std::map<std::optional<StreamId>, StreamClock> asked_waits_;

  // The remaining members describe the action that is being checked.
  TaskUse use_;
  StreamHistory* own_ = nullptr;    // The pointer is null unless the action is a task.
  std::optional<StreamId> stream_;  // An action that blocks the host has no stream.
  std::vector<Rival> rivals_;
  std::set<std::tuple<const std::byte*, size_t, AccessKind>> statics_used_;
  const StaticAccess* static_access_ = nullptr;  // The pointer is set while such an access is checked.
};

}  // namespace aicsim
