// Tells a sink the flows of each instruction. A flow says which source bytes some bytes of a result are made
// from. A result that is made from undefined data (junk) is tainted, which means that it is undefined too.
#include "compute/dataflow.h"

#include <algorithm>

#include "compute/dataflow/cube_dataflow.h"
#include "compute/footprint.h"
#include "compute/vector/gather_sources.h"
#include "compute/vector/repeat_buffer.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

constexpr Bytes kOffsetBytes{sizeof(uint32_t)};
constexpr int64_t kLanesPerByte = 8;

// A range of enabled lanes of one repeat, which lie side by side in every operand.
struct LaneRange {
  int64_t repeat = 0;
  int64_t first = 0;
  int64_t count = 0;
};
using LaneRanges = boost::container::small_vector<LaneRange, 16>;

// Cuts the enabled lanes of a repeat into ranges, none of which crosses a multiple of `step` lanes.
LaneRanges split_lanes(int64_t repeat, const LaneSpans& spans, int64_t step) {
  LaneRanges ranges;
  for (const LaneSpan& span : spans) {
    for (int64_t first = span.first; first < span.end; first += ranges.back().count)
      ranges.push_back({repeat, first, std::min(span.end, round_up(first + 1, step)) - first});
  }
  return ranges;
}

template <class Visit>
void for_each_range(const Lanes& lanes, int64_t step, Visit visit) {
  for_each_repeat(lanes, [&](const RepeatRange& repeat) {
    for (const LaneRange& range : split_lanes(repeat.first, repeat.spans, step)) visit(range);
  });
}

// How many of an operand's lanes are sure to lie side by side.
int64_t most_adjacent(const VectorOperand& operand) {
  if (is_4_bit(operand.type)) return 1;
  return operand.block_stride == blocks(1) ? kRepeatBytes : kBlockBytes / bytes_of(operand.type);
}

Strip strip_of(const VectorOperand& operand, const LaneRange& range) {
  return {.start = operand.address + operand.position(range.repeat, range.first),
          .width = {bytes_of(operand.type)},
          .bits = is_4_bit(operand.type) ? nibble_of(range.first) : kWholeByte};
}

Strip selection_bit(Address bits, int64_t index) {
  return {.start = bits + Bytes{index / kLanesPerByte},
          .bits = static_cast<uint8_t>(1U << index % kLanesPerByte)};
}

// Returns nothing for an immediate, which is not in memory.
std::optional<Strip> strip_of(const VectorOrScalar& source, DType type, const LaneRange& range) {
  if (const auto* vector = std::get_if<VectorOperand>(&source)) return strip_of(*vector, range);
  if (const auto* element = std::get_if<ElementSource>(&source))
    return Strip{element->address, {bytes_of(type)}, /*repeats=*/true};
  return std::nullopt;
}

// Kernels combine selection bits with Not, And and Or, so one undefined bit must not taint its neighbours.
bool is_bitwise(const Lanewise& instr) {
  return facts_of(instr.op).is_bitwise && instr.src[0].type == instr.dst.type && !is_4_bit(instr.dst.type) &&
         std::ranges::count(instr.kinds, SourceKind::Element) == 0;
}

Flow byte_by_byte(Flow flow) {
  flow.items *= flow.to.width.count;
  flow.to.width = {1};
  for (Strip& source : flow.from) source.width = {1};
  flow.is_bitwise = true;
  return flow;
}

// There is no catch-all overload, so a new kind of instruction fails to compile until it is handled here.
struct FlowTracer {
  const Accesses& accesses;
  FlowSink& sink;

  void constant(Address to, Bytes size) const { sink.on_flow({{to, size}}); }

  // States that every write in `accesses` gets defined values, but an atomic's target stays as it was.
  void write_constants() const {
    for (const Access& access : accesses) {
      if (access.kind == AccessKind::Read || accumulates(access)) continue;
      for (int64_t run = 0; run < access.count; ++run)
        constant(access.start + access.stride * run, access.length);
    }
  }

  void operator()(const OnlyOrders auto& /*instr*/) const {}
  void operator()(const ClearUnitFlags& /*clear*/) const {}
  void operator()(const TilingLoad& /*load*/) const {}
  // The checker follows the registers of a vector function itself, in analysis/undefined/register_marks.h.
  void operator()(const VectorFunction& /*function*/) const { write_constants(); }
  void operator()(const ThreadBlock& /*block*/) const { write_constants(); }
  void operator()(const UncachedAccess& /*access*/) const { write_constants(); }

  void operator()(const Transfer& transfer) const {
    if (accesses.empty()) return;
    const Padding& padding = transfer.padding;
    const auto pad = [&](Address start, Bytes size, Address burst) {
      if (size.count == 0) return;
      if (!padding.is_filler) return constant(start, size);
      if (padding.first_element.count == 0) return sink.on_filler(start, size);
      if (!taints({burst, padding.first_element}, {start, size}))
        padding.drops_value ? sink.on_dropped_value(start, size) : constant(start, size);
    };
    for (int64_t i = 0; i < transfer.bursts; ++i) {
      const Address from = transfer.src + transfer.src_stride * i;
      const Address row = transfer.dst + transfer.dst_stride * i;
      const Address to = row + padding.left;
      if (transfer.widens != DType::None) {
        const Bytes size{bytes_of(transfer.widens)};
        sink.on_flow({{to, {sizeof(float)}}, transfer.burst.count / size.count, {{from, size}}});
      } else if (transfer.atomic.op == AtomicOp::None) {
        sink.copy(to, from, transfer.burst);
      } else {
        const Bytes size{bytes_of(transfer.atomic.type)};
        sink.on_flow({{to, size}, transfer.burst.count / size.count, {{to, size}, {from, size}}});
      }
      if (padding.after_last_only && i + 1 < transfer.bursts) continue;
      pad(row, padding.left, from);
      pad(to + transfer.stored_burst(), padding.right, from);
    }
  }

  void operator()(const NdCopy& nest) const {
    nest.for_each_piece([&](Address to, std::optional<Address> from, Bytes size) {
      from ? sink.copy(to, *from, size) : constant(to, size);
    });
  }

  void operator()(const Lanewise& instr) const {
    int64_t step = most_adjacent(instr.dst);
    for (size_t i = 0; i < instr.src.size(); ++i) {
      if (instr.kinds[i] != SourceKind::Vector) continue;
      step = std::min(step, most_adjacent(instr.src[i]));
    }
    for_each_range(instr.lanes, step, [&](const LaneRange& range) {
      Flow flow{strip_of(instr.dst, range), range.count};
      // A 4-bit result whose neighbour is disabled counts as writing the whole byte that they share.
      if (flow.to.bits != kWholeByte && !instr.lanes.mask_of(range.repeat)[range.first ^ 1])
        flow.to.bits = kWholeByte;
      for (size_t i = 0; i < instr.src.size(); ++i) {
        const VectorOperand& src = instr.src[i];
        if (instr.kinds[i] == SourceKind::Vector) flow.from.push_back(strip_of(src, range));
        if (instr.kinds[i] == SourceKind::Element)
          flow.from.push_back({src.address, {bytes_of(src.type)}, /*repeats=*/true});
      }
      if (instr.reads_dst()) flow.from.push_back(flow.to);
      is_bitwise(instr) ? trace_bits(instr.op, byte_by_byte(std::move(flow))) : sink.on_flow(flow);
    });
  }

  // And with a defined 0, or Or with a defined 1, gives a defined bit. Kernels mask junk off that way.
  void trace_bits(LaneOp op, const Flow& flow) const {
    const auto has_junk = [&](const Strip& source) {
      return sink.is_undefined({source.start, {flow.items}});
    };
    if (flow.from.size() != 2 || std::ranges::none_of(flow.from, has_junk)) return sink.on_flow(flow);
    boost::container::small_vector<uint8_t, kRepeatBytes> decided(flow.items);
    for (const Strip& source : flow.from) {
      for (int64_t i = 0; i < flow.items; ++i) {
        const Address byte = source.start + Bytes{i};
        if (sink.is_undefined({byte})) continue;
        const auto value = std::to_integer<uint8_t>(*sink.memory().pointer_to(byte));
        decided[i] |= op == LaneOp::And ? static_cast<uint8_t>(~value) : value;
      }
    }
    sink.on_flow(flow);
    for (int64_t i = 0; i < flow.items; ++i) {
      if (decided[i] != 0) sink.on_flow({{.start = flow.to.start + Bytes{i}, .bits = decided[i]}});
    }
  }

  void operator()(const Quantize& instr) const {
    for_each_range(instr.lanes, Quantize::kBlockLanes, [&](const LaneRange& range) {
      sink.on_flow({{instr.result_of(range.repeat, range.first)}, range.count, {strip_of(instr.src, range)}});
    });
  }

  // A result bit is undefined if either side of its lane is. A disabled lane gives a defined zero.
  void operator()(const CompareLanes& compare) const {
    const Lanes& lanes = compare.lanes;
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      const LaneMask enabled = lanes.mask_of(repeat);
      for (int64_t first = 0; first < lanes.width; first += kLanesPerByte) {
        const Address byte = compare.dst + Bytes{(repeat * lanes.width + first) / kLanesPerByte};
        Flow tainted{{.start = byte, .bits = 0}};
        for (int64_t lane = first; lane < first + kLanesPerByte; ++lane) {
          for (const VectorOrScalar* side : {&compare.left, &compare.right}) {
            const std::optional<Strip> source = strip_of(*side, compare.type, {repeat, lane});
            if (!enabled[lane] || !source || !sink.is_undefined(*source)) continue;
            tainted.to.bits |= selection_bit(byte, lane).bits;
            tainted.from = {*source};
          }
        }
        if (tainted.to.bits != 0) sink.on_flow(tainted);
        sink.on_flow({{.start = byte, .bits = static_cast<uint8_t>(~tainted.to.bits)}});
      }
    }
  }

  void operator()(const SelectLanes& select) const {
    if (accesses.empty()) return;
    if (select.use == SelectorUse::Indirect) sink.on_index(select.selector, kOffsetBytes);
    const Address selector = selection_bits(select, sink.memory()).start;
    for_each_range(select.lanes, 1, [&](const LaneRange& lane) {
      const int64_t bit =
          (select.use == SelectorUse::Repeated ? 0 : lane.repeat * select.lanes.width) + lane.first;
      const Strip choice = selection_bit(selector, bit);
      const bool is_set = (std::to_integer<int>(*sink.memory().pointer_to(choice.start)) & choice.bits) != 0;
      Flow flow{strip_of(select.dst, lane), 1, {choice}};
      if (const auto chosen = strip_of(is_set ? select.if_set : select.if_clear, select.dst.type, lane))
        flow.from.push_back(*chosen);
      sink.on_flow(flow);
    });
  }

  void operator()(const MoveCompareMask& move) const { sink.copy(move.dst, move.src, kCompareMask.size); }

  void operator()(const CompactLanes& compact) const {
    const Bytes size{bytes_of(compact.src.type)};
    int64_t kept = 0;
    for_each_kept(compact, sink.memory(), [&](int64_t repeat, int64_t element) {
      Flow flow{{compact.dst + size * kept++, size}, 1, {strip_of(compact.src, {repeat, element})}};
      if (compact.fixed_pattern == 0)
        flow.from.push_back(selection_bit(compact.pattern + compact.pattern_stride * repeat, element));
      sink.on_flow(flow);
    });
    constant(kKeptCount.address, kKeptCount.size);
  }

  void operator()(const GatherLanes& gather) const {
    for_each_range(gather.lanes, 1, [&](const LaneRange& lane) {
      const Strip to = strip_of(gather.dst, lane);
      fetch(gather, lane.repeat * gather.lanes.width + lane.first, to.start, to.width);
    });
  }

  void operator()(const GatherBlocks& gather) const {
    for (int64_t block = 0; block < gather.repeats * kBlocksPerRepeat; ++block) {
      fetch(gather, block, block_address(gather.dst, block), blocks(1));
    }
  }

  void operator()(const SpreadToBlocks& spread) const {
    const Bytes size{bytes_of(spread.dst.type)};
    for (int64_t block = 0; block < spread.repeats * kBlocksPerRepeat; ++block) {
      sink.on_flow({{block_address(spread.dst, block), blocks(1)}, 1, {{spread.src + size * block, size}}});
    }
  }

  void operator()(const ScatterLanes& scatter) const {
    for_each_range(scatter.lanes, 1, [&](const LaneRange& lane) {
      const Address offset =
          scatter.offsets + kOffsetBytes * (lane.repeat * scatter.lanes.width + lane.first);
      const Strip from = strip_of(scatter.src, lane);
      sink.on_index(offset, kOffsetBytes);
      sink.copy(scatter.dst + read_offset(offset), from.start, from.width);
    });
  }

  void operator()(const TransposeBlocks& transpose) const {
    for (int64_t repeat = 0; repeat < transpose.repeats; ++repeat) sink.on_moves(moves_of(transpose, repeat));
  }

  // One undefined score could rank anywhere, so it taints every record that is sorted with it.
  void operator()(const SortRecords& sort) const {
    const Bytes score{bytes_of(sort.type)};
    const Bytes records = kRecordBytes * kRecordsPerRepeat;
    write_constants();
    for (int64_t repeat = 0; repeat < sort.repeats; ++repeat) {
      const Strip scores{sort.scores + score * kRecordsPerRepeat * repeat, score * kRecordsPerRepeat};
      if (!taints(scores, {sort.dst + records * repeat, records}))
        sink.on_moves(moves_of(sort, repeat, sink.memory()));
    }
  }

  void operator()(const SortProposals& sort) const {
    const Bytes proposal = proposal_bytes(sort.type);
    const Bytes group = proposal * kProposalsPerRepeat;
    for (int64_t repeat = 0; repeat < sort.repeats; ++repeat) {
      bool is_tainted = false;
      for (int64_t i = 0; i < kProposalsPerRepeat && !is_tainted; ++i) {
        is_tainted = taints(score_in(sort.src + group * repeat + proposal * i, sort.type, kProposalScore),
                            {sort.dst + group * repeat, group});
      }
      if (!is_tainted) sink.on_moves(moves_of(sort, repeat, sink.memory()));
    }
  }

  void operator()(const ShuffleLanes& shuffle) const { sink.on_moves(moves_of(shuffle)); }

  void operator()(const MergeRecords& merge) const {
    MergedCounts taken{};
    for (int64_t repeat = 0; repeat < merge.repeats; ++repeat) {
      const Moves moves = moves_of(merge, repeat, sink.memory(), taken);
      sink.on_moves(moves);
      taint_merged(merge, repeat, moves);
    }
    constant(kMergedCounts.address, kMergedCounts.size);
  }

  // The output of a merge is defined until a record with an undefined score comes to the head of its list.
  void taint_merged(const MergeRecords& merge, int64_t repeat, const Moves& moves) const {
    MergedCounts taken{};
    for (auto move = moves.begin(); move != moves.end(); ++move) {
      const Strip rest{move->to, merge.record() * (moves.end() - move)};
      for (int list = 0; list < merge.lists; ++list) {
        if (taken.at(list) == merge.lengths.at(list)) continue;
        const Address head = merge.src.at(list) + merge.record() * (repeat * merge.total() + taken.at(list));
        if (taints(score_in(head, merge.type, merge.of_proposals ? kProposalScore : 0), rest)) return;
        if (head == move->from) ++taken.at(list);
      }
    }
  }

  static Strip score_in(Address record, DType type, int64_t field) {
    const Bytes size{bytes_of(type)};
    return {record + size * field, size};
  }

  // If the source is undefined, states that all the results depend on it, and returns true.
  [[nodiscard]] bool taints(const Strip& source, const Strip& results) const {
    if (!sink.is_undefined(source)) return false;
    sink.on_flow({results, 1, {source}});
    return true;
  }

  // The cube's loads and stores first mark all results defined, then add the flows from undefined operands.
  template <class OnCube>
  requires requires(const OnCube& instr, FlowSink& to) { trace_undefined(instr, to); }
  void operator()(const OnCube& instr) const {
    write_constants();
    trace_undefined(instr, sink);
  }

  void operator()(const CubeMultiply& instr) const {
    if (instr.seed != Seed::Result) write_constants();
    trace_undefined(instr, sink);
  }

  void operator()(const Spoil& spoil) const { sink.on_spoilt(spoil.start, spoil.size); }

  void operator()(const ReduceLanes& reduce) const {
    const Lanes& lanes = reduce.lanes;
    const int64_t group = reduce.group_lanes();
    const Bytes size = reduce.result_bytes();
    bool has_total = false;
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      const LaneRanges ranges =
          split_lanes(repeat, spans_of(lanes.mask_of(repeat)), std::min(group, most_adjacent(reduce.src)));
      auto range = ranges.begin();
      Address result = reduce.dst + reduce.repeat_results_bytes() * (reduce.dst_stride * repeat);
      for (int64_t end = group; end <= lanes.width; end += group, result = result + size) {
        Flow flow{{result, size}};
        for (; range != ranges.end() && range->first < end; ++range) {
          const Strip first = strip_of(reduce.src, *range);
          flow.from.push_back({first.start, first.width * range->count});
        }
        if (flow.from.empty() && reduce.empty == EmptyGroup::Skipped) continue;
        sink.on_flow(flow);
        if (reduce.group != ReduceGroup::Repeat) continue;
        const auto total = [&](const SpecialRegister& which) {
          Flow into{{which.address, which.size}, 1, {flow.to}};
          if (has_total) into.from.push_back(into.to);
          sink.on_flow(into);
        };
        total(reduce.op == ReduceOp::Sum ? kRepeatSum : kExtremeValue);
        if (reduce.op != ReduceOp::Sum) total(kExtremeIndex);
        has_total = true;
      }
    }
  }

  [[nodiscard]] Bytes read_offset(Address at) const {
    return {read_integer(DType::UInt32, sink.memory().pointer_to(at))};
  }

  // States the flow of one gathered element or block, whose offset is number `index`.
  template <class Gather>
  void fetch(const Gather& gather, int64_t index, Address to, Bytes size) const {
    const Address offset = gather.offsets + kOffsetBytes * index;
    sink.on_index(offset, kOffsetBytes);
    sink.copy(to, gather.src + read_offset(offset), size);
  }
};

}  // namespace

void trace_flows(const Instr& instr, const Accesses& accesses, FlowSink& sink) {
  std::visit(FlowTracer{accesses, sink}, instr);
}

}  // namespace aicsim
