#include "extension/process_device.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "ascendc/core/core_context.h"
#include "extension/launch_guard.h"
#include "io/files.h"
#include "io/log.h"
#include "io/whole_file.h"
#include "product/catalog.h"
#include "report/json/report_file.h"
#include "report/text/finding_text.h"
#include "report/text/text.h"
#include "runtime/host_thread.h"
#include "session/exceptions.h"
#include "toolchain/library.h"

namespace aicsim {
namespace {

[[gnu::constructor]] void embed_runtime() {
  Embedding::of_process = []() -> Embedding& { return ProcessDevice::instance(); };
  api::HostScope::adopt_thread = [] { ProcessDevice::instance().adopt_thread(); };
}

void print_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

[[noreturn]] void exit_with(Status status) {
  std::fflush(nullptr);
  _exit(static_cast<int>(status));
}

// Without a device, nothing can take a finding, and the calls that need one have no way to fail.
[[noreturn]] void give_up() {
  const std::vector<Finding> findings{current_finding()};
  print_to_stderr(findings_text(findings));
  exit_with(status_of(findings));
}

// A framework's tasks have no line in the user's C++, and the framework has its own calls to order streams.
void reword_for_framework(Finding& finding) {
  const auto lacks_line = [](const Place& place) { return place.where.file.empty() && place.core.empty(); };
  if (finding.kind != FindingKind::Race || std::erase_if(finding.sites, lacks_line) == 0) return;
  finding.fix = "wait for the earlier task first, as with a stream's wait_stream or synchronize";
}

void print_launches(const LaunchList& launches, int number) {
  for (const LaunchSummary& launch : launches) {
    print_to_stderr(fmt::format("aicsim: launch {}, {}: {}, {} cycles, {:.2f} us{}\n", number++,
                                launch.kernel, counted(launch.blocks, "block"), launch.cycles.count,
                                launch.task_us, launch.finished ? "" : ", cut short"));
  }
}

std::string news_json(const Report& report, const std::string& text) {
  Json news{{"launches", Json::array()}};
  for (const LaunchSummary& launch : report.launches) {
    news["launches"].push_back({{"kernel", launch.kernel},
                                {"blocks", launch.blocks},
                                {"cycles", launch.cycles.count},
                                {"task_us", launch.task_us}});
  }
  if (!report.findings.empty()) {
    news["report"] = json_of(report);
    news["text"] = text;
  }
  return json_line(news);
}

}  // namespace

ProcessDevice& ProcessDevice::instance() {
  static auto* const kDevice = new ProcessDevice;
  return *kDevice;
}

void ProcessDevice::open(const std::optional<std::string>& wanted_product) {
  if (session_) return;
  try {
    start_log(kLogLevels.at(kDefaultLogLevel));
    settings_ = ProcessSettings::from_environment();
    const std::string product =
        settings_.product.value_or(wanted_product.value_or(std::string(kDefaultProduct)));
    session_.emplace(load_product(product), SessionOptions{.check = settings_.check});
  } catch (...) {
    give_up();
  }
  host_module_ = &session_->add_module({});
  host_module_->host.acl.device_holds = 1;  // A framework sets the device before any extension runs.
  whole_ = session_->take_report();
  process_ = getpid();
  std::atexit(at_exit);
}

void ProcessDevice::adopt_thread() {
  if (HostThread::current != nullptr) return;
  const std::lock_guard lock(mutex_);
  open(std::nullopt);
  // The HostThread is never deleted, since the thread's last destructors may still free tensors.
  AclState& acl = (new HostThread(*host_module_))->module.host.acl;
  acl.bind_thread(acl.default_context);
}

Module& ProcessDevice::module_at(const void* address) {
  if (api::on_core()) return HostThread::current->module;  // The launch holds the mutex.
  Dl_info loaded{};
  dladdr(address, &loaded);
  const std::lock_guard lock(mutex_);
  Library& library = libraries_[loaded.dli_fbase];
  if (library.module == nullptr) library = load(loaded.dli_fname);
  return *library.module;
}

ProcessDevice::Library ProcessDevice::load(const std::string& path) {
  try {
    const BuiltLibrary built = read_library(path);
    open(built.product);
    Library library{&session_->add_module(built.plugin)};
    library.module->attach(path, built.unstripped, built.plugin.user_files);
    const Product& product = session_->device().product();
    if (!built.is_current) {
      library.refusal = {.kind = FindingKind::BadInput,
                         .message = path + ": another release of aicsim built this library",
                         .fix = "build it again"};
    } else if (built.architecture.npu_arch != product.architecture.npu_arch) {
      library.refusal = {
          .kind = FindingKind::BadInput,
          .message = fmt::format("{}: built for dav-{}, but the simulated device is the {}", path,
                                 built.architecture.npu_arch, product.name),
          .fix = fmt::format("run python -m aicsim with --product dav-{}", built.architecture.npu_arch)};
    }
    for (Finding& warning : build_warnings(built.plugin))
      session_->device().findings().add(std::move(warning));
    return library;
  } catch (...) {
    give_up();
  }
}

bool ProcessDevice::serve(const std::function<void()>& action) {
  adopt_thread();
  bool succeeded = true;
  std::unique_lock lock(mutex_);
  try {
    action();
  } catch (...) {
    session_->device().findings().add(current_finding_of_user_code());
    succeeded = false;
  }
  gather_news();
  bool (*const listener)(const char*) = listener_;
  if (listener == nullptr) print_news();
  if (news_.empty()) return succeeded;

  std::vector<News> offered = std::exchange(news_, {});
  lock.unlock();  // The listener may wait for a lock of its own, such as Python's.
  std::erase_if(offered, [&](const News& news) { return listener(news.json.c_str()); });
  if (offered.empty()) return succeeded;
  lock.lock();
  news_.insert(news_.begin(), offered.begin(), offered.end());
  return succeeded;
}

void ProcessDevice::run_launch(Module& module, const std::function<void()>& launch) {
  for (const auto& [address, library] : libraries_) {
    if (library.module == &module && library.refusal) throw Fault(*library.refusal);
  }
  const HostThread thread(module);
  const LaunchGuard guard(module, settings_.timeout_seconds);
  try {
    launch();
  } catch (Fault& fault) {
    std::optional<Finding> cause = guard.finding();
    if (cause && fault.finding().kind == FindingKind::Crash) {
      cause->launch = fault.finding().launch;
      fault.finding() = *std::move(cause);
    }
    throw;
  }
}

void ProcessDevice::gather_news() {
  Device& device = session_->device();
  if (device.launches() == launches_taken_ && device.findings().all().empty()) return;
  Report report = session_->take_report();
  std::ranges::for_each(report.findings, reword_for_framework);

  // Text and the whole report number launches from the start of the process.
  const int first = std::exchange(launches_taken_, device.launches());
  std::vector<Finding> findings = report.findings;
  for (Finding& finding : findings) {
    if (finding.launch) *finding.launch += first;
  }
  if (!settings_.report.empty()) {
    std::ranges::copy(findings, std::back_inserter(whole_.findings));
    for (const LaunchSummary& launch : report.launches) whole_.launches.push_back(launch);
  }
  if (!settings_.is_quiet) print_launches(report.launches, first);
  const std::string text = findings_text(findings);
  news_.push_back({news_json(report, text), text, report.status()});
}

void ProcessDevice::print_news() {
  for (const News& news : std::exchange(news_, {})) {
    print_to_stderr(news.text);
    if (status_ == Status::Ok) status_ = news.status;
  }
}

void ProcessDevice::at_exit() {
  ProcessDevice& device = instance();
  // A forked child has nothing to report, and a thread that is still inside a launch must not hold up the
  // exit.
  const std::unique_lock lock(device.mutex_, std::try_to_lock);
  if (getpid() != device.process_ || !lock) return;
  device.gather_news();
  device.print_news();
  try {
    const Report& report = device.whole_;
    if (!report.launches.empty() || !report.findings.empty())
      write_whole_file(device.settings_.report, [&](std::ostream& out) { write_report(out, report); });
  } catch (...) {
    give_up();
  }
  if (device.status_ != Status::Ok) exit_with(device.status_);
}

}  // namespace aicsim
