// The bodies of Mmad, MmadMx and MmadWithSparse, and of the calls that set the cube's modes.
#include "aicsim/cube/mmad.h"

#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/cube/unit_flags.h"

namespace aicsim::api {
namespace {

using AscendC::MmadParams;

constexpr std::string_view kMmad = "Mmad";
constexpr std::string_view kMmadMx = "MmadMx";
constexpr int64_t kLongestSide = 4095;

// Sets the strides between A's fractals in L0A. With m = 1 and no disableGemv, A is a plain vector.
void lay_out_a(CubeMultiply& instr, const MmadParams& params) {
  if (params.disableGemv) require_api("Mmad.disableGemv");
  if (params.kDirectionAlign && core().product.cube.l0a_is_nz) {
    warn(FindingKind::InvalidArgument,
         "kDirectionAlign of Mmad has no effect where L0A is NZ, and the manual allows only false",
         "leave it false");
  } else if (params.kDirectionAlign) {
    require_api("Mmad.kDirectionAlign");
  }
  if (instr.m == 1 && !params.disableGemv) {
    instr.a_across = blocks(1);
  } else if (core().product.cube.l0a_is_nz) {
    instr.a_down = fractals(1);
    instr.a_across = fractals(instr.tiles_down());
  } else {
    const bool pairs_fractals = params.kDirectionAlign && instr.a_type == DType::Float;
    instr.a_down = fractals(round_up(instr.k_blocks(), pairs_fractals ? 2 : 1));
    instr.a_across = fractals(1);
  }
}

// Chooses what the sums start from: zero, what C already holds, or the bias table.
void choose_seed(std::string_view api, CubeMultiply& instr, const LocalView* bias, const MmadParams& params) {
  if (params.cmatrixInitVal && !params.isBias) {
    if (bias == nullptr) return;
    return warn(FindingKind::InvalidArgument,
                fmt::format("{} is given a bias, but cmatrixInitVal makes C start from zero", api),
                "set cmatrixInitVal to false");
  }
  instr.seed = Seed::Result;
  if (bias != nullptr) {
    instr.bias = address_in({Space::BiasTable, Space::L0c}, api, "bias", *bias);
  } else if (params.cmatrixSource) {
    require_api("Mmad.cmatrixSource");
    instr.bias = {.space = Space::BiasTable};
  }
  if (instr.bias.space == Space::BiasTable) instr.seed = Seed::Bias;
}

// Checks all of an Mmad but its types, and returns its instruction. Returns nothing if a size is 0, or if
// this is a vector core.
std::optional<CubeMultiply> plan_multiply(std::string_view api, const LocalView& dst, const LocalView& a,
                                          const LocalView& b, const LocalView* bias,
                                          const MmadParams& params) {
  if (!is_for_this_cube(api)) return std::nullopt;
  const Product& product = core().product;
  CubeMultiply instr{.c = address_in({Space::L0c}, api, "dst", dst),
                     .a = address_in({Space::L0a}, api, "fm", a),
                     .b = address_in({Space::L0b}, api, "filter", b),
                     .m = demand_field(api, "m", params.m, kLongestSide),
                     .n = demand_field(api, "n", params.n, kLongestSide),
                     .k = demand_field(api, "k", params.k, kLongestSide),
                     .a_type = a.type,
                     .b_type = b.type,
                     .c_type = dst.type,
                     .saturates_floats = saturates_floats(),
                     .unit_flag = unit_flag_from(api, params.unitFlag)};
  if (!is_multiple(dst.offset, instr.tile().count)) aligned_address(api, "dst", dst, instr.tile());
  // Only the oldest products obey the four options below, and later products ignore them.
  const bool asks_for_extras =
      params.fmOffset != 0 || params.enSsparse || params.enWinogradA || params.enWinogradB;
  if (asks_for_extras && product.features.mmad_has_conv_options) {
    fail(FindingKind::Unsupported, "aicsim does not model fmOffset, enSsparse or enWinograd of Mmad");
  }
  if (instr.m == 0 || instr.n == 0 || instr.k == 0) {
    core().port.charge_call();
    return std::nullopt;
  }
  lay_out_a(instr, params);
  choose_seed(api, instr, bias, params);
  if (const Hf32Mode& mode = registers().hf32; mode.is_on && a.type == DType::Float) {
    instr.hf32 = {static_cast<uint8_t>(product.cube.hf32_mantissa_bits), mode.ties_to_zero};
  }
  return instr;
}

void require_plain_types(const LocalView& dst, const LocalView& a, const LocalView& b) {
  require_api("Mmad.fm and filter", {a.type, b.type});
  require_api("Mmad.fm and dst", {a.type, dst.type});
}

}  // namespace

void mmad(const LocalView& dst, const LocalView& a, const LocalView& b, const LocalView* bias,
          const MmadParams& params) {
  require_plain_types(dst, a, b);
  if (bias != nullptr) require_api("Mmad.bias", {a.type, bias->type});
  if (const std::optional<CubeMultiply> instr = plan_multiply(kMmad, dst, a, b, bias, params))
    issue_noting_unit_flags(*instr);
}

void mmad_mx(const LocalView& dst, const LocalView& a, const LocalView& b, const LocalView* bias,
             const MmadParams& params) {
  require_api(kMmadMx, {a.type, b.type});
  require_api("MmadMx.dst and bias", {dst.type});
  if (bias != nullptr) require_api("MmadMx.dst and bias", {bias->type});
  std::optional<CubeMultiply> instr = plan_multiply(kMmadMx, dst, a, b, bias, params);
  if (!instr) return;
  require_multiple(kMmadMx, "k", instr->k, kScaleFractalDepth);
  // An operand starts where the elements of a whole fractal of scales would.
  const Bytes alignment = fractals(kScaleFractalDepth / fractal_columns(bits_of(a.type)));
  aligned_address(kMmadMx, "fm", a, alignment);
  aligned_address(kMmadMx, "filter", b, alignment);
  if (instr->m == 1 && !params.disableGemv) {
    fail_with_fix(
        FindingKind::Unsupported,
        "aicsim does not model MmadMx of a plain vector, as the manual does not say where its scales lie",
        "set disableGemv");
  }
  instr->is_mx = true;
  issue_noting_unit_flags(*instr);
}

void mmad_sparse(const LocalView& dst, const LocalView& a, const LocalView& b, const MmadParams& params) {
  constexpr std::string_view kApi = "MmadWithSparse";
  require_api(kApi, {a.type, dst.type});
  require_plain_types(dst, a, b);
  std::optional<CubeMultiply> instr = plan_multiply(kMmad, dst, a, b, nullptr, params);
  if (!instr) return;
  require_multiple(kApi, "k", params.k, 4);
  expect_range(kApi, "kDirectionAlign", params.kDirectionAlign ? 1 : 0, 0, 0);
  instr->is_sparse = true;
  instr->k /= 2;
  // A has two fractals for each fractal of the sparse B, and is not a plain vector even if it has one row.
  instr->a_down = fractals(2 * instr->k_blocks());
  instr->a_across = fractals(1);
  issue_noting_unit_flags(*instr);
}

}  // namespace aicsim::api

namespace AscendC {

void SetHF32Mode(HF32Mode mode) {
  aicsim::api::begin_scalar_call("SetHF32Mode");
  aicsim::api::registers().hf32.is_on = mode == HF32Mode::ENABLE;
  aicsim::api::registers().hf32.set_at = aicsim::api::core().port.site();
}

void SetHF32TransMode(HF32TransMode mode) {
  aicsim::api::begin_scalar_call("SetHF32TransMode");
  aicsim::api::registers().hf32.ties_to_zero = mode == HF32TransMode::NEAREST_ZERO;
}

// These two choose the order in which the cube computes its tiles, which changes no result.
void SetMMRowMajor() { aicsim::api::begin_scalar_call("SetMMRowMajor"); }
void SetMMColumnMajor() { aicsim::api::begin_scalar_call("SetMMColumnMajor"); }

}  // namespace AscendC
