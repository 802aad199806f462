// Runs the example at the top of ascendc/highlevel/call.h.
#include "ascendc/highlevel/call.h"
#include "tensor_bench.h"

namespace aicsim::test::framework {
namespace {

using namespace api;

struct SquareTemporaries {
  SquareTemporaries(api::Workspace& workspace, TileSize piece)
      : squares(workspace.take(DType::Half, piece)) {}
  Rows squares;
};

// It borrows Sum's row of configs/apis, since no product has such a call.
void square_plus(const LocalView& dst, const LocalView& src, const LocalView* shared, int64_t count) {
  HighLevelCall call("Sum", {src.type}, shared);
  const Rows x = call.input("src", src, {1, count});
  const Rows y = call.output("dst", dst, {1, count});
  const auto room = call.fit<SquareTemporaries>({1, count}, kNarrowestPiece);
  for_each_piece({1, count}, room.piece, [&](int64_t, int64_t first, TileSize piece) {
    call.step({LaneOp::Mul, room.squares, from_cell(x, 0, first), from_cell(x, 0, first)}, piece);
    call.step({LaneOp::Add, from_cell(y, 0, first), room.squares, from_cell(x, 0, first)}, piece);
  });
  call.finish();
}

TEST_CASE("a high-level call works in any scratch that holds its narrowest piece") {
  constexpr int64_t kCount = 300;
  CHECK(bytes_for<SquareTemporaries>(TileSize{1, kCount}) == blocks(19));  // 600 bytes, in whole blocks
  const Reals x = tensors::scattered(kCount, -20, 20);
  const auto run_in = [&](uint32_t scratch_bytes) {
    tensors::TensorBench bench;
    bench.check([&] {
      const auto values = bench.given<half>(x);
      const auto results = bench.blank<half>(kCount);
      const auto scratch = bench.blank<uint8_t>(scratch_bytes);
      square_plus(results.view(), values.view(), &scratch.view(), kCount);
      bench.expect("x * x + x", results,
                   tensors::tabulate(kCount, [&](int64_t i) { return x[i] * x[i] + x[i]; }));
    });
  };
  for (const uint32_t scratch_bytes : {128, 416, 608}) run_in(scratch_bytes);
  CHECK_THAT(fault_of([&] { run_in(96); }).message,
             contains("has 96 bytes, but this shape needs at least 128"));
}

}  // namespace
}  // namespace aicsim::test::framework
