#include "ascendc/matmul/output.h"

#include <utility>

#include "ascendc/matmul/rules.h"
#include "ascendc/matmul/staging.h"
#include "ascendc/matmul/tile_store.h"
#include "ascendc/sync/events.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

constexpr std::array kUbPipes{Pipe::Vector, Pipe::Mte2, Pipe::Mte3};

void report_small_destination(const Gemm& gemm, std::string_view api, uint64_t elements) {
  report_error(FindingKind::OutOfBounds,
               fmt::format("the destination of {} has {} elements, but must hold baseM * baseN = {}", api,
                           elements, gemm.tiling.baseM * gemm.tiling.baseN));
}

Bytes tile_size(const Gemm& gemm) {
  return bytes_in(int64_t{gemm.tiling.baseM} * gemm.tiling.baseN, gemm.spec->c.type);
}

void release_ub_users(Pipe writer) {
  for (const Pipe pipe : kUbPipes) order_pipes(writer, pipe);
}

Halving halving_of(const Object& object) {
  if (!object.halves_tiles()) return Halving::None;
  if (object.gemm.spec->policy != Policy::SplitN) return Halving::Rows;
  const TCubeTiling& tiling = object.gemm.tiling;
  if (tiling.singleCoreN % (2 * kFractalRows) != 0 || tiling.singleCoreN > tiling.baseN)
    refuse_unmodelled("SplitNMatmulPolicy unless singleCoreN is one base block and a multiple of 32");
  return Halving::Columns;
}

void copy_tiles(const Gemm& gemm, Target dst, Target src, std::span<const Tile> tiles) {
  for (const Tile& tile : tiles) {
    if (&tile != tiles.data())
      barrier(std::holds_alternative<LocalView>(dst.tensor) ? Pipe::Mte2 : Pipe::Mte3);
    copy_tile(dst.place(gemm, tile), src.place(gemm, tile));
  }
}

// In dual-master mode the cube core runs the kernel too, so it computes unasked and tells its vector cores.
void run_as_dual_master(const Request& request) {
  require_that(vector_cores_in_block() == 1 || request.gemm.shares_both(),
               "without IBShare, dual-master mode needs a __mix__(1, 1) kernel");
  if (!core_has(Pipe::Cube)) return;
  submit(request);
  if (!request.reply_channel) return;
  for (int to = 1; to <= vector_cores_in_block(); ++to)
    core().port.send({static_cast<uint8_t>(to), *request.reply_channel, store_pipe()}, {});
}

}  // namespace

void prepare_to_compute(Object& object, std::string_view api) {
  require_computable(object, api);
  object.has_new_inputs = false;
  invalidate_l1(object);
}

Target gm_target(const Gemm& gemm, std::string_view api, const Output& output, const Tile& tile) {
  const GlobalView& gm = *output.gm;
  gm_address(api, "gm", gm);
  const Target target{gm, output.is_sequential ? Placement::InTurn : Placement::InWhole,
                      static_cast<AtomicOp>(output.atomic)};
  require_whole_blocks(gemm, api, target, tile);
  // The last core's tile may be smaller than baseM x baseN, and then so may its tensor.
  const Bytes size = bytes_in(static_cast<int64_t>(stated_elements(gm)), gm.type);
  if (size.count > 0 && size < tile_size(gemm) && size < target.reach(gemm, tile))
    report_small_destination(gemm, api, gm.elements);
  return target;
}

Target ub_target(const Object& object, const Gemm& gemm, std::string_view api, const Output& output,
                 const Tile& tile) {
  const LocalView& ub = *output.local;
  const bool is_one_tile = api == "GetTensorC";
  // The workspace holds each tile as a matrix of its own, so an asynchronous GetTensorC writes it that way,
  // whatever enSequentialWrite says.
  const bool is_placed = !output.is_sequential && (output.is_sync || !is_one_tile);
  const Target target{ub, is_placed ? Placement::InShare : Placement::InTurn,
                      output.gm == nullptr ? static_cast<AtomicOp>(output.atomic) : AtomicOp::None,
                      core().role.sub_block, halving_of(object)};
  if (is_one_tile && ub.bytes * (object.halves_tiles() ? 2 : 1) < tile_size(gemm).count) {
    report_small_destination(gemm, api, ub.bytes / ub.element_bytes);
  } else if (const Bytes reach = target.reach(gemm, tile); reach.count > ub.bytes) {
    report_error(
        FindingKind::OutOfBounds,
        fmt::format("{} writes up to byte {} of a destination that has {}: each tile goes to its place in "
                    "singleCoreM * singleCoreN",
                    api, reach.count, ub.bytes),
        "make the tensor that large, or fetch tile by tile with enSequentialWrite");
  }
  require_whole_blocks(gemm, api, target, tile);
  return target;
}

Pipe cube_side() { return core_has(Pipe::Cube) ? store_pipe() : Pipe::Mte3; }

void wait_for_ub_users(Pipe waiter) {
  for (const Pipe pipe : kUbPipes) order_pipes(pipe, waiter);
}

void submit_into_ub(const Object& object, Request request, const Target& ub, std::span<const Tile> tiles) {
  const Gemm gemm = request.gemm;
  const bool has_path = store_pipe() == Pipe::Vector || core().product.features.fixpipe_to_ub;
  const bool is_direct = has_path && ub.atomic == AtomicOp::None;  // Only GM has atomics.
  const Target target = is_direct ? ub : staged_copy_of(object, ub);
  if (ub.atomic != AtomicOp::None) {
    wait_for_ub_users(Pipe::Mte3);
    copy_tiles(gemm, target, ub, tiles);
  }
  wait_for_ub_users(cube_side());
  request.targets.push_back(target);
  submit_and_wait(std::move(request));
  if (core_has(Pipe::Cube)) release_ub_users(store_pipe());
  if (is_direct) return;
  copy_tiles(gemm, ub, target, tiles);
  release_ub_users(Pipe::Mte2);
}

void submit_run(Object& object, Request request, bool is_sync, bool will_be_awaited) {
  if (is_sync) request.reply_channel = kSyncChannel;
  if (!is_sync && will_be_awaited) {
    request.reply_channel = object.run_channel();
    ++object.runs_to_await;
  }
  object.mode == Mode::DualMaster ? run_as_dual_master(request) : submit(std::move(request));
  if (is_sync) await_reply(kSyncChannel);
}

bool await_run(Object& object) {
  if (object.mode == Mode::Idle) return true;
  if (object.runs_to_await == 0) return false;
  --object.runs_to_await;
  object.mode == Mode::Coupled ? barrier_all() : await_reply(object.run_channel());
  return true;
}

GlobalView take_workspace(Object& object, std::string_view api) {
  if (!object.workspace) {
    fail_with_fix(FindingKind::InvalidArgument, fmt::format("{} has no workspace to keep its tiles in", api),
                  "call SetWorkspace first, with room for singleCoreM * singleCoreN elements of each C");
  }
  gm_address("SetWorkspace", "addr", *object.workspace);
  close_stream(object);
  return *object.workspace;
}

void open_stream(Object& object, const ResultStream& stream) {
  Request request{.kind = Request::Kind::Stream,
                  .owner = &object,
                  .gemm = stream.gemm,
                  .targets = {stream.workspace},
                  .parts = stream.parts,
                  .reply_channel = object.tile_channel()};
  object.stream = stream;
  order_pipes(Pipe::Mte2, cube_side());  // MTE2 may still be reading older tiles from the workspace.
  submit(std::move(request));
  if (core_has(Pipe::Cube)) order_pipes(store_pipe(), Pipe::Mte2);
}

}  // namespace aicsim::api::mm
