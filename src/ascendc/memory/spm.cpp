// The SPM buffer, to which a kernel spills tensors from UB. Each spill stands between two full barriers,
// because the call cannot know which pipes use the tensor.
#include "aicsim/memory/tpipe.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/core/checks.h"
#include "ascendc/sync/events.h"

namespace aicsim::api {
namespace {

struct SpmBuffer {
  std::optional<Address> start;
  Bytes size;
};

std::string_view spill_name(Spill way) { return way == Spill::Write ? "WriteSpmBuffer" : "ReadSpmBuffer"; }

// Issues a spill. `transfer` arrives with its lengths set, and gets its addresses here.
void issue_spill(Spill way, const LocalView& tensor, int64_t offset, Transfer transfer) {
  const std::string_view api = spill_name(way);
  if (!is_for_this_core(api, Space::Ub)) return;
  const SpmBuffer& spm = core().state<SpmBuffer>();
  require_that(spm.start.has_value(), "{} needs InitSpmBuffer first", api);
  if (spm.start->space != Space::Gm) require_multiple(api, "the offset", offset, kBlockBytes);
  if (spm.start->space != Space::Gm || core().product.features.data_copy_pad_types.empty()) {
    require_multiple(api, "the size in bytes", transfer.burst.count, kBlockBytes);
  }
  const Bytes stride = way == Spill::Write ? transfer.dst_stride : transfer.src_stride;
  const Bytes end = Bytes{offset} + stride * (transfer.bursts - 1) + transfer.burst;
  if (offset < 0 || end > spm.size) {
    fail(FindingKind::OutOfBounds, "{} uses bytes {} to {} of an SPM buffer of {}", api, offset,
         end.count - 1, spm.size.count);
  }
  transfer.dst = *spm.start + Bytes{offset};
  transfer.src = ub_address(api, "the tensor", tensor);
  if (way == Spill::Read) std::swap(transfer.dst, transfer.src);
  barrier_all();
  issue_copy(transfer);
  barrier_all();
}

}  // namespace

void init_spm(const GlobalView* workspace, int64_t bytes) {
  constexpr std::string_view kApi = "InitSpmBuffer";
  require_api(workspace != nullptr ? ApiRow(kApi) : ApiRow("InitSpmBuffer.in L1"));
  require_range(kApi, "bufferSize", bytes, 0, INT32_MAX);
  core().state<SpmBuffer>() = {
      workspace != nullptr
          ? gm_address(kApi, "workspace", *workspace)
          : aligned_address(kApi, "the buffer", init_buffer(PoolId::None, AscendC::TPosition::SPM, bytes)),
      {bytes}};
}

void spill(Spill way, const LocalView& tensor, const AscendC::DataCopyParams& params, int64_t offset) {
  require_range(spill_name(way), "blockCount", params.blockCount, 1, 4095);
  if (params.blockLen == 0) {
    warn(FindingKind::InvalidArgument,
         fmt::format("blockLen of {} is 0, but must be at least 1", spill_name(way)),
         "skip the call when there is nothing to move");
  }
  const Bytes burst = blocks(params.blockLen);
  issue_spill(way, tensor, offset,
              {.burst = burst,
               .bursts = params.blockCount,
               .dst_stride = burst + blocks(params.dstGap),
               .src_stride = burst + blocks(params.srcGap)});
}

void spill(Spill way, const LocalView& tensor, int64_t count, int64_t offset) {
  require_range(spill_name(way), "the size", count, 0, INT32_MAX);
  issue_spill(way, tensor, offset, {.burst = {divide_up(count * element_bits(tensor), 8)}});
}

}  // namespace aicsim::api
