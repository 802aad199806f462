// Instructions that copy single elements along strides. Other copies move whole blocks or bursts.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "isa/cube_load.h"
#include "isa/vector_shape.h"

namespace aicsim {

// Copies elements within UB from one stride to another, on the vector unit, to spread them out or pack them.
struct ShuffleLanes {
  Address dst;
  Address src;
  CopyLoop elements;
  DType type = DType::None;
  int64_t repeats = 0;  // How many repeats the hardware needs for this copy.

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VSHUFFLE"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Simple, type, repeats, kNoStreams}; }
};

// A DMA copy from GM to UB by a nest of loops, each of which may pad the destination at both ends.
struct NdCopy {
  static constexpr int kLoops = 5;

  struct Pads {
    uint8_t before = 0;
    uint8_t after = 0;
  };

  Address dst;  // The first element written, which may be padding.
  Address src;
  std::array<CopyLoop, kLoops> loops;  // The innermost loop comes first.
  std::array<Pads, kLoops> pads;
  bool pads_with_nearest = false;  // Padding repeats the nearest element instead of `pad`.
  uint32_t cache_flushes = 0;      // How many NdDmaDci calls the kernel's block made before this copy.
  Bytes element;
  uint64_t pad = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Mte2; }
  [[nodiscard]] static std::string_view mnemonic() { return "COPY_IN_ND"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;

  [[nodiscard]] int64_t padded_count(int loop) const {
    return pads.at(loop).before + loops.at(loop).count + pads.at(loop).after;
  }
  [[nodiscard]] Bytes stored() const;

  // Calls visit(to, from, size) for each element written, or once for a whole row that is contiguous on both
  // sides. `from` is empty where the element gets the constant `pad`.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    visit_loop(kLoops - 1, dst, src, visit);
  }

 private:
  template <class Visit>
  void visit_loop(int loop, Address to, std::optional<Address> from, Visit& visit) const;
};

template <class Visit>
void NdCopy::visit_loop(int loop, Address to, std::optional<Address> from, Visit& visit) const {
  if (loop < 0) return visit(to, from, element);
  const CopyLoop& level = loops.at(loop);
  const int64_t before = pads.at(loop).before;
  for (int64_t step = 0; step < padded_count(loop); ++step) {
    if (loop == 0 && step == before && from && level.dst == element && level.src == element) {
      visit(to + element * step, from, element * level.count);
      step += level.count - 1;
      continue;
    }
    const int64_t nearest = std::clamp<int64_t>(step - before, 0, level.count - 1);
    std::optional<Address> source;
    if (from && (pads_with_nearest || nearest == step - before)) source = *from + level.src * nearest;
    visit_loop(loop - 1, to + level.dst * step, source, visit);
  }
}

}  // namespace aicsim
