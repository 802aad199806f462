#include "isa/quantize.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace aicsim {

uint64_t Quantization::word() const {
  return std::bit_cast<uint32_t>(scale) | static_cast<uint64_t>(offset & 0x1FF) << quant::kOffsetAt |
         (is_signed ? quant::kSigned : 0);
}

Quantization Quantization::from_word(uint64_t word) {
  return {.scale = std::bit_cast<float>(static_cast<uint32_t>(word & quant::kShortScale)),
          .offset = static_cast<int16_t>((((word >> quant::kOffsetAt) & 0x1FF) ^ 0x100) - 0x100),
          .is_signed = (word & quant::kSigned) != 0};
}

std::string Quantize::operands() const {
  return fmt::format(
      "dst={}, src={}, {}, repeats={}", to_string(dst.address), to_string(src.address),
      table ? "scales=" + to_string(*table) : fmt::format("scale={}", Quantization::from_word(word).scale),
      lanes.repeats);
}

void Quantize::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  add_lane_accesses(AccessKind::Read, src, lanes, out);
  if (table) out.push_back({AccessKind::Read, *table, Bytes{sizeof(word)} * kBlockLanes});
  for (int32_t first = 0; first < lanes.width; first += kBlockLanes) {
    VectorOperand block = dst;
    block.address = result_of(0, first);
    Lanes its_lanes = Lanes::masked(lanes.mask >> first, kBlockLanes, lanes.repeats);
    its_lanes.last_width = std::clamp(lanes.last_width - first, 0, kBlockLanes);
    add_lane_accesses(AccessKind::Write, block, its_lanes, out);
  }
}

}  // namespace aicsim
