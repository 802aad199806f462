// The chip has no instruction for an element that is split over two registers (RegTraitNumTwo). A call on
// such elements joins them into two registers of whole elements, works on each of those halves, and splits
// the results again. The joining and splitting are glue.
#pragma once

#include "ascendc/reg/recorder.h"

namespace aicsim::api::reg {

inline ValuePair add_shuffle(Recorder& recorder, Shuffle shuffle, int width, ValuePair sources, bool on_masks,
                             bool is_glue) {
  const RegValue first = recorder.add({.opcode = RegOpcode::Shuffle,
                                       .results = 2,
                                       .width = static_cast<uint8_t>(width),
                                       .on_masks = on_masks,
                                       .is_glue = is_glue,
                                       .shuffle = shuffle},
                                      {.sources = {sources[0], sources[1]}});
  return {first, first + 1};
}

class Halves {
 public:
  // `element` is that of the split operand.
  Halves(Recorder& recorder, Element element) : recorder_(recorder), width_(element.bytes / 2) {}

  // An operand of one register is as wide as half an element, and is spread out to the low halves.
  [[nodiscard]] ValuePair joined(const Handle* operand, Element element) const {
    if (operand == nullptr) return {};
    return add_shuffle(recorder_, Shuffle::Interleave, width_, recorder_.read(operand, element),
                       element.is_mask, true);
  }
  [[nodiscard]] ValuePair joined_mask(const Handle* mask) const {
    return joined(mask, AscendC::Reg::MaskReg::kElement);
  }
  void split(Handle* dst, Element element, ValuePair halves) const {
    recorder_.write(dst, element,
                    add_shuffle(recorder_, Shuffle::Deinterleave, width_, halves, element.is_mask, true));
  }

 private:
  Recorder& recorder_;
  int width_;
};

// The bytes of a lane in one register of an operand.
constexpr uint8_t width_of(Element element) { return element.bytes / element.registers; }

}  // namespace aicsim::api::reg
