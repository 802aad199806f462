#include "advice/ub_gaps.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr size_t kMostSamples = 1024;

void move_operands(const VectorWork& work, const UbGap& gap) {
  std::set<const VectorOperand*> operands(work.streams.reads.begin(), work.streams.reads.end());
  operands.insert(work.streams.write);
  for (const VectorOperand* operand : operands) {
    if (operand == nullptr || operand->address.offset < gap.at) continue;
    // The operand is part of the caller's own copy of the instruction.
    const_cast<VectorOperand*>(operand)->address.offset += gap.size.count;
  }
}

// Returns the first argument of each InitBuffer in a line of source.
std::vector<std::string> buffers_named_in(std::string_view line) {
  constexpr std::string_view kCall = "InitBuffer(";
  std::vector<std::string> names;
  for (size_t at = line.find(kCall); at != std::string_view::npos; at = line.find(kCall)) {
    line.remove_prefix(at + kCall.size());
    names.emplace_back(line.substr(0, line.find(',')));
  }
  return names;
}

}  // namespace

Timing GappedTiming::timing_at(SiteId site, const Instr& instr, const Accesses& accesses,
                               TimingConditions conditions) {
  Instr moved = instr;
  std::visit(
      [&]<class Kind>(Kind& each) {
        if constexpr (VectorInstruction<Kind>) move_operands(each.work(), gap_);
      },
      moved);
  return TimingModel::timing_at(site, moved, accesses, conditions);
}

void GapFinder::note(const Scheduled& scheduled, bool has_conflicts) {
  std::vector<int64_t> key{static_cast<int64_t>(scheduled.ref.site),
                           (scheduled.busy_until - scheduled.start).count};
  for (const Access& access : scheduled.accesses) key.push_back(access.start.offset);
  if (const auto known = samples_.find(key); known != samples_.end()) {
    ++known->second.count;
    return;
  }
  if (samples_.size() == kMostSamples) return;
  samples_.emplace(std::move(key), Sample{scheduled.ref.site, scheduled.instr, scheduled.accesses, 1});
  for (const Access& access : scheduled.accesses) {
    if (access.start.space != Space::Ub) continue;
    used_ = std::max(used_, access.end());
    if (has_conflicts) note_buffer(scheduled.ref, access.start);
  }
}

void GapFinder::note_buffer(const InstrRef& user, Address operand) {
  const BufferMap& buffers = context_.memory.buffers(user.core);
  const BufferMap::Buffer* buffer = buffers.find(operand.buffer);
  if (buffer == nullptr) return;
  // One call makes all of a queue's buffers, so a gap can go only before the first.
  int64_t at = buffer->start.offset;
  for (const BufferMap::Buffer& other : buffers.all()) {
    if (!other.live || other.start.space != Space::Ub) continue;
    if (other.site == buffer->site) at = std::min(at, other.start.offset);
    used_ = std::max(used_, other.start.offset + other.size.count);
  }
  const auto [entry, is_new] = buffers_[context_.sites.line(user.site)].try_emplace(at);
  if (is_new) entry->second = describe(user.core, operand);
}

// Returns text such as "'sums' (UB+0x4000, from k.asc:20)".
std::string GapFinder::describe(CoreId core, Address operand) {
  CheckContext::Holder holder = context_.holder_of(core, operand);
  const BufferMap& buffers = context_.memory.buffers(core);
  const SiteId site = buffers.find(operand.buffer)->site;
  std::vector<SiteId> calls;  // on the buffer's line, in the order in which they ran
  Address first = operand;
  for (const BufferMap::Buffer& each : buffers.all()) {
    if (context_.sites.line(each.site) != holder.declared.where || std::ranges::count(calls, each.site) > 0)
      continue;
    calls.push_back(each.site);
    if (each.site == site) first = each.start;
  }
  if (holder.name.empty()) {
    // A line with several calls of InitBuffer makes them from left to right.
    const std::vector<std::string> names = buffers_named_in(context_.source.at(holder.declared.where));
    if (names.size() == calls.size()) holder.name = names.at(std::ranges::find(calls, site) - calls.begin());
  }
  return fmt::format("{} ({}, from {})", holder.name.empty() ? "a buffer" : fmt::format("'{}'", holder.name),
                     to_string(first), to_string(holder.declared.where));
}

Cycles GapFinder::occupancy_with(const UbGap& gap) const {
  GappedTiming timing(context_.product, gap);
  Cycles sum;
  for (const auto& [key, sample] : samples_)
    sum += timing.timing_at(sample.site, sample.instr, sample.accesses, {}).occupancy * sample.count;
  return sum;
}

std::optional<GapFinder::Found> GapFinder::best_for(const SourceLine& line) const {
  const auto operands = buffers_.find(line);
  if (operands == buffers_.end()) return std::nullopt;
  const Cycles without = occupancy_with({});
  Found best;
  // A gap before the lowest operand would move them all alike.
  for (auto buffer = std::next(operands->second.begin()); buffer != operands->second.end(); ++buffer) {
    for (const Bytes size : kSizes) {
      if (Bytes{used_} + size > context_.product.memory.size[Space::Ub]) break;
      const UbGap gap{buffer->first, size, buffer->second};
      if (const Cycles gain = without - occupancy_with(gap); gain > best.gain) best = {gap, gain};
    }
  }
  return best.gain.count > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace aicsim
