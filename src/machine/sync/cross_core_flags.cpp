#include "machine/sync/cross_core_flags.h"

#include <utility>

#include "diag/finding.h"

namespace aicsim {
namespace {

void add_cores_of_kind(const Team& team, CoreKind kind, std::vector<CoreId>& cores) {
  for (const TeamMember& member : team) {
    if (member.role.kind == kind) cores.push_back(member.core);
  }
}

}  // namespace

CrossCoreFlags::Release CrossCoreFlags::set(const Team& team, const TeamMember& sender,
                                            const CrossCoreFlag& flag, const Signal& signal) {
  Release release = release_by(team, sender, flag, signal.set);
  const CrossCoreFlag as_received{flag.scope, flag.id, static_cast<uint8_t>(sender.role.sub_block)};
  const int64_t counted = flag.scope == CrossCoreScope::AllOfKind ? std::ssize(release.receivers) : 0;
  const Cycles visible = signal.end + figures_.cross_core_latency + figures_.per_core_latency * counted;
  for (const CoreId receiver : release.receivers) {
    std::deque<RaisedFlag>& counter = counters_[counter_key(receiver, as_received)];
    if (counter.size() == kCounterLimit) {
      throw Fault(
          FindingKind::SyncMisuse,
          "cross-core flag {} is set again with {} sets not yet waited for, which overflows its counter",
          flag.id, kCounterLimit);
    }
    counter.push_back({signal, visible});
  }
  return release;
}

CrossCoreFlags::Release CrossCoreFlags::release_by(const Team& team, const TeamMember& sender,
                                                   const CrossCoreFlag& flag, const InstrRef& set) {
  const CoreRole& role = sender.role;
  Release release;
  if (flag.scope == CrossCoreScope::AllOfKind) {
    const int64_t index = role.block * role.sub_blocks + role.sub_block;
    release.sets =
        meet({flag.scope, role.kind, CoreId{}, flag.id}, index, role.blocks * role.sub_blocks, set);
    if (release.sets.empty()) return {};
    for (const Team& each : teams_) add_cores_of_kind(each, role.kind, release.receivers);
    return release;
  }
  if (team.size() == 1) {
    throw Fault(FindingKind::SyncMisuse,
                "cross-core flag {} is set for the other cores of an AI Core, which needs a mix kernel",
                flag.id);
  }
  const CoreId cube = team.front().core;
  const bool from_cube = sender.core == cube;
  if (flag.scope == CrossCoreScope::OneVector) {
    const size_t member = from_cube ? flag.vector + 1 : 0;
    return member < team.size() ? Release{{team[member].core}, {set}} : Release{};
  }
  release.sets = meet({flag.scope, role.kind, cube, flag.id}, role.sub_block, role.sub_blocks, set);
  if (release.sets.empty()) return {};
  const bool to_cube = flag.scope == CrossCoreScope::Group && !from_cube;
  add_cores_of_kind(team, to_cube ? CoreKind::Cube : CoreKind::Vector, release.receivers);
  return release;
}

std::vector<InstrRef> CrossCoreFlags::meet(const MeetingKey& key, int64_t sender, int64_t senders,
                                           const InstrRef& set) {
  auto& unanswered = unanswered_[key];
  unanswered[sender].push_back(set);
  if (std::cmp_less(unanswered.size(), senders)) return {};
  std::vector<InstrRef> met;
  for (auto& [each, sets] : unanswered) {
    if (each != sender) met.push_back(sets.front());
    sets.pop_front();
  }
  met.push_back(set);
  std::erase_if(unanswered, [](const auto& entry) { return entry.second.empty(); });
  return met;
}

const RaisedFlag* CrossCoreFlags::peek(CoreId core, const CrossCoreFlag& flag) const {
  const auto counter = counters_.find(counter_key(core, flag));
  return counter == counters_.end() || counter->second.empty() ? nullptr : &counter->second.front();
}

void CrossCoreFlags::take(CoreId core, const CrossCoreFlag& flag) {
  counters_.at(counter_key(core, flag)).pop_front();
}

CrossCoreFlags::CounterKey CrossCoreFlags::counter_key(CoreId core, const CrossCoreFlag& flag) {
  const bool one_vector = flag.scope == CrossCoreScope::OneVector;
  return {core, one_vector, one_vector ? flag.vector : 0, flag.id};
}

}  // namespace aicsim
