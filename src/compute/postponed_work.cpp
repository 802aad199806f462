#include "compute/postponed_work.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "compute/execute.h"
#include "compute/prefetch.h"

namespace aicsim {
namespace {

constexpr size_t kMostPostponed = 4096;
constexpr Bytes kWorthAThread{2 << 20};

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

PostponedWork::PostponedWork(DeviceMemory& memory, int threads) : memory_(memory), threads_(threads) {
  work_.reserve(kMostPostponed);
}

bool PostponedWork::add(CoreId core, const Instr& instr, const Accesses& accesses) {
  if (!can_wait(instr, accesses)) return false;
  Work& work = work_.emplace_back(core, nullptr, instr);
  if (index_of(core) >= chains_.size()) chains_.resize(index_of(core) + 1);
  Chain& chain = chains_[index_of(core)];
  (chain.last != nullptr ? chain.last->next : chain.first) = &work;
  chain.last = &work;
  for (const Access& access : accesses) {
    if (access.kind != AccessKind::Read) written_ += access.length * access.count;
    if (access.start.space == Space::Gm) visits_.add(core, access);
  }
  has_products_ = has_products_ || std::holds_alternative<CubeMultiply>(instr);
  memory_.global().set_pending(this);
  // The cube's workers would run dry while a full batch was being noted.
  const bool feeds_workers = has_products_ && threads_ > 1;
  if (work_.size() >= (feeds_workers ? kMostPostponed / 2 : kMostPostponed)) finish();
  return true;
}

void PostponedWork::finish() {
  if (work_.empty()) return;
  memory_.global().set_pending(nullptr);
  if (work_.size() == 1 || visits_.do_cores_meet()) {
    for (const Work& work : work_) run(work);
  } else {
    run_core_by_core();
  }
  work_.clear();
  chains_.clear();
  visits_.clear();
  written_ = {};
  has_products_ = false;
}

void PostponedWork::run_core_by_core() {
  std::atomic<size_t> next = 0;
  const auto take_cores = [&] {
    for (size_t core = next++; core < chains_.size(); core = next++) {
      for (const Work* work = chains_[core].first; work != nullptr; work = work->next) {
        if (work->next != nullptr) prefetch_far(work->next, sizeof(Work));
        run(*work);
      }
    }
  };
  std::vector<std::future<void>> helpers;
  // Products go on to the cube's workers, which have the threads then.
  const int64_t threads =
      has_products_ ? 1 : std::min<int64_t>(threads_, written_.count / kWorthAThread.count);
  while (std::ssize(helpers) + 1 < threads) helpers.push_back(std::async(take_cores));
  take_cores();
  for (std::future<void>& helper : helpers) helper.get();
}

void PostponedWork::run(const Work& work) {
  std::visit(
      [&]<class T>(const T& instr) {
        if constexpr (TouchesMemory<T>) execute(instr, memory_.core(work.core));
      },
      work.instr);
}

}  // namespace aicsim
