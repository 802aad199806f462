// Concat, Sort, Extract and TopK. They are built from two instructions that work on 8-byte records of a score
// and an index: Sort32 makes sorted runs of 32 records, highest first, and MrgSort merges four runs into one.
#include "aicsim/highlevel/sorting.h"

#include <cmath>
#include <utility>

#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/size_functions.h"
#include "ascendc/vector/vector_results.h"
#include "isa/sort.h"
#include "numeric/element.h"

namespace aicsim::api::tensor_ops {
namespace {

constexpr int64_t kMergedAtOnce = MergeRecords::kMostLists;

// Merges each four sorted runs of `run` records into one. If a single run is left over, it is copied.
void merge_runs(const HighLevelCall& call, DType type, Address dst, Address src, int64_t count, int64_t run) {
  const auto merge_from = [&](int64_t first, int64_t repeats) {
    MergeRecords merge{.dst = dst + kRecordBytes * first, .type = type, .repeats = repeats};
    for (; first < count && merge.lists < kMergedAtOnce; first += run, ++merge.lists) {
      merge.src.at(merge.lists) = src + kRecordBytes * first;
      merge.lengths.at(merge.lists) = std::min(run, count - first);
    }
    if (merge.lists > 1) return call.issue(merge);
    call.issue({LaneOp::Move, rows_at(merge.dst, DType::UInt32), rows_at(merge.src[0], DType::UInt32)},
               {1, 2 * merge.total()});
  };
  const int64_t whole = count / (kMergedAtOnce * run);
  call.barrier();
  if (whole > 0) merge_from(0, whole);
  if (whole * kMergedAtOnce * run < count) merge_from(whole * kMergedAtOnce * run, 1);
}

// Returns the type of one digit of a radix sort. Only the highest digit of a signed integer has a sign.
DType digit_type(DType type, bool is_last) {
  if (is_floating(type) || bytes_of(type) == 1) return type;
  return is_last && is_signed_integer(type) ? DType::Int16 : DType::UInt16;
}

// The passes of sort_fully alternate between its two buffers, and the last must write `dst`.
bool first_pass_writes_dst(int64_t count) {
  bool writes_dst = true;
  for (int64_t run = kRecordsPerRepeat; run < count; run *= kMergedAtOnce) writes_dst = !writes_dst;
  return writes_dst;
}

// Sorts a multiple of 32 scores into records at `dst`, highest first. `spare` is as large as `dst`. The
// scores may lie in whichever of the two the first pass does not write.
void sort_fully(const HighLevelCall& call, Address dst, Address spare, const Rows& scores, Address indices,
                int64_t count) {
  if (!first_pass_writes_dst(count)) std::swap(dst, spare);
  call.step(SortRecords{dst, scores.address, indices, scores.type, count / kRecordsPerRepeat});
  for (int64_t run = kRecordsPerRepeat; run < count; run *= kMergedAtOnce) {
    std::swap(dst, spare);
    merge_runs(call, scores.type, dst, spare, count, run);
  }
}

// These copy the scores or the indices of the first `size.columns` records in each row of `pitch` records.
void take_scores(const HighLevelCall& call, const Rows& dst, Address records, int64_t pitch, TileSize size) {
  const int64_t per_record = kRecordBytes.count / bytes_of(dst.type);
  call.step(compaction_of(dst.address, rows_at(records, dst.type, pitch * per_record),
                          {size.rows, size.columns * per_record}, per_record == 2 ? 0b01010101 : 0b00010001));
}

void take_indices(const HighLevelCall& call, const Rows& dst, Address records, int64_t pitch, TileSize size) {
  call.step(compaction_of(dst.address, rows_at(records, DType::UInt32, pitch * 2),
                          {size.rows, size.columns * 2}, 0b10101010));
}

// Sets the scores from column `from` to just before `to` to a value that sorts last.
void pad_scores(const HighLevelCall& call, const Rows& scores, int64_t rows, int64_t from, int64_t to) {
  call.fill_columns(scores, rows, from, to, from_double(scores.type, -HUGE_VAL));
}

// Finds the stable order of numbers of any type. A float score cannot hold 32- or 64-bit integers exactly, so
// those are radix-sorted 16 bits at a time, from the lowest bits up.
class Ranking {
 public:
  Ranking(Workspace& workspace, int64_t count)
      : count_(count),
        padded_(round_up(count, kRecordsPerRepeat)),
        order_(workspace.take(DType::Int32, {1, padded_})),
        scores_(workspace.take(DType::Float, {1, padded_})),
        records_(workspace.take(DType::Int32, {2, padded_})),
        spare_(workspace.take(DType::Int32, {2, padded_})) {}

  void rank(const HighLevelCall& call, const Rows& values, bool descends) const {
    const int64_t size = bytes_of(values.type);
    const int64_t digit_size = bytes_of(digit_type(values.type, false));
    call.step({LaneOp::Index, order_, ImmediateSource{0}}, padded_);
    pad_scores(call, scores_, 1, count_, padded_);
    for (int64_t byte = 0; byte < size; byte += digit_size) {
      Rows digits = values;
      if (digit_size < size) {
        digits = rows_at(records_.address, digit_type(values.type, byte + digit_size == size));
        permute(call, digits, values, count_, {byte});
      }
      if (digits.type != DType::Float)
        call.step({LaneOp::Convert, scores_, std::exchange(digits, scores_)}, count_);
      call.step({LaneOp::Mul, scores_, digits, immediate(DType::Float, descends ? 1 : -1)}, count_);
      sort_fully(call, records_.address, spare_.address, scores_, order_.address, padded_);
      take_indices(call, order_, records_.address, padded_, {1, padded_});
    }
  }

  // Copies the first `count` elements of `src` in rank()'s order, reading each from its byte `skipped` on.
  void permute(const HighLevelCall& call, const Rows& dst, const Rows& src, int64_t count,
               Bytes skipped = {}) const {
    call.step({LaneOp::Mul, spare_, order_, immediate(DType::Int32, bytes_of(src.type))}, count);
    call.step(gather_of(dst, src.address + skipped, src.position(0, count_) - skipped, spare_, count));
  }

  // Writes the indices of the first `count` elements in rank()'s order. An element's index is its entry in
  // `given` or, without `given`, its position in the source.
  void write_indices(const HighLevelCall& call, const Rows& dst, const std::optional<Rows>& given,
                     int64_t count) const {
    if (given) return permute(call, dst, *given, count);
    call.step({LaneOp::Move, rows_at(dst.address, order_.type), order_}, count);
  }

 private:
  int64_t count_;
  int64_t padded_;
  Rows order_;
  Rows scores_;
  Rows records_;
  Rows spare_;
};

constexpr int64_t kLongestTopKRow = 4096;

int64_t records_in(const HighLevelCall& call, int64_t repeats) {
  require_records(call.api);
  require_range(call.api, "repeatTime", repeats, 0, UINT8_MAX);
  return repeats * kRecordsPerRepeat;
}

TileSize records_size(int64_t count, DType type) { return {1, count * kRecordBytes.count / bytes_of(type)}; }

struct TopKTemporaries {
  TopKTemporaries(Workspace& workspace, TileSize piece)
      : indices(workspace.take(DType::Int32, piece)),
        records(workspace.take(DType::UInt64, piece).address),
        spare(workspace.take(DType::UInt64, piece).address) {}

  Rows indices;
  Address records;
  Address spare;
};

struct TopKOperands {
  Rows values;
  Rows indices;
  Rows src;
  std::optional<Rows> src_indices;
  TileSize size;  // This includes the padding of each row. Only the first `n` elements count.
  int64_t n = 0;
  int64_t k = 0;
  bool is_largest = false;
  bool is_small = false;
};

// A sort puts the highest first, so the smallest are found by sorting a negated copy. In the mode TOPK_NSMALL
// a row has 32 elements, so one Sort32 sorts many rows and nothing is merged.
void top_k_by_merging(HighLevelCall& call, const TopKOperands& top) {
  const DType type = top.src.type;
  const int64_t inner = top.size.columns;
  const auto room = call.fit<TopKTemporaries>({top.is_small ? top.size.rows : 1, inner}, inner);
  const TileSize most = room.piece;
  if (!top.src_indices) {
    call.step({LaneOp::Index, room.indices, ImmediateSource{0}}, inner);
    if (most.rows > 1) {
      call.step({LaneOp::Move, from_cell(room.indices, 1, 0), rows_at(room.indices.address, DType::Int32)},
                {most.rows - 1, inner});
    }
  }
  for_each_piece(top.size, most, [&](int64_t row, int64_t, TileSize piece) {
    Rows scores = from_cell(top.src, row, 0);
    if (!top.is_largest || top.n < inner) {
      const Rows copy = rows_at(first_pass_writes_dst(inner) ? room.spare : room.records, type, inner);
      call.step({LaneOp::Mul, copy, std::exchange(scores, copy), immediate(type, top.is_largest ? 1 : -1)},
                {piece.rows, top.n});
      pad_scores(call, copy, piece.rows, top.n, inner);
    }
    const Address indices = (top.src_indices ? from_cell(*top.src_indices, row, 0) : room.indices).address;
    if (top.is_small) {
      call.step(SortRecords{room.records, scores.address, indices, type, piece.rows});
    } else {
      sort_fully(call, room.records, room.spare, scores, indices, inner);
    }
    take_scores(call, from_cell(top.values, row, 0), room.records, inner, {piece.rows, top.k});
    take_indices(call, from_cell(top.indices, row, 0), room.records, inner, {piece.rows, top.k});
  });
  if (!top.is_largest)
    call.step({LaneOp::Mul, top.values, top.values, immediate(type, -1)}, {top.size.rows, top.k});
}

void top_k_by_ranking(HighLevelCall& call, const TopKOperands& top) {
  const auto ranking = call.lay_out<Ranking>(top.n);
  for (int64_t row = 0; row < top.size.rows; ++row) {
    ranking.rank(call, from_cell(top.src, row, 0), top.is_largest);
    ranking.permute(call, from_cell(top.values, row, 0), from_cell(top.src, row, 0), top.k);
    const auto given = top.src_indices ? std::optional(from_cell(*top.src_indices, row, 0)) : std::nullopt;
    ranking.write_indices(call, from_cell(top.indices, row, 0), given, top.k);
  }
}

// Returns nothing for a shape that TopK does not take.
std::optional<SizeRange> top_k_sizes(int64_t inner, int64_t rows, AscendC::TopKMode mode,
                                     AscendC::TopKAlgo algorithm) {
  const bool is_small = mode == AscendC::TopKMode::TOPK_NSMALL;
  if (rows < 1 || inner < 1 || inner % kRecordsPerRepeat != 0 || (is_small && inner != kRecordsPerRepeat))
    return std::nullopt;
  if (algorithm == AscendC::TopKAlgo::RADIX_SELECT) return one_size(bytes_for<Ranking>(inner));
  return size_range(bytes_for<TopKTemporaries>(TileSize{is_small ? rows : 1, inner}),
                    bytes_for<TopKTemporaries>(TileSize{1, inner}));
}

void check_top_k(const SortOperands& operands, const TopKRequest& request) {
  const AscendC::TopKInfo& shape = request.shape;
  check_constraint(shape.inner <= kLongestTopKRow, "split the rows",
                   "inner of TopK is {}, but may be at most {}", shape.inner, kLongestTopKRow);
  check_constraint(
      shape.inner - shape.n < kRecordsPerRepeat, "pad each row to the next multiple of 32 and no further",
      "inner of TopK is {}, but must be n, {}, rounded up to a multiple of 32", shape.inner, shape.n);
  check_constraint(request.finished == nullptr || request.mode != AscendC::TopKMode::TOPK_NSMALL,
                   "use TOPK_NORMAL, or set isHasfinish to false",
                   "TopK does not take isHasfinish in the mode TOPK_NSMALL");
  if (operands.shared == nullptr) return;
  check_constraint(operands.shared->position == AscendC::TPosition::VECCALC, "take it from a TBuf in VECCALC",
                   "tmpLocal of TopK is in {}, but must be in VECCALC",
                   position_name(operands.shared->position));
}

}  // namespace

void require_records(std::string_view api) {
  if (core().product.features.sorts_records) return;
  fail(FindingKind::Unsupported, "{} is not modelled on {}, where it works on region proposals", api,
       core().product.name);
}

void concat(DType type, int64_t repeats) {
  const HighLevelCall call("Concat", {type});
  require_records(call.api);
  require_range(call.api, "repeatTime", repeats, 0, INT32_MAX);
  check_constraint(repeats <= UINT8_MAX, "split the call",
                   "repeatTime of Concat is {}, outside its range of 0 to {}", repeats, UINT8_MAX);
  core().port.charge_call();
}

void sort_into_records(const SortOperands& operands, int64_t repeats, bool merges) {
  const DType type = operands.src->type;
  HighLevelCall call("Sort", {type});
  const int64_t count = records_in(call, repeats);
  if (!call.runs_here() || count == 0) return;
  const Rows scores = call.input("concat", *operands.src, {1, count});
  const Address indices = call.input("index", *operands.src_indices, {1, count}).address;
  const Address dst = call.loose_output("dst", *operands.dst, records_size(count, type)).address;
  if (merges && repeats > 1) {
    sort_fully(call, dst, call.loose_output("tmp", *operands.shared, records_size(count, type)).address,
               scores, indices, count);
  } else {
    call.step(SortRecords{dst, scores.address, indices, type, repeats});
  }
  call.finish();
}

void extract(const LocalView& values, const LocalView& indices, const LocalView& records, int64_t repeats) {
  HighLevelCall call("Extract", {values.type});
  const int64_t count = records_in(call, repeats);
  if (!call.runs_here() || count == 0) return;
  const Address from = call.input("sorted", records, records_size(count, values.type)).address;
  const TileSize size{repeats, kRecordsPerRepeat};
  take_scores(call, call.loose_output("dstValue", values, size), from, kRecordsPerRepeat, size);
  take_indices(call, call.loose_output("dstIndex", indices, size), from, kRecordsPerRepeat, size);
  call.finish();
}

void sort_values(const SortOperands& operands, int64_t count, const AscendC::SortConfig& config) {
  const bool merges = config.type == AscendC::SortType::MERGE_SORT;
  HighLevelCall call(merges ? ApiRow("Sort.MERGE_SORT") : ApiRow("Sort.RADIX_SORT"), {operands.src->type},
                     operands.shared);
  if (!call.runs_here() || count == 0) return;
  demand_that(!merges || count % kRecordsPerRepeat == 0,
              "calCount of Sort is {}, but MERGE_SORT takes a multiple of {}", count, kRecordsPerRepeat);
  check_constraint(!merges || operands.dst->bytes >= (kRecordBytes * count).count,
                   "give dstTensor 8 bytes for each element",
                   "dstTensor of Sort has {} bytes, but MERGE_SORT works in {}", operands.dst->bytes,
                   (kRecordBytes * count).count);
  const TileSize size{1, count};
  const Rows src = call.input("srcTensor", *operands.src, size);
  std::optional<Rows> given;
  if (operands.src_indices != nullptr) given = call.input("srcIndexTensor", *operands.src_indices, size);
  const Rows dst = call.output("dstTensor", *operands.dst, size);
  const Rows indices =
      operands.dst_indices != nullptr ? call.output("dstIndexTensor", *operands.dst_indices, size) : Rows{};
  const auto ranking = call.lay_out<Ranking>(count);
  ranking.rank(call, src, config.isDescend);
  ranking.permute(call, dst, src, count);
  if (operands.dst_indices != nullptr) ranking.write_indices(call, indices, given, count);
  call.finish();
}

void reuse_top_k_source(const LocalView& src, const AscendC::TopKInfo& shape) {
  if (core().product.features.top_k_reuses_source.contains({src.type}))
    reuse_elements(src, int64_t{shape.outter} * shape.inner);
}

void top_k(const SortOperands& operands, const TopKRequest& request) {
  const DType type = operands.src->type;
  const bool merges = request.config.algo == AscendC::TopKAlgo::MERGE_SORT;
  HighLevelCall call(merges ? ApiRow("TopK") : ApiRow("TopK.RADIX_SELECT"), {type}, operands.shared);
  require_records(call.api);
  if (!call.runs_here()) return;
  const AscendC::TopKOrder order = request.config.order;
  TopKOperands top{.size = {request.shape.outter, request.shape.inner},
                   .n = request.shape.n,
                   .k = request.k,
                   .is_largest = order == AscendC::TopKOrder::UNSET ? request.is_largest
                                                                    : order == AscendC::TopKOrder::LARGEST,
                   .is_small = request.mode == AscendC::TopKMode::TOPK_NSMALL};
  const int64_t rows = top.size.rows;
  const int64_t inner = top.size.columns;
  require_range(call.api, "outter", rows, 1, INT32_MAX);
  require_range(call.api, "inner", inner, kRecordsPerRepeat,
                top.is_small ? kRecordsPerRepeat
                : merges     ? kLongestTopKRow
                             : INT32_MAX);
  require_that(inner % kRecordsPerRepeat == 0, "inner of TopK is {}, which is not a multiple of {}", inner,
               kRecordsPerRepeat);
  require_range(call.api, "n", top.n, 1, inner);
  require_range(call.api, "k", top.k, 1, top.n);
  check_top_k(operands, request);

  top.src = call.input("srcLocal", *operands.src, top.size);
  if (operands.src_indices != nullptr) {
    const Rows given = call.input("srcIndexLocal", *operands.src_indices, {top.is_small ? rows : 1, inner});
    top.src_indices = top.is_small ? given : rows_at(given.address, given.type);
  }
  const auto results = [&](DType each) {
    return TileSize{rows, top.is_small ? top.k : aligned_pitch(top.k, each)};
  };
  top.values = call.output("dstValueLocal", *operands.dst, results(type));
  top.indices = call.output("dstIndexLocal", *operands.dst_indices, results(DType::Int32));
  (merges ? top_k_by_merging : top_k_by_ranking)(call, top);

  // A row that finishLocal marks gets the invalid index n. The vendor's manual gives finishLocal no effect
  // with TOPK_NSMALL or RADIX_SELECT.
  if (request.finished != nullptr && merges && !top.is_small) {
    const Address flags = call.input("finishLocal", *request.finished, {1, rows}).address;
    for (int64_t row = 0; row < rows; ++row) {
      if (read_result(flags + Bytes{row}, {1}) == 0) continue;
      call.step({LaneOp::Move, from_cell(top.indices, row, 0), ImmediateSource{static_cast<uint64_t>(top.n)}},
                top.k);
    }
  }
  call.finish();
}

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using namespace aicsim::api;
using platform_ascendc::PlatformAscendC;

uint32_t GetConcatTmpSize(const PlatformAscendC&, uint32_t, uint32_t) { return one_size({}).least; }

uint32_t GetSortTmpSize(const PlatformAscendC&, uint32_t elemCount, uint32_t) {
  return one_size(aicsim::kRecordBytes * aicsim::round_up(elemCount, aicsim::kRecordsPerRepeat)).least;
}

void GetSortMaxMinTmpSize(const TensorShape& srcShape, TensorDataType, TensorDataType, bool,
                          const SortConfig&, uint32_t& maxValue, uint32_t& minValue) {
  one_size(bytes_for<tensor_ops::Ranking>(elements_of(__func__, srcShape))).report(maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool, bool, TopKMode mode, bool,
                          TensorDataType, const TopKConfig& config, uint32_t& maxValue, uint32_t& minValue) {
  const auto sizes = tensor_ops::top_k_sizes(inner, outter, mode, config.algo);
  if (!sizes || k < 1 || k > inner) return false;
  sizes->report(maxValue, minValue);
  return true;
}

bool GetTopKMaxMinTmpSize(const PlatformAscendC&, int32_t inner, int32_t outter, bool, bool, TopKMode mode,
                          bool, uint32_t, uint32_t& maxValue, uint32_t& minValue) {
  return GetTopKMaxMinTmpSize(inner, outter, 1, false, false, mode, false, {}, {}, maxValue, minValue);
}

// TopK reads nothing from its tiling. This sets only the fields that kernels use to size their own buffers.
bool TopKTilingFunc(const PlatformAscendC&, int32_t inner, int32_t outter, int32_t k, uint32_t dataTypeSize,
                    bool, TopKMode mode, bool, tensor_ops::AnyTopkTiling topKTiling) {
  const auto sizes = tensor_ops::top_k_sizes(inner, outter, mode, TopKAlgo::MERGE_SORT);
  if (!sizes || k < 1 || k > inner || outter > INT32_MAX / inner) return false;
  tiling::TopkTiling plain;
  plain.tmpLocalSize = static_cast<int32_t>(sizes->least / bytes_of(type_of_size(__func__, dataTypeSize)));
  plain.allDataSize = inner * outter;
  plain.sortRepeat = inner / aicsim::kRecordsPerRepeat;
  plain.kAlignFourBytes = static_cast<int32_t>(aligned_pitch(k, aicsim::DType::Float));
  plain.kAlignTwoBytes = static_cast<int32_t>(aligned_pitch(k, aicsim::DType::Half));
  topKTiling.set(plain);
  return true;
}

}  // namespace AscendC
