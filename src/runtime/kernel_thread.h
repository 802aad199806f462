// A kernel running on one core: the fiber that its code runs on, and the port through which it reaches the
// core.
#pragma once

#include <atomic>
#include <csetjmp>
#include <map>

#include "ascendc/core/core_context.h"
#include "machine/core/core.h"
#include "runtime/call_sites.h"
#include "runtime/device.h"
#include "runtime/fiber.h"
#include "runtime/open_function.h"
#include "runtime/operation_meter.h"

namespace aicsim {

class BlockThreads;
class KernelThread;
class LanePool;

// What all the KernelThreads of one device share.
struct KernelHost {
  const Product& product;
  SiteTable& sites;
  GlobalMemory& global;
  CallSites calls{sites};
  std::vector<LaunchHook*> hooks;
  KernelThread* running = nullptr;
  std::atomic<bool> is_interrupted = false;  // once this is set, no kernel is resumed
  std::optional<CoreId> latest_core;         // the core that ran last in this launch
  std::vector<SiteId> last_sites = std::vector<SiteId>(Topology(product.cores).size());  // by core
  // The GM that library calls work in: an area for each core and, under nullopt, an area shared by all.
  std::map<std::optional<CoreId>, Address> library_gm;
  std::shared_ptr<LanePool> lanes;  // for SIMT threads; it is made on first use
  BlockThreads* running_threads = nullptr;
  std::vector<int64_t> poll_passes = std::vector<int64_t>(last_sites.size());  // of scalar code, by core
};

// Returns the Fault that ends a launch after a crash or a timeout. Whoever saw the signal reports the cause.
Fault interruption();

class KernelThread final : public CorePort, public BlockCode {
 public:
  KernelThread(KernelHost& host, Core& core, const FiberStack& stack, const KernelLaunch& launch);

  bool resume() override;
  void suspend() override { fiber_.suspend(); }

  [[nodiscard]] const CoreRole& role() const override { return core_.role(); }
  void issue(const Instr& instr) override;
  void issue(const SetFlag& set) override;
  void issue(const WaitFlag& wait) override;
  void issue(const Transfer& transfer) override;
  void issue(const Lanewise& instr) override;
  uintptr_t open_vector_function(Recording& recording) override;
  void close_vector_function() override;
  void send(const Send& send, std::any body) override;
  Message receive(const Receive& receive) override;
  void act_for(std::optional<SiteId> site) override { acting_for_ = site; }
  void set_poll_role(PollRole role) override { poll_role_ = role; }
  void begin_poll_pass(const PollPass& pass) override {
    ++host_.poll_passes[index_of(core_.id())];
    core_.begin_poll_pass(pass);
  }
  void charge_call() override;
  void charge_call(Cycles cycles) override;
  void charge_setup(Cycles cycles) override { core_.charge_setup(cycles); }
  void charge(Cycles cycles) override;
  void begin_high_level_call() override;
  void name_high_level_call(std::string_view name) override { host_.sites.set_high_level_call(site(), name); }
  void expect(const ExpectedValues& values) override { core_.expect(values, site()); }
  void load(Address from, std::span<std::byte> into, ScalarOrdering ordering) override;
  void store(Address to, std::span<const std::byte> from, ScalarOrdering ordering) override;
  void load_arguments(Bytes size) override { core_.load_arguments(size); }
  bool load_tiling(const void* from, std::span<std::byte> into) override;
  void refer(Address address, Bytes size) override;
  SiteId site() override;
  [[nodiscard]] SourceLine line_of(SiteId site) const override { return host_.sites.line(site); }
  void flush_data_cache(const void* pointer) override;
  void* resolve_table(void* pointer) override;
  Cycles now() override;
  [[nodiscard]] std::byte* pointer_to(Address address) const override {
    return core_.escaping_pointer(address);
  }
  [[nodiscard]] Address address_of(const volatile void* pointer) const override {
    // Loading a table may end the kernel, which takes `running`, the non-const path to this thread.
    if (table_range_.contains(reinterpret_cast<uintptr_t>(pointer))) [[unlikely]]
      return host_.running->address_in_table(pointer);
    return core_.memory().address_of(pointer);
  }
  std::byte* library_gm(LibraryGm area, Bytes size) override;
  BufferId declare_buffer(Address start, Bytes size, std::string_view label) override;
  void retire_buffers() override;
  void report(Finding finding) override;
  [[noreturn]] void fail(Finding finding) override;

  void raw_access(const volatile void* pointer, size_t size, AccessKind kind);
  // Identifies the scalar access that the kernel is making, without its source line.
  [[nodiscard]] InstrRef scalar_ref() const { return core_.scalar_ref(SiteId::Unknown); }

  // A block of SIMT threads that the kernel issues needs these.
  [[nodiscard]] KernelHost& host() const { return host_; }
  [[nodiscard]] Core& core() const { return core_; }
  [[nodiscard]] const KernelLaunch& launch() const { return launch_; }
  [[nodiscard]] AddressRange stack() const {
    const auto top = reinterpret_cast<uintptr_t>(stack_.context().sp);
    return {top - stack_.context().size, top};
  }

  // Leaves the kernel's frames and ends its block with interruption(). A signal handler may call it.
  [[noreturn]] void abandon() { std::longjmp(way_out_, 1); }

 private:
  SiteId calling_site();
  Address address_in_table(const volatile void* pointer);
  // Hands the core the time of the kernel's own code since its last step, and returns the next step's site.
  SiteId begin_step();
  template <class T>
  void issue_here(const T& instr);
  void run(const KernelLaunch& launch);
  void run_body(const KernelLaunch& launch);
  // These two charge a scalar access's cycles, and return when the kernel may touch the bytes. They return
  // false if the access is to be skipped, because this is a mix kernel and this kind of core has no such
  // memory.
  bool prepare_load(Address from, std::span<std::byte> into, ScalarOrdering ordering, SiteId site);
  bool prepare_store(Address to, std::span<const std::byte> from, ScalarOrdering ordering, SiteId site);
  // Returns false, and does nothing, unless the access is to UB by the body of a vector function.
  bool joins_vector_function(const Access& access, SiteId site);
  [[noreturn]] void fail_as_caught();

  // Runs `action`. A Fault in it ends the kernel without unwinding the user's frames.
  template <class Action>
  auto guarded(Action action);

  KernelHost& host_;
  Core& core_;
  const KernelLaunch& launch_;
  const FiberStack& stack_;
  BlockLocals* block_locals_;
  KernelTables* tables_;
  AddressRange table_range_;
  api::CoreContext context_;
  OperationMeter meter_;
  OpenFunction function_;
  // In a mix kernel both kinds of core run one source, and each skips what needs the other's pipes or memory.
  // In any other kernel no core would do the skipped work, so the core reports a fault instead.
  bool is_mix_;
  const void* outermost_frame_ = nullptr;
  SiteId& last_site_;
  std::optional<SiteId> acting_for_;
  PollRole poll_role_ = PollRole::None;
  Finding caught_;
  std::jmp_buf way_out_{};
  Fiber fiber_;
};

}  // namespace aicsim
