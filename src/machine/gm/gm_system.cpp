#include "machine/gm/gm_system.h"

namespace aicsim {
namespace {

double as_real(int64_t count) { return static_cast<double>(count); }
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
  const Window window = window_of(owner.pipe, accesses, timing);

  L2Cache::Outcome outcome;
  const Cycles backlog = hbm_link_.backlog(now);
  bool is_atomic = false;
  for (const Access& access : accesses) {
    if (access.start.space != Space::Gm) continue;
    const Cycles miss = window.round_trip + gm.miss_latency;
    const double rounds = window.rounds(aligned_requests(access), aligned_lines(access));
    const Cycles all_missing =
        std::max(timing.occupancy + miss, Cycles{static_cast<int64_t>(as_real(miss) * rounds)});
    l2_.access(access, {owner.core, epoch_ + now, epoch_ + now + all_missing + backlog}, outcome);
    is_atomic = is_atomic || access.kind == AccessKind::Atomic;
  }
  if (is_atomic) timing.latency += gm.atomic_latency;
  const Bytes traffic = timing.gm_traffic * (is_atomic ? 2 : 1);  // an atomic reads as well as writes

  timing_model_.adjust_requests(transfer.site, accesses, outcome);

  if (outcome.requests > 0) send_requests(owner, window, outcome, now, timing);
  // A write waits for new lines of L2 behind the reads from HBM.
  if (outcome.misses == 0 && outcome.new_lines > 0) timing.latency += backlog;
  // A line that another transfer is fetching from HBM may be among the last bytes in flight to arrive.
  const Cycles ready = std::max(outcome.ready - epoch_ - now, outcome.awaits_fill ? backlog : Cycles{});
  timing.latency = std::max(timing.latency, ready - timing.occupancy);
  return join_links(owner, outcome, traffic, now);
}

double GmSystem::Window::rounds(int64_t its_requests, int64_t its_lines) const {
  return std::max(as_real(its_requests) / as_real(requests),
                  lines ? as_real(its_lines) / as_real(*lines) : 0);
}

GmSystem::Window GmSystem::window_of(Pipe pipe, const Accesses& accesses, const Timing& timing) const {
  if (pipe != Pipe::Mte2) {
    return {.requests = product_.gm_write.requests_in_flight,
            .round_trip = product_.gm_write.latency,
            .is_in_order = pipe == Pipe::Mte3 && product_.gm.stores_in_order};
  }
  const Space destination = accesses.back().start.space;  // GM for a load of tiling data, which names none
  const bool feeds_cube = destination != Space::Ub && destination != Space::Gm;
  Window window{
      .requests = feeds_cube ? product_.cube.read_requests_in_flight : product_.gm_read.requests_in_flight,
      .round_trip = std::max(Cycles{}, product_.gm_read.latency - product_.gm.read_setup)};
  if (timing.cuts_fractals) {
    const int64_t slot = std::min(as_requested(accesses.front()).length, kL2LineBytes);
    window.lines = product_.cube.nd_to_nz_lines_in_flight * kL2LineBytes / slot;
  }
  return window;
}

// Requests return in order, so each round of a full window takes as long as its slowest request.
void GmSystem::send_requests(PipeId owner, const Window& window, const L2Cache::Outcome& outcome, Cycles now,
                             Timing& timing) {
  const double rounds = window.rounds(outcome.requests, outcome.lines);
  const double longest = as_real(outcome.longest_delay);
  const double total = as_real(outcome.total_delay);
  const double delay = total < longest * rounds ? total / rounds : longest;  // of a round, on average
  const double round_trip = as_real(window.round_trip) + delay;
  // An idle pipe has no requests in flight, so its first ones leave as fast as its port takes them.
  const double head_start = std::max(0.0, round_trip - as_real(timing.occupancy) / rounds);
  double& sent = requests_sent_[index_of(owner.core)][owner.pipe];
  sent = std::max(sent, as_real(now) - head_start) + rounds * round_trip;
  timing.occupancy = std::max(timing.occupancy, Cycles{static_cast<int64_t>(sent)} - now);
  // In order, the turns at different lines follow one another. Those at the last line are in the latency.
  if (window.is_in_order)
    timing.occupancy = std::max(timing.occupancy, outcome.own_turns - outcome.longest_delay);
  timing.latency +=
      std::max(Cycles{static_cast<int64_t>(delay)}, outcome.misses > 0 ? product_.gm.miss_latency : Cycles{});

  // The wait for earlier transfers is paid once, as it leaves the later requests behind theirs. Unless
  // they leave in order, it keeps the pipe from its next transfer only as far as this one fills the window.
  if (outcome.queued.count == 0) return;
  const double share = window.is_in_order ? 1 : std::min(rounds, 1.0);
  const Cycles blocked{static_cast<int64_t>(as_real(outcome.queued) * share)};
  sent += as_real(blocked);
  timing.occupancy += blocked;
  timing.latency += outcome.queued - blocked;
}

int GmSystem::join_links(PipeId owner, const L2Cache::Outcome& outcome, Bytes traffic, Cycles now) {
  int joined = 0;
  const auto join = [&](SharedLink& link, double bytes) {
    if (bytes == 0 || link.bytes_per_cycle() == 0) return;
    link.start(owner, bytes, now);
    ++joined;
  };
  const Bytes written = outcome.written + l2_.write_back(outcome);
  missed_ += outcome.fetched + written;
  join(l2_link_, as_real(traffic));
  const GmFigures& gm = product_.gm;
  const double lost_cycles = static_cast<double>(outcome.shared_misses) * gm.same_line_cycles;
  join(hbm_link_, as_real(outcome.fetched) + as_real(outcome.refetched) * gm.straddle_refetch +
                      as_real(written) * gm.write_cost + lost_cycles * hbm_link_.bytes_per_cycle());
  return joined;
}

Cycles GmSystem::request_sector(CoreId core, const Access& sector, Cycles at, SectorTraffic& traffic) {
  const Cycles hit_ends =
      at + (sector.kind == AccessKind::Read ? product_.gm_read : product_.gm_write).latency;
  const Cycles miss_ends = hit_ends + product_.simt.miss_latency;
  const int64_t misses = traffic.outcome.misses;
  l2_.access(sector, {core, epoch_ + at, epoch_ + miss_ends}, traffic.outcome);
  traffic.bytes += sector.length;
  return traffic.outcome.misses > misses ? miss_ends : hit_ends;
}

// Blocks are timed one after another, although they run side by side. So the queue counts only the work that
// it has been given, and not the gaps in one block's use of it.
Cycles GmSystem::queue_atomics(int64_t sector, Cycles turn, Cycles now) {
  Cycles& done = atomics_done_[sector];
  return done = std::max(done, now) + turn;
}

Cycles GmSystem::scalar_miss_latency(CoreId core, const Access& access, Cycles now) {
  const Cycles start = epoch_ + now;
  const Cycles hit_ends = start + product_.scalar.cache_miss;
  L2Cache::Outcome outcome;
  l2_.access({AccessKind::Read, access.start, access.length},
             {core, start, hit_ends + product_.gm.miss_latency}, outcome);
  return std::max(outcome.queued + outcome.longest_delay, outcome.ready - hit_ends);
}

}  // namespace aicsim
