// Measures the length of a union of intervals that arrive nearly in order of time. Only the latest 512
// disjoint pieces are remembered, so memory does not grow with the run. A core has far fewer instructions in
// flight than that.
#pragma once

#include <algorithm>
#include <map>

#include "isa/units.h"

namespace aicsim {

class Coverage {
 public:
  void add(Cycles from, Cycles to) {
    auto next = pieces_.upper_bound(to);
    while (next != pieces_.begin() && std::prev(next)->second >= from) {
      const auto [other_from, other_to] = *std::prev(next);
      from = std::min(from, other_from);
      to = std::max(to, other_to);
      length_ = length_ - (other_to - other_from);
      next = pieces_.erase(std::prev(next));
    }
    pieces_.emplace_hint(next, from, to);
    length_ += to - from;
    if (pieces_.size() > kPiecesKept) pieces_.erase(pieces_.begin());
  }

  [[nodiscard]] Cycles length() const { return length_; }

 private:
  static constexpr size_t kPiecesKept = 512;

  std::map<Cycles, Cycles> pieces_;  // maps each piece's start to its end
  Cycles length_;
};

}  // namespace aicsim
