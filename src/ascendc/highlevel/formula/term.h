// The language in which the arithmetic of high-level calls is written. A formula is an ordinary expression on
// terms, in which each operator stands for one vector operation:
//
//   Term sigmoid(const Term& x) { return 1 / (exp(-x) + 1); }
//
// Evaluating it issues nothing, and only builds a graph of nodes. A FormulaPass then orders the nodes and
// gives each a place in UB.
#pragma once

#include <limits>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "isa/lanewise.h"
#include "isa/reduce.h"
#include "isa/select.h"

namespace aicsim::api::library {

// A formula works on the rows of a matrix. An Extent says how one value's layout relates to those rows.
struct Extent {
  enum class Kind : uint8_t {
    Matrix,
    PerRow,     // Each row has one value, which fills a 32-byte block.
    PerColumn,  // Each column has one value, so a single row applies to all rows.
    Strips,     // The NZ layout: 16 columns of every row, then the next 16. Only `relaid` takes it.
  };
  Kind kind = Kind::Matrix;
  int64_t pitch = 0;    // The elements from the start of one row to the next.
  int64_t columns = 0;  // The elements of a row that are not padding. Reductions take only these.
  int64_t rows = 0;     // The rows of the whole matrix, which only Strips needs.
};

inline constexpr int64_t kStripColumns = 16;

// The actions of a node. Choice is made by `where`, Spread by `spread`, BlockSums by `block_sums` and
// RepeatBlocks by `repeated_to_fill`.
struct Constant {
  uint64_t bits = 0;
};
struct Tensor {
  Address address;
  // A kept tensor is a temporary that carries values from one formula of a call to the next. Its address is
  // an offset into the UB that holds the call's temporaries.
  bool is_kept = false;
};
struct Arithmetic {
  LaneOp op;
  Rounding rounding = Rounding::NearestEven;
  int64_t second_from = 0;  // The column at which the second operand starts.
};
struct Choice {};
struct Spread {};
struct BlockSums {};
struct RepeatBlocks {};

struct Node;

class Term {
 public:
  Term(double constant);
  explicit Term(Node node);

  const Node& operator*() const { return *node_; }
  const Node* operator->() const { return node_.get(); }

 private:
  std::shared_ptr<const Node> node_;
};

struct Node {
  std::variant<Constant, Tensor, Arithmetic, Comparison, Choice, ReduceOp, Spread, BlockSums, RepeatBlocks>
      action;
  DType type = DType::None;
  Extent extent;
  std::vector<Term> operands;

  template <class Action>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Action>(action);
  }
  // Returns whether the operation adds to its last operand in place, as MulAddDst does.
  [[nodiscard]] bool accumulates() const {
    return is<Arithmetic>() && std::get<Arithmetic>(action).op == LaneOp::MulAddDst;
  }
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A constant is converted to the type of the term that it is combined with.
Term constant(DType type, uint64_t bits);
Term tensor(Address address, DType type, Extent extent);
// Turns a constant into a vector with the type and extent of `like`. Any other value is returned as it is.
Term filled(const Term& value, const Term& like);
// Returns 0, 1, 2 and so on, with the type and extent of `like`, which must be a single row.
Term column_numbers(const Term& like);

Term unary(LaneOp op, const Term& x);
// `op` must be commutative, since a constant `a` changes places with `b`.
Term binary(LaneOp op, const Term& a, const Term& b);

// Converts `x`, unless it already has the type.
Term converted(const Term& x, DType type);
// Copies `x` into another layout and converts it, in one operation.
Term relaid(const Term& x, DType type, Extent extent);
// Converts half and bfloat16 to float, and leaves integers alone.
Term widened(const Term& x);
Term rounded(const Term& x, Rounding rounding);
Term shifted_right(const Term& x, int bits);

inline Term operator+(const Term& a, const Term& b) { return binary(LaneOp::Add, a, b); }
inline Term operator*(const Term& a, const Term& b) { return binary(LaneOp::Mul, a, b); }
inline Term operator-(const Term& x) { return x * -1; }
inline Term operator-(const Term& a, double b) { return a + -b; }
Term operator-(const Term& a, const Term& b);
Term operator/(const Term& a, const Term& b);

inline Term lesser(const Term& a, const Term& b) { return binary(LaneOp::Min, a, b); }
inline Term greater(const Term& a, const Term& b) { return binary(LaneOp::Max, a, b); }
inline Term clamped(const Term& x, const Term& low, const Term& high) {
  return lesser(greater(x, low), high);
}
inline Term abs(const Term& x) { return unary(LaneOp::Abs, x); }
inline Term exp(const Term& x) { return unary(LaneOp::Exp, x); }
inline Term ln(const Term& x) { return unary(LaneOp::Ln, x); }
inline Term sqrt(const Term& x) { return unary(LaneOp::Sqrt, x); }
inline Term square(const Term& x) { return x * x; }

// Computes a * b + c with a single rounding. Use it only on products that have that instruction.
Term fused(const Term& a, const Term& b, const Term& c);

// Evaluates a polynomial by Horner's rule. The constant coefficient comes first.
Term polynomial(const Term& x, std::span<const double> coefficients);

// A comparison gives one bit for each element, which only `where` can use.
Term compared(const Term& a, Comparison comparison, const Term& b);
inline Term equals(const Term& x, const Term& y) { return compared(x, Comparison::Equal, y); }
inline Term is_below(const Term& x, const Term& y) { return compared(x, Comparison::Less, y); }
// If no type is given, the result has the type of the values that were compared.
Term where(const Term& condition, const Term& if_true, const Term& if_false, DType type = DType::None);

// These reduce each row of a matrix of floats to a PerRow value.
Term row_max(const Term& x);
Term row_sum(const Term& x);
// These give one element for each row, side by side, as a matrix of one column.
Term packed(const Term& per_row);
Term packed_sum(const Term& x);
// Fills a block with each element, which reverses `packed`.
Term spread(const Term& x);

// Adds every row of `x` to `total`, a tensor of one row. The result must be assigned to `total`.
Term plus_rows(const Term& total, const Term& x);

// Sums each block among the first `columns` elements of each row.
Term block_sums(const Term& x, int64_t columns);
// Adds to `narrow` the same number of columns of `x`, starting at column `first`.
Term plus_columns(const Term& narrow, const Term& x, int64_t first);
// Widens each row to the length of `like` by repeating its elements: [a, b] becomes [a, ..., a, b, ..., b].
Term repeated_to_fill(const Term& narrow, const Term& like);
inline constexpr Extent kOneColumn{Extent::Kind::Matrix, 1, 1};
inline constexpr Extent kBlockPerRow{Extent::Kind::PerRow, 0, 1};

}  // namespace aicsim::api::library
