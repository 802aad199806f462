// The machine asks this class how long each instruction takes. It answers from a product's figures, by the
// formulas in timing.h. `--advise` substitutes a subclass that makes some source lines cheaper.
#pragma once

#include "diag/site.h"
#include "machine/gm/l2_cache.h"
#include "machine/timing/registers/function_timer.h"
#include "machine/timing/timing.h"

namespace aicsim {

// What an instruction's time depends on, apart from its own operands.
struct TimingConditions {
  bool shares_l1 = false;  // MTE1 reads L1 while MTE2 writes it, which slows both
  bool is_fused = false;   // a source comes from the instruction before, in a register

  bool operator==(const TimingConditions&) const = default;
};

class TimingModel {
 public:
  explicit TimingModel(const Product& product) : product_(product), banks_(product.banks) {}
  virtual ~TimingModel() = default;
  TimingModel(const TimingModel&) = delete;
  TimingModel& operator=(const TimingModel&) = delete;

  // The same arguments must always give the same answer, because the machine caches it.
  virtual Timing timing_at(SiteId /*site*/, const Instr& instr, const Accesses& accesses,
                           TimingConditions conditions) {
    if (const auto* function = std::get_if<VectorFunction>(&instr))
      return {.occupancy = functions_.time_of(function->tape).cycles};
    return timing_of(instr, accesses, {product_, banks_, conditions.shares_l1, conditions.is_fused});
  }

  // May change the requests that a transfer makes of L2, before they are turned into cycles.
  virtual void adjust_requests(SiteId /*site*/, const Accesses& /*accesses*/,
                               L2Cache::Outcome& /*outcome*/) const {}

 private:
  const Product& product_;
  Banks banks_;
  FunctionTimer functions_{product_};
};

}  // namespace aicsim
