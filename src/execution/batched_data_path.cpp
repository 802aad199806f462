// Simulated cores take turns instruction by instruction, and together their tiles outgrow the host's caches.
// This DataPath therefore collects large instructions into a batch, and computes the batch core by core when
// it is full or when someone needs the bytes. Different cores' work may then go to different threads.
//
// Other threads begin a full batch while the simulation collects the next. No kernel can see them at work,
// because each of its loads and stores flushes first, as does passing a device pointer to a library function.
//
// Without batching, the `matmul` row of tools/bench takes 1.2 times as long on one thread. A second thread
// makes that row 1.7 times as fast, and the mix kernel matmul_gelu.asc 1.3 times.
#include <algorithm>
#include <atomic>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <utility>

#include "execution/batch_planner.h"
#include "execution/data_path.h"

namespace aicsim {
namespace {

constexpr size_t kBatchCapacity = 4096;
// An instruction that writes less than this costs less to compute than to keep, so it starts no batch.
constexpr Bytes kLargeResult{2048};
// Work that writes less than this is done before another thread would wake up.
constexpr Bytes kWorthAThread{256 << 10};

Bytes bytes_written(const Accesses& accesses) {
  Bytes written;
  for (const Access& access : accesses) {
    if (access.kind != AccessKind::Read) written += access.length * access.count;
  }
  return written;
}

// An instruction cannot wait in a batch if it may fault, since the fault must be raised at its cycle, or if
// it runs on the scalar unit, which needs the result at once. Nor can it wait if it reaches into another
// core's UB or L1, because BatchPlanner orders cores only by their accesses to GM.
bool can_wait(const Instr& instr, const Accesses& accesses) {
  const auto is_own = [](const Access& access) { return at_home(access.start.space) == access.start.space; };
  return !traits_of(instr).may_fault && pipe_of(instr) != Pipe::Scalar &&
         std::ranges::all_of(accesses, is_own);
}

class BatchedDataPath final : public DataPath {
 public:
  BatchedDataPath(DeviceMemory& memory, int threads) : DataPath(memory), threads_(threads) {}

  void submit(CoreId core, const Instr& instr, const Accesses& accesses) override {
    const Bytes written = bytes_written(accesses);
    if ((is_idle() && written < kLargeResult) || !can_wait(instr, accesses)) {
      flush();
      return execute_now(core, instr);
    }
    collected_.push_back({core, written, instr});
    planner_.add(core, accesses);
    if (collected_.size() == kBatchCapacity) start_batch();
  }

  void flush() override {
    if (is_idle()) return;
    start_batch();
    finish_batch();
  }

  void before_scalar_access(CoreId /*core*/, const Access& /*access*/) override { flush(); }

  void end_launch() override {
    flush();
    pool_.reset();
  }

 private:
  struct Entry {
    CoreId core{};
    Bytes written;
    Instr instr;
  };

  [[nodiscard]] bool is_idle() const { return collected_.empty() && started_.empty(); }

  // Splits the collected instructions into phases, within which no core writes GM that another touches.
  // Leaves the first phase to other threads if it is worth a thread, or else computes all the phases now.
  void start_batch() {
    finish_batch();
    started_.swap(collected_);
    phases_ = planner_.take_plan();
    phase_ = 0;
    if (!phases_.empty()) start_phase();
    if (helpers_.empty()) finish_batch();
  }

  void finish_batch() {
    while (phase_ < phases_.size()) {
      run_tasks();
      for (std::future<void>& helper : std::exchange(helpers_, {})) helper.get();
      if (++phase_ < phases_.size()) start_phase();
    }
    started_.clear();
  }

  void start_phase() {
    const BatchPlanner::Phase& phase = phases_[phase_];
    Bytes written;
    for (const BatchPlanner::Task& task : phase) {
      for (const size_t index : task) written += started_[index].written;
    }
    next_task_ = 0;
    const auto threads =
        std::min<int64_t>({threads_, std::ssize(phase), 1 + written.count / kWorthAThread.count});
    if (threads > 1 && !pool_) pool_.emplace(threads_ - 1);
    while (std::ssize(helpers_) < threads - 1)
      helpers_.push_back(boost::asio::post(*pool_, std::packaged_task<void()>([this] { run_tasks(); })));
  }

  // Every thread runs this, and takes tasks (each one core's part of the current phase) until none is left.
  void run_tasks() {
    const BatchPlanner::Phase& phase = phases_[phase_];
    for (size_t task = next_task_++; task < phase.size(); task = next_task_++) {
      for (const size_t index : phase[task]) execute_now(started_[index].core, started_[index].instr);
    }
  }

  int threads_;
  // The next batch is collected in these two members, in the order in which its instructions end.
  std::vector<Entry> collected_;
  BatchPlanner planner_;
  // These describe the batch that is being computed.
  std::vector<Entry> started_;
  std::vector<BatchPlanner::Phase> phases_;
  size_t phase_ = 0;
  std::atomic<size_t> next_task_ = 0;
  std::vector<std::future<void>> helpers_;
  // The pool comes last, so that its threads end before the members that they use.
  std::optional<boost::asio::thread_pool> pool_;
};

}  // namespace

std::unique_ptr<DataPath> make_batched_data_path(DeviceMemory& memory, int threads) {
  return std::make_unique<BatchedDataPath>(memory, threads);
}

}  // namespace aicsim
