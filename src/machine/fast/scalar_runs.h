// A speed mechanism for scalar loops over UB, such as `for (i...) sum += x.GetValue(i)`.
//
// Each call in such a loop steps through UB at a fixed stride. Once a call has repeated its stride, its next
// accesses are checked all at once, as a run: first 8 of them, then 16, and so on up to 1,024. While the
// kernel keeps to the run, an access costs only a comparison. When the run closes, the accesses that were
// really made are charged and announced together.
//
// Without runs, the `scalar` row of tools/bench takes 2.8 times as long.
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
  // Returns whether the access is the next one of an open run. If it is, it has been counted, together with
  // the time of the kernel's own code that led up to it.
  [[gnu::always_inline]] bool extend(const Access& access, SiteId site, Cycles own_code) {
    Run& run = run_of(site);
    if (run.left == 0 || run.next != access.start.offset || !run.is_like(access, site)) return false;
    run.next += run.stride;
    --run.left;
    run.own_code += own_code;
    return true;
  }

  // Takes note of an access that was made singly, and may open a run after it. `accepts(accesses)` is asked
  // whether the run may open. `finish(site, accesses, count, own_code)` is given the earlier run that this
  // closes.
  template <class Accepts, class Finish>
  void follow(const Access& access, SiteId site, Accepts accepts, Finish finish) {
    Run& run = run_of(site);
    close(run, finish);
    const int64_t stride = access.start.offset - (run.next - run.stride);
    const bool is_steady = stride == run.stride && run.is_like(access, site);
    run.next = access.start.offset + stride;
    if (!is_steady) {
      run = {site, access.kind, access.start.buffer, access.length, run.next, stride};
    } else if (--run.backoff < 0) {
      const bool is_accepted = accepts(run.accesses(run.next, run.next_size));
      run.left = run.size = is_accepted ? run.next_size : 0;
      run.backoff = is_accepted || run.next_size > kShortest ? 0 : kBackoff;
      run.next_size = is_accepted ? std::min(2 * run.next_size, kLongest) : kShortest;
      may_be_open_ = may_be_open_ || is_accepted;
    }
  }

  [[nodiscard]] bool may_be_open() const { return may_be_open_; }

  template <class Finish>
  void close_all(Finish finish) {
    may_be_open_ = false;
    for (Run& run : runs_) close(run, finish);
  }

 private:
  static constexpr int32_t kShortest = 8;
  static constexpr int32_t kLongest = 1024;
  static constexpr int32_t kBackoff = 32;  // single accesses to make after even the shortest run was refused

  struct Run {
    SiteId site = SiteId::Unknown;
    AccessKind kind = AccessKind::Read;
    BufferId buffer = BufferId::None;
    Bytes length;
    int64_t next = 0;  // the offset that the next access is expected at
    int64_t stride = 0;
    int32_t left = 0;  // how many of the run's accesses have not been made yet
    int32_t size = 0;  // how many accesses were accepted, or 0 if the run is closed
    int32_t next_size = kShortest;
    int32_t backoff = 0;
    Cycles own_code;

    [[nodiscard]] bool is_like(const Access& access, SiteId its_site) const {
      return site == its_site && kind == access.kind && length == access.length &&
             access.start.space == Space::Ub && buffer == access.start.buffer;
    }

    // The `count` accesses from the offset `first` on, as one strided access.
    [[nodiscard]] Access accesses(int64_t first, int64_t count) const {
      const Address lowest{
          .space = Space::Ub, .buffer = buffer, .offset = std::min(first, first + stride * (count - 1))};
      return {kind, lowest, length, stride == 0 ? 1 : count, {std::abs(stride)}};
    }
  };

  Run& run_of(SiteId site) { return runs_[static_cast<size_t>(site) % runs_.size()]; }

  template <class Finish>
  static void close(Run& run, Finish finish) {
    const int64_t made = std::exchange(run.size, 0) - std::exchange(run.left, 0);
    if (made > 0)
      finish(run.site, run.accesses(run.next - run.stride * made, made), made,
             std::exchange(run.own_code, {}));
  }

  bool may_be_open_ = false;
  std::array<Run, 16> runs_;
};

}  // namespace aicsim
