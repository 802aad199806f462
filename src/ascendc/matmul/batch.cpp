// Batch Matmul, which computes several products of one shape. They run as one sequence of tiles, so that the
// loads for one product overlap the cube's work on the product before it.
#include <utility>

#include "ascendc/matmul/operand.h"
#include "ascendc/matmul/output.h"
#include "ascendc/matmul/rules.h"
#include "ascendc/matmul/staging.h"

namespace aicsim::api::mm {
namespace {

constexpr int64_t kMostMatrices = INT16_MAX;  // The most matrices in one call.

constexpr OutputCall kIterateBatch{"IterateBatch", "IterateBatch.asynchronous mode",
                                   "IterateBatch.sequential write"};
constexpr OutputCall kIterateNBatch{"IterateNBatch", "IterateNBatch.asynchronous mode",
                                    "IterateNBatch.sequential write"};

// The axes of an attention layout: batch, sequence, heads, groups and head size. One matrix is s x d.
struct Axes {
  int64_t b;
  int64_t s;
  int64_t n;
  int64_t g;
  int64_t d;
};

bool interleaves(LayoutMode layout) { return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD; }

BatchStrides spacing_of(const char* name, const MatrixType& matrix, const Axes& axes, int64_t stride) {
  if (!interleaves(matrix.layout)) return {.matrix = stride};
  const auto [b, s, n, g, d] = axes;
  if (std::min({b, s, n, g, d}) < 1) {
    fail_with_fix(FindingKind::InvalidArgument, fmt::format("Matmul's tiling has no layout for {}", name),
                  fmt::format("call Set{}Layout when making the tiling", name));
  }
  const bool is_nd = matrix.format == CubeFormat::ND || matrix.format == CubeFormat::ND_ALIGN;
  require_that(is_nd, "in the BSNGD and SBNGD layouts, Matmul's {} must be ND", name);
  require_that(static_cast<double>(b * s) * static_cast<double>(n * g) * static_cast<double>(d) < 0x1p40,
               "the layout of Matmul's {} is larger than GM", name);
  if (matrix.layout == LayoutMode::SBNGD) return {.row = b * n * g * d, .matrix = stride != 0 ? stride : d};
  if (stride != 0) return {.row = n * g * d, .matrix = stride};
  return {.row = n * g * d, .matrix = d, .per_run = n * g, .run = s * n * g * d};
}

// If C's layout has no G axis, the products along the inputs' G axis are added up.
int64_t summed_products(const Gemm& gemm) {
  const TCubeTiling& tiling = gemm.tiling;
  if (gemm.spec->c.layout == LayoutMode::NORMAL || tiling.CLayoutInfoG != 1) return 1;
  return std::max({1, tiling.ALayoutInfoG, tiling.BLayoutInfoG});
}

Batch batch_of(const Gemm& gemm, std::string_view api, const BatchCall& call) {
  const TCubeTiling& t = gemm.tiling;
  require_range(api, "batchA", call.a, 1, kMostMatrices);
  require_range(api, "batchB", call.b, 1, kMostMatrices);
  demand_that(std::max(call.a, call.b) % std::min(call.a, call.b) == 0,
              "batchA and batchB of {} are {} and {}, but one must be a multiple of the other", api, call.a,
              call.b);
  const Batch batch{
      call.a,
      call.b,
      summed_products(gemm),
      spacing_of("A", gemm.spec->a,
                 {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
                 call.a_stride),
      spacing_of("B", gemm.spec->b,
                 {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
                 call.b_stride),
      spacing_of("C", gemm.spec->c,
                 {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}, 0)};
  if (batch.products() % batch.summed != 0)
    refuse_unmodelled("a batch Matmul that sums only part of the G axis");
  for (const auto& [count, spacing] : {std::pair(batch.a, batch.of_a), std::pair(batch.b, batch.of_b)}) {
    demand_that(spacing.run == 0 || spacing.per_run % count == 0,
                "in the BSNGD layout a batch of {} must divide N * G, which is {}", count, spacing.per_run);
  }
  return batch;
}

void require_fit_in_l1(const Gemm& gemm) {
  const BatchMode mode = gemm.config().batchMode;
  const bool may_pass = mode == BatchMode::BATCH_LARGE_THAN_L1 || mode == BatchMode::SINGLE_LARGE_THAN_L1;
  if (gemm.spec->a.layout == LayoutMode::NORMAL && may_pass) return;
  const TCubeTiling& tiling = gemm.tiling;
  const Bytes size =
      Operand(gemm, InputName::A).size_in_l0({0, 0, tiling.singleCoreM, tiling.singleCoreK}) * gemm.batch.a +
      Operand(gemm, InputName::B).size_in_l0({0, 0, tiling.singleCoreN, tiling.singleCoreK}) * gemm.batch.b;
  const Bytes l1 = core().product.memory.size[Space::L1];
  if (size <= l1) return;
  fail_with_fix(
      FindingKind::Capacity,
      fmt::format("a batch's A and B take {} bytes, but must fit in the {} of L1", size.count, l1.count),
      "make the batch smaller, or in the NORMAL layout use BatchMode::BATCH_LARGE_THAN_L1");
}

Object& batch_object(const Handle& handle, ApiRow api) {
  require_api(api);
  Object& object = ready_object(handle, api);
  refuse_dual_master(object, api);
  return object;
}

Gemm start_batch(Object& object, const OutputCall& rows, const Output& output, const BatchCall& call) {
  const std::string_view api = rows.row;
  prepare_to_compute(object, api);
  Gemm gemm = object.gemm;
  const Description& spec = *gemm.spec;
  require_api("IterateBatch.A and C", {spec.a.type, spec.c.type});
  demand_that(spec.a.layout != LayoutMode::NONE && spec.a.layout == spec.b.layout,
              "{} needs the same LayoutMode, other than NONE, in the MatmulType of A and B", api);
  if (spec.a.layout != LayoutMode::NORMAL) require_api("IterateBatch.layouts but NORMAL");
  if (!gemm.config().isBiasBatch && gemm.bias) require_api("IterateBatch.one bias for all");
  demand_that(gemm.config().doNorm, "{} works only under the Norm template", api);
  demand_that(!gemm.scale && !gemm.scales, "{} does not quantise", api);
  demand_that(!output.is_sequential || !interleaves(spec.c.layout),
              "the BSNGD and SBNGD layouts have no enSequentialWrite");
  if (call.accumulates) refuse_unmodelled("enPartialSum of IterateBatch");
  if (!output.is_sync) require_async(object, rows.asynchronous);
  require_output(object, rows, output);
  gemm.batch = batch_of(gemm, api, call);
  require_fit_in_l1(gemm);
  check_batch(gemm, api, output);
  if (output.is_sync) begin_computing(object);
  object.forget_tiles();
  return gemm;
}

// Returns the pieces in which a batch is written: each C whole or, under enSequentialWrite, tile by tile.
std::vector<Tile> pieces_of(const Gemm& gemm, bool is_sequential) {
  std::vector<Tile> pieces;
  if (is_sequential) {
    const TileOrder order = TileOrder::for_iterate(gemm);
    for (int64_t index = 0; index < order.size(); ++index) pieces.push_back(order[index]);
    return pieces;
  }
  pieces.assign(gemm.batch.results(), share_of(gemm));
  for (int64_t matrix = 0; matrix < std::ssize(pieces); ++matrix) pieces[matrix].matrix = matrix;
  return pieces;
}

}  // namespace

void set_batch_counts(const Handle& handle, int32_t a, int32_t b) {
  constexpr std::string_view kApi = "SetBatchNum";
  require_api(kApi);
  Object& object = object_of(handle);
  refuse_dual_master(object, kApi);
  demand_that(object.mode != Mode::Client, "SetBatchNum works only in cube-only mode");
  require_range(kApi, "batchA", a, 1, kMostMatrices);
  require_range(kApi, "batchB", b, 1, kMostMatrices);
  object.batch_counts = {static_cast<uint32_t>(a), static_cast<uint32_t>(b)};
}

void iterate_batch(const Handle& handle, const Output& output, const BatchCall& call) {
  constexpr std::string_view kApi = "IterateBatch";
  Object& object = batch_object(handle, kApi);
  if (object.mode == Mode::Idle) return;
  BatchCall counted = call;
  if (call.a == 0) {
    require_that(object.batch_counts.a > 0,
                 "IterateBatch is given no batchA, and SetBatchNum has not been called");
    counted.a = object.batch_counts.a;
    counted.b = object.batch_counts.b;
  }
  Request request{.kind = Request::Kind::Run,
                  .owner = &object,
                  .gemm = start_batch(object, kIterateBatch, output, counted)};
  const Gemm& gemm = request.gemm;
  if (output.gm != nullptr) {
    request.targets = {gm_target(gemm, kApi, output, share_of(gemm))};
    return submit_run(object, std::move(request), output.is_sync, call.will_be_awaited);
  }
  require_that(output.is_sync, "an asynchronous IterateBatch writes only to GM");
  const std::vector<Tile> pieces = pieces_of(gemm, output.is_sequential);
  Target ub = ub_target(object, gemm, kApi, output, pieces.back());
  Target walked = ub;
  for (const Tile& piece : pieces) {
    if (walked.reach(gemm, piece).count > output.local->bytes) {
      fail(FindingKind::OutOfBounds, "the destination of IterateBatch has {} bytes, too few for {} matrices",
           output.local->bytes, gemm.batch.results());
    }
    walked.place(gemm, piece);
  }
  submit_into_ub(object, std::move(request), ub, pieces);
}

void iterate_batches(const Handle& handle, uint32_t batches, Output output, const BatchCall& call) {
  constexpr std::string_view kApi = "IterateNBatch";
  Object& object = batch_object(handle, kApi);
  if (object.mode == Mode::Idle) return;
  demand_that(object.gemm.config().isNBatch, "IterateNBatch needs isNBatch in the MatmulConfig");
  require_range(kApi, "batchLoop", batches, 1, kMostMatrices);
  const GlobalView workspace = take_workspace(object, kApi);
  output.gm = &workspace;
  Gemm gemm = start_batch(object, kIterateNBatch, output, call);
  gemm.batch.a *= batches;
  gemm.batch.b *= batches;
  const Target target{workspace, output.is_sequential ? Placement::InTurn : Placement::InWhole};
  if (!output.is_sync && !call.will_be_awaited)
    return open_stream(object, {.gemm = gemm, .workspace = target, .parts = batches, .is_of_batches = true});
  submit_run(object, {.kind = Request::Kind::Run, .owner = &object, .gemm = gemm, .targets = {target}},
             output.is_sync, call.will_be_awaited);
}

void wait_iterate_batch(const Handle& handle) {
  if (await_run(batch_object(handle, "WaitIterateBatch"))) return;
  fail_with_fix(FindingKind::SyncMisuse, "WaitIterateBatch has no batch to wait for",
                "call IterateBatch<false, true> or IterateNBatch<false, true> first");
}

GlobalView get_batch(const Handle& handle, const Output& output, const BatchCall& call) {
  constexpr std::string_view kApi = "GetBatchTensorC";
  Object& object = batch_object(handle, kApi);
  if (object.mode == Mode::Idle) return {};
  require_that(!output.is_sync, "GetBatchTensorC has only an asynchronous mode");
  require_that(object.stream && object.stream->is_of_batches && object.stream->fetched < object.stream->parts,
               "GetBatchTensorC has no batch of an asynchronous IterateNBatch left to fetch");
  ResultStream& stream = *object.stream;
  const Gemm& gemm = stream.gemm;
  demand_that(call.a * stream.parts == gemm.batch.a && call.b * stream.parts == gemm.batch.b,
              "batchA and batchB of GetBatchTensorC must be those of IterateNBatch");
  const int64_t matrices = gemm.batch.results() / stream.parts;
  const Target place{stream.workspace.tensor, Placement::InWhole};
  Tile first = share_of(gemm);
  first.matrix = stream.fetched * matrices;
  Tile last = first;
  last.matrix += matrices - 1;
  const Region start = Target(place).place(gemm, first);
  const Bytes size = place.reach(gemm, last) - (place.reach(gemm, first) - start.span());
  await_reply(object.tile_channel());
  ++stream.fetched;

  GlobalView batch = std::get<GlobalView>(start.start);
  batch.elements = size.count / batch.element_bytes;
  if (output.local == nullptr) return batch;
  if (gemm.batch.of_c.row > matrices * gemm.tiling.singleCoreN)
    refuse_unmodelled("GetBatchTensorC to UB of a batch whose rows lie between those of others");
  ub_address(kApi, "c", *output.local);
  copy_tile({*output.local, size, 1, size}, {batch, size, 1, size});
  return batch;
}

}  // namespace aicsim::api::mm
