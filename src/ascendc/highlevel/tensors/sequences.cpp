// Arange, and the Philox 4x32 generator of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
#include <array>
#include <cmath>
#include <utility>

#include "aicsim/highlevel/sequences.h"
#include "ascendc/highlevel/formula/pass.h"
#include "ascendc/highlevel/size_functions.h"
#include "ascendc/vector/vector_results.h"
#include "numeric/element.h"

namespace aicsim::api::tensor_ops {
namespace {

using library::Term;
using Counter = unsigned __int128;

constexpr int64_t kPhiloxWords = 4;

Term exclusive_or(const Term& a, const Term& b) {
  return binary(LaneOp::Or, a, b) - binary(LaneOp::And, a, b);
}

std::array<Term, kPhiloxWords> philox_rounds(std::array<Term, kPhiloxWords> x, std::array<uint32_t, 2> key,
                                             int rounds) {
  constexpr std::array<double, 2> kMultipliers{0xD2511F53, 0xCD9E8D57};
  constexpr std::array<uint32_t, 2> kKeySteps{0x9E3779B9, 0xBB67AE85};
  for (int round = 0; round < rounds; ++round) {
    const auto mixed = [&](size_t pair, const Term& other, uint32_t key_word) {
      const Term high = binary(LaneOp::MulHigh, x.at(2 * pair), kMultipliers.at(pair));
      return exclusive_or(exclusive_or(high, other), key_word);
    };
    x = {mixed(1, x[1], key[0]), x[2] * kMultipliers[1], mixed(0, x[3], key[1]), x[0] * kMultipliers[0]};
    key = {key[0] + kKeySteps[0], key[1] + kKeySteps[1]};
  }
  return x;
}

// The temporaries for a batch of counters, one in each column of `batch`.
struct PhiloxTemporaries {
  PhiloxTemporaries(Workspace& workspace, TileSize batch)
      : words(workspace.take(DType::UInt32, {kPhiloxWords, batch.columns})),
        offsets(workspace.take(DType::Int32, {1, kPhiloxWords * batch.columns})),
        spare(workspace.take(DType::Int32, {2, kPhiloxWords * batch.columns})) {}

  Rows words;    // Row i holds word i of each counter, and later word i of each result.
  Rows offsets;  // Where each element of the output lies in `words`.
  Rows spare;
};

library::FormulaPass philox_pass(const Rows& words, const AscendC::PhiloxKey& key, int rounds) {
  const auto word = [&](int64_t row) {
    constexpr int64_t kPerBlock = kBlockBytes / sizeof(uint32_t);
    return library::tensor(from_cell(words, row, 0).address, words.type,
                           {library::Extent::Kind::Matrix, kPerBlock, kPerBlock});
  };
  const auto x = philox_rounds({word(0), word(1), word(2), word(3)}, {key[0], key[1]}, rounds);
  return library::FormulaPass({{word(0), x[0]}, {{word(1), x[1]}, {word(2), x[2]}, {word(3), x[3]}}});
}

// Writes the offsets for a gather from `words`: the output's element i comes from row i % 4, column i / 4.
void write_interleaving(const HighLevelCall& call, const PhiloxTemporaries& room, int64_t count) {
  call.step({LaneOp::Index, room.offsets, ImmediateSource{0}}, count);
  call.step({LaneOp::And, room.spare, room.offsets, ImmediateSource{kPhiloxWords - 1}}, count);
  call.step(
      {LaneOp::Mul, room.spare, room.spare, immediate(DType::Int32, room.words.repeat_stride.count - 1)},
      count);
  call.step({LaneOp::Add, room.offsets, room.offsets, room.spare}, count);
}

// Makes the low 23 bits of each word the mantissa of a float from 1 to 2, and subtracts 1.
void make_fractions(const HighLevelCall& call, const Rows& floats, int64_t count) {
  const Rows bits = rows_at(floats.address, DType::UInt32);
  call.step({LaneOp::And, bits, bits, ImmediateSource{0x7FFFFF}}, count);
  call.step({LaneOp::Or, bits, bits, immediate(DType::Float, 1)}, count);
  call.step({LaneOp::Add, floats, floats, immediate(DType::Float, -1)}, count);
}

}  // namespace

// For Arange, the scalar unit writes the first block. Vector additions extend that block to a repeat, and
// then the repeat to the whole count.
void arange(const LocalView& dst, uint64_t first_bits, uint64_t step_bits, int64_t count) {
  HighLevelCall call("Arange", {dst.type});
  if (!call.runs_here()) return;
  require_range(call.api, "count", count, 0, INT32_MAX);
  const DType type = dst.type;
  check_constraint(count > 0, "skip the call", "count of Arange is 0, but must be positive");
  check_constraint(std::isnan(to_double(type, step_bits)) || to_double(type, step_bits) >= 0,
                   "count up, and multiply by -1", "diffValue of Arange is {}, but must not be negative",
                   to_double(type, step_bits));
  const Rows row = call.output("dst", dst, {1, count});
  const auto stepped = [&](uint64_t bits, int64_t steps) {
    if (!is_floating(type))
      return (bits + step_bits * steps) & encoding::low_bits(static_cast<int>(bits_of(type)));
    return from_double(type, to_double(type, bits) + to_double(type, step_bits) * static_cast<double>(steps));
  };
  const int64_t per_block = aligned_pitch(1, type);
  for (int64_t index = 0; index < std::min(count, per_block); ++index) {
    write_result(from_cell(row, 0, index).address, {bytes_of(type)}, stepped(first_bits, index));
  }
  const auto extend = [&](int64_t done, int64_t end) {
    call.barrier();
    for (int64_t first = done; first < end; first += done) {
      call.issue({LaneOp::Add, from_cell(row, 0, first), row, ImmediateSource{stepped(0, first)}},
                 {1, std::min(done, end - first)});
    }
  };
  extend(per_block, std::min<int64_t>(count, lanes_per_repeat(type)));
  extend(lanes_per_repeat(type), count);
  call.finish();
}

void check_philox_rows(const AscendC::PhiloxRandomParams& params) {
  check_constraint(params.row > 0 && params.column % kPhiloxWords == 0 && params.stride % kPhiloxWords == 0,
                   "use the form that takes a count",
                   "PhiloxRandom takes at least one row, and a column and stride that are multiples of 4, "
                   "but is given {}, {} and {}",
                   params.row, params.column, params.stride);
}

// The 128-bit counters are taken in batches that differ only in their lowest word, so a batch has no carry.
void philox(const LocalView& dst, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
            const AscendC::PhiloxRandomParams& params, int rounds) {
  constexpr int64_t kWordValues = int64_t{1} << 32;
  HighLevelCall call("PhiloxRandom", {dst.type});
  if (!call.runs_here()) return;
  require_range(call.api, "column", params.column, 1, params.stride);
  require_that(params.row <= 1 || (params.column % kPhiloxWords == 0 && params.stride % kPhiloxWords == 0),
               "column and stride of PhiloxRandom are {} and {}, but must be multiples of 4", params.column,
               params.stride);
  const TileSize size{params.row, params.column};
  const Rows result = call.output("dstLocal", dst, size);
  const int64_t per_row = divide_up(size.columns, kPhiloxWords);
  const int64_t total = size.rows * per_row;
  const auto room = call.fit<PhiloxTemporaries>({1, round_up(total, 8)}, 8);
  const int64_t most = room.piece.columns;
  const library::FormulaPass pass = philox_pass(room.words, key, rounds);
  write_interleaving(call, room, kPhiloxWords * most);

  Counter start = 0;
  for (int64_t word = kPhiloxWords; word-- > 0;) start = start << 32 | counter[word];
  const auto counter_at = [&](int64_t index) {
    return start + index / per_row * (params.stride / kPhiloxWords) + index % per_row;
  };
  for (int64_t done = 0, batch = 0; done < total; done += std::exchange(batch, 0)) {
    const Counter upper = counter_at(done) >> 32;
    call.barrier();
    while (batch < std::min(most, total - done) && counter_at(done + batch) >> 32 == upper) {
      const auto low = static_cast<uint32_t>(counter_at(done + batch));
      const int64_t in_row =
          params.stride == params.column ? total - done - batch : per_row - (done + batch) % per_row;
      const int64_t run = std::min({most - batch, in_row, kWordValues - low});
      call.issue({LaneOp::Index, from_cell(room.words, 0, batch), ImmediateSource{low}}, {1, run});
      batch += run;
    }
    for (int64_t word = 1; word < kPhiloxWords; ++word) {
      const auto bits = static_cast<uint32_t>(upper >> 32 * (word - 1));
      call.issue({LaneOp::Move, from_cell(room.words, word, 0), ImmediateSource{bits}}, {1, batch});
    }
    pass.run(call, batch, {room.spare.address, room.spare.repeat_stride * 2});
    call.step(gather_of(from_cell(result, 0, kPhiloxWords * done), room.words.address,
                        room.words.repeat_stride * kPhiloxWords, room.offsets,
                        std::min(kPhiloxWords * batch, size.elements() - kPhiloxWords * done)));
  }
  if (dst.type == DType::Float) make_fractions(call, result, size.elements());
  call.finish();
}

}  // namespace aicsim::api::tensor_ops

void AscendC::GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  aicsim::api::one_size({}).report(maxValue, minValue);
}
