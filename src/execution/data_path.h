// The machine decides at which cycle an instruction ends. A DataPath decides when the host computes the
// instruction's bytes, and never moves a cycle. There are three forms:
//
//   Immediate  computes each instruction as it ends. It is the reference for the other two.
//   Batched    collects instructions and computes them core by core, on several threads.
//   Skipping   leaves out the work on bulk data, for --timing-only.
//
// Device memory may therefore lag behind the simulation, and code that reads or writes its bytes must ask the
// DataPath first. Observers cannot forget to: they are given a const DeviceMemory, which hands out no bytes.
#pragma once

#include <memory>
#include <optional>

#include "diag/findings.h"
#include "isa/instr.h"
#include "memory/device_memory.h"

namespace aicsim {

// The hooks' defaults suit a form that computes every instruction at once.
class DataPath {
 public:
  virtual ~DataPath() = default;
  DataPath(const DataPath&) = delete;
  DataPath& operator=(const DataPath&) = delete;

  virtual void begin_launch() {}
  // Brings memory up to date and ends the launch's threads, so that the process may fork between launches.
  virtual void end_launch() {}

  // Takes an instruction that has just ended, with the accesses whose bounds were checked at its issue.
  // Throws a Fault if the instruction's data is at fault, as when a Gather's offset points outside UB.
  virtual void submit(CoreId core, const Instr& instr, const Accesses& accesses) = 0;
  // Returns the finding for the instruction just submitted, if its data made it overrun a buffer.
  [[nodiscard]] std::optional<Finding> take_overrun(CoreId core) { return memory_.core(core).take_overrun(); }
  // Brings memory up to date with every instruction submitted so far.
  virtual void flush() {}

  // Flushes, and returns a core's memory for an observer to read. A flush cuts the current batch short, so an
  // observer should call this only once it knows that it needs a value.
  [[nodiscard]] const CoreMemory& up_to_date(CoreId core) {
    flush();
    return memory_.core(core);
  }
  // Gives the allocations and buffers, without their contents.
  [[nodiscard]] const DeviceMemory& memory() const { return memory_; }

  // Must precede a load or store by scalar code. Throws a Fault if a load would see skipped bytes.
  virtual void before_scalar_access(CoreId /*core*/, const Access& /*access*/) {}
  // The same for a load whose value only goes on to the core's next relayed store, and for that store. No
  // cycle depends on such a value, so the load may see skipped bytes.
  virtual void before_relay(CoreId core, const Access& access) { before_scalar_access(core, access); }
  // Returns false if the work that should have written some of these bytes was skipped.
  [[nodiscard]] virtual bool computes(CoreId /*core*/, const Access& /*access*/) { return true; }
  // A page of GM gets its junk or zeros on first use. This says whether the bounds check at an instruction's
  // issue fills the page. The Skipping form puts it off, so that skipped data takes no RAM.
  [[nodiscard]] Touch touch_at_issue() const { return touch_at_issue_; }

  // These tell the DataPath what the host does to GM between launches.
  virtual void on_host_read(Address /*start*/, Bytes /*size*/) {}
  virtual void on_host_write(Address /*start*/, Bytes /*size*/, std::optional<Address> /*copied_from*/) {}
  virtual void on_freed(Address /*start*/, Bytes /*size*/) {}
  // Follows DeviceMemory::discard_contents().
  virtual void on_contents_discarded() {}

 protected:
  explicit DataPath(DeviceMemory& memory, Touch touch_at_issue = Touch::Now)
      : memory_(memory), touch_at_issue_(touch_at_issue) {}

  void execute_now(CoreId core, const Instr& instr);

  DeviceMemory& memory_;

 private:
  Touch touch_at_issue_;
};

struct DataPathOptions {
  enum class Form : uint8_t { Immediate, Batched, Skipping };

  Form form = Form::Batched;
  int threads = 1;  // The most threads of the batched form, counting the thread that launches.
};

std::unique_ptr<DataPath> make_data_path(const DataPathOptions& options, DeviceMemory& memory,
                                         Findings& findings);
std::unique_ptr<DataPath> make_batched_data_path(DeviceMemory& memory, int threads);
std::unique_ptr<DataPath> make_skipping_data_path(DeviceMemory& memory, Findings& findings);

}  // namespace aicsim
