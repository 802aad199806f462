// Vector instructions that move elements between lanes without changing them.
#pragma once

#include "isa/vector_shape.h"

namespace aicsim {

// Some products index 8-bit and 16-bit elements with only 16 bits. `has_short_index` marks that case.
inline constexpr int64_t kShortIndexElements = 1 << 16;

// A gather or scatter may fault as it runs, since only then does a misaligned or wild offset show.
inline constexpr InstrTraits kGatherTraits =
    data_driven_move(Footprint::DynamicReads, MayFault::Yes, Dataflow::Plain);
inline constexpr InstrTraits kScatterTraits =
    data_driven_move(Footprint::DynamicWrites, MayFault::Yes, Dataflow::Irregular);

// GatherMask: packs the elements whose pattern bit is set, and leaves their number in a special register. A
// repeat may be longer than 256 bytes here. Its later blocks then follow at the same block stride.
struct CompactLanes {
  Address dst;
  VectorOperand src;
  int64_t repeats = 0;
  int64_t length = 0;  // The elements in each repeat but the last.
  int64_t last_length = 0;
  uint8_t fixed_pattern = 0;  // A pattern for every eight elements, or 0 to read the bits at `pattern`.
  Address pattern;
  Bytes pattern_stride;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VREDUCE"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const { return fixed_pattern != 0 ? kPlainMove : kScatterTraits; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const;

  [[nodiscard]] int64_t length_of(int64_t repeat) const {
    return repeat + 1 == repeats ? last_length : length;
  }
};

// Gives each lane the element at its own 32-bit byte offset from `src`. A repeat reads all its elements
// before it writes any.
struct GatherLanes {
  VectorOperand dst;
  Address src;
  Bytes src_size;  // The offsets are expected, but not required, to stay below this size.
  Address offsets;
  Lanes lanes;
  bool has_short_index = false;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VGATHER"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kGatherTraits; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Gather, dst.type, lanes, kNoStreams}; }
};

// Gathers whole 32-byte blocks by their offsets from `src`, eight blocks to a repeat.
struct GatherBlocks {
  VectorOperand dst;
  Address src;
  Bytes src_size;
  Address offsets;
  int64_t repeats = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VGATHERB"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kGatherTraits; }
  void add_accesses(Accesses& out) const;
  // Gatherb is timed as GatherMask, whose rate is the nearest to Gatherb's published rate.
  [[nodiscard]] VectorWork work() const { return {VectorCost::GatherMask, dst.type, repeats, kNoStreams}; }
};

// Stores each lane at its own 32-bit byte offset from `dst`. If lanes share an offset, the last lane wins.
struct ScatterLanes {
  Address dst;
  Bytes dst_size;  // The offsets are expected, but not required, to stay below this size.
  VectorOperand src;
  Address offsets;
  Lanes lanes;
  bool has_short_index = false;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VSCATTER"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kScatterTraits; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Gather, src.type, lanes, kNoStreams}; }
};

// Brcb: fills block i of the destination with copies of element i of the source, eight blocks to a repeat.
struct SpreadToBlocks {
  VectorOperand dst;
  Address src;
  int64_t repeats = 0;

  bool operator==(const SpreadToBlocks&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VBRCB"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Simple, dst.type, repeats, {{}, &dst}}; }
};

}  // namespace aicsim
