// What the forms of DataCopy share: choosing the path between two tensors, and issuing a transfer on it.
#pragma once

#include <optional>

#include "aicsim/copy/data_copy.h"
#include "ascendc/core/registers.h"
#include "isa/transfer.h"

namespace aicsim::api {

inline constexpr std::string_view kCopy = "DataCopy";
inline constexpr std::string_view kNzStrides = "dstNzC0Stride, dstNzNStride and dstNzMatrixStride";

// Returns the type that configs/apis lists for a copy. Bools, 4-bit types and structs count as bytes.
DType moved_type(DType type);

// Repeats an element of `bits` bits to fill 64 bits: 0x3C00 of 16 bits gives 0x3C003C003C003C00.
uint64_t repeated(uint64_t element, int64_t bits);

// Returns a copy's on-chip operand. Every copy has one, and its element type stands for both operands.
inline const LocalView& local_side(CopyOperand dst, CopyOperand src) {
  return dst.local != nullptr ? *dst.local : *src.local;
}

// Returns a copy's operand in GM, or null if the copy stays on the chip.
inline const GlobalView* global_side(CopyOperand dst, CopyOperand src) {
  return dst.global != nullptr ? dst.global : src.global;
}

// Warns if a copy is empty. It is called for the paths on which the vendor's manual does not allow that.
void expect_some_bursts(std::string_view api, int64_t count, int64_t length);

// Checks a copy's path, and returns a transfer with its addresses and atomic mode set, but not its lengths.
// Returns nothing if the copy is for the other kind of core in a mix kernel.
std::optional<Transfer> route_copy(CopyOperand dst, CopyOperand src);

// Returns a transfer from L1 to the bias table or the Fixpipe buffer, with its lengths still to be set.
// Returns nothing on a vector core.
std::optional<Transfer> route_to_table(const LocalView& dst, const LocalView& src);

// These check a DataCopyPad and return its transfer, or nothing if it is for the other kind of core.
std::optional<Transfer> plan_padded_copy(const LocalView& dst, const GlobalView& src,
                                         const AscendC::DataCopyExtParams& params,
                                         const AscendC::DataCopyPadParams& pad, AscendC::PaddingMode mode);
std::optional<Transfer> plan_padded_copy(const GlobalView& dst, const LocalView& src,
                                         const AscendC::DataCopyExtParams& params, AscendC::PaddingMode mode);

// Issues a transfer unless it is empty. After SetLoopModePara, it issues one for each pass of the loops.
void issue_copy(const Transfer& transfer);
void issue_in_loops(const Transfer& transfer, const CopyLoops& loops);

}  // namespace aicsim::api
