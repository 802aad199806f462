#include "analysis/host/stream_checker.h"

#include "analysis/races/findings/race.h"

namespace aicsim {
namespace {

using ActionKind = HostAction::Kind;

bool is_launch(const TaskOrigin& origin) {
  return origin.kind == ActionKind::Launch || origin.kind == ActionKind::BatchModeLaunch;
}

std::string task_name(const TaskOrigin& origin) {
  return is_launch(origin) ? "the kernel " + origin.actor : origin.actor;
}

}  // namespace

void StreamChecker::find_rivals(const HostAction& action) {
  std::erase_if(streams_, [&](const auto& each) {
    return !action.has_other_threads && each.second.newest_task() <= action.awaited_by_host->of(each.first);
  });
  rivals_.clear();
  for (auto& [stream, history] : streams_) {
    const uint64_t ended =
        std::max({action.awaited_by_host->of(stream), action.awaited_by_stream->of(stream),
                  asked_waits_[std::nullopt].of(stream), asked_waits_[stream_].of(stream)});
    if (ended < history.newest_task()) rivals_.push_back({stream, &history, ended});
  }
}

void StreamChecker::on_host_action(const HostAction& action) {
  // Session::take_report() empties the findings. The races in them may then appear in the next report too.
  if (context_.findings.all().empty()) reported_.clear();
  stream_ = action.task && !action.blocks ? std::optional(action.task->stream) : std::nullopt;
  find_rivals(action);
  statics_used_.clear();
  own_ = action.task ? &streams_[action.task->stream] : nullptr;
  if (own_ != nullptr || !rivals_.empty()) {
    const TaskOrigin origin{action.kind,   std::string(action.actor),  action.site(), action.thread,
                            action.blocks, action.is_on_default_stream};
    use_ = {action.task ? action.task->number : 0, &*origins_.insert(origin).first};
    for (const Access& access : action.accesses) check(access, {});
    if (!is_launch(origin)) own_ = nullptr;
  }
  if (action.kind != ActionKind::Free || !action.has_other_threads) return;
  for (auto& [stream, history] : streams_) history.forget(action.accesses.front());
}

void StreamChecker::on_executed(const Executed& executed) {
  if (own_ == nullptr) return;
  for (const Access& access : executed.accesses) {
    if (access.start.space != Space::Gm) continue;
    check(access, executed.ref,
          access.kind == AccessKind::Atomic ? traits_of(executed.instr).atomic : AtomicOp::None);
  }
}

void StreamChecker::on_scalar_access(const ScalarAccess& scalar) {
  if (own_ == nullptr) return;
  if (scalar.access.start.space == Space::Gm) check(scalar.access, scalar.ref);
}

void StreamChecker::on_static_access(const StaticAccess& access) {
  if (own_ == nullptr || !statics_used_.emplace(access.bytes.data(), access.bytes.size(), access.kind).second)
    return;
  static_access_ = &access;
  check({access.kind, context_.memory.global().address_of(access.bytes.data()), {std::ssize(access.bytes)}},
        access.ref);
  static_access_ = nullptr;
}

[[gnu::noinline]] void StreamChecker::check(const Access& access, const InstrRef& by, AtomicOp atomic) {
  use_.site = by.site;
  use_.atomic = atomic;
  for (Rival& rival : rivals_) {
    rival.history->find_conflicts(access, atomic, rival.ended, [&](const StreamHistory::Conflict& conflict) {
      if (conflict.use.number > rival.ended) report_conflict(access, by, rival, conflict);
    });
  }
  if (own_ != nullptr) own_->add(access, use_, by.core);
}

std::string StreamChecker::describe_bytes(const StreamHistory::Conflict& conflict) {
  if (static_access_ != nullptr) {
    const auto address = reinterpret_cast<intptr_t>(static_access_->bytes.data());
    const std::string name = static_access_->variable_at(address).name;
    return name.empty() ? "a static variable" : fmt::format("the static variable '{}'", name);
  }
  if (context_.memory.global().find(conflict.start) == nullptr) return "host memory";
  return context_.describe_bytes({}, conflict.start, conflict.length);
}

std::string StreamChecker::describe_race(const Access& access, const StreamHistory::Conflict& conflict) {
  const TaskOrigin& later = *use_.origin;
  const TaskOrigin& earlier = *conflict.use.origin;
  if (later.kind == ActionKind::Exit)
    return fmt::format("the program ends while {} may still be writing host memory", task_name(earlier));
  const bool in_gm = context_.memory.global().find(conflict.start) != nullptr;
  const bool both_atomic = access.kind == AccessKind::Atomic && conflict.kind == AccessKind::Atomic;
  const std::string_view where = later.thread != earlier.thread ? " for another host thread"
                                 : stream_                      ? " on another stream"
                                                                : "";
  return fmt::format("{} {} {} while {} may still be {} {}{}{}", task_name(later),
                     later.kind == ActionKind::Free ? "frees" : kDoes[access.kind], describe_bytes(conflict),
                     task_name(earlier), kDoing[conflict.kind], in_gm ? "them" : "it",
                     both_atomic ? " in another mode" : "", where);
}

// `rival` is the stream of `earlier`. The fix puts the wait after its newest task, to cover later tasks too.
std::string StreamChecker::fix_for(const TaskOrigin& earlier, const Rival& rival) const {
  const TaskOrigin& later = *use_.origin;
  const SiteId newest = rival.history->newest_origin().site;
  if (later.kind == ActionKind::Exit)
    return fmt::format("put aclrtSynchronizeStream after {}", to_string(context_.sites.line(newest)));
  const auto calls = context_.lines_in_common_caller(newest, later.site);
  const std::string after = to_string(calls.first);
  const std::string before = to_string(calls.second);
  if (later.thread != earlier.thread) {
    return fmt::format(
        "order the two threads with a join or a mutex{}",
        earlier.blocks ? "" : fmt::format(", and wait for the stream of {} before {}", after, before));
  }
  if (!stream_) return fmt::format("put aclrtSynchronizeStream after {} and before {}", after, before);
  return fmt::format("put aclrtRecordEvent after {} and aclrtStreamWaitEvent before {}, or use one stream",
                     after, before);
}

void StreamChecker::report_conflict(const Access& access, const InstrRef& by, Rival& rival,
                                    const StreamHistory::Conflict& conflict) {
  // Conflicts in the system workspace, the only allocation that has a name, are not the program's fault.
  // aicsim shares that workspace between streams, whereas a card gives each stream a separate one.
  const Allocation* allocation = context_.memory.global().find(conflict.start);
  if (allocation != nullptr && !allocation->name.empty()) return;
  const TaskOrigin& later = *use_.origin;
  const TaskOrigin& earlier = *conflict.use.origin;
  // The vendor's manual does not say whether a free waits for the device, or whether a blocking copy waits
  // for the default stream.
  const bool may_work = later.kind == ActionKind::Free || later.kind == ActionKind::Exit ||
                        (!stream_ && later.kind == ActionKind::Copy && earlier.is_on_default_stream &&
                         later.thread == earlier.thread);
  if (!may_work) asked_waits_[stream_].ended[rival.stream] = rival.ended = rival.history->newest_task();
  if (!reported_.emplace(&later, by.site, &earlier, conflict.use.site).second) return;

  Finding finding{.severity = may_work ? Severity::Warning : Severity::Error,
                  .kind = FindingKind::Race,
                  .message = describe_race(access, conflict),
                  .fix = fix_for(earlier, rival)};
  if (later.kind != ActionKind::Exit) finding.sites.push_back(place_at(context_.sites, later.site));
  if (is_launch(later)) finding.sites.push_back(context_.place_of(by, "this kernel's access"));
  finding.sites.push_back(
      place_at(context_.sites, earlier.site,
               fmt::format("{} is {} here", task_name(earlier), earlier.blocks ? "called" : "queued")));
  if (is_launch(earlier)) {
    finding.sites.push_back(place_at(context_.sites, conflict.use.site, "that kernel's access"));
  }
  context_.findings.add(std::move(finding));
}

}  // namespace aicsim
