// Analyses how values flow within one loop, through registers, memory and branches, to tell a loop that polls
// from one that counts. A pass is one iteration of the loop. Calls are not entered.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Value.h>

namespace aicsim::pass {

// Names the bytes that a pointer leads to, well enough to match a loop's loads with its stores. The path of
// `this->tiling->rows` has the root `this`, one load at the offset of `tiling`, and then the bytes of `rows`.
struct AccessPath {
  const llvm::Value* root = nullptr;
  llvm::SmallVector<int64_t, 2> loads;
  int64_t from = 0;
  int64_t to = 0;

  static AccessPath of(const llvm::Value* pointer, uint64_t size, const llvm::DataLayout& layout);

  [[nodiscard]] bool overlaps(const AccessPath& other) const {
    return root == other.root && loads == other.loads && from < other.to && other.from < to;
  }
  // Returns false for a local or static variable, and for a member of `this`.
  [[nodiscard]] bool may_be_device_memory() const;
};

using Instructions = llvm::SetVector<llvm::Instruction*>;

// A call is taken to write its result, the object of a non-const method, and a scalar passed by address.
bool writes_argument(const llvm::CallBase& call, unsigned argument);

class LoopFlow {
 public:
  explicit LoopFlow(const llvm::Loop& loop);

  // Returns every instruction that affects whether the loop goes on.
  [[nodiscard]] Instructions exit_slice() const { return slice(/*stops_at_counters=*/false); }
  // Returns the exit slice without what is only compared with a counter, such as the `n` of `i < n`. The loop
  // would end even if that value never changed.
  [[nodiscard]] Instructions deciding_slice() const { return slice(/*stops_at_counters=*/true); }

  // Tells whether the access or call has different operands on every pass. That is true for `x[i]` after
  // `++i`, but not for `x[i % 4]`, nor for `x[i]` after `if (ready) ++i`.
  [[nodiscard]] bool advances(llvm::Instruction& access) const;

  // Returns the bytes that the instruction loads, or that a call's pointer arguments lead to.
  [[nodiscard]] llvm::SmallVector<AccessPath, 2> paths_read_by(const llvm::Instruction& instruction) const;

 private:
  struct Write {
    llvm::Instruction* by;
    AccessPath path;
  };
  using Values = llvm::SmallVector<llvm::Value*>;
  enum class Through : bool { Arithmetic, Anything };

  void add_writes(llvm::Instruction& instruction);
  [[nodiscard]] llvm::Instruction* inside(llvm::Value* value) const;
  [[nodiscard]] bool is_carried(const llvm::Value* value) const;
  [[nodiscard]] llvm::SmallVector<llvm::Instruction*> writers_for(const llvm::Instruction& reader) const;
  [[nodiscard]] llvm::SmallPtrSet<llvm::BasicBlock*, 16> blocks_that_may_skip(llvm::BasicBlock* block) const;
  [[nodiscard]] Values branches_that_control(llvm::BasicBlock* block) const;

  [[nodiscard]] Instructions slice(bool stops_at_counters) const;
  [[nodiscard]] Instructions inputs_of(Values values, Through through) const;
  [[nodiscard]] Values updates_of(llvm::PHINode& variable) const;
  [[nodiscard]] bool is_induction_variable(llvm::Instruction& variable, Through through) const;
  [[nodiscard]] bool compares_with_counter(llvm::Instruction& instruction) const;

  const llvm::Loop& loop_;
  const llvm::DataLayout& layout_;
  std::vector<Write> writes_;
};

}  // namespace aicsim::pass
