#include "compute/postponed_work.h"

#include <algorithm>

namespace aicsim {
namespace {

// A fault must be met at its own time.
bool admits_own_bytes(const Instr& instr) {
  if (const auto* select = std::get_if<SelectLanes>(&instr)) return select->use == SelectorUse::Indirect;
  return std::holds_alternative<GatherLanes>(instr) || std::holds_alternative<GatherBlocks>(instr) ||
         std::holds_alternative<ScatterLanes>(instr) || std::holds_alternative<CompactLanes>(instr);
}

bool can_wait(const Instr& instr, const Accesses& accesses) {
  const auto is_own = [](const Access& access) { return at_home(access.start.space) == access.start.space; };
  return std::ranges::all_of(accesses, is_own) && !admits_own_bytes(instr) && pipe_of(instr) != Pipe::Scalar;
}

}  // namespace

PostponedWork::PostponedWork(DeviceMemory& memory, int threads)
    : global_(memory.global()), threads_(threads), batches_{WorkBatch(memory), WorkBatch(memory)} {}

bool PostponedWork::add(CoreId core, const Instr& instr, const Accesses& accesses) {
  if (!can_wait(instr, accesses)) return false;
  open_->add(core, instr, accesses);
  if (open_->is_full()) start_open_batch();
  global_.set_pending(open_->empty() && started_->empty() ? nullptr : this);
  return true;
}

void PostponedWork::finish() {
  start_open_batch();
  started_->finish();
}

void PostponedWork::start_open_batch() {
  global_.set_pending(nullptr);
  started_->finish();
  if (open_->empty()) return;
  std::swap(open_, started_);
  started_->start(threads_);
}

}  // namespace aicsim
