#include "machine/gm/gm_system.h"

namespace aicsim {
namespace {

double as_real(Cycles cycles) { return static_cast<double>(cycles.count); }
double as_real(Bytes bytes) { return static_cast<double>(bytes.count); }

}  // namespace

GmSystem::GmSystem(const Product& product, const TimingModel& timing_model, L2Cache& l2, Cycles epoch)
    : product_(product),
      timing_model_(timing_model),
      l2_(l2),
      epoch_(epoch),
      l2_link_(product.bytes_per_cycle(product.memory.l2_gigabytes_per_second),
               product.gm.drift * as_real(product.gm_read.latency)),
      hbm_link_(product.bytes_per_cycle(product.memory.gm_gigabytes_per_second),
                product.gm.drift * as_real(product.gm_read.latency + product.gm.miss_latency)),
      requests_sent_(Topology(product.cores).size()) {
  for (PerPipe<double>& pipes : requests_sent_) pipes.fill(-as_real(kNever));
}

int GmSystem::start_transfer(const InstrRef& transfer, const Accesses& accesses, Cycles now, Timing& timing) {
  const PipeId owner{transfer.core, transfer.pipe};
  const GmFigures& gm = product_.gm;
  const TransferFigures& path = owner.pipe == Pipe::Mte2 ? product_.gm_read : product_.gm_write;
  const int64_t window = path.requests_in_flight;

  L2Cache::Outcome outcome;
  const Cycles backlog = hbm_link_.backlog(now);
  bool is_atomic = false;
  for (const Access& access : accesses) {
    if (access.start.space != Space::Gm) continue;
    const auto end_with = [&](Cycles latency) {
      const Cycles unhindered = timing.occupancy + latency;
      const Cycles one_by_one = latency * L2Cache::aligned_requests(access);
      return epoch_ + now +
             (one_by_one <= unhindered * window ? unhindered : Cycles{one_by_one.count / window});
    };
    l2_.access(access,
               {owner.core, epoch_ + now, end_with(path.latency),
                end_with(path.latency + gm.miss_latency) + backlog},
               outcome);
    is_atomic = is_atomic || access.kind == AccessKind::Atomic;
  }
  if (is_atomic) timing.latency += gm.atomic_latency;
  const Bytes traffic = timing.gm_traffic * (is_atomic ? 2 : 1);  // an atomic reads as well as writes

  timing_model_.adjust_requests(transfer.site, accesses, outcome);

  if (outcome.requests > 0) {
    // A pipe may have `window` requests in flight, and each stays in flight for its latency. An idle pipe has
    // none in flight, so its first requests leave as fast as its port takes them.
    const auto requests = static_cast<double>(outcome.requests);
    const double latency = as_real(path.latency) + as_real(gm.miss_latency * outcome.misses) / requests;
    const double head_start = std::max(0.0, latency - as_real(timing.occupancy * window) / requests);
    double& sent = requests_sent_[index_of(owner.core)][owner.pipe];
    sent = std::max(sent, as_real(now) - head_start) + requests * latency / static_cast<double>(window);
    timing.occupancy = std::max(timing.occupancy, Cycles{static_cast<int64_t>(sent)} - now);
  }
  if (outcome.misses > 0) {
    timing.latency += gm.miss_latency;
  } else if (outcome.new_lines > 0) {
    timing.latency += backlog;  // a write waits for new lines of L2 behind the reads from HBM
  }
  // A line that another transfer is fetching from HBM may be among the last bytes in flight to arrive.
  const Cycles ready = std::max(outcome.ready - epoch_ - now, outcome.awaits_fill ? backlog : Cycles{});
  timing.latency = std::max(timing.latency, ready - timing.occupancy);
  return join_links(owner, outcome, traffic, now);
}

int GmSystem::join_links(PipeId owner, const L2Cache::Outcome& outcome, Bytes traffic, Cycles now) {
  const GmFigures& gm = product_.gm;
  int joined = 0;
  const auto join = [&](SharedLink& link, double bytes, int64_t shared) {
    if (bytes == 0 || link.bytes_per_cycle() == 0) return;
    bytes += static_cast<double>(shared) * gm.same_line_cycles * link.bytes_per_cycle();
    link.start(owner, bytes, now);
    ++joined;
  };
  const Bytes drained = l2_.write_back(outcome);
  missed_ += outcome.fetched + outcome.written + drained;
  join(l2_link_, as_real(traffic), outcome.shared_hits);
  join(hbm_link_,
       as_real(outcome.fetched) + as_real(outcome.refetched) * gm.straddle_refetch +
           as_real(outcome.written + drained) * gm.write_cost,
       outcome.shared_misses);
  return joined;
}

Cycles GmSystem::scalar_miss_latency(CoreId core, const Access& access, Cycles now) {
  // The scalar unit runs ahead of the pipes, so its request does not mark the L2 line as busy, and no
  // transfer waits for it.
  const Cycles time = epoch_ + now;
  L2Cache::Outcome outcome;
  l2_.access({AccessKind::Read, access.start, access.length}, {core, time, epoch_, epoch_}, outcome);
  return outcome.misses > 0 ? product_.gm.miss_latency : Cycles{};
}

}  // namespace aicsim
