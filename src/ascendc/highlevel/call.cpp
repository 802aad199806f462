#include "ascendc/highlevel/call.h"

#include "ascendc/memory/local_memory.h"
#include "ascendc/memory/reserved_ub.h"
#include "ascendc/sync/events.h"
#include "ascendc/vector/vector_call.h"
#include "numeric/element.h"

namespace aicsim::api {

HighLevelCall::HighLevelCall(ApiRow row, ApiTypes types, const LocalView* shared, Charging charging)
    : api(row.call()), port_(core().port), row_(row), shared_(shared) {
  require_api(row, types);
  port_.name_high_level_call(api);
  if (charging == Charging::OnEntry) charge();
}

void HighLevelCall::charge() const {
  port_.begin_high_level_call();
  check_reserved_ub(api);
}

Rows HighLevelCall::input(std::string_view name, const LocalView& view, TileSize size) {
  const int64_t most = core().product.memory.size[Space::Ub].count * 8 / element_bits(view);
  if (size.rows > most / std::max<int64_t>(size.columns, 1)) {
    fail(FindingKind::OutOfBounds, "{} of {} would have {} x {} elements, which is more than UB holds", name,
         api, size.rows, size.columns);
  }
  declare(source_span(name, view, size.elements() * element_bits(view) / 8));
  return rows_at(ub_address(api, name, view), view.type, size.columns);
}

Rows HighLevelCall::loose_output(std::string_view name, const LocalView& view, TileSize size) {
  const Rows rows = input(name, view, size);
  operands_.back().is_result = true;
  return rows;
}

Rows HighLevelCall::output(std::string_view name, const LocalView& view, TileSize size, InPlace in_place) {
  const Rows rows = loose_output(name, view, size);
  for (size_t index = 0; index + 1 < operands_.size(); ++index) {
    const OperandSpan& other = operands_[index];
    if (index == 0 && in_place == InPlace::Allowed && other.span.first == view.offset) continue;
    demand_that(!overlap(other.span, operands_.back().span), "{} of {} overlaps {}", name, api, other.name);
  }
  return rows;
}

void HighLevelCall::require_whole_blocks(std::string_view name, int64_t count, DType type) const {
  require_that(count == aligned_pitch(count, type),
               "{} of {} is {}, but that many {} do not make whole {}-byte blocks", name, api, count,
               name_of(type), kBlockBytes);
}

void HighLevelCall::require_tile(TileSize size, const LocalView& view) const {
  const int64_t row = size.columns * view.element_bytes;
  require_that(row != 0 && size.rows <= core().product.memory.size[Space::Ub].count / row,
               "{} is given a shape of {} x {} elements, which is no tile in UB", api, size.rows,
               size.columns);
  require_that(row % kBlockBytes == 0, "{} takes rows of whole {}-byte blocks, but these have {} bytes", api,
               kBlockBytes, row);
}

Workspace HighLevelCall::open_workspace(Bytes least) const {
  if (least == Bytes{}) return {};
  const LocalView scratch = take_scratch(api, shared_, least);
  return {ub_address(api, "sharedTmpBuffer", scratch), {scratch.bytes}};
}

TileSize HighLevelCall::largest_piece(TileSize whole, int64_t least_columns,
                                      const std::function<Bytes(TileSize)>& needs) const {
  const Bytes room = open_workspace(needs({1, std::min(whole.columns, least_columns)})).capacity;
  while (needs(whole) > room) {
    whole = whole.rows > 1 ? TileSize{divide_up(whole.rows, 2), whole.columns}
                           : TileSize{1, round_up(whole.columns / 2, least_columns)};
  }
  return whole;
}

void HighLevelCall::require_apart(const Workspace& workspace, UbSpan operand, std::string_view name) const {
  demand_that(!overlap(workspace.used_span(), operand), "the temporary space of {} overlaps {}", api, name);
}

void HighLevelCall::occupy(const Workspace& workspace) {
  if (workspace.used > workspace_.used) workspace_ = workspace;
  if (only_warns_of_used_scratch(api)) return;
  for (const OperandSpan& operand : operands_) require_apart(workspace, operand.span, operand.name);
}

void HighLevelCall::issue(const TileOp& op, TileSize size) const {
  for (const Lanewise& instr : op.on_tile(size)) issue(instr);
}

void HighLevelCall::barrier() const { aicsim::api::barrier(Pipe::Vector); }

void HighLevelCall::step(const TileOp& op, TileSize size) const {
  barrier();
  issue(op, size);
}

void HighLevelCall::fill_columns(const Rows& dst, int64_t rows, int64_t from, int64_t to,
                                 uint64_t bits) const {
  const int32_t width = lanes_per_repeat(dst.type);
  while (from < to) {
    const int64_t start = from - from % (kBlockBytes / bytes_of(dst.type));
    const int64_t end = std::min(to, start + width);
    const Lanes lanes = Lanes::masked(first_lanes(end - start) & ~first_lanes(from - start), width, rows);
    issue(TileOp{LaneOp::Move, from_cell(dst, 0, start), ImmediateSource{bits}}.on(lanes));
    from = end;
  }
}

void HighLevelCall::reduce_repeats(ReduceOp op, const Rows& dst, const Rows& src, TileSize size,
                                   bool saturates) const {
  const int32_t width = lanes_per_repeat(src.type);
  for (const TileSlice& slice : fewest_slices(size, width)) {
    issue(ReduceLanes{.op = op,
                      .saturate = saturates,
                      .dst_type = dst.type,
                      .dst = from_cell(dst, slice.row, slice.column / width).address,
                      .dst_stride = slice.is_along_row ? 1 : dst.repeat_stride.count / bytes_of(dst.type),
                      .src = slice.of(src),
                      .lanes = slice.lanes});
  }
}

void HighLevelCall::write_strided_offsets(const Rows& offsets, int64_t count, int64_t stride) const {
  step({LaneOp::Index, offsets, ImmediateSource{0}}, count);
  step({LaneOp::Mul, offsets, offsets, ImmediateSource{from_integer(offsets.type, stride)}}, count);
}

void HighLevelCall::end_steps() const {
  barrier();
  reset_vector_mask();
}

void HighLevelCall::check_operands(std::string_view variant) const {
  const UbSpan offered =
      shared_ == nullptr ? UbSpan{} : UbSpan{shared_->offset, shared_->offset + shared_->bytes};
  check_operand_rules(variant.empty() ? row_.name() : variant, operands_,
                      only_warns_of_used_scratch(api) ? workspace_.used_span() : offered);
}

void HighLevelCall::finish() const {
  end_steps();
  check_operands();
}

}  // namespace aicsim::api
