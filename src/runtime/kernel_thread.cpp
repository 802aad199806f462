#include "runtime/kernel_thread.h"

#include <cstring>
#include <utility>

#include "ascendc/core/kernel_end.h"
#include "ascendc/memory/static_arrays.h"
#include "runtime/block_locals.h"
#include "runtime/kernel_tables.h"

namespace aicsim {
namespace {

// A memcpy of a constant size compiles to one move, which is much quicker than a call.
[[gnu::always_inline]] inline void copy_element(std::byte* to, const std::byte* from, size_t size) {
  if (size == sizeof(uint32_t)) {
    std::memcpy(to, from, sizeof(uint32_t));
  } else if (size == sizeof(uint16_t)) {
    std::memcpy(to, from, sizeof(uint16_t));
  } else {
    std::memcpy(to, from, size);
  }
}

Access scalar_access(AccessKind kind, Address start, size_t size) {
  return {kind, start, Bytes{static_cast<int64_t>(size)}};
}

// Tells whether an access reads a tensor in UB, as opposed to a static array or a bare address.
bool reads_local_tensor(const Access& access, const BufferMap& buffers) {
  const ByteRange bytes{access.start.offset, access.end()};
  return access.kind == AccessKind::Read && access.start.space == Space::Ub &&
         !api::is_in_array(access.start) && buffers.meant_by(bytes, bytes) != BufferId::None;
}

}  // namespace

Fault interruption() { return Fault(FindingKind::Crash, "a signal ended the launch"); }

KernelThread::KernelThread(KernelHost& host, Core& core, const FiberStack& stack, const KernelLaunch& launch)
    : host_(host),
      core_(core),
      launch_(launch),
      stack_(stack),
      block_locals_(launch.block_locals),
      tables_(launch.tables),
      table_range_(tables_ != nullptr ? tables_->range() : AddressRange{}),
      context_(*this, host.product, launch.call_editor),
      meter_(host.product.scalar),
      function_(core, host.product.memory.size[Space::Ub]),
      is_mix_(role().kernel == KernelKind::Mix || role().kernel == KernelKind::MixOneVector),
      last_site_(host.last_sites[index_of(core.id())] = SiteId::Unknown),
      fiber_(stack, [this, &launch] { run(launch); }) {
  context_.prints = launch.prints;
}

void KernelThread::run(const KernelLaunch& launch) {
  std::exception_ptr thrown;
  try {
    return run_body(launch);
  } catch (Fault& fault) {
    thrown = std::make_exception_ptr(Fault(core_.at(last_site_, std::move(fault.finding()))));
  } catch (...) {
    thrown = std::current_exception();
  }
  // catch_up() lets the other cores run, so that a fault earlier in simulated time is found first. After an
  // interrupt it is skipped: the next core to resume would fail ahead of this core, and only the first core
  // to fail has its queued instructions run and checked.
  if (!host_.is_interrupted) core_.catch_up();
  std::rethrow_exception(thrown);
}

void KernelThread::run_body(const KernelLaunch& launch) {
  outermost_frame_ = __builtin_frame_address(0);
  if (setjmp(way_out_) != 0) throw interruption();
  launch.body(role().kind);
  api::end_kernel();
  if (const Cycles rest = meter_.take(); rest.count > 0) core_.charge(rest, last_site_);
}

bool KernelThread::resume() {
  if (host_.is_interrupted.load(std::memory_order_relaxed)) throw interruption();
  struct Switch {
    KernelHost& host;
    OperationMeter& meter;
    ~Switch() {
      meter.pause();
      host.running = nullptr;
      api::set_running_core(nullptr);
    }
  } const back_to_host{host_, meter_};
  meter_.resume();
  host_.running = this;
  host_.latest_core = core_.id();
  api::set_running_core(&context_);
  if (block_locals_ != nullptr) block_locals_->switch_to(core_.id());
  return fiber_.resume();
}

[[gnu::always_inline]] inline SiteId KernelThread::calling_site() {
  if (acting_for_) return *acting_for_;
  last_site_ = host_.calls.of_caller(outermost_frame_);
  if (poll_role_ != PollRole::None) [[unlikely]]
    host_.sites.set_poll_role(last_site_, poll_role_);
  return last_site_;
}

[[gnu::always_inline]] inline SiteId KernelThread::begin_step() {
  const Cycles own_code = meter_.take();
  if (!function_.is_open()) core_.charge_own_code(own_code);
  return calling_site();
}

SiteId KernelThread::site() { return calling_site(); }

template <class Action>
[[gnu::always_inline]] inline auto KernelThread::guarded(Action action) {
  try {
    return action();
  } catch (Fault& fault) {
    caught_ = std::move(fault.finding());
  }
  fail_as_caught();  // outside the handler, because the C++ runtime tracks handlers per thread, not per fiber
}

void KernelThread::fail_as_caught() { fail(std::move(caught_)); }

Address KernelThread::address_in_table(const volatile void* pointer) {
  return guarded([&] { return tables_->address_of(reinterpret_cast<uintptr_t>(pointer)); })
      .value_or(core_.memory().address_of(pointer));
}

void KernelThread::report(Finding finding) { core_.report(site(), std::move(finding)); }

void KernelThread::fail(Finding finding) {
  core_.catch_up();  // so that any fault that comes earlier in simulated time is found first
  for (LaunchHook* hook : host_.hooks) hook->on_kernel_fault();
  std::exception_ptr fault = std::make_exception_ptr(Fault(core_.at(site(), std::move(finding))));
  fiber_.give_up(std::move(fault));
}

template <class T>
[[gnu::always_inline]] inline void KernelThread::issue_here(const T& instr) {
  if (is_mix_ && !kind_has(role().kind, pipe_of(instr))) return;
  const SiteId site = begin_step();
  guarded([&] { core_.issue(instr, site); });
}

void KernelThread::issue(const Instr& instr) { issue_here(instr); }
void KernelThread::issue(const SetFlag& set) { issue_here(set); }
void KernelThread::issue(const WaitFlag& wait) { issue_here(wait); }
void KernelThread::issue(const Transfer& transfer) { issue_here(transfer); }
void KernelThread::issue(const Lanewise& instr) { issue_here(instr); }

uintptr_t KernelThread::open_vector_function(Recording& recording) {
  const SiteId site = begin_step();
  core_.close_runs();  // or a scalar loop's run might take the body's accesses in
  function_.open(recording, site);
  return reinterpret_cast<uintptr_t>(core_.memory().pointer_to({Space::Ub}));
}

void KernelThread::close_vector_function() {
  meter_.take();
  const std::optional<SiteId> caller = std::exchange(acting_for_, function_.site());
  issue_here(Instr(function_.close()));
  acting_for_ = caller;
}

bool KernelThread::joins_vector_function(const Access& access, SiteId site) {
  if (!function_.is_open() || access.start.space != Space::Ub) return false;
  guarded([&] { function_.before_scalar_access(access, site); });
  return true;
}

void KernelThread::send(const Send& send, std::any body) {
  guarded([&] { core_.send(send, std::move(body), begin_step()); });
}

Message KernelThread::receive(const Receive& receive) {
  return guarded([&] { return core_.receive(receive, begin_step()); });
}

void KernelThread::charge_call() { charge_call(host_.product.scalar.call); }
void KernelThread::charge_call(Cycles cycles) { core_.charge_call(cycles, begin_step()); }
void KernelThread::charge(Cycles cycles) { core_.charge(cycles, begin_step()); }
void KernelThread::begin_high_level_call() { core_.begin_high_level_call(begin_step()); }

Cycles KernelThread::now() {
  charge({});  // The kernel's own code so far takes its time first.
  return core_.catch_up();
}

bool KernelThread::load_tiling(const void* from, std::span<std::byte> into) {
  const Address start = address_of(from);
  if (!kind_has(role().kind, Space::Ub) || start.space != Space::Gm || host_.global.find(start) == nullptr)
    return false;
  guarded([&] { core_.load_tiling(scalar_access(AccessKind::Read, start, into.size()), begin_step()); });
  std::memcpy(into.data(), from, into.size());
  return true;
}

void KernelThread::load(Address from, std::span<std::byte> into, ScalarOrdering ordering) {
  const SiteId site = begin_step();
  if (core_.continues_run(scalar_access(AccessKind::Read, from, into.size()), ordering, site) ||
      prepare_load(from, into, ordering, site)) {
    copy_element(into.data(), core_.memory().pointer_to(from), into.size());
  }
}

void KernelThread::store(Address to, std::span<const std::byte> from, ScalarOrdering ordering) {
  const SiteId site = begin_step();
  if (core_.continues_run(scalar_access(AccessKind::Write, to, from.size()), ordering, site) ||
      prepare_store(to, from, ordering, site)) {
    copy_element(core_.memory().pointer_to(to), from.data(), from.size());
  }
}

[[gnu::noinline]] bool KernelThread::prepare_load(Address from, std::span<std::byte> into,
                                                  ScalarOrdering ordering, SiteId site) {
  if (is_mix_ && !kind_has(role().kind, from.space)) {
    std::memset(into.data(), 0, into.size());
    core_.report(
        site, {.severity = Severity::Warning,
               .kind = FindingKind::InvalidArgument,
               .message = "a cube core has no UB or vector results to read, so the value means nothing there",
               .fix = "put this code under `if ASCEND_IS_AIV`"});
    return false;
  }
  const Access access = scalar_access(AccessKind::Read, from, into.size());
  if (!joins_vector_function(access, site)) guarded([&] { core_.access(access, ordering, {}, site); });
  return true;
}

[[gnu::noinline]] bool KernelThread::prepare_store(Address to, std::span<const std::byte> from,
                                                   ScalarOrdering ordering, SiteId site) {
  if (is_mix_ && !kind_has(role().kind, to.space)) return false;
  const Access access = scalar_access(AccessKind::Write, to, from.size());
  if (!joins_vector_function(access, site)) guarded([&] { core_.access(access, ordering, from, site); });
  return true;
}

void KernelThread::raw_access(const volatile void* pointer, size_t size, AccessKind kind) {
  const SiteId site = begin_step();
  const Access access = scalar_access(kind, address_of(pointer), size);
  if (joins_vector_function(access, site)) return;
  if (!host_.product.features.syncs_pointer_loads || !reads_local_tensor(access, core_.memory().buffers())) {
    guarded([&] { core_.raw_access(access, site); });
  } else if (!core_.continues_run(access, ScalarOrdering::AutoSync, site)) {
    guarded([&] { core_.access(access, ScalarOrdering::AutoSync, {}, site); });
  }
}

void KernelThread::refer(Address address, Bytes size) {
  guarded([&] { core_.refer(address, size, site()); });
}

void KernelThread::flush_data_cache(const void* pointer) {
  core_.flush_data_cache(
      pointer != nullptr ? std::optional(core_.memory().address_of(pointer)) : std::nullopt, begin_step());
}

void* KernelThread::resolve_table(void* pointer) {
  const auto byte = reinterpret_cast<uintptr_t>(pointer);
  if (!table_range_.contains(byte) || !tables_->is_constant(byte)) return pointer;
  return host_.global.pointer_to(address_in_table(pointer));
}

std::byte* KernelThread::library_gm(LibraryGm area, Bytes size) {
  const std::optional<CoreId> owner = area == LibraryGm::PerCore ? std::optional(core_.id()) : std::nullopt;
  core_.synchronise();
  if (!host_.library_gm.contains(owner)) {
    const std::optional<Address> start = host_.global.allocate(size, "the system workspace", {});
    if (!start) fail({.kind = FindingKind::Capacity, .message = "GM has no room for the system workspace"});
    host_.library_gm.emplace(owner, *start);
  }
  return host_.global.pointer_to(host_.library_gm.at(owner));
}

void KernelThread::retire_buffers() {
  core_.synchronise();
  core_.memory().buffers().retire_all();
}

BufferId KernelThread::declare_buffer(Address start, Bytes size, std::string_view label) {
  BufferMap& buffers = core_.memory().buffers();
  const BufferId id = buffers.declare(start, size, label, site());
  if (std::optional<Finding> warning = buffers.check_fit(id)) report(*std::move(warning));
  return id;
}

}  // namespace aicsim
