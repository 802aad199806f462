#include "runtime/module.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "aicsim/core/launch.h"
#include "io/files.h"
#include "io/process.h"
#include "runtime/host_thread.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Does what exit does before the process ends.
void wind_up(Module& module) {
  module.run_exit_handlers();
  serve_host([&] { module.host.acl.announce_exit(); });
}

}  // namespace

Module::Module(HostRuntime& its_host)
    : handle_(nullptr, dlclose), host(its_host), api_context{its_host.device.product()} {}

void Module::load(const fs::path& file, const std::vector<std::string>& user_files) {
  symbolizer.emplace(file, user_files);
  // The dynamic loader loads a path only once, so a second module of one file is loaded from a copy in
  // memory. The copy's path may be taken too, by an earlier copy that the loader could not unload.
  for (fs::path path = fs::absolute(file); !try_open(path);) {
    const MemoryFile& copy = copies_.emplace_back();
    if (!copy.append(read_file(file, UINT64_MAX))) throw std::bad_alloc();
    path =
        fs::canonical("/proc/self/fd") / std::to_string(copy.descriptor());  // A debugger can open this too.
  }
}

void Module::attach(const std::string& path, std::string_view unstripped,
                    const std::vector<std::string>& user_files) {
  const MemoryFile& copy = copies_.emplace_back();
  if (!copy.append(unstripped)) throw std::bad_alloc();
  symbolizer.emplace(fs::path("/proc/self/fd") / std::to_string(copy.descriptor()), user_files);
  path_ = path;
  locate();
}

// Returns false if the path was loaded already: the plugin's constructors then never call locate().
bool Module::try_open(const fs::path& file) {
  path_ = file;
  const HostThread thread(*this);
  const int status = run_host_code([&] {
    handle_.reset(dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (handle_ == nullptr) throw Fault(FindingKind::BadInput, "{}: cannot load: {}", path_, dlerror());
    return 0;
  });
  if (handle_ == nullptr)
    throw Fault(FindingKind::Crash, "the program called exit({}) from a static constructor", status);
  if (placement.code.end != 0) return true;
  const bool is_plugin = dlsym(handle_.get(), "aicsim_plugin") != nullptr;
  handle_.reset();
  if (!is_plugin) throw Fault(FindingKind::BadInput, "{}: not an aicsim plugin", path_);
  return false;
}

void Module::locate() {
  if (placement.code.end != 0) return;
  const auto note_segments = [](dl_phdr_info* object, size_t /*size*/, void* self) {
    Module& module = *static_cast<Module*>(self);
    if (object->dlpi_name != module.path_) return 0;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      const uintptr_t end = start + segment.p_memsz;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
        module.placement = {object->dlpi_addr, {start, end}};
      } else if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
        // There may be several writable segments, in ascending order, and all come before PT_GNU_RELRO.
        module.statics = {module.statics.begin != 0 ? module.statics.begin : start, end};
        module.variables = {start, end};
      } else if (segment.p_type == PT_GNU_RELRO) {
        module.variables.begin = std::clamp(end, module.variables.begin, module.variables.end);
      } else if (segment.p_type == PT_TLS) {
        const std::span initial(reinterpret_cast<const std::byte*>(start), segment.p_filesz);
        module.thread_storage = {object->dlpi_tls_modid, segment.p_memsz, initial};
      }
    }
    return 1;
  };
  dl_iterate_phdr(note_segments, this);
  host.device.add_user_code(placement.code);
}

bool Module::has_main() const { return dlsym(handle_.get(), "main") != nullptr; }

int Module::run_main(std::vector<std::string> arguments) {
  const auto main = reinterpret_cast<int (*)(int, char**, char**)>(dlsym(handle_.get(), "main"));
  if (main == nullptr) {
    throw Fault({.kind = FindingKind::BadInput,
                 .message = fmt::format("{}: the program has no main function", arguments.at(0)),
                 .fix = "to run a kernel without a host program, describe its arguments in a launch file"});
  }
  std::vector<char*> argv = c_strings(arguments);
  const HostThread thread(*this);
  return run_host_code([&] {
    const int status = main(static_cast<int>(arguments.size()), argv.data(), environ);
    wind_up(*this);
    return status;
  });
}

void* Module::entry_symbol(const char* name) const {
  void* symbol = dlsym(handle_.get(), name);
  if (symbol == nullptr) throw std::logic_error("the plugin was built without an entry kernel");
  return symbol;
}

uintptr_t Module::entry_offset() const {
  return *static_cast<const uintptr_t*>(entry_symbol("aicsim_entry_kernel")) - placement.load_address;
}

std::vector<size_t> Module::entry_parameter_sizes() const {
  const auto zero_ended_sizes = reinterpret_cast<const size_t* (*)()>(entry_symbol("aicsim_entry_sizes"));
  std::vector<size_t> sizes;
  for (const size_t* size = zero_ended_sizes(); *size != 0; ++size) sizes.push_back(*size);
  return sizes;
}

void Module::launch_entry(int64_t blocks, const std::vector<const void*>& arguments,
                          std::function<void()> restore_inputs, const SimtLaunch& simt) {
  const auto call = reinterpret_cast<bool (*)(const void* const*, size_t)>(entry_symbol("aicsim_call_entry"));
  HostThread thread(*this);
  thread.uses_streams = false;
  thread.restore_inputs = std::move(restore_inputs);
  run_host_code([&] {
    const api::Launch launch(blocks);
    thread.configurations.back().simt = simt;
    if (call(arguments.data(), arguments.size())) return 0;
    throw Fault(FindingKind::BadInput, "the kernel does not take {} arguments", arguments.size());
  });
}

void Module::add_exit_handler(std::function<void()> handler) {
  const std::lock_guard lock(exit_handlers_mutex_);
  exit_handlers_.push_back(std::move(handler));
}

// The newest handler runs first, and may add others.
void Module::run_exit_handlers() {
  for (std::unique_lock lock(exit_handlers_mutex_); !exit_handlers_.empty() && !has_ended; lock.lock()) {
    const std::function<void()> handler = std::move(exit_handlers_.back());
    exit_handlers_.pop_back();
    lock.unlock();
    handler();
  }
}

void Module::stop() {
  const std::lock_guard lock(host.mutex);
  has_ended = true;
  host.acl.reset();
}

extern "C" {

// The compiler pass makes each source of a plugin call this before any static constructor.
void __aicsim_init() { module_holding(__builtin_return_address(0)).locate(); }

// A plugin is linked to call the next two in place of __cxa_atexit and exit, which act on the whole process.
int __wrap___cxa_atexit(void (*handler)(void*), void* argument, void* plugin) {
  if (HostThread::current == nullptr) return abi::__cxa_atexit(handler, argument, plugin);
  HostThread::current->module.add_exit_handler([=] { handler(argument); });
  return 0;
}

[[noreturn]] void __wrap_exit(int status) {
  // serve_host refuses a call from a kernel, and lets another thread's fault end the program first.
  serve_host([] {});
  if (HostThread* thread = HostThread::current) {
    wind_up(thread->module);
    thread->exit(status);
  }
  pthread_exit(nullptr);
}

}  // extern "C"

}  // namespace aicsim
