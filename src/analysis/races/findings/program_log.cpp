#include "analysis/races/findings/program_log.h"

namespace aicsim {

// The buffers are kept, since they take 39 KB, and a small block would do little else than allocate them.
void ProgramLog::begin_block(CoreId core, int32_t block) {
  CoreLog& log = cores_[index_of(core)];
  log.block = block;
  log.sites.clear();
  log.recent.clear();
  log.last_issued = 0;
  log.flags = {};
  log.edges.clear();
  log.received.clear();
}

void ProgramLog::on_issued(const Issued& issued) {
  CoreLog& core = cores_[index_of(issued.ref.core)];
  const auto site = static_cast<size_t>(issued.ref.site);
  if (site >= core.sites.size()) core.sites.resize(site + 1);
  Passes& passes = core.sites[site];
  if (++passes.count == 1) passes.first = issued.ref.sequence;
  core.recent.push_back(issued.ref.site);
  core.last_issued = issued.ref.sequence;
  if (const auto* set = std::get_if<SetFlag>(&issued.instr)) core.flags[set->flag] = true;
  if (const auto* set = std::get_if<CrossCoreSet>(&issued.instr)) cross_core_ids_.set(set->flag.id);
}

void ProgramLog::on_ending(const Executed& executed, InstrRole role, const HappensBefore& order) {
  const InstrRef& ref = executed.ref;
  CoreLog& core = cores_[index_of(ref.core)];
  if (role == InstrRole::SignalWait) {
    core.received.push_back({order.rendezvous_of(executed).sets, ref});
  } else if (executed.signal) {
    core.edges.push_back({executed.signal->set.pipe, ref.pipe, executed.signal->set.sequence, ref.sequence});
  } else if (role == InstrRole::Barrier && !std::get<Barrier>(executed.instr).only) {
    core.edges.push_back({std::nullopt, Pipe::Scalar, ref.sequence, ref.sequence});
  }
}

void ProgramLog::on_store_seen(const InstrRef& store, const InstrRef& read) {
  cores_[index_of(read.core)].received.push_back(
      {std::make_shared<const std::vector<InstrRef>>(1, store), read, /*is_store=*/true});
}

// Edges are logged in the order in which their waits end, so one pass over them finds every chain of flags.
bool ProgramLog::is_flagged_before(const InstrRef& earlier, const InstrRef& later) const {
  PerPipe<uint64_t> reached;  // Each entry is the pipe's first instruction that is known to follow `earlier`.
  reached.fill(UINT64_MAX);
  reached[earlier.pipe] = earlier.sequence;
  for (const Edge& edge : cores_[index_of(earlier.core)].edges) {
    if (edge.set < (edge.from ? reached[*edge.from] : earlier.sequence)) continue;
    for (const Pipe pipe : kPipes) {
      if (pipe == edge.to || edge.to == Pipe::Scalar) reached[pipe] = std::min(reached[pipe], edge.wait);
    }
  }
  return later.sequence >= reached[later.pipe];
}

std::optional<ProgramLog::Handover> ProgramLog::handover_between(const AccessRecord& first,
                                                                 const AccessRecord& second) const {
  const CoreLog& receiver = cores_[index_of(second.by.core)];
  if (receiver.block != second.block) return std::nullopt;
  for (const Received& each : receiver.received) {
    if (each.wait.sequence >= second.by.sequence) continue;
    const auto sent = std::ranges::find(*each.sets, first.by.core, &InstrRef::core);
    if (sent != each.sets->end() && precedes_in_program(first.by, *sent))
      return Handover{*sent, each.wait, each.is_store};
  }
  return std::nullopt;
}

ProgramLog::Passes ProgramLog::passes(const AccessRecord& in_block, SiteId site) const {
  const CoreLog& core = cores_[index_of(in_block.by.core)];
  if (!knows(in_block)) return {};
  Passes line;
  for (size_t each = 0; each < core.sites.size(); ++each) {
    const Passes& part = core.sites[each];
    if (part.count == 0 || sites_.line(static_cast<SiteId>(each)) != sites_.line(site)) continue;
    line.first = line.count == 0 ? part.first : std::min(line.first, part.first);
    line.count += part.count;
  }
  return line;
}

ProgramLog::Passes ProgramLog::passes_of_call(const AccessRecord& in_block, SiteId site) const {
  const std::vector<Passes>& sites = cores_[index_of(in_block.by.core)].sites;
  const auto index = static_cast<size_t>(site);
  return knows(in_block) && index < sites.size() ? sites[index] : Passes{};
}

std::optional<uint64_t> ProgramLog::next_pass(const AccessRecord& in_block, SiteId site,
                                              uint64_t from) const {
  if (!knows(in_block)) return std::nullopt;
  const CoreLog& core = cores_[index_of(in_block.by.core)];
  const uint64_t oldest = core.last_issued + 1 - core.recent.size();
  for (uint64_t at = std::max(from, oldest); at <= core.last_issued; ++at) {
    const SiteId issuer = core.recent[at - oldest];
    if (issuer == site || sites_.line(issuer) == sites_.line(site)) return at;
  }
  return std::nullopt;
}

}  // namespace aicsim
