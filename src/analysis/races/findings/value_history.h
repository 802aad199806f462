// Tracks when the bytes of one memory last changed, as far as that decides whether a race is harmless. It
// holds no values, only which writes stored the present value and which accesses met an older one.
//
// Take a buffer that is cleared, read, and cleared again. The second clear changes nothing, so a read that is
// ordered after the first sees zeros whether or not it is ordered after the second.
#pragma once

#include <functional>

#include "analysis/interval_map.h"
#include "analysis/offset_set.h"
#include "analysis/races/access_record.h"

namespace aicsim {

class ValueHistory {
 public:
  using Records = std::vector<AccessRecord>;
  // Tells whether the access that is being judged is ordered after the given one.
  using Follows = std::function<bool(const AccessRecord&)>;

  // Notes a write that was not compared with the old bytes. The caller may skip this for GM that the launch
  // has not yet accessed, or only by atomics in the same mode. On-chip, a strided write's gaps count as
  // written too, to keep the ranges few.
  void on_unknown_write(const Access& write) {
    if (write.start.space != Space::Gm) return unknown_.add(hull_of(write));
    for_each_range(write, [&](ByteRange run) { unknown_.add(run); });
  }
  // Notes that a write changed these bytes. `earlier` are the accesses before it that share any of its bytes.
  void on_change(ByteRange bytes, const AccessRecord& write, const std::shared_ptr<const Records>& earlier);
  // Notes that a write left these bytes as they were. Bytes are "preset" if they were defined beforehand.
  void on_same_value(ByteRange bytes, const AccessRecord& write, const Records& earlier, bool is_preset);

  // Returns whether a read gets the present value in every possible order.
  [[nodiscard]] bool is_sure_to_read(ByteRange bytes, const Follows& follows) const;
  // Returns whether a write of the present value comes after every access that met another value.
  [[nodiscard]] bool is_safe_to_rewrite(ByteRange bytes, const Follows& follows) const;

 private:
  // An epoch is the time since some bytes last changed. Bytes with no epoch have had at most one write, and
  // no access before that write. Atomics in one mode count as a single write.
  struct Epoch {
    std::shared_ptr<const Records> past;     // These accesses met other values.
    std::shared_ptr<const Records> writers;  // Each of these was its pipe's first write of the present value.
    bool is_preset = false;                  // The bytes have had the present value since before the launch.

    bool operator==(const Epoch&) const = default;
  };

  IntervalMap<Epoch> epochs_;
  OffsetSet unknown_;  // An uncompared write has touched these bytes, so their epochs mean nothing.
};

}  // namespace aicsim
