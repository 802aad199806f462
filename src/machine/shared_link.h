// A link whose transfers in flight share its bandwidth equally; rates change only when one starts or ends.
// Since all advance at one rate, a single count of bytes served per transfer orders their ends. Mostly
// that is the order of their starts.
//
// Simulated cores that run one loop stay in perfect step, so they would all leave the link idle at once. Real
// ones drift apart and fill each other's gaps. To stand for that, the link makes up for a short idle time,
// by running twice as fast.
#pragma once

#include "machine/agenda.h"
#include "machine/ring.h"

namespace aicsim {

class SharedLink {
 public:
  SharedLink(double bytes_per_cycle, double drift_cycles)
      : bytes_per_cycle_(bytes_per_cycle), most_credit_(bytes_per_cycle * drift_cycles) {}

  [[nodiscard]] double bytes_per_cycle() const { return bytes_per_cycle_; }

  void start(PipeId owner, double bytes, Cycles now);

  // How long the bytes in flight would take.
  [[nodiscard]] Cycles backlog(Cycles now) const;

  // How long all the bytes so far take.
  [[nodiscard]] Cycles busy() const { return {static_cast<int64_t>(busy_)}; }

  // When the next transfer ends if no other starts first.
  [[nodiscard]] Cycles next_end() const { return next_end_; }

  // Ends that transfer, at next_end(), and returns its owner.
  PipeId finish();

 private:
  struct Flow {
    double ends_at = 0;  // in terms of served_
    PipeId owner;

    bool operator<(const Flow& other) const {
      return ends_at != other.ends_at ? ends_at < other.ends_at : owner < other.owner;
    }
  };

  void serve_until(double time);
  [[nodiscard]] double time_for(double bytes) const;
  void plan_next_end();

  double bytes_per_cycle_;
  double most_credit_;
  double busy_ = 0;
  double credit_ = 0;     // bytes that it could have carried while idle
  double in_flight_ = 0;  // bytes, at served_until_
  bool was_used_ = false;
  double served_ = 0;  // bytes that a transfer in flight since the link was last idle would have had
  double served_until_ = 0;
  double exact_next_end_ = 0;
  Cycles next_end_ = kNever;
  Ring<Flow> flows_;  // the first to end first
};

}  // namespace aicsim
