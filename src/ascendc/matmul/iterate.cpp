// Iterate and IterateAll, which make a Matmul compute C tile by tile, and GetTensorC, which fetches a tile.
#include <utility>

#include "ascendc/matmul/output.h"
#include "ascendc/matmul/rules.h"
#include "ascendc/matmul/staging.h"
#include "ascendc/matmul/tile_store.h"
#include "ascendc/sync/events.h"

namespace aicsim::api::mm {
namespace {

using Kind = Request::Kind;

constexpr std::string_view kGet = "GetTensorC";
constexpr OutputCall kGetTensorC{kGet, "GetTensorC.asynchronous mode", "GetTensorC.sequential write"};
constexpr OutputCall kIterateAll{"IterateAll", "IterateAll.asynchronous mode", "IterateAll.sequential write"};

// Starts an asynchronous Iterate of all tiles into the workspace. It returns false if one has begun already.
bool stream_tiles(Object& object) {
  if (object.stream && object.next_tile > 0) return false;
  const GlobalView workspace = take_workspace(object, "an asynchronous Iterate");
  prepare_to_compute(object, "Iterate");
  quant_mode(object.gemm);
  object.next_tile = TileOrder::for_iterate(object.gemm).size();
  object.tiles_in_l0c.clear();
  open_stream(object, {object.gemm, {workspace}, object.next_tile});
  return true;
}

struct StreamedTile {
  Tile tile;
  Region region;
};

StreamedTile await_tile(Object& object) {
  ResultStream& stream = object.stream.value();
  const TileOrder order = TileOrder::for_iterate(stream.gemm);
  require_that(stream.fetched < order.size(),
               "GetTensorC is called again after all {} tiles of the Iterate were fetched", order.size());
  await_reply(object.tile_channel());
  const Tile tile = order[stream.fetched++];
  return {tile, stream.workspace.place(stream.gemm, tile)};
}

void fetch_from_stream(Object& object, const Output& output) {
  const auto [tile, source] = await_tile(object);
  const Gemm& gemm = object.stream->gemm;
  if (output.gm != nullptr) {
    Target gm = gm_target(gemm, kGet, output, tile);
    relay_tile(gm.place(gemm, tile), source, atomic_for(gemm, gm.atomic));
  }
  if (output.local == nullptr) return;
  Target ub = ub_target(object, gemm, kGet, output, tile);
  Target staged = staged_copy_of(object, ub);
  const Region in_ub = ub.place(gemm, tile);
  if (ub.atomic == AtomicOp::None) return copy_tile(in_ub, source);
  // Only GM has atomics, so the tile in UB goes to GM, is combined with the new one there, and comes back.
  const Region combined = staged.place(gemm, tile);
  wait_for_ub_users(Pipe::Mte3);
  copy_tile(combined, in_ub);
  order_pipes(Pipe::Mte3, Pipe::Mte2);
  relay_tile(combined, source, atomic_for(gemm, ub.atomic));
  copy_tile(in_ub, combined);
}

void fetch_from_l0c(Object& object, const Output& output) {
  const Tile& tile = object.tiles_in_l0c.front();
  object.holds_l0c = false;
  Request request = object.request(Kind::Store);
  if (output.gm != nullptr) request.targets.push_back(gm_target(object.gemm, kGet, output, tile));
  if (output.local == nullptr) return submit_and_wait(std::move(request));
  submit_into_ub(object, std::move(request), ub_target(object, object.gemm, kGet, output, tile), {&tile, 1});
}

Object& object_to_fetch_from(const Handle& handle, const Output& output) {
  require_api(kGet);
  Object& object = ready_object(handle, kGet);
  refuse_dual_master(object, kGet);
  if (object.mode == Mode::Idle) return object;
  if (!output.is_sync) require_async(object, kGetTensorC.asynchronous);
  require_output(object, kGetTensorC, output);
  check_enabled(object.gemm.config().enableGetTensorC, kGet, "enableGetTensorC");
  if (output.is_sync ? !object.tiles_in_l0c.empty() : object.stream && !object.stream->is_of_batches)
    return object;
  fail(FindingKind::InvalidArgument, "{0} GetTensorC must follow {0} Iterate that computed a tile",
       output.is_sync ? "a synchronous" : "an asynchronous");
}

void compute_and_fetch(const Handle& handle, Output output) {
  require_that(iterate(handle, /*is_sync=*/true, /*accumulates=*/false),
               "GetTensorC is called again after all tiles of the Iterate were fetched");
  output.is_sync = true;
  fetch_from_l0c(object_to_fetch_from(handle, output), output);
}

}  // namespace

bool iterate(const Handle& handle, bool is_sync, bool accumulates, const LocalView* l0c) {
  Object& object = ready_object(handle, "Iterate");
  refuse_dual_master(object, "Iterate");
  if (object.mode == Mode::Idle) return false;
  require_own_l0c(object, l0c);
  if (!is_sync) {
    require_async(object, "Iterate.asynchronous mode");
    if (accumulates) refuse_unmodelled("enPartialSum of an asynchronous Iterate");
    if (!object.halves_tiles()) return stream_tiles(object);
    // Tiles that are split between the vector cores skip the workspace, so GetTensorC computes each one.
    return object.next_tile == 0;
  }
  if (object.next_tile == 0) prepare_to_compute(object, "Iterate");
  const TileOrder order = TileOrder::for_iterate(object.gemm);
  if (object.next_tile >= order.size()) return false;
  if (accumulates) require_api("Iterate.enPartialSum");
  demand_that(!accumulates || order.size() == 1,
              "enPartialSum of Iterate needs singleCoreM and singleCoreN within one base block");
  begin_computing(object);
  Request request = object.request(Kind::Multiply);
  for (int64_t left = order.band_at(object.next_tile); left > 0; --left) {
    request.tiles.push_back(order[object.next_tile++]);
  }
  request.accumulates = accumulates;
  object.tiles_in_l0c = request.tiles;
  object.holds_l0c = l0c == nullptr;
  if (l0c != nullptr) request.l0c = *l0c;
  submit_and_wait(std::move(request));
  return true;
}

void iterate_all(const Handle& handle, const Output& output, bool will_be_awaited, bool is_fake) {
  constexpr std::string_view kApi = "IterateAll";
  require_api(kApi);
  Object& object = ready_object(handle, kApi);
  if (object.mode == Mode::Idle) return;
  if (!output.is_sync) require_api(kIterateAll.asynchronous);
  if (is_fake) return submit_run(object, object.request(Kind::Release), output.is_sync, will_be_awaited);
  prepare_to_compute(object, kApi);
  require_output(object, kIterateAll, output);
  if (output.is_sync) begin_computing(object);
  object.forget_tiles();

  const Gemm& gemm = object.gemm;
  const Tile share = share_of(gemm);
  Request request = object.request(Kind::Run);
  if (output.gm != nullptr) {
    request.targets = {gm_target(gemm, kApi, output, share)};
  } else if (space_of(output.local->position) == Space::L1) {
    request.targets = {{*output.local, Placement::InShare}};
  } else {
    if (object.mode == Mode::DualMaster) refuse_unmodelled("IterateAll to UB in dual-master mode");
    require_that(output.is_sync, "an asynchronous IterateAll writes only to GM");
    return submit_into_ub(object, std::move(request), ub_target(object, gemm, kApi, output, share),
                          {&share, 1});
  }
  submit_run(object, std::move(request), output.is_sync, will_be_awaited);
}

void wait_iterate_all(const Handle& handle) {
  require_api("WaitIterateAll");
  if (await_run(object_of(handle))) return;
  fail_with_fix(FindingKind::SyncMisuse, "WaitIterateAll has no IterateAll to wait for",
                "call IterateAll<false> with waitIterateAll set to true first");
}

void get_tensor_c(const Handle& handle, const Output& output) {
  if (!output.is_sync && handle.description->a.is_shared && ready_object(handle, kGet).halves_tiles())
    return compute_and_fetch(handle, output);
  Object& object = object_to_fetch_from(handle, output);
  if (object.mode == Mode::Idle) return;
  output.is_sync ? fetch_from_l0c(object, output) : fetch_from_stream(object, output);
}

GlobalView get_workspace_tile(const Handle& handle, const Output& output) {
  constexpr std::string_view kForm = "the GetTensorC that returns the workspace's tile";
  require_that(!output.is_sync, "{} has only an asynchronous mode", kForm);
  Object& object = object_to_fetch_from(handle, output);
  if (object.mode == Mode::Idle) return {};
  demand_that(space_of(object.gemm.spec->c.position) == Space::Ub, "{} needs C's position to be VECIN",
              kForm);
  demand_that(output.atomic == 0, "{} writes nothing that enAtomic could apply to", kForm);
  const Region region = await_tile(object).region;
  GlobalView tile = std::get<GlobalView>(region.start);
  tile.elements = region.stride.count * region.runs / tile.element_bytes;
  return tile;
}

void wait_get_tensor_c(const Handle& handle) {
  require_api("WaitGetTensorC");
  refuse_dual_master(object_of(handle), "WaitGetTensorC");
  order_pipes(Pipe::Mte2, Pipe::Vector);
}

void end(const Handle& handle) {
  Object& object = object_of(handle);
  if (object.holds_l0c) submit(object.request(Kind::Release));
  object.forget_tiles();
  mark_ended(object);
}

}  // namespace aicsim::api::mm
