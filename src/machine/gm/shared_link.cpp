#include "machine/gm/shared_link.h"

#include <cmath>

namespace aicsim {

void SharedLink::start(PipeId owner, double bytes, Cycles now) {
  serve_until(static_cast<double>(now.count));
  was_used_ = true;
  in_flight_ += bytes;
  busy_ += bytes / bytes_per_cycle_;
  const Flow flow{served_ + bytes, owner};
  flows_.extend();
  uint32_t place = flows_.size() - 1;
  for (; place > 0 && flow < flows_[place - 1]; --place) flows_[place] = flows_[place - 1];
  flows_[place] = flow;
  plan_next_end();
}

Cycles SharedLink::backlog(Cycles now) const {
  const double drains_at = served_until_ + time_for(in_flight_);
  if (drains_at <= static_cast<double>(now.count)) return {};
  return Cycles{std::llround(drains_at)} - now;
}

PipeId SharedLink::finish() {
  // The other transfers speed up from this one's exact end, so rounding to whole cycles loses no bandwidth.
  serve_until(exact_next_end_);
  const PipeId owner = flows_.front().owner;
  flows_.pop_front();
  plan_next_end();
  return owner;
}

void SharedLink::serve_until(double time) {
  const double steady = (time - served_until_) * bytes_per_cycle_;
  served_until_ = time;
  if (flows_.empty()) {
    if (was_used_) credit_ = std::min(most_credit_, credit_ + steady);
    served_ = in_flight_ = 0;
    return;
  }
  const double extra = std::min(credit_, steady);
  credit_ -= extra;
  in_flight_ -= steady + extra;
  served_ += (steady + extra) / static_cast<double>(flows_.size());
}

double SharedLink::time_for(double bytes) const {
  return std::max(bytes / 2, bytes - credit_) / bytes_per_cycle_;
}

void SharedLink::plan_next_end() {
  constexpr double kRoundingError = 1e-6;
  next_end_ = kNever;
  if (flows_.empty()) return;
  const double left = std::max(0.0, flows_.front().ends_at - served_);
  exact_next_end_ = served_until_ + time_for(left * static_cast<double>(flows_.size()));
  // Rounds up to a whole cycle, but ignores floating-point error: 20.0000001 becomes 20, not 21.
  next_end_ = {static_cast<int64_t>(exact_next_end_ + (1 - kRoundingError))};
}

}  // namespace aicsim
