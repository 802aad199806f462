#include "analysis/races/polls.h"

namespace aicsim {

void Polls::follow_copies(const Executed& executed) {
  // In a polling loop, a "fetch" copies GM on chip and a "look" reads the value that ends the loop. The value
  // reaches its look within a few instructions, so older copies are forgotten.
  constexpr size_t kMostCopies = 64;
  std::vector<Copy>& copies = copies_[index_of(executed.ref.core)];
  const SiteId site = executed.ref.site;
  std::set<SiteId> fetches;  // The instruction reads data that came from these fetches.
  for (const Access& access : executed.accesses) {
    if (access.kind == AccessKind::Write) continue;
    if (executed.ref.pipe == Pipe::Scalar || access.start.space != Space::Gm) {
      check_for_look(executed.ref, access);  // GatherMask can be a look, since it gives scalar code a count.
    } else if (sites_.poll_role(site) != PollRole::None && !is_poll(site)) {
      fetches.insert(site);
    }
    for (const Copy& copy : copies) {
      if (copy.is_read_by(access)) fetches.insert(copy.fetch);
    }
  }
  for (const Access& access : executed.accesses) {
    if (access.kind != AccessKind::Write || access.start.space == Space::Gm) continue;
    std::erase_if(copies, [&](const Copy& copy) {
      return copy.bytes.start.space == access.start.space && surely_covers(access, copy.bytes);
    });
    for (const SiteId fetch : fetches) copies.push_back({fetch, access});
  }
  if (copies.size() > kMostCopies) copies.erase(copies.begin(), copies.end() - kMostCopies);
}

void Polls::check_for_look(const InstrRef& ref, const Access& access) {
  if (sites_.poll_role(ref.site) != PollRole::Look) return;
  if (access.start.space == Space::Gm) polls_.insert(ref.site);
  std::vector<Copy>& copies = copies_[index_of(ref.core)];
  for (const Copy& copy : copies) {
    if (copy.is_read_by(access)) polls_.insert(copy.fetch);
  }
  std::erase_if(copies, [&](const Copy& copy) { return is_poll(copy.fetch); });
}

}  // namespace aicsim
