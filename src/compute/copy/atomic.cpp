// Executes atomics on GM: the atomic modes of a store, and the scalar unit's uncached accesses.
#include "compute/copy/atomic.h"

#include <cmath>
#include <cstring>

#include "compute/execute.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// NaN wins a comparison, and -0 is less than +0.
double combine(AtomicOp op, double old, double value) {
  if (op == AtomicOp::Add || std::isnan(old) || std::isnan(value)) return old + value;
  const bool is_less = value < old || (value == old && std::signbit(value));
  return is_less == (op == AtomicOp::Min) ? value : old;
}

// A fast path for adding floats, as a Matmul that is split along k does. For a NaN sum it stores nothing and
// returns false, because the general path writes a NaN whose bits do not depend on the host.
bool add_float(std::byte* dst, const std::byte* src) {
  float sum = 0;
  float value = 0;
  std::memcpy(&sum, dst, sizeof sum);
  std::memcpy(&value, src, sizeof value);
  sum += value;
  if (std::isnan(sum)) return false;
  std::memcpy(dst, &sum, sizeof sum);
  return true;
}

}  // namespace

// Integers stay integers, as a double cannot hold all 64-bit values.
uint64_t value_after(const UncachedAccess& access, uint64_t old) {
  const DType type = access.type;
  const uint64_t value = access.value;
  switch (access.op) {
    case UncachedOp::Store:
    case UncachedOp::Exchange: return value;
    case UncachedOp::CompareAndSwap: return old == access.expected ? value : old;
    case UncachedOp::And: return old & value;
    case UncachedOp::Or: return old | value;
    case UncachedOp::Xor: return old ^ value;
    case UncachedOp::Increment: return old >= value ? 0 : old + 1;
    case UncachedOp::Decrement: return old == 0 || old > value ? value : old - 1;
    default: break;
  }
  const AtomicOp op = access.op == UncachedOp::Add   ? AtomicOp::Add
                      : access.op == UncachedOp::Max ? AtomicOp::Max
                                                     : AtomicOp::Min;
  if (is_floating(type)) return from_double(type, combine(op, to_double(type, old), to_double(type, value)));
  if (op == AtomicOp::Add) return old + value;
  const bool is_less =
      is_signed_integer(type) ? to_integer(type, value) < to_integer(type, old) : value < old;
  return is_less == (op == AtomicOp::Min) ? value : old;
}

// Doubles serve every type: atomic integers have at most 32 bits, and a sum of floats still rounds correctly.
void store_bytes(const Atomic& atomic, std::byte* dst, const std::byte* src, Bytes size) {
  if (atomic.op == AtomicOp::None) {
    std::memmove(dst, src, size.count);
    return;
  }
  const bool adds_floats = atomic.op == AtomicOp::Add && atomic.type == DType::Float && !atomic.saturates;
  const Overflow overflow = atomic.saturates ? Overflow::Saturate : Overflow::Native;
  for (int64_t i = 0; i < size.count / bytes_of(atomic.type); ++i) {
    if (adds_floats && add_float(dst + i * sizeof(float), src + i * sizeof(float))) continue;
    const double result =
        combine(atomic.op, read_double(atomic.type, dst, i), read_double(atomic.type, src, i));
    write_double(atomic.type, dst, i, result, overflow);
  }
}

void execute(const UncachedAccess& access, CoreMemory& memory) {
  std::byte* element = memory.pointer_to(access.address);
  *access.previous = read_bits(access.type, element);
  if (access.op != UncachedOp::Load)
    write_bits(access.type, element, 0, value_after(access, *access.previous));
}

}  // namespace aicsim
