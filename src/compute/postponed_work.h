// Cores take turns instruction by instruction, and together their tiles outgrow the host's caches. So once an
// instruction is large, the work is only noted, and done when someone asks for any bytes. Unless two cores
// meet in GM, it is then done core by core, which keeps each one's memories in the cache, and on several
// threads. Only the wall-clock time can tell.
#pragma once

#include <vector>

#include "compute/gm_visits.h"
#include "isa/instr.h"
#include "memory/device_memory.h"

namespace aicsim {

class PostponedWork final : public PendingWrites {
 public:
  // The calling thread counts as one.
  PostponedWork(DeviceMemory& memory, int threads);
  ~PostponedWork() override { memory_.global().set_pending(nullptr); }
  PostponedWork(const PostponedWork&) = delete;
  PostponedWork& operator=(const PostponedWork&) = delete;

  // Returns false if the caller is to execute the instruction now. `accesses` are the instruction's.
  bool take(CoreId core, const Instr& instr, const Accesses& accesses) {
    const Access& result = accesses.back();
    return (!work_.empty() || result.length * result.count >= kLarge) && add(core, instr, accesses);
  }

  void finish() override;

 private:
  static constexpr Bytes kLarge{2048};

  struct Work {
    CoreId core{};
    const Work* next = nullptr;  // of its core
    Instr instr;
  };

  // One core's work.
  struct Chain {
    const Work* first = nullptr;
    Work* last = nullptr;
  };

  bool add(CoreId core, const Instr& instr, const Accesses& accesses);
  void run_core_by_core();
  void run(const Work& work);

  DeviceMemory& memory_;
  int threads_;
  std::vector<Work> work_;     // in order of time; it never moves
  std::vector<Chain> chains_;  // by core
  GmVisits visits_;
  Bytes written_;
  bool has_products_ = false;
};

}  // namespace aicsim
