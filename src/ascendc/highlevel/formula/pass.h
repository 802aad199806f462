// Compiles a formula, such as dst = x * x + x, into one pass over a matrix: a list of operations, each with a
// place for its result. A temporary is reused once its value is dead. An operation gets a barrier only if it
// may conflict with an operation issued since the last barrier. If the scratch cannot hold temporaries for
// all rows, the pass takes a piece of the rows at a time.
#pragma once

#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/formula/term.h"

namespace aicsim::api::library {

// Stores `value` to `tensor`, converted to the tensor's type.
struct Assignment {
  Term tensor;
  Term value;
};

struct Formula {
  Assignment result;
  // Statistics are further results with one value for each row, such as a softmax's sums. They are stored
  // last, so they may overwrite inputs. A statistic that the result does not use is computed after the
  // result is stored, so in an in-place call it would read an overwritten source.
  std::vector<Assignment> statistics;
  // Companions are further matrices, such as the cosines of SinCos. They are computed before the result is
  // stored, and stored after it.
  std::vector<Assignment> companions = {};
  // The ranges that the sources of an element-wise call must lie in.
  std::vector<ExpectedValues> expected = {};
};

// Returns the bytes that a tensor covers in a call on `elements` elements, in rows of `pitch`.
UbSpan span_of(const Node& tensor, int64_t elements, int64_t pitch);

class FormulaPass {
 public:
  // With `works_in_result`, the result's tensor also serves as a temporary, so it must overlap no input.
  explicit FormulaPass(const Formula& formula, bool works_in_result = false);

  // Returns the bytes of temporaries needed to take `rows` rows at a time.
  [[nodiscard]] Bytes scratch(int64_t rows) const;
  // Returns how many of `rows` rows the pass can take at a time in `room`.
  [[nodiscard]] int64_t rows_within(Bytes room, int64_t rows) const;
  [[nodiscard]] int64_t rows_in(int64_t elements) const { return divide_up(elements, pitch_); }

  // Runs the pass on `elements` elements, with its temporaries in what is left of `workspace`.
  void run(const HighLevelCall& call, int64_t elements, Workspace workspace) const;

 private:
  // A tensor or a temporary. All the values that it holds in turn are as large as `shape`.
  struct Storage {
    const Node* shape = nullptr;
    std::optional<Tensor> tensor;
  };
  // One term of the formula. `storage` indexes storage_, and `operands` and `last_reader` index operations_.
  struct Operation {
    Term term;
    size_t storage = 0;
    std::vector<size_t> operands;
    size_t last_reader = 0;
    bool needs_barrier = false;
  };

  size_t add_operations(const Term& term);
  size_t add_store(const Assignment& assignment);
  void assign_storage(std::optional<size_t> spare);
  void place_barriers();
  // Returns the address of each storage, taking those of the temporaries from `workspace`.
  std::vector<Address> lay_out(Workspace& workspace, int64_t rows) const;
  void announce_expected(int64_t first, int64_t elements) const;
  void run_piece(const HighLevelCall& call, std::span<const Address> addresses, int64_t first_row,
                 int64_t elements) const;

  int64_t pitch_ = 0;
  std::vector<ExpectedValues> expected_;
  std::vector<Term> outputs_;  // Keeps alive the nodes that storage_ points to.
  std::vector<Operation> operations_;
  std::vector<Storage> storage_;
};

}  // namespace aicsim::api::library
