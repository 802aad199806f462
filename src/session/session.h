// A simulated device wired to its observers, for a program that embeds aicsim:
//
//   Session session(load_product("a2"));
//   const Kernel scale = session.load_kernel({.inputs = {"scale.asc"}}, "scale<float>");
//   void* x = session.allocate(Bytes{4096}, "x");
//   session.write(x, std::as_bytes(std::span(input)));
//   session.launch(scale, 8, {x, 2.5F});
//   session.read(x, std::as_writable_bytes(std::span(output)));
//   const Report report = session.take_report();  // report.launches[0].cycles, report.findings
//
// A fault of a kernel or program becomes a finding, and the Session stays usable. Sessions share nothing, so
// different threads may use different Sessions at once; one Session takes calls from one thread at a time.
//
// A Session never forks, handles a signal, changes folder or ends the process. So it cannot survive user code
// that crashes (a null pointer, abort) or interrupt code that never returns. IsolatedSession does both.
#pragma once

#include "report/model/report.h"
#include "runtime/module.h"
#include "toolchain/toolchain.h"

namespace aicsim {

// Hears a Session's results as they arise, for an owner that may not live to call take_report().
class SessionListener {
 public:
  virtual ~SessionListener() = default;

  // `index` is the finding's position in the report. The call is repeated if the finding gains a note.
  virtual void on_finding(const Finding& finding, size_t index) = 0;
  // A summary that goes to a listener is left out of the report.
  virtual void on_launch(const LaunchSummary& launch) = 0;
  // A clue says where the first NaN or infinity arose. It is worth showing only if the program then fails.
  virtual void on_clue(const Finding& clue) = 0;
  // The program called exit on a thread that it started. If this returns, the main thread stops at its next
  // call to the runtime or its next join.
  virtual void on_stray_exit(int status) = 0;
};

struct SessionOptions {
  DeviceOptions device;
  bool check = true;  // Whether to look for races, undefined data and the other faults that need tracking.
  // If set, the checks also look for the first NaN, until arithmetic has gone through this many bytes.
  std::optional<Bytes> nan_search_budget;
  SessionListener* listener = nullptr;
  // If set, a program that asks for its executable, as through /proc/self/exe, is told this file.
  std::filesystem::path program;
};

// A kernel that a Session has loaded. It is valid while that Session lives.
struct Kernel {
  Module* module = nullptr;
  std::string name;
  std::vector<size_t> parameter_sizes;
};

// The value of one of a kernel's parameters: a number, a struct, or a pointer from Session::allocate.
struct LaunchArgument {
  template <class T>
  requires std::is_trivially_copyable_v<T> LaunchArgument(const T& value)
      : LaunchArgument(std::as_bytes(std::span<const T>(&value, 1)), std::in_place) {}
  // Takes a value that the caller has already laid out in bytes.
  LaunchArgument(std::span<const std::byte> value, std::in_place_t /*tag*/)
      : bytes(value.begin(), value.end()) {}

  std::vector<std::byte> bytes;
};

class Session {
 public:
  explicit Session(Product product, const SessionOptions& options = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // The next three throw a Fault if they fail, since they then have nothing to return.

  // Loads a plugin that was built for this product, and runs its static constructors. Each call makes a
  // module with static variables of its own.
  Module& load(const BuiltPlugin& plugin);
  // Compiles sources or a plugin for this product, unless the cache has the result, and loads the kernel of
  // this name. The name may have a namespace and template arguments.
  Kernel load_kernel(BuildRequest request, const std::string& name);
  // Allocates GM, whose contents count as undefined. Findings call the allocation by `name`.
  void* allocate(Bytes size, std::string name);

  // The next five throw nothing. If one fails, it adds an error to the findings and returns false or nothing.

  bool free(void* pointer);
  bool write(void* to, std::span<const std::byte> bytes);
  bool read(const void* from, std::span<std::byte> bytes);
  // Returns whether the kernel ran to its end. A kernel that did may still have findings, such as a race.
  bool launch(const Kernel& kernel, int64_t blocks, const std::vector<LaunchArgument>& arguments);
  // Runs a host program, and returns the status that it returned or passed to exit. `arguments` starts with
  // the program's name. The module has ended afterwards, so load the plugin again to run it again.
  std::optional<int> run_main(Module& module, std::vector<std::string> arguments);

  // Returns the launches and findings since the last call. A finding's `launch` indexes this report's
  // launches.
  Report take_report();

  // These two are for attaching further observers, and for tools that replay a launch.
  [[nodiscard]] Device& device();
  [[nodiscard]] std::span<const std::unique_ptr<Observer>> checkers() const;
  // Adds a module for the plugin without loading it, for a process that does the loading itself.
  Module& add_module(const BuiltPlugin& plugin);
  // Returns the modules in the order of their loading, including any whose static constructors still run.
  [[nodiscard]] std::deque<Module>& modules();

 private:
  struct State;
  std::shared_ptr<State> state_;  // A thread that a program leaves running keeps the State alive.
};

// Returns the warnings about how a plugin was built, which belong in the report of every run of that plugin.
std::vector<Finding> build_warnings(const BuiltPlugin& plugin);

}  // namespace aicsim
