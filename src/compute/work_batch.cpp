#include "compute/work_batch.h"

#include <algorithm>

#include "compute/execute.h"
#include "compute/prefetch.h"

namespace aicsim {
namespace {

constexpr Bytes kWorthAThread{2 << 20};

}  // namespace

WorkBatch::WorkBatch(DeviceMemory& memory) : memory_(memory) { work_.reserve(kCapacity); }

void WorkBatch::add(CoreId core, const Instr& instr, const Accesses& accesses) {
  Work& work = work_.emplace_back(core, nullptr, instr);
  if (index_of(core) >= chains_.size()) chains_.resize(index_of(core) + 1);
  Chain& chain = chains_[index_of(core)];
  (chain.last != nullptr ? chain.last->next : chain.first) = &work;
  chain.last = &work;
  for (const Access& access : accesses) {
    if (access.kind != AccessKind::Read) written_ += access.length * access.count;
    if (access.start.space == Space::Gm) visits_.add(core, access);
  }
}

void WorkBatch::start(int threads) {
  if (work_.size() == 1 || visits_.do_cores_meet()) {
    for (const Work& work : work_) run(work, memory_.core(work.core));
    return clear();
  }
  const int64_t helpers = std::min<int64_t>(threads, written_.count / kWorthAThread.count) - 1;
  if (helpers <= 0) {
    run_chains(memory_.cores());
    return clear();
  }
  for (const CoreMemory& core : memory_.cores()) core.settle(Space::L0c);
  if (views_.empty()) {
    for (const CoreMemory& core : memory_.cores()) views_.push_back(core.view());
  }
  while (std::ssize(helpers_) < helpers) helpers_.push_back(std::async([this] { run_chains(views_); }));
}

void WorkBatch::finish() {
  if (helpers_.empty()) return;
  run_chains(views_);
  for (std::future<void>& helper : helpers_) helper.get();
  clear();
}

void WorkBatch::run_chains(std::deque<CoreMemory>& memories) {
  for (size_t core = next_chain_++; core < chains_.size(); core = next_chain_++) {
    for (const Work* work = chains_[core].first; work != nullptr; work = work->next) {
      if (work->next != nullptr) prefetch_far(work->next, sizeof(Work));
      run(*work, memories[core]);
    }
  }
}

void WorkBatch::run(const Work& work, CoreMemory& memory) {
  std::visit(
      [&]<class T>(const T& instr) {
        if constexpr (TouchesMemory<T>) execute(instr, memory);
      },
      work.instr);
}

void WorkBatch::clear() {
  work_.clear();
  chains_.clear();
  visits_.clear();
  written_ = {};
  next_chain_ = 0;
  helpers_.clear();
}

}  // namespace aicsim
