// Executes Quantize, which scales int16_t lanes down to 8 bits.
#include "compute/execute.h"
#include "numeric/element.h"

namespace aicsim {

void execute(const Quantize& instr, CoreMemory& memory) {
  std::array<Quantization, Quantize::kBlockLanes> by_lane;
  for (int32_t lane = 0; lane < Quantize::kBlockLanes; ++lane) {
    const bool has_table = instr.table && instr.lanes.repeats > 0;
    by_lane.at(lane) = Quantization::from_word(
        has_table ? read_bits(DType::UInt64, memory.pointer_to(*instr.table), lane) : instr.word);
  }
  for (int64_t repeat = 0; repeat < instr.lanes.repeats; ++repeat) {
    const LaneMask mask = instr.lanes.mask_of(repeat);
    std::array<std::byte, kRepeatBytes> results{};  // A repeat reads all its lanes before it writes any.
    for (int32_t lane = 0; lane < instr.lanes.width; ++lane) {
      if (!mask[lane]) continue;
      const Quantization& how = by_lane.at(lane % Quantize::kBlockLanes);
      const double value = read_double(
          instr.src.type, memory.pointer_to(instr.src.address + instr.src.position(repeat, lane)));
      write_double(how.is_signed ? DType::Int8 : DType::UInt8, results.data(), lane,
                   value * how.scale + how.offset, Overflow::Saturate);
    }
    for (int32_t lane = 0; lane < instr.lanes.width; ++lane) {
      if (mask[lane]) *memory.pointer_to(instr.result_of(repeat, lane)) = results.at(lane);
    }
  }
}

}  // namespace aicsim
