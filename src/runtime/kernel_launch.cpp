// The simulator's side of kernel<<<blocks, l2, stream>>>(arguments). The toolchain rewrites that into a
// Launch object, which holds the configuration while it lives, and an ordinary call that ends in
// launch_kernel.
#include "aicsim/core/launch.h"
#include "aicsim/core/launch_by_name.h"
#include "ascendc/core/core_context.h"
#include "runtime/host_thread.h"
#include "runtime/scoped_value.h"

namespace aicsim::api {
namespace {

[[noreturn]] void refuse_launch(std::string message, SiteId site) {
  throw Fault(Finding{.kind = FindingKind::InvalidArgument,
                      .message = std::move(message),
                      .sites = {place_at(this_host().device.sites(), site)}});
}

// A rehearsal also leaves traces outside the device: in the kernel's static variables, and in what the
// runtime has counted and reported.
void launch_warm(Module& module, const KernelLaunch& launch, const std::function<void()>& restore_inputs) {
  const std::span statics(reinterpret_cast<std::byte*>(module.variables.begin),
                          module.variables.end - module.variables.begin);
  const std::vector<std::byte> saved(statics.begin(), statics.end());
  const std::set<const void*> mistakes = module.host.reported_mistakes;
  module.host.device.launch_warm(launch, [&] {
    std::ranges::copy(saved, statics.begin());
    module.host.reported_mistakes = mistakes;
    module.scalar_counters.clear();
    restore_inputs();
  });
}

void run_on_device(HostThread& thread, const KernelCall& call, const LaunchConfiguration& configuration) {
  Module& module = thread.module;
  if (thread.uses_streams) {
    module.host.acl.enqueue(
        configuration.stream,
        {.kind = configuration.is_batch_mode ? HostAction::Kind::BatchModeLaunch : HostAction::Kind::Launch,
         .actor = call.name,
         .site = [&] { return configuration.site; }});
  }
  const auto own_kind = static_cast<KernelKind>(call.kind);
  const KernelKind kind = call.kind_is_guessed ? module.kernel_kind.value_or(own_kind) : own_kind;
  if (kind != KernelKind::Vector && call.on_cube_core == nullptr) {
    throw Fault(FindingKind::BadInput,
                "{} runs on cube cores, but compiled for them it is missing or has other parameters",
                call.name);
  }
  BlockLocals locals(module.thread_storage);
  const WatchedRange statics(module.statics);
  const ScopedValue watching(thread.watched, &statics);
  const ScopedValue counting(__aicsim_runs_cores, true);
  module.scalar_counters.clear();
  const auto body = [&](CoreKind core) {
    locals.begin_block();
    (core == CoreKind::Cube ? call.on_cube_core : call.on_vector_core)(call.closure);
  };
  KernelLaunch launch{.name = call.name,
                      .kind = kind,
                      .blocks = configuration.blocks,
                      .auto_sync = module.auto_sync,
                      .body = body,
                      .block_locals = &locals,
                      .tables = &module.tables,
                      .code = reinterpret_cast<const void*>(call.on_vector_core),
                      .vf_fusion = module.vf_fusion,
                      .simt = configuration.simt};
  launch.simt.site = configuration.site;
  if (thread.restore_inputs) return launch_warm(module, launch, thread.restore_inputs);
  module.host.device.launch(launch);
}

}  // namespace

void Launch::begin(int64_t blocks, void* stream) {
  LaunchConfiguration configuration{blocks, stream};
  serve_host([&] {
    configuration.site = this_host().device.host_site();
    AclState& acl = this_host().acl;
    // A program that makes no ACL calls is not meant for a card, so it need not set a device.
    if (acl.is_set_up() && HostThread::current->uses_streams) acl.expect_device("the launch");
    if (acl.is_stream(stream)) return;
    refuse_launch("the launch names a stream that was never created, or has been destroyed",
                  configuration.site);
  });
  if (HostThread::current != nullptr) HostThread::current->configurations.push_back(configuration);
}

Launch::~Launch() {
  if (HostThread::current == nullptr) return;
  const LaunchConfiguration configuration = HostThread::current->configurations.back();
  HostThread::current->configurations.pop_back();
  if (configuration.launched || std::uncaught_exceptions() > 0) return;
  serve_host([&] { refuse_launch("<<<>>> launches a function that is not __global__", configuration.site); });
}

BatchMode::BatchMode() {
  HostThread* const thread = HostThread::current;
  if (thread != nullptr && !thread->configurations.empty())
    thread->configurations.back().is_batch_mode = true;
}

void refuse_arguments_of(const char* kernel) {
  serve_host([&] {
    refuse_launch(fmt::format("the arguments do not match the parameters of the kernel {}", kernel),
                  this_host().device.host_site());
  });
}

bool add_cube_entry(const char* kernel, size_t closure_size, KernelCall::Entry entry) {
  module_holding(kernel).cube_entries[{kernel, closure_size}] = entry;
  return true;
}

KernelCall::Entry find_cube_entry(const char* kernel, size_t closure_size) {
  if (HostThread::current == nullptr) return nullptr;
  const auto& entries = module_holding(kernel).cube_entries;
  const auto found = entries.find({kernel, closure_size});
  return found != entries.end() ? found->second : nullptr;
}

void load_arguments(size_t bytes) { core().port.load_arguments({static_cast<int64_t>(bytes)}); }

bool load_tiling(const void* tiling, void* copy, size_t bytes) {
  return on_core() && core().port.load_tiling(tiling, {static_cast<std::byte*>(copy), bytes});
}

bool is_called_by_kernel() { return on_core(); }

void launch_kernel(const KernelCall& call) {
  Module* const library = Embedding::of_process != nullptr ? &module_holding(call.name) : nullptr;
  serve_host([&] {
    HostThread& thread = *HostThread::current;
    Device& device = thread.module.host.device;
    if (thread.configurations.empty() || std::exchange(thread.configurations.back().launched, true))
      refuse_launch(fmt::format("the kernel {} is called without <<<>>>", call.name), device.host_site());
    const LaunchConfiguration configuration = thread.configurations.back();
    try {
      if (library == nullptr) return run_on_device(thread, call, configuration);
      Embedding::of_process().run_launch(*library,
                                         [&] { run_on_device(*HostThread::current, call, configuration); });
    } catch (Fault& fault) {
      // A fault in a running kernel has `finding.launch` set, so any other is a refusal to launch. Report
      // that at the line of the <<<>>>. The call stack would give the kernel's definition instead, because
      // the toolchain turns the kernel's function into a stub that calls launch_kernel.
      Finding& finding = fault.finding();
      if (!finding.launch) {
        finding.sites.clear();
        const Place launch = place_at(device.sites(), configuration.site);
        if (!launch.where.file.empty()) finding.sites.push_back(launch);
      }
      throw;
    }
  });
}

}  // namespace aicsim::api
