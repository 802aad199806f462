#include "machine/sync/deadlock.h"

#include <algorithm>

namespace aicsim {
namespace {

std::string reason_for(const Poll& poll, const GlobalMemory& memory) {
  const Allocation* allocation = memory.find(poll.address);
  std::string place = to_string(poll.address);
  if (allocation != nullptr) {
    const Place& origin = allocation->origin;
    std::string name = allocation->name.empty() ? "the allocation made at " + to_string(origin.where)
                                                : "'" + allocation->name + "'";
    if (!origin.callers.empty()) name += ", called from " + to_string(origin.callers.front());
    place += fmt::format(" (byte {} of {})", poll.address.offset - allocation->offset, name);
  }
  return fmt::format("keeps polling {}, which nothing changes", place);
}

// Cores that are stuck on the same pipe and source line. The message names only the first.
struct Group {
  const Blocked* first;
  int others = 0;
};

std::string describe(const Chip& chip, const Group& group) {
  const InstrRef& waiter = group.first->waiter;
  const std::string others = group.others == 0 ? ""
                                               : fmt::format(" (and of {} other core{})", group.others,
                                                             group.others == 1 ? "" : "s");
  return fmt::format("{} of {}{} {}", name_of(waiter.pipe), chip.topology.name_of(waiter.core), others,
                     group.first->reason);
}

}  // namespace

Finding describe_deadlock(const Chip& chip, const GlobalMemory& memory, std::vector<Blocked> blocked,
                          const std::map<CoreId, Poll>& polls, int64_t blocks_not_started,
                          std::optional<int64_t> ended_block) {
  for (const auto& [core, poll] : polls) {
    blocked.push_back({{core, Pipe::Scalar, poll.site}, reason_for(poll, memory), StallCause::CrossCore});
  }
  // The likeliest cause comes first: a wait within a core, and of those the one issued first.
  std::ranges::stable_sort(blocked, {}, [](const Blocked& each) {
    return std::tuple(each.cause != StallCause::WaitFlag, each.cause == StallCause::PipeBarrier,
                      each.waiter.core, each.waiter.sequence);
  });
  std::vector<Group> groups;
  for (const Blocked& each : blocked) {
    const auto alike = std::ranges::find_if(groups, [&](const Group& group) {
      const InstrRef& other = group.first->waiter;
      return other.pipe == each.waiter.pipe &&
             chip.sites.line(other.site) == chip.sites.line(each.waiter.site) &&
             std::ranges::equal(chip.sites.callers(other.site), chip.sites.callers(each.waiter.site));
    });
    alike == groups.end() ? groups.push_back({&each}) : void(++alike->others);
  }

  Finding finding{.kind = FindingKind::Deadlock, .message = "deadlock: " + describe(chip, groups.at(0))};
  for (const Group& group : groups) {
    finding.sites.push_back(place_of(group.first->waiter, chip.topology, chip.sites,
                                     finding.sites.empty() ? "" : describe(chip, group)));
  }
  if (blocks_not_started > 0 && groups.front().first->cause == StallCause::CrossCore) {
    finding.fix = fmt::format(
        "{} blocks cannot start until one of the {} that fit this product ends; a kernel that synchronises "
        "its blocks can have at most {}",
        blocks_not_started, chip.teams.size(), chip.teams.size());
  } else if (ended_block && polls.empty() && groups.front().first->cause == StallCause::CrossCore) {
    finding.fix = fmt::format(
        "block {} has already ended; every block must reach each SyncAll, and set each flag that another "
        "waits for",
        *ended_block);
  } else if (!polls.empty()) {
    finding.fix = fmt::format(
        "check that every core reaches the store that this one waits for; if the loop does end by itself, "
        "raise sync.spin_limit_cycles from {} with --set",
        chip.product.sync.spin_limit.count);
  }
  return finding;
}

}  // namespace aicsim
