// The border between the user's host code and the simulator.
//
// The functions that a plugin calls (ACL, <<<>>>, the compiler pass's hooks) take no handle. They find their
// module (the loaded plugin) and device through HostThread::current, which is the runtime's only global
// variable.
//
// A Fault is never thrown back across the border, where the user's catch (...) could swallow it. The user's
// frames are abandoned with longjmp instead, as exit() would leave them.
#pragma once

#include <csetjmp>

#include "runtime/embedding.h"
#include "runtime/module.h"

namespace aicsim {

// What a host program wrote between <<< and >>>.
struct LaunchConfiguration {
  int64_t blocks = 0;
  aclrtStream stream = nullptr;
  bool is_batch_mode = false;
  SiteId site = SiteId::Unknown;
  bool launched = false;
  SimtLaunch simt;
};

// While a HostThread lives, the thread that made it runs the code of one module.
class HostThread {
 public:
  // A thread that the program itself started passes `owner`, which keeps the runtime and its device alive.
  explicit HostThread(Module& its_module, std::optional<std::shared_ptr<void>> owner = {});
  ~HostThread() { current = outer_; }
  HostThread(const HostThread&) = delete;
  HostThread& operator=(const HostThread&) = delete;

  // The calling thread's innermost HostThread. It is null outside the user's code, and on a thread that the
  // program started with anything but pthread_create or the C++ library.
  static inline constinit thread_local HostThread* current = nullptr;

  // Calls `code`, and returns when that returns or the thread abandons it.
  void run(const std::function<void()>& code);
  // Ends the program with this status, and abandons the innermost run(). Returns if there is none.
  void exit(int status);
  // Abandons the innermost run() if the program has ended, as when another thread has called exit.
  void stop_if_ended();

  friend bool serve_host(const std::function<void()>& action);

 private:
  void abandon();
  [[nodiscard]] bool is_programs_own() const { return owner_.has_value(); }

  std::optional<std::shared_ptr<void>> owner_;  // It is declared first so that it is released last.
  HostThread* outer_ = std::exchange(current, this);
  api::HostScope api_scope_;
  std::jmp_buf* way_out_ = nullptr;

 public:
  Module& module;
  // Only the plugin's loads and stores in these two ranges are checked. `watched` holds the module's static
  // variables while this thread runs a launch, and otherwise the host buffers that queued copies use.
  AddressRange device_memory;
  const WatchedRange* watched;
  HostBuffers::FreeRanges free_ranges{};

  bool uses_streams = true;              // False if aicsim launches the kernel itself, with no host program.
  std::function<void()> restore_inputs;  // If this is set, launches are warm; see Device::launch_warm.
  std::vector<LaunchConfiguration>
      configurations;                        // A stack, as a launch's arguments may launch kernels too.
  std::optional<std::string> error_message;  // The text that aclGetRecentErrMsg returned last.
  std::pair<pthread_once_t*, void (*)()> once_call;  // The arguments of the latest pthread_once.
};

// Returns the runtime of the calling thread, which must be running a module's code.
inline HostRuntime& this_host() { return HostThread::current->module.host; }

// Returns the module that is calling, given an address in its code or data.
inline Module& module_holding(const void* address) {
  return Embedding::of_process != nullptr ? Embedding::of_process().module_at(address)
                                          : HostThread::current->module;
}

// Runs host code of the calling thread's module. Returns the status that the code returned or passed to exit,
// and throws whatever ended it early.
int run_host_code(const std::function<int()>& code);

// Does the simulator's side of a call from host code, for one thread at a time. If `action` throws, the
// calling thread abandons the user's frames, and run_host_code throws that exception. A thread that the
// program started goes on instead, because others may wait for it: there this call and all later ones return
// false, and the main thread stops at its own next call.
bool serve_host(const std::function<void()>& action);

}  // namespace aicsim
