// All that the race checker assumes about polls. A poll is a read of GM that waits for another block's store,
// so it races with that store by design:
//
//   do { DataCopy(copy, flag, 8); } while (copy.GetValue(0) == 0);
//
// A race may be a poll if it is between a read of up to 4 KiB and another block's store of up to 128 bytes.
// It is a poll if a call such as IBWait made the read, or if the value read decides whether the loop goes on.
// The compiler pass marks the GetValue above as a "look", whose value ends a loop, and the DataCopy as a
// "fetch", which re-reads one place in such a loop. This class follows the fetched bytes through on-chip
// memory, and calls the fetch a poll once a look reads them or anything computed from them.
#pragma once

#include <set>

#include "analysis/races/access_record.h"

namespace aicsim {

class Polls {
 public:
  Polls(size_t cores, const SiteTable& sites) : sites_(sites), copies_(cores) {}

  // Returns whether the access is a store that another block might poll for.
  static bool may_be_flag(const Access& access) {
    return access.start.space == Space::Gm && access.kind != AccessKind::Read &&
           total_size(access) <= kLargestFlag;
  }
  static bool may_poll_for(const AccessRecord& read, const AccessRecord& store) {
    return read.access.kind == AccessKind::Read && total_size(read.access) <= kLargestPoll &&
           store.clock != nullptr && !share_a_block(read, store);
  }
  // Returns whether the two accesses, in either order, are a poll by a call such as IBWait and its flag.
  static bool is_library_poll(const AccessRecord& one, const AccessRecord& other) {
    return (one.is_library_poll || other.is_library_poll) &&
           (may_poll_for(one, other) || may_poll_for(other, one));
  }
  // Returns whether the kernel's read at this source location has been found to be a poll so far.
  [[nodiscard]] bool is_poll(SiteId site) const { return polls_.contains(site); }

  // While a core holds fetched bytes, each of its scalar loads must be announced, since one may be the look.
  [[nodiscard]] bool awaits_look(CoreId core) const { return !copies_[index_of(core)].empty(); }

  void begin_block(CoreId core) { copies_[index_of(core)].clear(); }
  void on_ending(const Executed& executed) {
    if (awaits_look(executed.ref.core) || sites_.poll_role(executed.ref.site) != PollRole::None)
      follow_copies(executed);
  }
  void on_scalar_load(const InstrRef& ref, const Access& access) {
    if (access.start.space == Space::Gm || awaits_look(ref.core)) check_for_look(ref, access);
  }

 private:
  static constexpr Bytes kLargestFlag{128};
  static constexpr Bytes kLargestPoll{4096};

  // Describes on-chip bytes that hold what a fetch read, or something computed from it.
  struct Copy {
    SiteId fetch = SiteId::Unknown;
    Access bytes;

    [[nodiscard]] bool is_read_by(const Access& access) const {
      return bytes.start.space == access.start.space && share_a_byte(bytes, access);
    }
  };

  void follow_copies(const Executed& executed);
  void check_for_look(const InstrRef& ref, const Access& access);

  const SiteTable& sites_;
  std::vector<std::vector<Copy>> copies_;  // Each core lists copies only of fetches not yet known as polls.
  std::set<SiteId> polls_;
};

}  // namespace aicsim
