// Quantisation parameters, and the vector instruction that scales int16_t lanes down to 8 bits.
#pragma once

#include <optional>

#include "isa/vector_shape.h"

namespace aicsim {

// The fields of a 64-bit quantisation parameter. The Fixpipe shifts a value right if kShifts is set, and
// multiplies it by the scale. For an 8-bit integer result, it then rounds the value and adds the offset.
namespace quant {
inline constexpr uint64_t kScale = 0xFFFF'FFFF;       // The scale is a float.
inline constexpr uint64_t kShortScale = 0xFFFF'E000;  // Some units use only ten mantissa bits of the scale.
inline constexpr int kShiftAt = 32;                   // Four bits here give a shift of 1 to 16.
inline constexpr uint64_t kShifts = uint64_t{1} << 36;
inline constexpr int kOffsetAt = 37;  // Nine bits here give a signed offset.
inline constexpr uint64_t kSigned = uint64_t{1} << 46;
inline constexpr uint64_t kRelu = uint64_t{1} << 47;
inline constexpr Bytes kSize{8};
}  // namespace quant

// A parameter as the vector unit applies it: result = saturate(round(lane * scale + offset)).
struct Quantization {
  float scale = 1;
  int16_t offset = 0;
  bool is_signed = false;

  // Convert to and from the 64-bit parameter, which keeps only 10 bits of mantissa and 9 bits of offset.
  [[nodiscard]] uint64_t word() const;
  static Quantization from_word(uint64_t word);
};

// Scales int16_t lanes down to 8 bits. The 16 lanes of a source block fill half of a destination block.
struct Quantize {
  static constexpr int32_t kBlockLanes = 16;

  Lanes lanes;
  VectorOperand dst;  // The address points at the half of the block that is written.
  VectorOperand src;
  std::optional<Address> table;  // Points at 16 parameters, one for each lane of a block.
  uint64_t word = 0;             // The parameter for every lane, if there is no table.

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VCONVDEQ"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Simple, src.type, lanes, kNoStreams}; }

  [[nodiscard]] Address result_of(int64_t repeat, int64_t lane) const {
    return dst.address + dst.block_stride * (lane / kBlockLanes) + dst.position(repeat, lane % kBlockLanes);
  }
};

}  // namespace aicsim
