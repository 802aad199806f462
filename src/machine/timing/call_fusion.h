// Which vector calls the vendor's compiler fuses, on a product whose vector unit works through registers.
// Each memory-based call is a loop that loads its sources, computes and stores. Neighbouring element-wise
// calls by the same count become one loop, in which a result passes to the next call in a register. It is
// still stored, as later code may read it.
//
// For example, in `Mul(y, x, x, n); Add(z, y, w, n);` the Add neither waits for the Mul nor loads y.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "diag/site.h"
#include "isa/instr.h"

namespace aicsim {

class CallFusion {
 public:
  // Takes each instruction that a core issues. Returns whether it gets a source from the one before it, in
  // one loop. Any other instruction in between, even a barrier, keeps two calls apart.
  bool joins(const Instr& instr, SiteId site) {
    const std::optional<Result> before = std::exchange(latest_, std::nullopt);
    const auto* call = std::get_if<Lanewise>(&instr);
    if (call == nullptr || !call->lanes.is_counted) return false;
    const int64_t count = (call->lanes.repeats - 1) * call->lanes.width + call->lanes.last_width;
    latest_ = {call->dst.address, call->dst.type, count, site};
    // The passes of a kernel's own loop come from one call, which is not fused with itself.
    if (!before || before->count != count || before->site == site) return false;
    return std::ranges::any_of(call->work().streams.reads, [&](const VectorOperand* source) {
      return source != nullptr && source->address == before->address && source->type == before->type;
    });
  }

 private:
  struct Result {
    Address address;
    DType type = DType::None;
    int64_t count = 0;
    SiteId site = SiteId::Unknown;
  };

  std::optional<Result> latest_;
};

}  // namespace aicsim
