// The one interface between the bodies of the Ascend C calls and the simulated core that runs the kernel.
#pragma once

#include <any>
#include <cstddef>
#include <span>
#include <string_view>

#include "diag/finding.h"
#include "isa/address.h"
#include "isa/core_role.h"
#include "isa/instr.h"

namespace aicsim {

// Whether a load or store by scalar code waits for the instructions that touch the same bytes.
enum class ScalarOrdering : uint8_t {
  None,      // never, as with an access through a raw pointer
  AutoSync,  // only if the vendor compiler's auto-sync is on, as with GetValue and SetValue
  Prelude,   // as AutoSync, for the load that SetValue makes of an int4's byte before it stores the byte
  Always,    // always, because the hardware or flags inside the API call order it
  Relay,     // as Always, for a load whose value an API call only passes to its next such store
};

// GM that the device keeps for library calls: one area for all cores, and one for each.
enum class LibraryGm : uint8_t { Shared, PerCore };

struct ExpectedValues;

// Says that a loop which polls GM is about to go round again.
struct PollPass {
  uintptr_t loop = 0;  // tells the core's loops apart
  int64_t number = 0;  // counts the passes from 0, each time that the loop is entered
  uint64_t state = 0;  // a hash of all the values that decide whether the loop ends
};

struct Message {
  std::any body;
  int sender = 0;  // 0 is the block's cube core, and 1 and 2 are its vector cores
  SiteId site = SiteId::Unknown;
};

// All that a kernel can ask of its core. A call may let other cores run before it returns, and one that meets
// a fault does not return. Each is attributed to the user's line that led to it.
class CorePort {
 public:
  virtual ~CorePort() = default;

  [[nodiscard]] virtual const CoreRole& role() const = 0;

  // Checks the instruction's bounds, charges the scalar unit for it and queues it on its pipe.
  virtual void issue(const Instr& instr) = 0;
  // These spare the commonest kinds of instruction from being wrapped in an Instr and unwrapped again.
  // Without them, the `instructions-timing` row of tools/bench takes 1.1 times as long.
  virtual void issue(const SetFlag& set) = 0;
  virtual void issue(const WaitFlag& wait) = 0;
  virtual void issue(const Transfer& transfer) = 0;
  virtual void issue(const Lanewise& instr) = 0;

  // Between these two calls the kernel runs the body of a vector function, whose register calls append to
  // `recording`. The body's own code takes none of the scalar unit's time, and closing issues the function.
  // Opening returns the host address of the core's UB.
  virtual uintptr_t open_vector_function(Recording& recording) = 0;
  virtual void close_vector_function() = 0;

  // Send and Receive are issued through these, which carry the message. Only a mix kernel's cores have anyone
  // to send to.
  virtual void send(const Send& send, std::any body) = 0;
  virtual Message receive(const Receive& receive) = 0;
  // Returns a site, an id for the user's running line and its callers, so that a later finding can name them.
  virtual SiteId site() = 0;
  [[nodiscard]] virtual SourceLine line_of(SiteId site) const = 0;
  // Attributes the calls that follow to another core's line, as when the cube core serves a vector core's
  // Matmul request. An empty site returns to this core's own lines.
  virtual void act_for(std::optional<SiteId> site) = 0;

  // Marks the calls and accesses that follow as parts of a polling loop, for the race checker.
  virtual void set_poll_role(PollRole role) = 0;
  // Announces a pass of a polling loop, so that the simulator can detect a loop that will never end.
  virtual void begin_poll_pass(const PollPass& pass) = 0;

  // Charges the scalar unit for an API call that only sets a register or is empty.
  virtual void charge_call() = 0;
  // Charges it for an API call with scalar code of its own, such as AllocTensor.
  virtual void charge_call(Cycles cycles) = 0;
  // Adds to the cost of the call that is about to issue an instruction, as for setting the mask.
  virtual void charge_setup(Cycles cycles) = 0;
  // Lets the scalar unit's time pass, as Nop does. Unlike a call, this has no code to fetch.
  virtual void charge(Cycles cycles) = 0;
  // Charges for a high-level vector call. Where the vector unit has registers, the instructions that this
  // call goes on to issue stand for one loop, which keeps their results in registers.
  virtual void begin_high_level_call() = 0;
  // Notes that the calling line is this high-level call, whose time is then reported as unvalidated.
  virtual void name_high_level_call(std::string_view name) = 0;
  // Tells the checkers which values a high-level call accepts in an operand. It takes no time.
  virtual void expect(const ExpectedValues& values) = 0;

  virtual void load(Address from, std::span<std::byte> into, ScalarOrdering ordering) = 0;
  virtual void store(Address to, std::span<const std::byte> from, ScalarOrdering ordering) = 0;

  // Charges for reading the kernel's arguments, which lie in GM.
  virtual void load_arguments(Bytes size) = 0;
  // Copies tiling data to the kernel's stack by way of UB. Returns false, and does nothing, if this core has
  // no UB or the data is not in GM.
  virtual bool load_tiling(const void* from, std::span<std::byte> into) = 0;

  // Announces that `tensor(i)` hands out a reference to an element. A later load or store through that
  // reference is then treated as GetValue or SetValue would be.
  virtual void refer(Address address, Bytes size) = 0;

  // Writes back and drops the data cache's line for a byte of GM or of a static variable, or every line if
  // `pointer` is null.
  virtual void flush_data_cache(const void* pointer) = 0;

  // Returns where a byte of a kernel's constant table lies in GM. Any other pointer is returned as it is.
  virtual void* resolve_table(void* pointer) = 0;

  // Returns the scalar unit's time, once the rest of the machine has caught up with it.
  virtual Cycles now() = 0;

  // These convert between device addresses and the host memory that simulates them. The low 32 bits of an
  // on-chip pointer are its offset. A pointer into neither GM nor this core's on-chip memories becomes a GM
  // address outside every allocation.
  [[nodiscard]] virtual std::byte* pointer_to(Address address) const = 0;
  [[nodiscard]] virtual Address address_of(const volatile void* pointer) const = 0;

  // The area is allocated on first use, so every call for it must give the same size.
  virtual std::byte* library_gm(LibraryGm area, Bytes size) = 0;

  // Enters a buffer in the core's buffer map; one that does not fit is a capacity fault. `label` is a string
  // literal, such as "VECIN queue".
  virtual BufferId declare_buffer(Address start, Bytes size, std::string_view label) = 0;
  // Takes the buffers declared so far off the map, as when a TPipe ends.
  virtual void retire_buffers() = 0;

  // These add a finding, with the user's line and this core as its first place. `fail` also ends the kernel.
  virtual void report(Finding finding) = 0;
  [[noreturn]] virtual void fail(Finding finding) = 0;
};

}  // namespace aicsim
