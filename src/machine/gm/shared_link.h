// A link whose transfers in flight share its bandwidth equally, so rates change only when one starts or ends.
// For example, on a link of 100 bytes a cycle, transfers of 1,000 and 3,000 bytes that start together end
// after 20 and 40 cycles. All transfers advance at one rate, so one count of bytes served orders their ends.
//
// Simulated cores that run the same loop stay in perfect step, so they would all leave the link idle at once.
// Real cores drift apart and fill each other's gaps. To stand for that, the link earns credit during a short
// idle time, and spends it by running twice as fast.
#pragma once

#include "machine/event_queue.h"
#include "machine/fast/ring.h"

namespace aicsim {

class SharedLink {
 public:
  SharedLink(double bytes_per_cycle, double drift_cycles)
      : bytes_per_cycle_(bytes_per_cycle), most_credit_(bytes_per_cycle * drift_cycles) {}

  [[nodiscard]] double bytes_per_cycle() const { return bytes_per_cycle_; }

  void start(PipeId owner, double bytes, Cycles now);

  // How long the link needs for the bytes that are still in flight.
  [[nodiscard]] Cycles backlog(Cycles now) const;

  // How long the link needs, at full bandwidth, for all the bytes that it has been given.
  [[nodiscard]] Cycles busy() const { return {static_cast<int64_t>(busy_)}; }

  // When the next transfer ends if no other starts first.
  [[nodiscard]] Cycles next_end() const { return next_end_; }

  // Ends the transfer that is due at next_end(), and returns its owner.
  PipeId finish();

 private:
  struct Flow {
    double ends_at = 0;  // the value of served_ at which the transfer ends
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
  double credit_ = 0;     // bytes that the link could have carried while it was idle
  double in_flight_ = 0;  // bytes left to carry at the cycle served_until_
  bool was_used_ = false;
  double served_ = 0;  // one transfer's share of the bytes carried since the link was last idle
  double served_until_ = 0;
  double exact_next_end_ = 0;
  Cycles next_end_ = kNever;
  Ring<Flow> flows_;  // in the order in which they will end
};

}  // namespace aicsim
