#include "machine/timing/penalty_waiver.h"

#include <algorithm>

namespace aicsim {
namespace {

Product without(Penalty penalty, Product product) {
  if (penalty == Penalty::BankConflicts) {
    product.banks.groups = 0;
    return product;
  }
  product.memory.gm_granule = Bytes{1};
  if (penalty == Penalty::SmallBursts) {
    for (TransferFigures* path : {&product.gm_read, &product.gm_write}) {
      path->least = Cycles{1};
      path->per_burst = Cycles{};
    }
    product.cube.nd_to_nz_row_cycles = 0;
  }
  return product;
}

}  // namespace

PenaltyWaiver::PenaltyWaiver(Penalty penalty, const Product& product, std::function<bool(SiteId)> covers)
    : TimingModel(product),
      penalty_(penalty),
      without_penalty_(without(penalty, product)),
      covers_(std::move(covers)) {}

Timing PenaltyWaiver::timing_at(SiteId site, const Instr& instr, const Accesses& accesses,
                                TimingConditions conditions) {
  return covers_(site) ? waived_.timing_at(site, instr, accesses, conditions)
                       : TimingModel::timing_at(site, instr, accesses, conditions);
}

void PenaltyWaiver::adjust_requests(SiteId site, const Accesses& accesses, L2Cache::Outcome& outcome) const {
  if (penalty_ == Penalty::BankConflicts || !covers_(site)) return;
  int64_t requests = 0;
  for (const Access& access : accesses) {
    if (access.start.space != Space::Gm) continue;
    requests += penalty_ == Penalty::SmallBursts ? divide_up(access.length.count * access.count, kL2LineBytes)
                                                 : aligned_requests(access);
  }
  outcome.requests = std::min(outcome.requests, requests);
  outcome.lines = std::min(outcome.lines, requests);
  outcome.misses = std::min(outcome.misses, requests);
  for (Bytes* bytes : {&outcome.fetched, &outcome.written}) {
    *bytes = std::min(*bytes, Bytes{requests * kL2LineBytes});
  }
  // No two of those requests share a line, so only misses delay them.
  outcome.own_turns = {};
  outcome.longest_delay = outcome.misses > 0 ? without_penalty_.gm.miss_latency : Cycles{};
  outcome.total_delay = outcome.longest_delay * outcome.misses;
}

}  // namespace aicsim
