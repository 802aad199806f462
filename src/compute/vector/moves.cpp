#include "compute/vector/moves.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "compute/execute.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// NaN ranks above every number, so that the order is total.
bool outranks(double score, double other) { return std::isnan(score) ? !std::isnan(other) : score > other; }

void carry_out(const Moves& moves, CoreMemory& memory) {
  std::vector<std::array<std::byte, kBlockBytes>> pieces(moves.size());
  for (size_t i = 0; i < moves.size(); ++i) {
    std::memcpy(&pieces[i], memory.pointer_to(moves[i].from), moves[i].size.count);
  }
  for (size_t i = 0; i < moves.size(); ++i) {
    std::memcpy(memory.pointer_to(moves[i].to), &pieces[i], moves[i].size.count);
  }
}

}  // namespace

Moves moves_of(const TransposeBlocks& transpose, int64_t repeat) {
  constexpr int64_t kRows = TransposeBlocks::kRows;
  const Bytes size{bytes_of(transpose.type)};
  const int64_t columns = transpose.row_bytes().count / size.count;
  Moves moves;
  moves.reserve(kRows * columns);
  for (int64_t place = 0; place < kRows * columns; ++place) {
    moves.push_back(
        {transpose.row_of(transpose.sides->dst, repeat, place / columns) + size * (place % columns),
         transpose.row_of(transpose.sides->src, repeat, place % kRows) + size * (place / kRows), size});
  }
  return moves;
}

Moves moves_of(const SortRecords& sort, int64_t repeat, const CoreMemory& memory) {
  const int64_t first = repeat * kRecordsPerRepeat;
  const Bytes size{bytes_of(sort.type)};
  std::array<int64_t, kRecordsPerRepeat> order{};
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, outranks, [&](int64_t record) {
    return read_double(sort.type, memory.pointer_to(sort.scores), record);
  });
  Moves moves;
  Address to = sort.dst + kRecordBytes * first;
  for (const int64_t record : order) {
    moves.push_back({to, sort.scores + size * record, size});
    moves.push_back({to + (kRecordBytes - kRecordIndexBytes), sort.indices + kRecordIndexBytes * record,
                     kRecordIndexBytes});
    to = to + kRecordBytes;
  }
  return moves;
}

Moves moves_of(const SortProposals& sort, int64_t repeat, const CoreMemory& memory) {
  const int64_t first = repeat * kProposalsPerRepeat;
  const Bytes size = proposal_bytes(sort.type);
  std::array<int64_t, kProposalsPerRepeat> order{};
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, outranks, [&](int64_t proposal) {
    return read_double(sort.type, memory.pointer_to(sort.src + size * proposal), kProposalScore);
  });
  Moves moves;
  for (const int64_t proposal : order) {
    moves.push_back({sort.dst + size * (first + std::ssize(moves)), sort.src + size * proposal, size});
  }
  return moves;
}

Moves moves_of(const ShuffleLanes& shuffle) {
  const CopyLoop& walk = shuffle.elements;
  Moves moves(walk.count);
  for (int64_t i = 0; i < walk.count; ++i) {
    moves[i] = {shuffle.dst + walk.dst * i, shuffle.src + walk.src * i, {bytes_of(shuffle.type)}};
  }
  return moves;
}

Moves moves_of(const MergeRecords& merge, int64_t repeat, const CoreMemory& memory, MergedCounts& taken) {
  const int64_t first = repeat * merge.total();
  const auto head_of = [&](int list) {
    return merge.src.at(list) + merge.record() * (first + taken.at(list));
  };
  const auto score_of = [&](int list) {
    return read_double(merge.type, memory.pointer_to(head_of(list)), merge.of_proposals ? kProposalScore : 0);
  };
  taken = {};
  Moves moves;
  for (int64_t place = 0; place < merge.total(); ++place) {
    int best = -1;
    for (int list = 0; list < merge.lists; ++list) {
      if (taken.at(list) == merge.lengths.at(list)) {
        if (merge.stops_early) return moves;
      } else if (best < 0 || outranks(score_of(list), score_of(best))) {
        best = list;
      }
    }
    moves.push_back({merge.dst + merge.record() * (first + place), head_of(best), merge.record()});
    ++taken.at(best);
  }
  return moves;
}

void execute(const TransposeBlocks& transpose, CoreMemory& memory) {
  for (int64_t repeat = 0; repeat < transpose.repeats; ++repeat)
    carry_out(moves_of(transpose, repeat), memory);
}

void execute(const SortRecords& sort, CoreMemory& memory) {
  for (int64_t repeat = 0; repeat < sort.repeats; ++repeat) carry_out(moves_of(sort, repeat, memory), memory);
  // A half score leaves two bytes free before the index of its record. They become zero.
  const Bytes size{bytes_of(sort.type)};
  for (int64_t record = 0; record < sort.repeats * kRecordsPerRepeat; ++record) {
    std::memset(memory.pointer_to(sort.dst + kRecordBytes * record + size), 0,
                (kRecordBytes - kRecordIndexBytes - size).count);
  }
}

void execute(const SortProposals& sort, CoreMemory& memory) {
  for (int64_t repeat = 0; repeat < sort.repeats; ++repeat) carry_out(moves_of(sort, repeat, memory), memory);
}

void execute(const ShuffleLanes& shuffle, CoreMemory& memory) { carry_out(moves_of(shuffle), memory); }

void execute(const MergeRecords& merge, CoreMemory& memory) {
  MergedCounts taken{};
  for (int64_t repeat = 0; repeat < merge.repeats; ++repeat) {
    carry_out(moves_of(merge, repeat, memory, taken), memory);
  }
  std::memcpy(memory.pointer_to(kMergedCounts.address), taken.data(), sizeof(taken));
}

}  // namespace aicsim
