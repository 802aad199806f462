// Fill on GM. It fills one buffer in unused UB (a piece) with the value, and stores that over and over.
#include <algorithm>

#include "aicsim/copy/data_copy.h"
#include "aicsim/core/task.h"
#include "aicsim/highlevel/pad.h"
#include "ascendc/highlevel/tensors/reshape.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"
#include "ascendc/vector/vector_call.h"

namespace aicsim::api {
namespace {

// A piece of this size is long enough for stores to reach their sustained rate, and short enough that the
// first store starts soon.
constexpr int64_t kLongestPiece = 32 * 1024;

GlobalView from_element(GlobalView view, int64_t element) {
  view.pointer = static_cast<std::byte*>(view.pointer) + element * view.element_bytes;
  return view;
}

// Stores the last `rest` of `count` elements, which fill less than a block. A product without DataCopyPad
// stores a whole block that ends at the last element.
void store_rest(const GlobalView& dst, const LocalView& piece, int64_t count, int64_t rest) {
  const int64_t per_block = kBlockBytes / dst.element_bytes;
  if (core().product.features.data_copy_pad_types.contains({dst.type})) {
    return data_copy_pad(from_element(dst, count - rest), piece,
                         {1, static_cast<uint32_t>(rest * dst.element_bytes), 0, 0, 0},
                         AscendC::PaddingMode::Normal);
  }
  if (count < per_block) {
    warn(FindingKind::InvalidArgument,
         fmt::format("Fill writes {} elements instead of {}, because {} stores no less than a block",
                     per_block, count, core().product.name),
         fmt::format("fill at least {} elements", per_block));
  }
  barrier(Pipe::Mte3);  // This block overlaps the one stored before it.
  data_copy(from_element(dst, std::max<int64_t>(count - per_block, 0)), piece, per_block);
}

}  // namespace

void fill_global(const GlobalView& dst, uint64_t count, uint64_t value_bits) {
  if (count > 0 && core_has(Pipe::Vector) && free_ub().offset > 0) {
    warn(FindingKind::InvalidArgument,
         "Fill is called after UB has been handed out, which the manual forbids; it works while UB has room",
         "call Fill before the first InitBuffer");
  }
  init_output(dst, count, value_bits);
}

void init_output(const GlobalView& dst, uint64_t count, uint64_t value_bits) {
  const HighLevelCall call("Fill", {dst.type}, nullptr, Charging::ByBody);
  if (!core_has(Pipe::Vector) && !in_mix_kernel()) {
    warn(FindingKind::InvalidArgument,
         "Fill writes nothing here: it needs a vector core, and this kernel has none",
         "clear the memory from the host, or declare the kernel __mix__(1, 2)");
  }
  if (count == 0 || !core_has(Pipe::Vector)) return core().port.charge_call();
  gm_address(call.api, "gmWorkspaceAddr", dst);
  const int64_t size = dst.element_bytes;
  const auto elements = static_cast<int64_t>(count);
  require_range(call.api, "size", elements, 0, core().product.memory.size[Space::Gm].count / size);

  const int64_t room = std::clamp(free_ub().bytes / kBlockBytes * kBlockBytes, kBlockBytes, kLongestPiece);
  const Bytes piece_size = std::min(whole_blocks(elements * size), Bytes{room});
  const Address start = call.open_workspace(piece_size).start;
  LocalView piece = words_at(start, size);
  piece.type = dst.type;
  const int64_t per_piece = piece_size.count / size;
  call.step(TileOp{LaneOp::Move, {start, dst.type}, ImmediateSource{value_bits}}.on_first(per_piece));
  order_pipes(Pipe::Vector, Pipe::Mte3);

  const int64_t rest = elements % (kBlockBytes / size);
  for (int64_t done = 0; done < elements - rest; done += per_piece) {
    data_copy(from_element(dst, done), piece, std::min(per_piece, elements - rest - done));
  }
  if (rest > 0) store_rest(dst, piece, elements, rest);
  barrier_all();  // Any pipe may be the next to use the scratch or the filled bytes.
  reset_vector_mask();
}

}  // namespace aicsim::api
