// A loop of scalar code mostly walks through UB at a fixed step for each of its sites. Once a site has done
// so, its next accesses are looked at together, as a run, and if nobody minds any of them they are only
// counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "diag/site.h"
#include "isa/address.h"

namespace aicsim {

class ScalarRuns {
 public:
  // Counts the access if it is the next of an open run.
  [[gnu::always_inline]] bool extend(const Access& access, SiteId site) {
    Run& run = run_of(site);
    if (run.left == 0 || run.next != access.start.offset || !run.is_like(access, site)) return false;
    run.next += run.step;
    --run.left;
    return true;
  }

  // Hears of an access that was made by itself. May ask `allows(accesses)` about the next ones, and hands
  // `finish(site, accesses, count)` a run that it replaces.
  template <class Allows, class Finish>
  void follow(const Access& access, SiteId site, Allows allows, Finish finish) {
    Run& run = run_of(site);
    close(run, finish);
    const int64_t step = access.start.offset - (run.next - run.step);
    const bool is_steady = step == run.step && run.is_like(access, site);
    run.next = access.start.offset + step;
    if (!is_steady) {
      run = {site, access.kind, access.start.buffer, access.length, run.next, step};
    } else if (--run.rest < 0) {
      const bool is_allowed = allows(run.accesses(run.next, run.size));
      run.left = run.allowed = is_allowed ? run.size : 0;
      run.rest = is_allowed || run.size > kShortest ? 0 : kRest;
      run.size = is_allowed ? std::min(2 * run.size, kLongest) : kShortest;
      are_open_ = are_open_ || is_allowed;
    }
  }

  [[nodiscard]] bool are_open() const { return are_open_; }

  template <class Finish>
  void close_all(Finish finish) {
    are_open_ = false;
    for (Run& run : runs_) close(run, finish);
  }

 private:
  static constexpr int32_t kShortest = 8;
  static constexpr int32_t kLongest = 1024;
  static constexpr int32_t kRest = 32;  // accesses, after a refusal

  struct Run {
    SiteId site = SiteId::Unknown;
    AccessKind kind = AccessKind::Read;
    BufferId buffer = BufferId::None;
    Bytes length;
    int64_t next = 0;
    int64_t step = 0;
    int32_t left = 0;
    int32_t allowed = 0;
    int32_t size = kShortest;  // to ask for next
    int32_t rest = 0;

    [[nodiscard]] bool is_like(const Access& access, SiteId its_site) const {
      return site == its_site && kind == access.kind && length == access.length &&
             access.start.space == Space::Ub && buffer == access.start.buffer;
    }

    [[nodiscard]] Access accesses(int64_t first, int64_t count) const {
      const Address lowest{
          .space = Space::Ub, .buffer = buffer, .offset = std::min(first, first + step * (count - 1))};
      return {kind, lowest, length, step == 0 ? 1 : count, {std::abs(step)}};
    }
  };

  Run& run_of(SiteId site) { return runs_[static_cast<size_t>(site) % runs_.size()]; }

  template <class Finish>
  static void close(Run& run, Finish finish) {
    const int64_t made = std::exchange(run.allowed, 0) - std::exchange(run.left, 0);
    if (made > 0) finish(run.site, run.accesses(run.next - run.step * made, made), made);
  }

  bool are_open_ = false;
  std::array<Run, 16> runs_;
};

}  // namespace aicsim
