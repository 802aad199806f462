// The bodies of Cast and Truncate.
#include "aicsim/vector/cast.h"

#include <fmt/ranges.h>

#include "aicsim/core/scalar.h"
#include "ascendc/vector/lanewise_call.h"
#include "ascendc/vector/rounding.h"

namespace aicsim::api {
namespace {

using AscendC::RoundMode;

struct Mode {
  std::string_view name;
  ApiRow row;
  Rounding rounding;
};

// The rounding modes, in the order of RoundMode. `row` is the key under which configs/apis lists the types
// that each product converts with that mode.
constexpr std::array<Mode, 8> kModes{{
    {"CAST_NONE", "Cast.none", Rounding::NearestEven},
    {"CAST_RINT", "Cast.rint", Rounding::NearestEven},
    {"CAST_FLOOR", "Cast.floor", Rounding::Floor},
    {"CAST_CEIL", "Cast.ceil", Rounding::Ceil},
    {"CAST_ROUND", "Cast.round", Rounding::NearestAway},
    {"CAST_TRUNC", "Cast.trunc", Rounding::Trunc},
    {"CAST_ODD", "Cast.odd", Rounding::Odd},
    {"CAST_HYBRID", "Cast.hybrid", Rounding::NearestAway},
}};

const Mode& mode_of(std::string_view api, RoundMode mode, RoundMode least, RoundMode most) {
  require_range(api, "roundMode", static_cast<int>(mode), static_cast<int>(least), static_cast<int>(most));
  return kModes.at(static_cast<size_t>(mode));
}

// Returns the names of the rounding modes with which the product converts these types.
std::vector<std::string_view> modes_for(ApiTypes types) {
  std::vector<std::string_view> names;
  for (const Mode& mode : kModes) {
    if (core().product.apis.has(mode.row, types)) names.push_back(mode.name);
  }
  return names;
}

// Fails for a conversion that the product lacks. The message names another rounding mode if one would do, or
// else the types to which the source can be converted.
[[noreturn]] void refuse_cast(const Mode& chosen, ApiTypes types) {
  const Product& product = core().product;
  const std::string refusal = fmt::format("Cast does not take {}", to_string(types));
  const std::string chip = fmt::format("on {} ({})", product.name, product.soc);
  if (const auto modes = modes_for(types); !modes.empty()) {
    fail_with_fix(
        FindingKind::NotOnProduct,
        fmt::format("{} with {} {}, only with {}", refusal, chosen.name, chip, fmt::join(modes, ", ")),
        fmt::format("pass RoundMode::{}", modes.front()));
  }
  std::vector<std::string> targets;
  std::string fix;
  for (int i = 0; i < kDTypeCount; ++i) {
    const auto target = static_cast<DType>(i);
    if (target == types.first || modes_for({types.first, target}).empty()) continue;
    targets.push_back(to_string(ApiTypes{target}));
    // As an intermediate type, float is preferred to half because it loses less.
    const bool is_better = target == DType::Float || (target == DType::Half && fix.empty());
    if (is_better && !modes_for({target, types.second}).empty())
      fix = fmt::format("cast in two steps, through {}", targets.back());
  }
  const std::string offer =
      targets.empty()
          ? ""
          : fmt::format("; it converts {} to {}", to_string(ApiTypes{types.first}), fmt::join(targets, ", "));
  fail_with_fix(FindingKind::NotOnProduct,
                fmt::format("{} {} with any rounding mode{}", refusal, chip, offer), fix);
}

// Two 4-bit lanes share a byte, so the mask must turn them on or off together.
void require_whole_bytes(const Lanes& lanes) {
  if (lanes.repeats == 0) return;
  const LaneMask mask = lanes.mask_of(lanes.repeats - 1);
  for (int32_t lane = 0; lane < lanes.width; lane += 2) {
    require_that(
        mask[lane] == mask[lane + 1],
        "Cast takes 4-bit elements in pairs that share a byte, but its count or mask splits lanes {} and {}",
        lane, lane + 1);
  }
}

}  // namespace

Rounding rounding_of(std::string_view api, RoundMode mode) {
  if (mode == RoundMode::CAST_HYBRID)
    fail(FindingKind::Unsupported,
         "{} with CAST_HYBRID is not modelled: its stochastic rounding is undocumented", api);
  return mode_of(api, mode, RoundMode::CAST_NONE, RoundMode::CAST_ODD).rounding;
}

void cast(const LocalView& dst, const LaneSource& src, RoundMode mode, const LaneLayout& layout) {
  const ApiTypes types{src.view.type, dst.type};
  if (core().product.features.scaled_casts.contains(types)) {
    Lanewise instr = lanewise_instr("Cast", LaneOp::Dequantize, dst, src, {}, layout);
    instr.scalar = dequantization_scale("Cast");
    return core().port.issue(instr);
  }
  const Mode& chosen = mode_of("Cast", mode, RoundMode::CAST_NONE, RoundMode::CAST_HYBRID);
  if (!core().product.apis.has(chosen.row, types)) refuse_cast(chosen, types);
  const Rounding rounding = rounding_of("Cast", mode);
  if (!registers().control.bits[ControlRegister::kSaturationIsGlobal])
    fail(FindingKind::Unsupported, "Cast of tensors while bit 60 of CTRL is clear is not modelled");
  if (layout.lanes.form != LaneRequest::Form::Count &&
      (types.first == DType::Double || types.second == DType::Double)) {
    fail(FindingKind::NotOnProduct, "Cast takes double with a count only, not with a mask");
  }
  const LaneOp op = types.first == types.second ? LaneOp::RoundToInteger : LaneOp::Convert;
  Lanewise instr = lanewise_instr("Cast", op, dst, src, {}, layout);
  instr.rounding = rounding;
  instr.wraps_integers = registers().control.bits[ControlRegister::kCastsWrap];
  if (is_4_bit(types.first) || is_4_bit(types.second)) require_whole_bytes(instr.lanes);
  core().port.issue(instr);
}

uint64_t cast_scalar(DType to, DType from, uint64_t bits, RoundMode mode) {
  const Mode& chosen = mode_of("Cast", mode, RoundMode::CAST_NONE, RoundMode::CAST_ODD);
  if (mode == RoundMode::CAST_TRUNC)
    fail(FindingKind::NotOnProduct, "Cast of a scalar does not take CAST_TRUNC");
  ApiRow row = "Cast.scalar, rint, floor, ceil or round";
  if (mode == RoundMode::CAST_NONE) row = "Cast.scalar";
  if (mode == RoundMode::CAST_ODD) row = "Cast.scalar, odd";
  require_api(row, {from, to});
  return convert_bits(to, from, bits, chosen.rounding,
                      is_floating(to) ? Overflow::Native : Overflow::Saturate);
}

void truncate(const LocalView& dst, const LaneSource& src, RoundMode mode, int64_t count) {
  require_api("Truncate", {dst.type});
  Lanewise instr = lanewise_instr("Truncate", LaneOp::RoundToInteger, dst, src, {}, counted_layout(count));
  instr.rounding = mode_of("Truncate", mode, RoundMode::CAST_RINT, RoundMode::CAST_TRUNC).rounding;
  core().port.issue(instr);
}

}  // namespace aicsim::api
