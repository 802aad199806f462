#include "ascendc/highlevel/formula/term.h"

namespace aicsim::api::library {
namespace {

// Returns the operand whose type and extent the result takes. It prefers a matrix, and avoids a constant.
const Term& shape_giver(const Term& a, const Term& b) {
  if (a->is<Constant>()) return b;
  return b->is<Constant>() || a->extent.kind == Extent::Kind::Matrix ? a : b;
}

Term arithmetic(LaneOp op, const Term& a, const Term& b) {
  const Term& like = shape_giver(a, b);
  return Term({Arithmetic{op}, like->type, like->extent, {a, b}});
}

int64_t per_block(const Term& x) { return kBlockBytes / bytes_of(x->type); }

Extent full_rows(int64_t columns) { return {Extent::Kind::Matrix, columns, columns}; }

// Each round reduces every repeat of a row to one value, until the row has just one.
Term reduced(ReduceOp op, Term x) {
  do {
    const int64_t columns = divide_up(x->extent.columns, lanes_per_repeat(x->type));
    const int64_t pitch = columns == 1 ? 1 : round_up(columns, per_block(x));
    x = Term({op, x->type, {Extent::Kind::Matrix, pitch, columns}, {x}});
  } while (x->extent.columns > 1);
  return x;
}

}  // namespace

Term::Term(double constant) : Term(library::constant(DType::Double, raw_bits(constant))) {}
Term::Term(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

Term constant(DType type, uint64_t bits) { return Term({Constant{bits}, type, {}, {}}); }

Term tensor(Address address, DType type, Extent extent) { return Term({Tensor{address}, type, extent, {}}); }

Term filled(const Term& value, const Term& like) {
  if (!value->is<Constant>()) return value;
  return Term({Arithmetic{LaneOp::Move}, like->type, like->extent, {value}});
}

Term column_numbers(const Term& like) {
  return Term({Arithmetic{LaneOp::Index}, like->type, like->extent, {0.0}});
}

Term unary(LaneOp op, const Term& x) { return Term({Arithmetic{op}, x->type, x->extent, {x}}); }

Term binary(LaneOp op, const Term& a, const Term& b) {
  return a->is<Constant>() ? arithmetic(op, b, a) : arithmetic(op, a, b);
}

Term converted(const Term& x, DType type) {
  if (x->type == type || x->is<Constant>()) return x;
  return Term({Arithmetic{LaneOp::Convert}, type, x->extent, {x}});
}

Term relaid(const Term& x, DType type, Extent extent) {
  return Term({Arithmetic{x->type == type ? LaneOp::Move : LaneOp::Convert}, type, extent, {x}});
}

Term widened(const Term& x) { return is_floating(x->type) ? converted(x, DType::Float) : x; }

Term rounded(const Term& x, Rounding rounding) {
  return Term({Arithmetic{LaneOp::RoundToInteger, rounding}, x->type, x->extent, {x}});
}

Term shifted_right(const Term& x, int bits) { return arithmetic(LaneOp::ShiftRight, x, bits); }

// Not every product can subtract or divide with a scalar operand, so the next two operators avoid such
// instructions.
Term operator-(const Term& a, const Term& b) {
  return a->is<Constant>() ? -b + a : arithmetic(LaneOp::Sub, a, filled(b, a));
}

Term operator/(const Term& a, const Term& b) { return arithmetic(LaneOp::Div, filled(a, b), filled(b, a)); }

// MulAddDst overwrites its addend, so it is given a copy.
Term fused(const Term& a, const Term& b, const Term& c) {
  const Term addend({Arithmetic{LaneOp::Move}, a->type, a->extent, {c}});
  return Term({Arithmetic{LaneOp::MulAddDst}, a->type, a->extent, {a, b, addend}});
}

Term polynomial(const Term& x, std::span<const double> coefficients) {
  Term sum = coefficients.back();
  for (size_t power = coefficients.size() - 1; power-- > 0;) sum = sum * x + coefficients[power];
  return sum;
}

Term compared(const Term& a, Comparison comparison, const Term& b) {
  return Term({comparison, DType::UInt8, a->extent, {a, b}});
}

Term where(const Term& condition, const Term& if_true, const Term& if_false, DType type) {
  if (type == DType::None) type = condition->operands.front()->type;
  const Term like = tensor({}, type, condition->extent);
  return Term({Choice{}, type, like->extent, {filled(if_true, like), if_false, condition}});
}

// Only a reduction can write single elements, so this is a sum over one lane of each block.
Term packed(const Term& per_row) { return Term({ReduceOp::Sum, per_row->type, kOneColumn, {per_row}}); }

Term packed_sum(const Term& x) { return reduced(ReduceOp::Sum, x); }
Term row_max(const Term& x) { return spread(reduced(ReduceOp::Max, x)); }
Term row_sum(const Term& x) { return spread(packed_sum(x)); }

Term spread(const Term& x) {
  const int64_t pitch = x->extent.pitch;
  return Term({Spread{}, x->type, pitch == 1 ? kBlockPerRow : full_rows(pitch * per_block(x)), {x}});
}

Term plus_rows(const Term& total, const Term& x) {
  return Term({Arithmetic{LaneOp::Add}, total->type, total->extent, {x, total}});
}

Term block_sums(const Term& x, int64_t columns) {
  return Term({BlockSums{}, x->type, full_rows(columns / per_block(x)), {x}});
}

Term plus_columns(const Term& narrow, const Term& x, int64_t first) {
  return Term(
      {Arithmetic{.op = LaneOp::Add, .second_from = first}, narrow->type, narrow->extent, {narrow, x}});
}

Term repeated_to_fill(const Term& narrow, const Term& like) {
  return Term({RepeatBlocks{}, narrow->type, like->extent, {spread(narrow)}});
}

}  // namespace aicsim::api::library
