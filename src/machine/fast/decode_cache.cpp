#include "machine/fast/decode_cache.h"

#include <bit>

#include "diag/scramble.h"

namespace aicsim {
namespace {

template <class... Parts>
uint64_t key_from(Parts... parts) {
  uint64_t key = 0;
  ((key = std::rotl(key, 13) + static_cast<uint64_t>(parts)), ...);
  return key;
}

int64_t on_chip(const Address& address) { return address.space == Space::Gm ? 0 : address.offset; }
int64_t on_chip(const VectorOrScalar& source) {
  const auto* vector = std::get_if<VectorOperand>(&source);
  return vector != nullptr ? vector->address.offset : 0;
}

// Each key is made of what most often tells apart the instructions that one call issues, and leaves out the
// address in GM. A kind of instruction that has no key here is decoded afresh at every issue.
uint64_t key_of(const Barrier& barrier) { return key_from(barrier.pipe()); }
uint64_t key_of(const Transfer& copy) {
  return key_from(copy.burst.count, copy.dst.space, on_chip(copy.dst), on_chip(copy.src));
}
uint64_t key_of(const NdToNz& copy) { return key_from(copy.rows.count, copy.dst.offset, on_chip(copy.src)); }
uint64_t key_of(const LoadFractals& load) {
  return key_from(load.dst.space, load.dst.offset, on_chip(load.src));
}
uint64_t key_of(const CubeMultiply& instr) {
  return key_from(instr.seed, instr.unit_flag, instr.c.offset, instr.a.offset, instr.b.offset);
}
uint64_t key_of(const Lanewise& instr) {
  return key_from(instr.op, instr.lanes.repeats, instr.dst.address.offset, instr.src[0].address.offset,
                  instr.src[1].address.offset);
}
uint64_t key_of(const ReduceLanes& reduce) {
  return key_from(reduce.lanes.repeats, reduce.dst.offset, reduce.src.address.offset);
}
uint64_t key_of(const SpreadToBlocks& spread) {
  return key_from(spread.dst.address.offset, spread.src.offset);
}
uint64_t key_of(const CompareLanes& compare) { return key_from(compare.dst.offset, on_chip(compare.left)); }
uint64_t key_of(const SelectLanes& select) {
  return key_from(select.dst.address.offset, select.selector.offset, on_chip(select.if_set));
}

// How far `instr` lies from `known` in GM, if the two differ in nothing else.
template <class T>
std::optional<uint64_t> gm_shift_between(const T& known, const T& instr) {
  const Address* from = gm_side_of(known);
  const Address* to = gm_side_of(instr);
  if (from == nullptr || to == nullptr) return known == instr ? std::optional<uint64_t>(0) : std::nullopt;
  T moved = known;
  gm_side_of(moved)->offset = to->offset;
  if (!(moved == instr)) return std::nullopt;
  return static_cast<uint64_t>(to->offset) - static_cast<uint64_t>(from->offset);
}

// A scalar operand often changes at every issue, as a row's scale does, but never changes the timing.
// Timing such an instruction afresh makes the `rms-norm` row with --no-check take 1.08 times as long.
bool differ_only_in_data(const Lanewise& known, Lanewise instr) {
  instr.scalar = known.scalar;
  return known == instr;
}
bool differ_only_in_data(const auto& /*known*/, const auto& /*instr*/) { return false; }

}  // namespace

DecodeCache::DecodeCache(TimingModel& timing_model, Bytes gm_granule) : timing_model_(timing_model) {
  const auto granule = static_cast<uint64_t>(gm_granule.count);
  gm_phase_mask_ = std::has_single_bit(granule) ? granule - 1 : UINT64_MAX;
}

template <class T>
DecodeCache::Handle DecodeCache::decode(const T& instr, SiteId site) {
  if constexpr (std::is_same_v<T, SetFlag> || std::is_same_v<T, WaitFlag>) {
    Entry*& entry = (std::is_same_v<T, SetFlag> ? sets_ : waits_)[instr.flag];
    if (entry == nullptr) ++(entry = &add_entry(instr, site))->users;
    return {*entry, 0};
  } else if constexpr (requires { key_of(instr); }) {
    Entry*& slot = table_[scramble(key_from(site, key_of(instr))) % table_.size()];
    const T* known = slot != nullptr && slot->site == site ? std::get_if<T>(&slot->decoded->instr) : nullptr;
    if (known != nullptr) {
      if (const std::optional<uint64_t> shift = gm_shift_between(*known, instr)) return {*slot, *shift};
    }
    Entry& entry = add_entry(instr, site);
    if (known != nullptr && differ_only_in_data(*known, instr)) {
      entry.timed_for = slot->timed_for;
      entry.timing = slot->timing;
    }
    if (slot != nullptr) release(*slot);
    slot = &entry;
    ++slot->users;
    return {*slot, 0};
  } else {
    return {add_entry(instr, site), 0};
  }
}

template DecodeCache::Handle DecodeCache::decode(const SetFlag&, SiteId);
template DecodeCache::Handle DecodeCache::decode(const WaitFlag&, SiteId);
template DecodeCache::Handle DecodeCache::decode(const Transfer&, SiteId);
template DecodeCache::Handle DecodeCache::decode(const Lanewise&, SiteId);

DecodeCache::Handle DecodeCache::decode(const Instr& instr, SiteId site) {
  return std::visit([&](const auto& each) { return decode(each, site); }, instr);
}

template <class T>
[[gnu::noinline]] DecodeCache::Entry& DecodeCache::add_entry(const T& instr, SiteId site) {
  if (free_entries_.empty()) free_entries_.push_back(&entries_.emplace_back());
  Entry& entry = *free_entries_.back();
  free_entries_.pop_back();
  entry.site = site;
  entry.timed_for.reset();
  entry.decoded.emplace(instr);
  entry.relocated.reset();
  return entry;
}

Timing DecodeCache::timing_of(const Handle& handle, TimingConditions conditions) {
  Entry& entry = *handle.entry_;
  const TimingKey key{handle.gm_shift_ & gm_phase_mask_, conditions};
  if (entry.timed_for != key) [[unlikely]] {
    const Decoded& exact = handle.exact();
    entry.timing = timing_model_.timing_at(entry.site, exact.instr, exact.accesses, conditions);
    entry.timed_for = key;
  }
  return entry.timing;
}

[[gnu::noinline]] const Decoded& DecodeCache::Handle::relocated() const {
  const Decoded& shared = **this;
  Decoded& exact = entry_->relocated ? *entry_->relocated : entry_->relocated.emplace(shared);
  for (size_t i = 0; i < shared.accesses.size(); ++i)
    exact.accesses[i].start = relocate(shared.accesses[i]).start;
  std::visit(
      [&]<class T>(T& copy) {
        if (Address* in_gm = gm_side_of(copy)) *in_gm = shifted(*gm_side_of(std::get<T>(shared.instr)));
      },
      exact.instr);
  return exact;
}

}  // namespace aicsim
