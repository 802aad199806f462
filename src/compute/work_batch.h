#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <vector>

#include "compute/gm_visits.h"
#include "isa/instr.h"
#include "memory/device_memory.h"

namespace aicsim {

// Instructions of any cores that have ended, and whose bytes are yet to be computed. Unless two cores meet in
// GM, that is done core by core, which keeps each one's memories in the host's cache and suits threads.
class WorkBatch {
 public:
  explicit WorkBatch(DeviceMemory& memory);

  [[nodiscard]] bool empty() const { return work_.empty(); }
  [[nodiscard]] bool is_full() const { return work_.size() == kCapacity; }

  void add(CoreId core, const Instr& instr, const Accesses& accesses);

  // Does all the work and empties the batch, unless it is worth leaving to other threads. The caller counts
  // as one. No other batch may be under way, and the memory must have no pending writes.
  void start(int threads);
  // Joins in whatever `start` has left, and empties the batch.
  void finish();

 private:
  static constexpr size_t kCapacity = 4096;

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

  static void run(const Work& work, CoreMemory& memory);
  void run_chains(std::deque<CoreMemory>& memories);
  void clear();

  DeviceMemory& memory_;
  std::vector<Work> work_;     // in order of time; it never moves
  std::vector<Chain> chains_;  // by core
  GmVisits visits_;
  Bytes written_;

  std::deque<CoreMemory> views_;  // for work that goes on beside the simulation
  std::atomic<size_t> next_chain_ = 0;
  std::vector<std::future<void>> helpers_;  // last, so that they end before what they use
};

}  // namespace aicsim
