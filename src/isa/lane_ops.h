// The operations of a Lanewise instruction. Each is one row of a table below, and the enumeration LaneOp, the
// array kLaneOps and the arithmetic are all generated from the rows. To add an operation, add a row.
//
// A row gives the operation's name, its mnemonic, its mnemonic with a scalar source, its inputs and its
// formula. In a formula, `a` and `b` are one lane of each source, and `d` is that lane of the destination.
// Only compute/lanes/ expands the formulas. It defines the functions that they call twice: on single values,
// and on the host's SIMD vectors. Edge cases follow the vendor's tables of boundary values.
#pragma once

#include "isa/vector_shape.h"

// clang-format off

// These operations treat an element of any type as plain bits.
#define AICSIM_BITWISE_OPS(ROW)              \
  ROW(Move, "VCOPY", "VDUP",  A,  a)         \
  ROW(Not,  "VNOT",  "",      A,  invert(a)) \
  ROW(And,  "VAND",  "VANDS", AB, a & b)     \
  ROW(Or,   "VOR",   "VORS",  AB, a | b)     \
  ROW(Xor,  "VXOR",  "",      AB, a ^ b)

// These formulas go from the bits of the sources to the bits of the result, rounding once. scaled() multiplies
// by the instruction's scalar, which is a half. Index counts lanes from 0, across all repeats.
#define AICSIM_CONVERTING_OPS(ROW)                                       \
  ROW(Convert,           "VCONV",       "",    A,  convert(a))           \
  ROW(Index,             "",            "VCI", A,  plus_lane_number(a))  \
  ROW(Dequantize,        "VCONV",       "",    A,  to_result(scaled(a))) \
  ROW(AddDequantizeRelu, "VADDDEQRELU", "",    AB, to_result(relu(scaled(a + b))))

// These operations also have a cost class, and two formulas: the first for floats and the second for integers.
// The formula is `none` where the hardware has no such operation.
#define AICSIM_ARITHMETIC_OPS(ROW)                                                                                     \
  ROW(RoundToInteger,     "VCONV",     "",       A,   Simple,         round_to_integer(a),         none)               \
  ROW(ShiftLeft,          "VSHL",      "VSHL",   AB,  Simple,         none,                        shift_left(a, b))   \
  ROW(ShiftRight,         "VSHR",      "VSHR",   AB,  Simple,         none,                        shift_right(a, b))  \
  ROW(ShiftRightRounded,  "VSHR",      "VSHR",   AB,  Simple,         none,                        round_right(a, b))  \
  ROW(Abs,                "VABS",      "",       A,   Simple,         abs(a),                      abs(a))             \
  ROW(Neg,                "VNEG",      "",       A,   Simple,         neg(a),                      neg(a))             \
  ROW(Relu,               "VRELU",     "",       A,   Simple,         relu(a),                     relu(a))            \
  ROW(Exp,                "VEXP",      "",       A,   Transcendental, exp(a),                      none)               \
  ROW(Ln,                 "VLN",       "",       A,   Transcendental, ln(a),                       none)               \
  ROW(Log2,               "VLOG2",     "",       A,   Transcendental, log2(a),                     none)               \
  ROW(Log10,              "VLOG10",    "",       A,   Transcendental, log10(a),                    none)               \
  ROW(Sqrt,               "VSQRT",     "",       A,   Transcendental, sqrt(a),                     none)               \
  ROW(FastSqrt,           "VSQRT",     "",       A,   Transcendental, sqrt(huge_to_0(a)),          none)               \
  ROW(Rsqrt,              "VRSQRT",    "",       A,   Simple,         reciprocal(sqrt(a)),         none)               \
  ROW(FastRsqrt,          "VRSQRT",    "",       A,   Simple,         exact_rsqrt(huge_to_0(a)),   none)               \
  ROW(RsqrtEstimate,      "VRSQRT",    "",       A,   Simple,         rsqrt_estimate(a),           none)               \
  ROW(Reciprocal,         "VREC",      "",       A,   Simple,         reciprocal(a),               quotient(1, a))     \
  ROW(ReciprocalEstimate, "VREC",      "",       A,   Simple,         reciprocal_estimate(a),      none)               \
  ROW(Add,                "VADD",      "VADDS",  AB,  Simple,         a + b,                       a + b)              \
  ROW(Sub,                "VSUB",      "VSUBS",  AB,  Simple,         a - b,                       a - b)              \
  ROW(Mul,                "VMUL",      "VMULS",  AB,  Simple,         a * b,                       product(a, b))      \
  ROW(MulHigh,            "VMULH",     "",       AB,  Simple,         none,                        high_product(a, b)) \
  ROW(Div,                "VDIV",      "VDIVS",  AB,  Divide,         a / b,                       quotient(a, b))     \
  ROW(Max,                "VMAX",      "VMAXS",  AB,  Simple,         max(a, b),                   max(a, b))          \
  ROW(Min,                "VMIN",      "VMINS",  AB,  Simple,         neg(max(neg(a), neg(b))),    min(a, b))          \
  ROW(LeakyRelu,          "VPRELU",    "VLRELU", AB,  Simple,         if_negative(a, a * b, a),    none)               \
  ROW(AddRelu,            "VADDRELU",  "",       AB,  Simple,         relu(a + b),                 relu(a + b))        \
  ROW(SubRelu,            "VSUBRELU",  "",       AB,  Simple,         relu(a - b),                 relu(a - b))        \
  ROW(AbsSub,             "VABSSUB",   "",       AB,  Simple,         abs(a - b),                 max(a,b) - min(a,b)) \
  ROW(ExpSub,             "VEXPSUB",   "",       AB,  Transcendental, exp(a - b),                  none)               \
  ROW(MulAddDst,          "VMLA",      "VAXPY",  ABD, MultiplyAdd,    mul_add(a, b, d),            mul_add(a, b, d))   \
  ROW(MulDstAdd,          "VMADD",     "",       ABD, MultiplyAdd,    mul_add(a, d, b),            mul_add(a, d, b))   \
  ROW(MulAddRelu,         "VMADDRELU", "",       ABD, MultiplyAdd,    relu(mul_add(a, d, b)),      relu(mul_add(a, d, b)))

namespace aicsim {

// Compiled kernels never hold the values of LaneOp, so a new row may go anywhere in its table.
#define AICSIM_NAME(name, ...) name,
enum class LaneOp : uint8_t {
  AICSIM_BITWISE_OPS(AICSIM_NAME)
  AICSIM_CONVERTING_OPS(AICSIM_NAME)
  AICSIM_ARITHMETIC_OPS(AICSIM_NAME)
};
#undef AICSIM_NAME

// Which of `a`, `b` and `d` an operation reads.
enum class LaneInputs : uint8_t { A, AB, ABD };

struct LaneOpFacts {
  std::string_view mnemonic;
  std::string_view with_scalar;
  LaneInputs inputs;
  VectorCost cost = VectorCost::Simple;
  bool is_bitwise = false;  // Each bit of the result depends only on the same bit of the sources.
};

#define AICSIM_BITWISE(name, text, with_scalar, inputs, formula) \
  {text, with_scalar, LaneInputs::inputs, VectorCost::Simple, true},
#define AICSIM_CONVERTING(name, text, with_scalar, inputs, formula) {text, with_scalar, LaneInputs::inputs},
#define AICSIM_ARITHMETIC(name, text, with_scalar, inputs, cost, on_floats, on_integers) \
  {text, with_scalar, LaneInputs::inputs, VectorCost::cost},
inline constexpr LaneOpFacts kLaneOps[] = {
  AICSIM_BITWISE_OPS(AICSIM_BITWISE)
  AICSIM_CONVERTING_OPS(AICSIM_CONVERTING)
  AICSIM_ARITHMETIC_OPS(AICSIM_ARITHMETIC)
};
#undef AICSIM_BITWISE
#undef AICSIM_CONVERTING
#undef AICSIM_ARITHMETIC
// clang-format on

constexpr const LaneOpFacts& facts_of(LaneOp op) { return kLaneOps[static_cast<size_t>(op)]; }

}  // namespace aicsim
