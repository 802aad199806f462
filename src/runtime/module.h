// A plugin is the user's program, compiled into a shared library. A Module is one loaded plugin with all that
// the runtime remembers about it, and a HostRuntime is what the modules of one device share.
#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <set>

#include "ascendc/core/host_context.h"
#include "io/memory_file.h"
#include "runtime/acl/acl_state.h"
#include "runtime/block_locals.h"
#include "runtime/hooks/scalar_counters.h"
#include "runtime/kernel_tables.h"
#include "runtime/symbolizer.h"

namespace aicsim {

struct HostRuntime;

// Each Module has static variables of its own, even if another Module was loaded from the same file.
class Module {
  // These come first so that the plugin is unloaded last: other members may hold objects that it made.
  std::deque<MemoryFile> copies_;
  std::unique_ptr<void, int (*)(void*)> handle_;

 public:
  explicit Module(HostRuntime& its_host);

  // Makes this the module of a library that the process is loading itself, and that the loader knows by
  // `path`. `unstripped` is the same library with its debug information.
  void attach(const std::string& path, std::string_view unstripped,
              const std::vector<std::string>& user_files);

  // The next three run the user's code. Each throws the Fault that ends that code early.

  // Loads the plugin and runs its static constructors. `user_files` are the user's sources and headers.
  void load(const std::filesystem::path& file, const std::vector<std::string>& user_files);
  // Runs main and then the exit handlers, and returns the status that main returned or passed to exit.
  // `arguments` starts with the program's name.
  int run_main(std::vector<std::string> arguments);
  // Launches the entry kernel, which is the one named when the plugin was built. Each pointer is to the value
  // of one argument. With `restore_inputs`, the launch is warm, as Device::launch_warm describes.
  void launch_entry(int64_t blocks, const std::vector<const void*>& arguments,
                    std::function<void()> restore_inputs = {}, const SimtLaunch& simt = {});

  // Ends the program as the death of its process would: its exit handlers are dropped, and each thread that
  // it left running stops at its next call to the runtime. The module runs nothing afterwards.
  void stop();

  [[nodiscard]] bool has_main() const;
  // Returns how far past the load address the entry kernel's code starts.
  [[nodiscard]] uintptr_t entry_offset() const;
  [[nodiscard]] std::vector<size_t> entry_parameter_sizes() const;

  // The rest is for the functions that a plugin calls.

  // Fills in `placement`, `statics`, `variables` and `thread_storage`. The plugin calls it before its static
  // constructors.
  void locate();
  // Exit handlers are the destructors of static variables and the functions given to atexit.
  void add_exit_handler(std::function<void()> handler);
  void run_exit_handlers();

  // A block from AscendC::GmAlloc, which has one copy on the host and one on the device.
  struct SharedBlock {
    std::vector<uint8_t> host;
    void* device = nullptr;
  };

  HostRuntime& host;
  api::HostContext api_context;
  std::filesystem::path own_file;  // The program is told that this is its executable, unless it is empty.
  bool auto_sync = true;
  bool vf_fusion = true;
  std::optional<KernelKind> kernel_kind;  // A kernel that states no kind gets this one.
  std::optional<Symbolizer> symbolizer;
  CodePlacement placement;
  AddressRange statics;
  AddressRange variables;  // The part of `statics` that stays writable once the plugin is relocated.
  ThreadStorage thread_storage;
  ScalarCounters scalar_counters;
  KernelTables tables{*this};
  // The bodies of kernels as compiled for cube cores, by the kernel's name and the size of its arguments.
  std::map<std::pair<std::string, size_t>, void (*)(const void*)> cube_entries;
  // The keys are host addresses, highest first, so lower_bound finds the block that a pointer may be in.
  std::map<const uint8_t*, SharedBlock, std::greater<>> shared_blocks;

  std::exception_ptr failure;  // The exception that ends the running host code. `host.mutex` guards it.
  std::atomic<int> exit_status = 0;
  std::atomic<bool> has_ended = false;

 private:
  bool try_open(const std::filesystem::path& file);
  [[nodiscard]] void* entry_symbol(const char* name) const;

  std::string path_;
  std::mutex exit_handlers_mutex_;
  std::vector<std::function<void()>> exit_handlers_;
};

struct HostRuntime {
  Device& device;
  AclState acl{device};
  std::mutex mutex;  // The device serves one host thread at a time.
  // `owner` must point to an object that keeps this HostRuntime and its device alive. Each thread that a
  // program starts holds a shared_ptr to it, so a thread that is never joined finds no dangling pointer.
  std::weak_ptr<void> owner;
  // Is called when a program calls exit where that cannot return from run_main, as on a thread that the
  // program started. The callback may end the whole process.
  std::function<void(int status)> on_stray_exit;
  std::set<const void*> reported_mistakes;  // Each mistake that the compiler pass found is reported once.
  std::deque<Module> modules;
};

}  // namespace aicsim
