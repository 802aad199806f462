// Cores take turns instruction by instruction, and together their tiles outgrow the host's caches. So once an
// instruction is large, the work is only noted, and done in batches or when someone asks for any bytes. Other
// threads do one batch while the next is being noted. Only the wall-clock time can tell.
#pragma once

#include <array>

#include "compute/work_batch.h"

namespace aicsim {

class PostponedWork final : public PendingWrites {
 public:
  // The calling thread counts as one.
  PostponedWork(DeviceMemory& memory, int threads);
  ~PostponedWork() override { global_.set_pending(nullptr); }
  PostponedWork(const PostponedWork&) = delete;
  PostponedWork& operator=(const PostponedWork&) = delete;

  // Returns false if the caller is to execute the instruction now. `accesses` are the instruction's.
  bool take(CoreId core, const Instr& instr, const Accesses& accesses) {
    const Access& result = accesses.back();
    return (global_.pending() != nullptr || result.length * result.count >= kLarge) &&
           add(core, instr, accesses);
  }

  void finish() override;

 private:
  static constexpr Bytes kLarge{2048};

  bool add(CoreId core, const Instr& instr, const Accesses& accesses);
  void start_open_batch();

  GlobalMemory& global_;
  int threads_;
  std::array<WorkBatch, 2> batches_;
  WorkBatch* open_ = &batches_.front();
  WorkBatch* started_ = &batches_.back();
};

}  // namespace aicsim
