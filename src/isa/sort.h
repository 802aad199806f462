// Vector instructions that rank records by score, highest first. A record has eight bytes: the score at the
// start, and a 32-bit index in the upper half. Equal scores keep their order.
#pragma once

#include <array>

#include "isa/vector_shape.h"

namespace aicsim {

inline constexpr Bytes kRecordBytes{8};
inline constexpr Bytes kRecordIndexBytes{4};
inline constexpr int64_t kRecordsPerRepeat = 32;

// The oldest products sort region proposals instead. A proposal has eight elements; the fifth is the score.
inline constexpr int64_t kProposalFields = 8;
inline constexpr int64_t kProposalScore = 4;
inline constexpr int64_t kProposalsPerRepeat = 16;

constexpr Bytes proposal_bytes(DType type) { return {kProposalFields * bytes_of(type)}; }

// Each repeat pairs 32 scores with 32 indices, and sorts those records.
struct SortRecords {
  Address dst;
  Address scores;
  Address indices;
  DType type = DType::None;
  int64_t repeats = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VBITSORT"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Sort, type, repeats, kNoStreams}; }
};

// Each repeat sorts 16 proposals.
struct SortProposals {
  Address dst;
  Address src;
  DType type = DType::None;
  int64_t repeats = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VRPSORT"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const { return {VectorCost::Sort, type, repeats, kNoStreams}; }
};

// Merges sorted lists, and leaves in a special register how many records it took from each. Every repeat
// advances all operands by the lists' total length. A merge that stops early is timed as if it did not.
struct MergeRecords {
  static constexpr int kMostLists = 4;

  Address dst;
  std::array<Address, kMostLists> src;
  std::array<uint16_t, kMostLists> lengths{};  // The entries from index `lists` on are zero.
  int lists = 0;
  bool stops_early = false;  // The merge stops as soon as one list is used up.
  bool of_proposals = false;
  DType type = DType::None;
  int64_t repeats = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VMRGSORT"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const {
    return stops_early ? data_driven_move(Footprint::Bounded, MayFault::No, Dataflow::Irregular) : kPlainMove;
  }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const {
    return {VectorCost::Sort, type, divide_up(total() * repeats, kRecordsPerRepeat), kNoStreams};
  }

  [[nodiscard]] Bytes record() const { return of_proposals ? proposal_bytes(type) : kRecordBytes; }
  [[nodiscard]] int64_t total() const { return lengths[0] + lengths[1] + lengths[2] + lengths[3]; }
};

}  // namespace aicsim
