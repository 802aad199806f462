// Usually aicsim calls the user's code: it loads a plugin and runs its main. In a process such as Python's it
// is the other way round. That process loads the user's libraries itself, and calls them on any thread. The
// runtime then leaves to an Embedding what it would otherwise learn from its own call.
#pragma once

#include <functional>

namespace aicsim {

class Module;

class Embedding {
 public:
  // Returns the process's Embedding. Only libaicsim.so sets this pointer.
  static inline Embedding& (*of_process)() = nullptr;

  virtual ~Embedding() = default;

  // Returns the module of the loaded library that holds the address.
  virtual Module& module_at(const void* address) = 0;
  // Takes the place of serve_host. It gives the calling thread a HostThread, and never leaves the caller's
  // frames.
  virtual bool serve(const std::function<void()>& action) = 0;
  // Calls `launch`, which runs one of the module's kernels, with a HostThread of that module.
  virtual void run_launch(Module& module, const std::function<void()>& launch) = 0;
};

}  // namespace aicsim
