// The bodies of the register calls, and the plain values that their templates pass to them.
#pragma once

#include <cstdint>

#include "numeric/dtype.h"

namespace aicsim::api::reg {

// A register holds no data, only its name and the step that last wrote it. So copying one costs nothing.
struct Handle {
  uint64_t value = 0;
};

// The buffer of an unaligned load or store.
struct UnalignedHandle {
  int64_t block = -1;  // The 32-byte block of UB that a load has left in it.
};

// Compiled kernels hold these numbers, so a call is only ever added at the end. ascendc/reg/calls.h says what
// each one is.
// clang-format off
enum class Fn : uint8_t {
  Abs, Neg, Relu, Exp, Ln, Log, Log2, Log10, Sqrt, Not, Add, Sub, Mul, Div, Max, Min, Prelu, AbsSub, And, Or, Xor,
  ShiftLeft, ShiftRight, Adds, Muls, Maxs, Mins, LeakyRelu, ShiftLefts, ShiftRights, Axpy, MulAddDst, MulDstAdd,
  ExpSub, MulsCast, Cast, Truncate, Duplicate, Move, Mull, AddC, SubC, Arange, Compare, Compares, Select, Reduce,
  ReduceDataBlock, PairReduceElem, Histograms, Interleave, DeInterleave, Pack, UnPack, Squeeze, Unsqueeze, Gather,
  GatherB, Scatter, CreateMask, UpdateMask, MoveMask, MaskGenWithRegTensor, LoadAlign, LoadUnAlignPre, LoadUnAlign,
  Load, StoreAlign, StoreUnAlign, StoreUnAlignPost, Store, LocalMemBar, ClearSpr
};
// clang-format on

// What an operand holds.
struct Element {
  DType type;
  uint8_t bytes : 4;
  // An element of two registers has its low half in the first, and its high half in the second.
  uint8_t registers : 2;
  bool is_mask : 1;
  uint8_t unused : 1;
};

// The bits of Call::flags.
inline constexpr uint8_t kMerges = 1;  // Disabled lanes keep the destination's value.
inline constexpr uint8_t kKeepsSubnormals = 2;
inline constexpr uint8_t kSaturates = 4;

// A call's name and template arguments.
struct Call {
  Fn fn{};
  Element dst{};
  Element src{};
  uint8_t choice = 0;  // The value of the call's main enumeration, such as its LoadDist.
  uint8_t option = 0;  // The value of a second one, such as its RoundMode.
  uint8_t flags = 0;
};

// An absent operand is null. A pointer to UB is passed as `place`.
void lanewise(Call call, Handle* dst, const Handle* a, const Handle* b, uint64_t scalar, const Handle* mask);
void multiply_long(Call call, Handle* low, Handle* high, const Handle* a, const Handle* b,
                   const Handle* mask);
void add_with_carry(Call call, Handle* carry, Handle* dst, const Handle* a, const Handle* b,
                    const Handle* carry_in, const Handle* mask);
void arange(Call call, Handle* dst, uint64_t scalar);
void compare(Call call, Handle* dst, const Handle* a, const Handle* b, uint64_t scalar, const Handle* mask);
void select(Call call, Handle* dst, const Handle* a, const Handle* b, const Handle* mask);
void reduce(Call call, Handle* dst, const Handle* src, const Handle* mask);
void histogram(Call call, Handle* dst, const Handle* src, const Handle* mask);

void broadcast(Call call, Handle* dst, const Handle* src, const Handle* mask);
void interleave(Call call, Handle* first, Handle* second, const Handle* a, const Handle* b);
void pack(Call call, Handle* dst, const Handle* src);
void unpack(Call call, Handle* dst, const Handle* src);
void permute(Call call, Handle* dst, const Handle* src, const Handle* index);
void squeeze(Call call, Handle* dst, const Handle* src, const Handle* mask);
void count_lanes(Call call, Handle* dst, const Handle* mask);

Handle create_mask(Call call);
Handle update_mask(Call call, uint32_t* left);
Handle move_mask(Call call);
void mask_from_vector(Call call, Handle* dst, const Handle* src);

void load(Call call, Handle* dst, Handle* second, const void* place);
void load_mask(Call call, Handle* dst, const void* place);
void load_blocks(Call call, Handle* dst, const void* place, uint32_t stride, const Handle* mask);
void gather(Call call, Handle* dst, const void* place, const Handle* index, const Handle* mask);
void store(Call call, void* place, const Handle* src, const Handle* second, const Handle* mask);
void store_mask(Call call, void* place, const Handle* src);
void store_blocks(Call call, void* place, const Handle* src, uint32_t stride, const Handle* mask);
void scatter(Call call, void* place, const Handle* src, const Handle* index, const Handle* mask);
void order_memory(Call call);

void prime_load(Call call, UnalignedHandle* buffer, const void* place);
// `step` is the bytes from `place` to the next load.
void load_unaligned(Call call, Handle* dst, UnalignedHandle* buffer, const void* place, int64_t step);
void store_unaligned(Call call, void* place, const Handle* src, UnalignedHandle* buffer, int64_t bytes);
void store_squeezed(Call call, void* place, const Handle* src, UnalignedHandle* buffer);
// `place` is null where the call does not say where the stores ended.
void flush_store(Call call, const void* place, UnalignedHandle* buffer);
void clear_squeezed_bytes(Call call);
int64_t squeezed_bytes();

void dump(Call call, const Handle* src, uint32_t desc, uint32_t count);

}  // namespace aicsim::api::reg
