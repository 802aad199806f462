#include "session/session.h"

#include <fmt/ranges.h>

#include "analysis/checks.h"
#include "analysis/results/nan_trail.h"
#include "analysis/summary/summarizer.h"
#include "runtime/host_thread.h"
#include "session/exceptions.h"
#include "toolchain/compile_options.h"
#include "toolchain/source/source_files.h"

namespace aicsim {

struct Session::State {
  State(Product its_product, const SessionOptions& options)
      : product(std::move(its_product)),
        listener(options.listener),
        device(product, sites, findings, options.device) {
    start_report();
    name_buffers_in_faults();
    device.attach(summarizer);
    if (listener != nullptr) host.on_stray_exit = [this](int status) { listener->on_stray_exit(status); };
    if (!options.check || options.device.is_timing_only()) return;
    checkers = make_checkers(check_context);
    for (const std::unique_ptr<Observer>& checker : checkers) device.attach(*checker);
    if (!options.nan_search_budget) return;
    device.attach(nan_trail.emplace(check_context, *options.nan_search_budget, [this](const Finding& clue) {
      if (listener != nullptr) listener->on_clue(clue);
    }));
  }

  void start_report() {
    report = {
        .product = {{product.name, product.soc, product.clock_mhz, product.calibrated, product.timing_note}}};
    first_launch = device.launches();
    host.reported_mistakes.clear();
    findings = {};
    if (listener == nullptr) return;
    findings.on_new(
        [this](const Finding& added) { listener->on_finding(added, &added - findings.all().data()); });
  }

  // Lets the messages of bounds faults use the names that the source gives its buffers.
  void name_buffers_in_faults() {
    const auto namer = [this](CoreId core) {
      return [this, core](Address address) { return check_context.holder_of(core, address).name; };
    };
    device.memory().global().set_namer(namer({}));
    for (size_t i = 0; i < check_context.topology.size(); ++i) {
      const auto core = static_cast<CoreId>(i);
      device.memory().core(core).buffers().set_namer(namer(core));
    }
  }

  [[nodiscard]] std::vector<SourceLine> user_lines(const CallStack& stack) const {
    for (const Module& module : host.modules) {
      if (module.placement.code.contains(stack.front()))
        return module.symbolizer->user_lines(stack, module.placement);
    }
    return {};
  }

  void add_launch(LaunchSummary launch) {
    // A kernel's C++ code runs ahead of the simulation of the instructions that it issues. So after a fault,
    // the counts of scalar operations may include some that a chip would never have reached.
    if (const HostThread* thread = HostThread::current; thread != nullptr && launch.finished)
      launch.scalar_ops = thread->module.scalar_counters.profile(*thread->module.symbolizer);
    if (listener != nullptr) return listener->on_launch(launch);
    report.launches.push_back(launch);
  }

  // Runs the action, and turns an exception into a finding. Returns true if nothing was thrown.
  bool attempt(const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (...) {
      findings.add(current_finding_of_user_code());
      return false;
    }
  }

  Product product;
  SessionListener* listener;
  std::filesystem::path program;
  Report report;
  int first_launch = 0;  // The device's number for the first launch of `report`.
  SiteTable sites{[this](const CallStack& stack) { return user_lines(stack); }};
  Findings findings;
  Device device;
  Summarizer summarizer{product, sites, [this](LaunchSummary launch) { add_launch(std::move(launch)); }};
  CheckContext check_context{product, device.data_path(), sites, findings};
  std::vector<std::unique_ptr<Observer>> checkers;
  std::optional<NanTrail> nan_trail;
  HostRuntime host{device};
};

Session::Session(Product product, const SessionOptions& options)
    : state_(std::make_shared<State>(std::move(product), options)) {
  state_->host.owner = state_;
  state_->program = options.program;
}

Session::~Session() {
  // The caller's observers and listener may be gone already, and nobody is left to read a finding.
  state_->device.detach_all();
  state_->findings.on_new({});
  for (Module& module : state_->host.modules) {
    const HostThread thread(module);
    state_->attempt([&] { run_host_code([&] { return module.run_exit_handlers(), 0; }); });
    module.stop();
  }
}

Module& Session::add_module(const BuiltPlugin& plugin) {
  for (const auto& [file, text] : plugin.texts) state_->check_context.source.provide(file, text);
  Module& module = state_->host.modules.emplace_back(state_->host);
  if (!state_->program.empty()) module.own_file = std::filesystem::weakly_canonical(state_->program);
  module.auto_sync = plugin.auto_sync;
  module.vf_fusion = plugin.vf_fusion;
  module.kernel_kind = plugin.kernel_kind;
  return module;
}

Module& Session::load(const BuiltPlugin& plugin) {
  Module& module = add_module(plugin);
  try {
    module.load(plugin.file, plugin.user_files);
  } catch (const Fault&) {
    module.stop();
    throw;
  }
  return module;
}

Kernel Session::load_kernel(BuildRequest request, const std::string& name) {
  request.architecture = state_->product.architecture;
  request.coupled_cores = !state_->product.cores.separated();
  request.entry_kernel = name;
  const BuiltPlugin plugin = build_plugin(request);
  for (Finding& warning : build_warnings(plugin)) state_->findings.add(std::move(warning));
  Module& module = load(plugin);
  return {&module, name, module.entry_parameter_sizes()};
}

void* Session::allocate(Bytes size, std::string name) {
  GlobalMemory& global = device().memory().global();
  const bool may_fit = size >= Bytes{} && size <= global.available();
  if (const auto start = may_fit ? global.allocate(size, name, {}) : std::nullopt)
    return global.pointer_to(*start);
  throw Fault(FindingKind::Capacity, "'{}' takes {} bytes, but the product's GM has only {} left", name,
              size.count, global.available().count);
}

bool Session::free(void* pointer) {
  return state_->attempt([&] {
    if (!device().free(pointer))
      throw Fault(FindingKind::InvalidArgument, "the host frees a pointer that starts no live allocation");
  });
}

bool Session::write(void* to, std::span<const std::byte> bytes) {
  return state_->attempt([&] {
    std::ranges::copy(
        bytes, device().host_view(to, Bytes{std::ssize(bytes)}, AccessKind::Write, "the host").begin());
  });
}

bool Session::read(const void* from, std::span<std::byte> bytes) {
  return state_->attempt([&] {
    std::ranges::copy(device().host_view(from, Bytes{std::ssize(bytes)}, AccessKind::Read, "the host"),
                      bytes.begin());
  });
}

bool Session::launch(const Kernel& kernel, int64_t blocks, const std::vector<LaunchArgument>& arguments) {
  std::vector<const void*> values;
  std::vector<size_t> sizes;
  for (const LaunchArgument& argument : arguments) {
    values.push_back(argument.bytes.data());
    sizes.push_back(argument.bytes.size());
  }
  return state_->attempt([&] {
    if (&kernel.module->host != &state_->host)
      throw Fault(FindingKind::BadInput, "{} was loaded by another session", kernel.name);
    if (sizes != kernel.parameter_sizes) {
      throw Fault(FindingKind::BadInput, "the parameters of {} have [{}] bytes, but the arguments have [{}]",
                  kernel.name, fmt::join(kernel.parameter_sizes, ", "), fmt::join(sizes, ", "));
    }
    kernel.module->launch_entry(blocks, values);
  });
}

std::optional<int> Session::run_main(Module& module, std::vector<std::string> arguments) {
  std::optional<int> status;
  state_->attempt([&] { status = module.run_main(std::move(arguments)); });
  module.stop();
  return state_->report.program_exit = status;
}

Report Session::take_report() {
  Report report = std::move(state_->report);
  report.findings = state_->findings.all();
  for (Finding& finding : report.findings) {
    // A finding about a launch of an earlier report has no launch to point at in this one.
    if (finding.launch < state_->first_launch) finding.launch.reset();
    if (finding.launch) *finding.launch -= state_->first_launch;
  }
  state_->start_report();
  return report;
}

Device& Session::device() { return state_->device; }
std::span<const std::unique_ptr<Observer>> Session::checkers() const { return state_->checkers; }
std::deque<Module>& Session::modules() { return state_->host.modules; }

std::vector<Finding> build_warnings(const BuiltPlugin& plugin) {
  std::vector<Finding> warnings;
  if (!plugin.dropped_options.empty()) {
    warnings.push_back({.severity = Severity::Warning,
                        .kind = FindingKind::Unsupported,
                        .message = dropped_options_message(plugin.dropped_options)});
  }
  std::ranges::copy(plugin.warnings, std::back_inserter(warnings));
  std::ranges::copy(lines_lost_to_comments(plugin.texts), std::back_inserter(warnings));
  return warnings;
}

}  // namespace aicsim
