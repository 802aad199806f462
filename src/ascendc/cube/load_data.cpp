// The 2D forms of LoadData, which move whole fractals into L1, L0A or L0B, and Fill of those memories.
#include "aicsim/cube/load_data.h"

#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/cube/cube_checks.h"

namespace aicsim::api {
namespace {

constexpr std::string_view kTranspose = "LoadDataWithTranspose";

// Checks a load's operands, and returns an instruction for one fractal. Returns nothing on a vector core.
// Without `flatten`, the `matmul-timing` row of tools/bench takes about 1.1 times as long.
[[gnu::flatten]] std::optional<LoadFractals> plan_load(std::string_view api, ApiRow row, const LocalView& dst,
                                                       CopyOperand src) {
  require_api(row, {dst.type});
  std::optional<LoadFractals> load;
  if (!is_for_this_cube(api)) return load;
  const Address to = address_in({Space::L1, Space::L0a, Space::L0b}, api, "dst", dst);
  const Address from = address_in({Space::Gm, Space::L1}, api, "src", src);
  require_route(api, from.space, to.space);
  load.emplace(to, from).element_bits = static_cast<int>(element_bits(dst));
  return load;
}

void transpose_in_passing(LoadFractals& load, bool is_asked) {
  if (!is_asked) return;
  if (load.dst.space == Space::L1) {
    return warn_of_no_effect(kLoadData, "ifTranspose", "on the way into L1",
                             "transpose on the way from L1 to L0A or L0B");
  }
  if (load.src.space == Space::Gm)
    fail(FindingKind::InvalidArgument, "LoadData cannot transpose what it reads from GM");
  load.transposition = Transposition::InPassing;
}

void issue_load(const LoadFractals& load) {
  load.fractal_count() == 0 ? core().port.charge_call() : core().port.issue(load);
}

// Issues a load that starts `skipped` bytes into its source, and checks it against the size of `gm`. `gm` is
// null if the source is in L1.
void issue_load_from(const GlobalView* gm, Bytes skipped, const LoadFractals& load) {
  issue_load(load);
  if (gm == nullptr) return;
  check_stated_size(kLoadData, gm,
                    reach_of(skipped + fractals(1),
                             {{load.outer.count, load.outer.src}, {load.inner.count, load.inner.src}}));
}

// Warns of an addrMode or a dstGap that a chip would ignore. aicsim obeys both wherever they are given.
void check_steps(const LoadFractals& load, const AscendC::LoadData2DParams& params) {
  if (params.repeatTimes <= 1) return;
  const bool is_into_l1 = load.dst.space == Space::L1;
  if (params.addrMode != 0 && !is_into_l1) {
    warn_of_rule("addrMode of LoadData is set", "supports it only from GM to L1",
                 "load the fractals in ascending order");
  }
  const Features& features = core().product.features;
  if (params.dstGap != 0 &&
      (is_into_l1 ? features.load_to_l1_ignores_gap : features.load_to_l0_ignores_gap)) {
    warn_of_no_effect(kLoadData, "dstGap", "on this product", "load each run of adjacent fractals by itself");
  }
}

// Issues a LoadDataWithTranspose. `unit` is what startIndex and srcStride count.
void load_squares(ApiRow row, const LocalView& dst, const LocalView& src,
                  const AscendC::LoadData2dTransposeParams& params, Bytes unit, int64_t src_gap) {
  std::optional<LoadFractals> load = plan_load(kTranspose, row, dst, src);
  if (!load) return;
  if (load->dst.space == Space::L0a) require_api("LoadDataWithTranspose.to L0A", {dst.type});
  load->transposition = Transposition::Dedicated;
  load->src = load->src + unit * params.startIndex;
  load->inner = {params.repeatTimes, fractals(1 + params.dstGap),
                 unit * params.srcStride * (params.addrMode == 0 ? 1 : -1)};
  load->square = {fractals_per_square(load->element_bits), fractals(1 + params.dstFracGap),
                  fractals(1 + src_gap)};
  expect_no_overlap(kTranspose, "dstGap and dstFracGap", fractals(1),
                    {{load->square.count, load->square.dst}, {load->inner.count, load->inner.dst}});
  issue_load(*load);
}

}  // namespace

void load_data(const LocalView& dst, CopyOperand src, const AscendC::LoadData2DParams& params) {
  std::optional<LoadFractals> load = plan_load(kLoadData, "LoadData.2D", dst, src);
  if (!load) return;
  transpose_in_passing(*load, params.ifTranspose);
  if (load->transposition != Transposition::None && load->element_bits != 16) {
    if (load->element_bits == 4 && !core().product.features.load_with_transpose) {
      fail(FindingKind::Unsupported, "aicsim does not model ifTranspose of LoadData for int4b_t");
    }
    fail_with_fix(
        FindingKind::InvalidArgument,
        fmt::format("ifTranspose of LoadData takes only 16-bit elements, not {}", name_of(dst.type)),
        "use LoadDataWithTranspose");
  }
  check_steps(*load, params);
  load->src = load->src + fractals(params.startIndex);
  load->inner = {params.repeatTimes, fractals(1 + params.dstGap),
                 fractals(params.srcStride) * (params.addrMode == 0 ? 1 : -1)};
  issue_load_from(src.global, fractals(params.startIndex), *load);
}

void load_data(const LocalView& dst, CopyOperand src, const AscendC::LoadData2DParamsV2& params) {
  std::optional<LoadFractals> load = plan_load(kLoadData, "LoadData.2D V2", dst, src);
  if (!load) return;
  require_range(kLoadData, "mStep", params.mStep, 0, UINT8_MAX);
  require_range(kLoadData, "kStep", params.kStep, 0, UINT8_MAX);
  transpose_in_passing(*load, params.ifTranspose);
  const Bytes src_across = fractals(params.srcStride);
  const Bytes dst_across = fractals(params.dstStride);
  const Bytes skipped =
      fractals(params.kStartPosition * std::abs(int64_t{params.srcStride}) + params.mStartPosition);
  load->src = load->src + skipped;
  if (load->transposition == Transposition::None) {
    load->outer = {params.kStep, dst_across, src_across};
    load->inner = {params.mStep, fractals(1), fractals(1)};
    return issue_load_from(src.global, skipped, *load);
  }
  const int64_t parts = fractals_per_square(load->element_bits);
  const int64_t wide = load->element_bits == 32 ? parts : 1;
  const int64_t tall = parts / wide;
  require_multiple("a transposing LoadData", "kStep", params.kStep, wide);
  require_multiple("a transposing LoadData", "mStep", params.mStep, tall);
  load->outer = {params.kStep / wide, fractals(tall), src_across * wide};
  load->inner = {params.mStep / tall, dst_across * wide, fractals(tall)};
  load->square = wide > 1 ? CopyLoop{wide, dst_across, src_across} : CopyLoop{tall, fractals(1), fractals(1)};
  issue_load(*load);
}

void load_transposed(const LocalView& dst, const LocalView& src,
                     const AscendC::LoadData2dTransposeParams& params) {
  require_api(kTranspose, {dst.type});
  load_squares(kTranspose, dst, src, params, fractals(fractals_per_square(element_bits(dst))), 0);
}

void load_transposed(const LocalView& dst, const LocalView& src,
                     const AscendC::LoadData2dTransposeParamsV2& params) {
  constexpr std::string_view kRow = "LoadDataWithTranspose.V2";
  require_api(kRow, {dst.type});
  if (element_bits(dst) == 32) {
    fail(FindingKind::Unsupported, "aicsim does not model LoadData2dTransposeParamsV2 for 32-bit elements");
  }
  load_squares(kRow, dst, src, params, fractals(1), params.srcFracGap);
}

void load_scales(const LocalView& operand, const LocalView& src, const AscendC::LoadData2DMxParams& params) {
  require_api("LoadData.MX");
  if (!is_for_this_cube(kLoadData)) return;
  const Address to = scales_of(address_in({Space::L0a, Space::L0b}, kLoadData, "dst", operand));
  const Address from = address_in({Space::L1}, kLoadData, "srcMx", src);
  require_route(kLoadData, from.space, to.space);
  if (params.xStep == 0 || params.yStep == 0) return core().port.charge_call();
  expect_no_overlap(kLoadData, "yStep and dstStride of the scales", blocks(params.yStep),
                    {{params.xStep, blocks(params.dstStride)}});
  core().port.issue(Transfer{
      .dst = to,
      .src = from + blocks(int64_t{params.xStartPosition} * params.srcStride + params.yStartPosition),
      .burst = blocks(params.yStep),
      .bursts = params.xStep,
      .dst_stride = blocks(params.dstStride),
      .src_stride = blocks(params.srcStride)});
}

void load_mx(const LocalView& dst, const LocalView& src, const LocalView& scales,
             const AscendC::LoadData2DParamsV2& params, const AscendC::LoadData2DMxParams& scale_params) {
  require_api("LoadData.MX", {dst.type});
  demand_that(src.type == dst.type, "src and dst of LoadData must have one type, but {} is mixed with {}",
              name_of(src.type), name_of(dst.type));
  load_data(dst, src, params);
  load_scales(dst, scales, scale_params);
}

void load_sparse(const LocalView& dst, const LocalView& src, const LocalView& indices,
                 const AscendC::LoadData2DParams& params) {
  constexpr std::string_view kApi = "LoadDataWithSparse";
  std::optional<LoadFractals> load = plan_load(kApi, kApi, dst, src);
  if (!load) return;
  address_in({Space::L0b}, kApi, "dst", dst);
  const bool asks_for_gaps = params.repeatTimes > 1 && (params.srcStride > 1 || params.dstGap != 0);
  if (asks_for_gaps || params.ifTranspose) {
    warn_of_no_effect(kApi, params.ifTranspose ? "ifTranspose" : "srcStride or dstGap", "in this call",
                      "lay the weights out in L1 as L0B needs them");
  }
  const Bytes skipped = fractals(params.startIndex);
  load->src = load->src + skipped;
  load->indices = address_in({Space::L1}, kApi, "idx", indices) + index_bytes(skipped);
  load->inner = {params.repeatTimes, fractals(1), fractals(1)};
  issue_load(*load);
}

void fill_matrix(const LocalView& dst, const AscendC::InitConstValueParams<uint64_t>& params) {
  constexpr std::string_view kApi = "Fill";
  require_api("Fill.L1", {dst.type});
  if (!is_for_this_cube(kApi)) return;
  const Address to = address_in({Space::L1, Space::L0a, Space::L0b}, kApi, "dst", dst);
  if (to.space != Space::L1) require_api("Fill.L0A and L0B");
  require_range(kApi, "repeatTimes", params.repeatTimes, 0, INT16_MAX);
  require_range(kApi, "blockNum", params.blockNum, 0, INT16_MAX);
  require_range(kApi, "dstGap", params.dstGap, 0, INT16_MAX);
  Bytes length = fractals(1);
  Bytes gap;
  const Bytes unit = to.space == Space::L1 ? blocks(1) : fractals(1);
  if (core().product.features.fill_takes_block_num) {
    length = unit * params.blockNum;
    gap = unit * params.dstGap;
  } else if (params.dstGap != 0 || (params.blockNum != 0 && unit * params.blockNum != length)) {
    warn_of_no_effect(kApi, "blockNum or dstGap",
                      "on this product, where each repeat fills the next 512 bytes",
                      "count the bytes to fill in repeatTimes");
  }
  if (params.repeatTimes == 0 || length.count == 0) return core().port.charge_call();
  core().port.issue(
      Transfer{.dst = to,
               .src = to,
               .bursts = params.repeatTimes,
               .dst_stride = length + gap,
               .padding = {.right = length, .pattern = repeated(params.initValue, element_bits(dst))}});
}

}  // namespace aicsim::api
