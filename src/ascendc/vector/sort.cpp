// The bodies of the basic sorting calls. Sort32 and MrgSort work on 8-byte records of a score and an index.
// The oldest products have RpSort16 and MrgSort4 instead, which work on region proposals of eight elements.
#include "aicsim/vector/sort.h"

#include <algorithm>
#include <bit>

#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api {
namespace {

struct LastMerge {
  bool stops_early = false;
};

// Returns whether a merge may have several repeats. That needs four equally long lists that lie end to end,
// and no ifExhaustedSuspension.
bool may_repeat(const MergeRecords& merge) {
  for (int list = 1; list < MergeRecords::kMostLists; ++list) {
    if (merge.lengths.at(list) != merge.lengths[0] ||
        merge.src.at(list).offset != (merge.src[0] + merge.record() * merge.lengths[0] * list).offset) {
      return false;
    }
  }
  return !merge.stops_early;
}

void demand_apart(std::string_view api, const MergeRecords& merge, int list) {
  const int64_t lead = merge.src.at(list).offset - merge.dst.offset;
  const Bytes written = merge.record() * merge.total() * merge.repeats;
  const Bytes read = written - merge.record() * (merge.total() - merge.lengths.at(list));
  demand_that(merge.lengths.at(list) <= 0 || lead >= written.count || -lead >= read.count,
              "dst of {} overlaps src{}, which the hardware does not support", api, list + 1);
}

void merge_lists(ApiRow api, bool of_proposals, const LocalView& dst, const LocalView* src,
                 const AscendC::MrgSort4Info& params) {
  constexpr int64_t kLongestList = 4095;
  constexpr std::array kNames{"src1", "src2", "src3", "src4"};
  require_api(api, {dst.type});
  require_range(api, "repeatTimes", params.repeatTimes, 0, UINT8_MAX);
  require_that(params.validBit == 0b11 || params.validBit == 0b111 || params.validBit == 0b1111,
               "validBit of {} is {}, but must be 3, 7 or 15", api, params.validBit);
  MergeRecords merge{.dst = ub_address(api, "dst", dst, of_proposals ? proposal_bytes(dst.type) : blocks(1)),
                     .lists = std::popcount(params.validBit),
                     .stops_early = params.ifExhaustedSuspension,
                     .of_proposals = of_proposals,
                     .type = dst.type,
                     .repeats = params.repeatTimes};
  for (int list = 0; list < merge.lists; ++list) {
    require_range(api, "elementLengths", params.elementLengths[list], 0, kLongestList);
    merge.lengths.at(list) = params.elementLengths[list];
    merge.src.at(list) = ub_address(api, kNames.at(list), src[list], merge.record());
  }
  if (merge.repeats > 1 && !may_repeat(merge)) {
    warn(FindingKind::InvalidArgument,
         fmt::format("{} merges once, although its repeatTimes is {}", api, merge.repeats),
         "it repeats only over four lists of one length that lie end to end, without ifExhaustedSuspension");
    merge.repeats = 1;
  }
  // A merge that stops early writes at least its shortest list.
  const Bytes least = merge.record() * std::ranges::min(std::span(merge.lengths).first(merge.lists));
  for (int list = 0; list < merge.lists; ++list) {
    if (!merge.stops_early) demand_apart(api, merge, list);
    check_apart(
        api, OperandBytes::runs("dst", merge.dst, least, merge.repeats),
        OperandBytes::runs(kNames.at(list), merge.src.at(list), merge.record() * merge.lengths.at(list)));
  }
  if (merge.repeats == 0 && of_proposals) {
    warn(FindingKind::InvalidArgument,
         fmt::format("repeatTimes of {} is 0, but the manual asks for 1 to 255", api),
         "skip the call when there is nothing to merge");
  }
  if (merge.repeats == 0) check_empty_call(api);
  core().state<LastMerge>().stops_early = merge.stops_early;
  core().port.issue(merge);
}

// Checks a ProposalConcat or ProposalExtract, and returns a move of consecutive elements. The caller then
// spreads one side of the move out, to one field of each proposal.
ShuffleLanes plan_field_move(ApiRow api, const LocalView& dst, const LocalView& src, int64_t repeats,
                             int64_t field) {
  constexpr int64_t kLastField = 5;
  require_api(api, {dst.type});
  require_range(api, "repeatTime", repeats, 0, UINT8_MAX);
  require_range(api, "modeNumber", field, 0, kLastField);
  const Bytes size{dst.element_bytes};
  return {ub_address(api, "dst", dst),
          ub_address(api, "src", src),
          {kProposalsPerRepeat * repeats, size, size},
          dst.type,
          repeats};
}

// Describes a sort's operand that has `entries` consecutive entries of `entry` bytes in each repeat.
OperandBytes dense_entries(std::string_view name, Address start, Bytes entry, int64_t entries,
                           int64_t repeats) {
  return OperandBytes::runs(name, start, entry * entries, repeats, entry * entries);
}

void issue_field_move(std::string_view api, const ShuffleLanes& move, const LocalView& dst,
                      const LocalView& src) {
  check_in_place(
      api,
      dense_entries("dst", ub_address(api, "dst", dst), move.elements.dst, kProposalsPerRepeat, move.repeats),
      dense_entries("src", ub_address(api, "src", src), move.elements.src, kProposalsPerRepeat,
                    move.repeats));
  core().port.issue(move);
}

}  // namespace

void sort_records(const LocalView& dst, const LocalView& scores, const LocalView& indices, int64_t repeats) {
  constexpr std::string_view kApi = "Sort32";
  require_api(kApi, {dst.type});
  require_range(kApi, "repeatTime", repeats, 0, UINT8_MAX);
  const SortRecords sort{ub_address(kApi, "dst", dst), ub_address(kApi, "src0", scores),
                         ub_address(kApi, "src1", indices), dst.type, repeats};
  const OperandBytes records = dense_entries("dst", sort.dst, kRecordBytes, kRecordsPerRepeat, repeats);
  check_apart(kApi, records,
              dense_entries("src0", sort.scores, {dst.element_bytes}, kRecordsPerRepeat, repeats));
  check_apart(kApi, records,
              dense_entries("src1", sort.indices, kRecordIndexBytes, kRecordsPerRepeat, repeats));
  if (repeats == 0) check_empty_call(kApi);
  core().port.issue(sort);
}

void merge_records(const LocalView& dst, const LocalView (&src)[AscendC::MRG_SORT_ELEMENT_LEN],
                   const AscendC::MrgSort4Info& params) {
  merge_lists("MrgSort", /*of_proposals=*/false, dst, src, params);
}

void concat_proposals(const LocalView& dst, const LocalView& src, int64_t repeats, int64_t field) {
  ShuffleLanes move = plan_field_move("ProposalConcat", dst, src, repeats, field);
  move.dst = move.dst + move.elements.dst * field;
  move.elements.dst = proposal_bytes(dst.type);
  issue_field_move("ProposalConcat", move, dst, src);
}

void extract_proposals(const LocalView& dst, const LocalView& src, int64_t repeats, int64_t field) {
  ShuffleLanes move = plan_field_move("ProposalExtract", dst, src, repeats, field);
  move.src = move.src + move.elements.src * field;
  move.elements.src = proposal_bytes(dst.type);
  issue_field_move("ProposalExtract", move, dst, src);
}

void sort_proposals(const LocalView& dst, const LocalView& src, int64_t repeats) {
  constexpr std::string_view kApi = "RpSort16";
  require_api(kApi, {dst.type});
  require_range(kApi, "repeatTime", repeats, 0, UINT8_MAX);
  const SortProposals sort{ub_address(kApi, "dst", dst), ub_address(kApi, "src", src), dst.type, repeats};
  const Bytes proposal = proposal_bytes(dst.type);
  check_in_place(kApi, dense_entries("dst", sort.dst, proposal, kProposalsPerRepeat, repeats),
                 dense_entries("src", sort.src, proposal, kProposalsPerRepeat, repeats));
  core().port.issue(sort);
}

void merge_proposals(const LocalView& dst, const LocalView (&src)[AscendC::MRG_SORT_ELEMENT_LEN],
                     const AscendC::MrgSort4Info& params) {
  merge_lists("MrgSort4", /*of_proposals=*/true, dst, src, params);
}

}  // namespace aicsim::api

void AscendC::GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                               uint16_t& mrgSortList4) {
  using namespace aicsim::api;
  require_api("GetMrgSortResult");
  if (!core().state<LastMerge>().stops_early) {
    warn(aicsim::FindingKind::InvalidArgument,
         "GetMrgSortResult is defined only after a merge with ifExhaustedSuspension = true",
         "a merge without it takes every record, so use the lists' lengths");
  }
  const auto counts = std::bit_cast<std::array<uint16_t, 4>>(read_register(aicsim::kMergedCounts));
  mrgSortList1 = counts[0];
  mrgSortList2 = counts[1];
  mrgSortList3 = counts[2];
  mrgSortList4 = counts[3];
}
