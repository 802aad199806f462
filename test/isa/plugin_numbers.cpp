// Compiled plugins pass these enumerations as numbers, so each value must keep its number for ever.
#include <initializer_list>

#include "isa/scalar_ops.h"
#include "numeric/convert.h"

namespace aicsim {
namespace {

template <class Enum>
constexpr bool count_from_zero(std::initializer_list<Enum> values) {
  int next = 0;
  for (const Enum value : values) {
    if (static_cast<int>(value) != next++) return false;
  }
  return true;
}

static_assert(count_from_zero({DType::None,       DType::Bool,     DType::Int4,       DType::Int8,
                               DType::UInt8,      DType::Int16,    DType::UInt16,     DType::Int32,
                               DType::UInt32,     DType::Int64,    DType::UInt64,     DType::Float8E4M3,
                               DType::Float8E5M2, DType::HiFloat8, DType::Half,       DType::BFloat16,
                               DType::Float,      DType::Double,   DType::Float4E2M1, DType::Float4E1M2,
                               DType::Float8E8M0}));
static_assert(count_from_zero({Rounding::NearestEven, Rounding::NearestAway, Rounding::Floor, Rounding::Ceil,
                               Rounding::Trunc, Rounding::Odd}));
static_assert(count_from_zero({Overflow::Native, Overflow::Saturate}));
static_assert(count_from_zero({ScalarOp::Alu, ScalarOp::Multiply, ScalarOp::Divide, ScalarOp::Float,
                               ScalarOp::FloatDivide, ScalarOp::Conversion, ScalarOp::Branch, ScalarOp::Call,
                               ScalarOp::Load, ScalarOp::Store}));

}  // namespace
}  // namespace aicsim
