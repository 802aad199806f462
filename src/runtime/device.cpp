#include "runtime/device.h"

#include <execinfo.h>

#include <cstring>
#include <map>

#include "machine/machine.h"
#include "runtime/kernel_thread.h"
#include "runtime/scoped_value.h"
#include "runtime/simt/block_threads.h"

namespace aicsim {

struct Device::State {
  const Product& product;
  SiteTable& sites;
  Findings& findings;
  DeviceOptions options;
  DeviceMemory memory{product, sites};
  std::unique_ptr<DataPath> data_path = make_data_path(options.data_path, memory, findings);
  Machine machine{product, memory, *data_path, sites, findings};
  KernelHost host{.product = product, .sites = sites, .global = memory.global()};
  std::map<CoreId, FiberStack> stacks;
  int launches = 0;
  bool is_rehearsing = false;
};

Device::Device(const Product& product, SiteTable& sites, Findings& findings, const DeviceOptions& options)
    : state_(new State{product, sites, findings, options}) {
  if (options.fresh_memory) memory().global().set_fresh_memory(*options.fresh_memory);
}

Device::~Device() = default;

const DeviceOptions& Device::options() const { return state_->options; }
const Product& Device::product() const { return state_->product; }
DeviceMemory& Device::memory() { return state_->memory; }
DataPath& Device::data_path() { return *state_->data_path; }
Findings& Device::findings() { return state_->findings; }
const SiteTable& Device::sites() const { return state_->sites; }
int Device::launches() const { return state_->launches; }

std::optional<StopPoint> Device::stop_point() const {
  const std::optional<CoreId> core = state_->host.latest_core;
  if (!core) return std::nullopt;
  return StopPoint{*core, sites().stack(state_->host.last_sites[index_of(*core)])};
}

InstrRef Device::kernel_access() {
  // An interrupt stops a kernel when that kernel next waits, but a loop on a static variable never does.
  if (state_->host.is_interrupted) abandon_kernel();
  if (BlockThreads* threads = state_->host.running_threads) threads->port().refuse();
  return state_->host.running->scalar_ref();
}

void Device::abandon_kernel() {
  if (state_->host.running_threads != nullptr) state_->host.running_threads->abandon();
  state_->host.running->abandon();
}

void Device::interrupt() { state_->host.is_interrupted = true; }
void Device::clear_interrupt() { state_->host.is_interrupted = false; }

void Device::attach(Observer& observer) { state_->machine.event_bus().attach(observer); }
void Device::detach(Observer& observer) { state_->machine.event_bus().detach(observer); }
void Device::add_hook(LaunchHook& hook) { state_->host.hooks.push_back(&hook); }

void Device::detach_all() {
  state_->machine.event_bus() = {};
  state_->host.hooks.clear();
}

void Device::announce(const HostAction& action) {
  state_->machine.event_bus().announce<&Observer::on_host_action>(action);
}

void Device::announce(const StaticAccess& access) {
  state_->machine.event_bus().announce<&Observer::on_static_access>(access);
}

void Device::add_user_code(AddressRange code) { state_->host.calls.add_user_code(code); }

SiteId Device::host_site() {
  // Host code may be reached through libraries that keep no frame pointers, so this uses the unwinder.
  std::array<void*, 32> frames{};
  backtrace(frames.data(), frames.size());
  return state_->host.calls.site_of(std::bit_cast<std::array<uintptr_t, frames.size()>>(frames));
}

Finding Device::at_host_line(Finding finding) {
  if (Place place = host_place(); !place.where.file.empty()) {
    finding.sites.insert(finding.sites.begin(), std::move(place));
  }
  return finding;
}

void Device::launch(const KernelLaunch& launch) {
  if (launch.blocks < 1 || launch.blocks > kMostBlocks) {
    throw Fault(
        at_host_line({.kind = FindingKind::InvalidArgument,
                      .message = fmt::format("{} is launched with {} blocks, outside the range of 1 to {}",
                                             launch.name, launch.blocks, kMostBlocks)}));
  }
  State& state = *state_;
  for (LaunchHook* hook : state.host.hooks) hook->before_launch(launch);
  const int index = state.launches++;
  state.findings.set_launch(index);
  struct BackToHost {
    State& state;
    ~BackToHost() {
      state.findings.set_launch(std::nullopt);
      state.host.latest_core.reset();
    }
  } const after_launch{state};
  try {
    const auto make_thread = [&](Core& core) {
      return std::make_unique<KernelThread>(state.host, core, state.stacks[core.id()], launch);
    };
    state.machine.run({{index, launch.name, launch.kind, launch.blocks, launch.auto_sync, launch.vf_fusion},
                       make_thread,
                       state.options.in_step,
                       launch.timing_model,
                       launch.code});
  } catch (Fault& fault) {
    fault.finding().launch = index;
    throw;
  }
  if (state.host.is_interrupted) throw interruption();  // The signal came while the last pipes drained.
}

void Device::launch_warm(const KernelLaunch& launch, const std::function<void()>& restore_inputs) {
  Findings rehearsed;
  const std::exception_ptr fault = rehearse(launch, restore_inputs, rehearsed);
  // What the rehearsal met, the launch will meet again, with the checkers there to explain it. The exception
  // is a timeout, after which no kernel runs.
  if (state_->host.is_interrupted) {
    for (const Finding& finding : rehearsed.all()) findings().add(finding);
  }
  this->launch(launch);
  if (fault) std::rethrow_exception(fault);
}

std::exception_ptr Device::rehearse(KernelLaunch launch, const std::function<void()>& restore_inputs,
                                    Findings& found) {
  State& state = *state_;
  const ScopedValue rehearsing(state.is_rehearsing, true);
  const ScopedValue no_observers(state.machine.event_bus(), {});
  const ScopedValue no_hooks(state.host.hooks, {});
  const ScopedValue own_findings(state.findings, {});
  const ScopedValue uncounted(state.launches, state.launches);
  launch.prints = false;
  std::exception_ptr fault;
  try {
    this->launch(launch);
  } catch (...) {
    fault = std::current_exception();
  }
  found = state.findings;
  memory().discard_contents();
  data_path().on_contents_discarded();
  restore_inputs();
  return fault;
}

Address Device::check_bounds(const void* pointer, Bytes size, AccessKind kind, std::string_view actor) {
  GlobalMemory& global = memory().global();
  const Access access{kind, global.address_of(pointer), size};
  try {
    std::optional<Finding> finding = global.check_bounds(access, actor);
    // A kernel may go on after an access out of bounds, but host code stops at the error.
    if (finding && finding->severity == Severity::Error) throw Fault(*std::move(finding));
    if (finding) findings().add(at_host_line(*std::move(finding)));
  } catch (const Fault& fault) {
    throw Fault(at_host_line(fault.finding()));
  }
  return access.start;
}

std::span<std::byte> Device::view(HostUse use, const void* pointer, Bytes size, std::string_view actor,
                                  std::optional<Address> copied_from) {
  if (size.count == 0) return {};
  const Address start =
      check_bounds(pointer, size, use == HostUse::Write ? AccessKind::Write : AccessKind::Read, actor);
  if (!state_->is_rehearsing)
    state_->machine.on_host_access({use, start, size, actor, [this] { return host_site(); }, copied_from});
  if (use == HostUse::Write) {
    data_path().on_host_write(start, size, copied_from);
  } else {
    data_path().on_host_read(start, size);
  }
  return {memory().global().pointer_to(start), static_cast<size_t>(size.count)};
}

void Device::copy_within(void* to, const void* from, Bytes size, std::string_view actor) {
  view(HostUse::Write, to, size, actor, check_bounds(from, size, AccessKind::Read, actor));
  std::memmove(to, from, size.count);
}

bool Device::free(const void* pointer) {
  GlobalMemory& global = memory().global();
  const Address start = global.address_of(pointer);
  const Allocation* allocation = global.find(start);
  if (allocation == nullptr || allocation->offset != start.offset) return false;
  state_->machine.on_freed({start, allocation->capacity});
  data_path().on_freed(start, allocation->capacity);
  return global.free(start);
}

void Device::raw_access(const volatile void* pointer, size_t size, AccessKind kind) {
  if (size == 0) return;
  if (BlockThreads* threads = state_->host.running_threads) {
    threads->port().fail(
        {.kind = FindingKind::Unsupported,
         .message = "a thread accesses memory in a function that is not compiled as SIMT code",
         .fix = "declare it __simt_callee__, or compile its source with --enable-simt"});
  }
  if (KernelThread* thread = state_->host.running) return thread->raw_access(pointer, size, kind);
  throw Fault(at_host_line(
      {.kind = FindingKind::OutOfBounds,
       .message = fmt::format("host code {} device memory through a pointer, which crashes on a card",
                              kind == AccessKind::Read ? "reads" : "writes"),
       .fix = "copy it with aclrtMemcpy"}));
}

}  // namespace aicsim
