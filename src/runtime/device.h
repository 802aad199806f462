// One simulated card: its memory, its machine and a fiber for each core. It launches kernels and lets the
// host reach GM. A kernel here is any function, not necessarily a user's, so a test can launch a lambda.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "diag/findings.h"
#include "execution/data_path.h"
#include "machine/observer.h"
#include "memory/device_memory.h"
#include "runtime/address_range.h"
#include "runtime/simt/simt_launch.h"

namespace aicsim {

class BlockLocals;
class KernelTables;
class TimingModel;
namespace api {
class CallEditor;
}

inline constexpr int64_t kMostBlocks = 65535;

// No option changes a cycle count.
struct DeviceOptions {
  DataPathOptions data_path;
  // If true, observers hear of each instruction's issue while the kernel still stands at that call, as a
  // debugger needs. Otherwise a kernel's code runs ahead of its core, which is faster.
  bool in_step = false;
  std::optional<FreshMemory> fresh_memory;  // What every new allocation holds, in place of the defaults.

  // Returns whether launches give their cycles but not their results.
  [[nodiscard]] bool is_timing_only() const { return data_path.form == DataPathOptions::Form::Skipping; }
};

struct KernelLaunch {
  std::string name;
  KernelKind kind = KernelKind::Vector;
  int64_t blocks = 1;
  bool auto_sync = true;
  std::function<void(CoreKind)> body;   // Runs one block on the running core, which is of the given kind.
  BlockLocals* block_locals = nullptr;  // Is told each time another core resumes.
  KernelTables* tables = nullptr;       // The constants that the kernel may use as GM.
  // --advise sets these two to try a launch with some calls edited, or without one of the chip's penalties.
  api::CallEditor* call_editor = nullptr;
  TimingModel* timing_model = nullptr;
  const void* code = nullptr;  // Tells kernels of one name apart, such as a template's instantiations.
  bool prints = true;          // If false, the text of the kernel's printf and DumpTensor is dropped.
  bool vf_fusion = true;       // The kernel was not built with --cce-simd-vf-fusion=false.
  SimtLaunch simt;
};

// An Observer only listens. A LaunchHook is called at the moments when it may take the process over, to fork
// it or to stop it in a debugger.
class LaunchHook {
 public:
  virtual ~LaunchHook() = default;

  // Is called with the device as the launch will find it.
  virtual void before_launch(const KernelLaunch& /*launch*/) {}
  // Is called when a kernel meets a fault that ends it, with the kernel's frames still on the stack.
  virtual void on_kernel_fault() {}
};

// The core that ran last in a launch, and the stack of that core's latest Ascend C call.
struct StopPoint {
  CoreId core{};
  CallStack last_call{};
};

// A call that throws a Fault has not added that Fault to the findings. The device stays usable afterwards.
class Device {
 public:
  Device(const Product& product, SiteTable& sites, Findings& findings, const DeviceOptions& options = {});
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const Product& product() const;
  [[nodiscard]] const DeviceOptions& options() const;
  [[nodiscard]] DeviceMemory& memory();
  [[nodiscard]] DataPath& data_path();
  [[nodiscard]] Findings& findings();
  [[nodiscard]] const SiteTable& sites() const;

  void attach(Observer& observer);
  void detach(Observer& observer);
  void add_hook(LaunchHook& hook);
  // Removes every observer and every hook.
  void detach_all();
  void announce(const HostAction& action);
  void announce(const StaticAccess& access);

  // Declares that the user's compiled code lies in this range. A recorded call stack, or site, keeps only the
  // frames that lie in the user's code.
  void add_user_code(AddressRange code);
  // These two give the user's lines from which the calling host code was reached.
  [[nodiscard]] SiteId host_site();
  [[nodiscard]] Place host_place() { return place_at(sites(), host_site()); }
  // Returns the finding with host_place() as the first place that it cites.
  [[nodiscard]] Finding at_host_line(Finding finding);

  // Runs the launch to its end, or throws the Fault that stopped it.
  void launch(const KernelLaunch& launch);
  // Times a repeated launch. It first rehearses the launch, which warms the code and L2 and leaves no other
  // trace: no event, finding or printed text. All memory then loses its contents, and `restore_inputs` must
  // write what the launch reads. Those writes stay out of the sight of L2 and the observers.
  void launch_warm(const KernelLaunch& launch, const std::function<void()>& restore_inputs);
  // Returns how many launches have begun.
  [[nodiscard]] int launches() const;

  // Returns bytes of GM for the host to read or write, after checking their bounds and telling the observers.
  // `actor`, such as "aclrtMemcpy", opens the message of any finding.
  std::span<std::byte> host_view(const void* pointer, Bytes size, AccessKind kind, std::string_view actor) {
    return view(kind == AccessKind::Read ? HostUse::Read : HostUse::Write, pointer, size, actor);
  }
  // Is like host_view, for bytes that are compared with expected ones or saved. Undefined bytes among them
  // are an error.
  std::span<const std::byte> result_view(const void* pointer, Bytes size, std::string_view actor,
                                         HostUse use = HostUse::Compare) {
    return view(use, pointer, size, actor);
  }
  void copy_within(void* to, const void* from, Bytes size, std::string_view actor);
  // Returns false, and does nothing, unless an allocation starts at the pointer.
  bool free(const void* pointer);

  // Times and checks a load or store through a raw pointer into device memory. The caller then makes the
  // access.
  void raw_access(const volatile void* pointer, size_t size, AccessKind kind);
  // Identifies the scalar access that the calling kernel is making, without its source line.
  [[nodiscard]] InstrRef kernel_access();

  // The rest may be called from a signal handler.

  // Returns where the running launch has got to, or nothing outside a launch.
  [[nodiscard]] std::optional<StopPoint> stop_point() const;
  // Each of these two ends the launch with a Fault of kind Crash, once the instructions already issued have
  // run. The first leaves the calling kernel at once. The second stops each kernel when it next waits, and
  // every later launch too, until clear_interrupt().
  [[noreturn]] void abandon_kernel();
  void interrupt();
  void clear_interrupt();

 private:
  std::exception_ptr rehearse(KernelLaunch launch, const std::function<void()>& restore_inputs,
                              Findings& found);
  Address check_bounds(const void* pointer, Bytes size, AccessKind kind, std::string_view actor);
  std::span<std::byte> view(HostUse use, const void* pointer, Bytes size, std::string_view actor,
                            std::optional<Address> copied_from = {});

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aicsim
