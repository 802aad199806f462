// The scalar unit's own loads and stores: GetValue and SetValue, references to elements, raw pointers,
// and the arguments and tiling data that a kernel starts with.
#include <algorithm>
#include <functional>

#include "machine/core/core.h"

namespace aicsim {
namespace {

constexpr int64_t kWordBytes = 8;  // the most that one scalar load or store moves

// Tells from an access's ordering who uses its value. GetValue and SetValue ask for AutoSync, the waits that
// the vendor's compiler adds. Scalar code inside other Ascend C calls mostly asks for None or Always.
ScalarUser user_of(ScalarOrdering ordering) {
  if (ordering == ScalarOrdering::Prelude) return ScalarUser::None;
  return ordering == ScalarOrdering::AutoSync ? ScalarUser::Kernel : ScalarUser::Library;
}

}  // namespace

inline Cycles Core::time_of_access(const Access& access) const {
  const ScalarFigures& scalar = chip_.product.scalar;
  const Cycles load = access.start.space == Space::Gm ? scalar.cache_hit : scalar.access;
  return (access.kind == AccessKind::Write ? scalar.store : load) *
         divide_up(access.length.count, kWordBytes);
}

void Core::access(const Access& access, ScalarOrdering ordering, std::span<const std::byte> stored,
                  SiteId site) {
  const bool in_ub = access.start.space == Space::Ub;
  const bool may_start_run = ordering == ScalarOrdering::AutoSync && in_ub;
  may_start_run ? wait_for_empty_buffer() : synchronise();
  check_scalar_bounds(access, "scalar code", site);
  spend(std::exchange(own_code_, {}) + time_of_access(access), site);

  const bool is_hardware_order = ordering == ScalarOrdering::Always || ordering == ScalarOrdering::Relay;
  const bool is_ordered = is_hardware_order || (ordering != ScalarOrdering::None && orders_scalar_accesses_);
  if (is_ordered && !pipes_.are_empty())
    wait_for_conflicts(access, is_hardware_order ? StallCause::Dependency : StallCause::AutoSync, site);
  if (is_ordered && !is_hardware_order && in_ub) {
    note_ub_access(access);
    latest_ub_access_.site = site;
  }
  reach_memory(access, ordering, site);
  chip_.event_bus.announce<&Observer::on_scalar_access>(
      {scalar_ref(site), access, is_ordered, stored, user_of(ordering)});

  if (!may_start_run || !pipes_.are_empty()) return;
  const auto accepts = [&](const Access& run) {
    return memory_.is_ready_for(run) && chip_.data.computes(id(), run) &&
           chip_.event_bus.accepts_run({scalar_ref(site), run, orders_scalar_accesses_});
  };
  scalar_runs_.follow(access, site, accepts, std::bind_front(&Core::finish_run, this));
}

[[gnu::noinline]] void Core::finish_run(SiteId site, const Access& accesses, int64_t count, Cycles own_code) {
  spend(own_code + time_of_access(accesses) * count, site);
  if (orders_scalar_accesses_) note_ub_access(accesses);
  chip_.event_bus.announce<&Observer::on_scalar_run>({scalar_ref(site), accesses, orders_scalar_accesses_});
}

void Core::close_runs() {
  if (scalar_runs_.may_be_open()) scalar_runs_.close_all(std::bind_front(&Core::finish_run, this));
}

void Core::refer(Address address, Bytes size, SiteId site) {
  wait_for_empty_buffer();
  check_scalar_bounds({AccessKind::Read, address, size}, "scalar code", site);
  references_.push_back(address);
}

void Core::raw_access(const Access& access, SiteId site) {
  // An access through a reference from `tensor(i)` arrives here too, and counts as GetValue or SetValue.
  const auto reference = std::ranges::find_if(references_, [&](const Address& each) {
    return each.space == access.start.space && each.offset == access.start.offset;
  });
  if (reference != references_.end()) {
    const Access element{access.kind, *reference, access.length};
    if (!continues_run(element, ScalarOrdering::AutoSync, site))
      this->access(element, ScalarOrdering::AutoSync, {}, site);
    return;
  }
  synchronise();
  check_scalar_bounds(access, "a raw pointer", site);
  spend(std::exchange(own_code_, {}) + time_of_access(access), site);
  reach_memory(access, ScalarOrdering::None, site);
  chip_.event_bus.announce<&Observer::on_scalar_access>({scalar_ref(site), access});
}

void Core::wait_for_vector_pipe(const Access& access, SiteId site) {
  catch_up();
  check_scalar_bounds({access.kind, {.space = Space::Ub, .offset = access.start.offset}, access.length},
                      "scalar code", site);
  if (const std::optional<InstrRef> newest = pipes_.newest(Pipe::Vector)) {
    wait({Until::InstrEnded, *newest});
    stall_until(chip_.now(), StallCause::Dependency, scalar_ref(site), *newest);
  }
  chip_.data.flush();
  if (access.kind == AccessKind::Read) require_computed(access);
}

// The arguments come through the data cache, once for each core. Their first line is part of the core's
// start.
void Core::load_arguments(Bytes size) {
  const ScalarFigures& scalar = chip_.product.scalar;
  pipes_.place_tiling_behind(size);
  const int64_t lines = divide_up(size.count, scalar.cache_line.count);
  if (!std::exchange(has_arguments_, true) && lines > 1)
    charge(scalar.cache_miss * (lines - 1), SiteId::Unknown);
}

// MTE2 copies the data to UB, and the scalar unit then moves it to the stack a word at a time.
void Core::load_tiling(const Access& access, SiteId site) {
  issue(Instr(TilingLoad{access.start, access.length}), site);
  const InstrRef load{id(), Pipe::Mte2, site, sequence_};
  wait({Until::InstrEnded, load});
  stall_until(chip_.now() + chip_.product.sync.flag_latency, StallCause::Dependency, scalar_ref(site), load);
  const ScalarFigures& scalar = chip_.product.scalar;
  spend((scalar.access + scalar.store) * divide_up(access.length.count, kWordBytes), site);

  memory_.check_bounds(access,
                       TilingLoad::mnemonic());  // This fills the pages. Any finding was reported at issue.
  chip_.data.before_scalar_access(id(), access);
  chip_.event_bus.announce<&Observer::on_scalar_access>({scalar_ref(site), access});
}

std::byte* Core::escaping_pointer(Address address) {
  wait_for_empty_buffer();
  if (address.space != Space::Gm) {
    // On-chip memory is filled with junk when it is first used. aicsim does not see writes through the
    // returned pointer, so the whole memory is filled now, before the junk could overwrite them.
    const Access whole{.start = {address.space}, .length = chip_.product.memory.size[at_home(address.space)]};
    if (!memory_.is_ready_for(whole)) memory_.check_bounds(whole, "a pointer");
  }
  chip_.data.flush();
  return memory_.pointer_to(address);
}

void Core::flush_data_cache(std::optional<Address> address, SiteId site) {
  charge_call(chip_.product.scalar.call, site);
  catch_up();
  address ? data_cache_.drop(*address) : data_cache_.drop_all();
  chip_.event_bus.announce<&Observer::on_cache_flush>({scalar_ref(site), address});
}

inline void Core::check_scalar_bounds(const Access& access, std::string_view actor, SiteId site) {
  if (!memory_.is_ready_for(access)) check_bounds(access, actor, scalar_ref(site), Touch::Now);
}

// Pays for any miss in the data cache. The scalar unit's clock may be ahead of the rest of the machine, so
// this also waits until every instruction that ends by that time has taken effect on the bytes.
inline void Core::reach_memory(const Access& access, ScalarOrdering ordering, SiteId site) {
  const bool in_gm = access.start.space == Space::Gm;
  if (const int64_t misses = in_gm ? data_cache_.fetch(access) : 0; misses > 0) {
    catch_up();  // what L2 holds depends on the time
    spend(chip_.product.scalar.cache_miss * misses + chip_.gm.scalar_miss_latency(id(), access, clock_),
          site);
  }
  if (in_gm || !pipes_.are_empty()) catch_up();
  if (ordering == ScalarOrdering::Relay) {
    chip_.data.before_relay(id(), access);
  } else {
    chip_.data.before_scalar_access(id(), access);
  }
  chip_.spin_watch.on_access(id(), access, site, clock_);
}

// Stalls the scalar unit until the instructions that may conflict with its access have ended.
void Core::wait_for_conflicts(const Access& access, StallCause cause, SiteId site) {
  catch_up();
  for (const Pipe pipe : {Pipe::Vector, Pipe::Mte2, Pipe::Mte3}) {
    const std::optional<InstrRef> conflict = pipes_.newest_conflict(pipe, access);
    if (!conflict) continue;
    wait({Until::InstrEnded, *conflict});
    stall_until(chip_.now() + chip_.product.sync.flag_latency, cause, scalar_ref(site), *conflict);
  }
}

inline void Core::note_ub_access(const Access& access) {
  if (!ub_accesses_) ub_accesses_ = {access.kind, access.start};
  Access& range = *ub_accesses_;
  const int64_t end = std::max(range.end(), access.end());
  range.start.offset = std::min(range.start.offset, access.start.offset);
  range.length = {end - range.start.offset};
  if (range.kind != AccessKind::Write) range.kind = access.kind;
  latest_ub_access_.sequence = sequence_ + 1;
}

}  // namespace aicsim
