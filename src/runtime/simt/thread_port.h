// What the bodies of Ascend C calls reach from a SIMT thread. A thread may print, assert, read the clock and
// declare arrays in UB. Any call that would issue an instruction is refused.
#pragma once

#include "isa/core_port.h"

namespace aicsim {

class BlockThreads;

class ThreadPort final : public CorePort {
 public:
  explicit ThreadPort(BlockThreads& block) : block_(block) {}

  [[nodiscard]] const CoreRole& role() const override;
  SiteId site() override;
  void act_for(std::optional<SiteId> site) override { acting_for_ = site; }
  [[nodiscard]] SourceLine line_of(SiteId site) const override;
  void begin_poll_pass(const PollPass& pass) override;
  Cycles now() override;
  [[nodiscard]] std::byte* pointer_to(Address address) const override;
  [[nodiscard]] Address address_of(const volatile void* pointer) const override;
  BufferId declare_buffer(Address start, Bytes size, std::string_view label) override;
  void flush_data_cache(const void* pointer) override;
  void report(Finding finding) override;
  [[noreturn]] void fail(Finding finding) override;

  // The compiler pass has counted the call among the thread's operations already.
  void charge_call() override {}
  void charge_call(Cycles /*cycles*/) override {}
  void charge_setup(Cycles /*cycles*/) override {}
  void charge(Cycles /*cycles*/) override {}
  void set_poll_role(PollRole /*role*/) override {}
  void* resolve_table(void* pointer) override { return pointer; }
  // The thread's own access through the reference is checked.
  void refer(Address /*address*/, Bytes /*size*/) override {}

  void issue(const Instr& /*instr*/) override { refuse(); }
  void issue(const SetFlag& /*set*/) override { refuse(); }
  void issue(const WaitFlag& /*wait*/) override { refuse(); }
  void issue(const Transfer& /*transfer*/) override { refuse(); }
  void issue(const Lanewise& /*instr*/) override { refuse(); }
  uintptr_t open_vector_function(Recording& /*recording*/) override { refuse(); }
  void close_vector_function() override { refuse(); }
  void send(const Send& /*send*/, std::any /*body*/) override { refuse(); }
  Message receive(const Receive& /*receive*/) override { refuse(); }
  void begin_high_level_call() override { refuse(); }
  void name_high_level_call(std::string_view /*name*/) override { refuse(); }
  void expect(const ExpectedValues& /*values*/) override { refuse(); }
  void load(Address /*from*/, std::span<std::byte> /*into*/, ScalarOrdering /*ordering*/) override {
    refuse();
  }
  void store(Address /*to*/, std::span<const std::byte> /*from*/, ScalarOrdering /*ordering*/) override {
    refuse();
  }
  void load_arguments(Bytes /*size*/) override { refuse(); }
  bool load_tiling(const void* /*from*/, std::span<std::byte> /*into*/) override { refuse(); }
  std::byte* library_gm(LibraryGm /*area*/, Bytes /*size*/) override { refuse(); }
  void retire_buffers() override { refuse(); }

  [[noreturn]] void refuse();

 private:
  BlockThreads& block_;
  std::optional<SiteId> acting_for_;
};

}  // namespace aicsim
