#include "ascendc/core/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "aicsim/core/constraint.h"
#include "ascendc/c_api/wording.h"

namespace aicsim::api {
namespace {

// Returns how messages name a row of the tables in configs/apis: "Cast (rint)" for the row "Cast.rint".
std::string call_name(std::string_view row) {
  const size_t dot = row.find('.');
  if (dot == std::string_view::npos) return std::string(row);
  return fmt::format("{} ({})", row.substr(0, dot), row.substr(dot + 1));
}

std::string outside_range(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                          int64_t most) {
  return fmt::format("{} of {} is {}, outside its range of {} to {}", operand, api, value, least, most);
}

}  // namespace

void fail_with_fix(FindingKind kind, std::string message, std::string fix) {
  core().port.fail(c_api::reworded({.kind = kind, .message = std::move(message), .fix = std::move(fix)}));
  __builtin_unreachable();  // Compilers do not trust [[noreturn]] on a virtual function.
}

void report_error(FindingKind kind, std::string message, std::string fix) {
  core().port.report(c_api::reworded({.kind = kind, .message = std::move(message), .fix = std::move(fix)}));
}

void warn(FindingKind kind, std::string message, std::string fix) {
  core().port.report(c_api::reworded(
      {.severity = Severity::Warning, .kind = kind, .message = std::move(message), .fix = std::move(fix)}));
}

void note(FindingKind kind, std::string message, std::string fix) {
  core().port.report(c_api::reworded(
      {.severity = Severity::Note, .kind = kind, .message = std::move(message), .fix = std::move(fix)}));
}

void warn_of_constraint(const char* message, const char* fix) {
  if (on_core()) warn(FindingKind::InvalidArgument, message, fix);
}

void refuse_lacked(const char* what) {
  const Finding finding{.kind = FindingKind::Unsupported,
                        .message = fmt::format("aicsim does not model {}", what)};
  if (on_core()) core().port.fail(finding);
  throw Fault(finding);
}

void warn_of_rule(std::string_view what, std::string_view rule, std::string fix) {
  warn(FindingKind::InvalidArgument, fmt::format("{}, but the manual {}", what, rule), std::move(fix));
}

void warn_of_no_effect(std::string_view api, std::string_view operand, std::string_view where,
                       std::string fix) {
  warn_of_rule(fmt::format("{} of {} is set", operand, api), fmt::format("gives it no effect {}", where),
               std::move(fix));
}

void warn_of_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                   int64_t most) {
  warn_of_rule(fmt::format("{} of {} is {}", operand, api, value),
               least == most ? fmt::format("allows only {}", least)
                             : fmt::format("allows only {} to {}", least, most));
}

void require_multiple(std::string_view api, std::string_view operand, int64_t value, int64_t step) {
  require_that(value % step == 0, "{} of {} is {}, which is not a multiple of {}", operand, api, value, step);
}

void expect_multiple(std::string_view api, std::string_view operand, int64_t value, int64_t step) {
  if (value % step == 0) return;
  warn_of_rule(fmt::format("{} of {} is {}", operand, api, value),
               fmt::format("asks for a multiple of {}", step));
}

void refuse_api(ApiRow row, ApiTypes types) {
  const Product& product = core().product;
  if (!product.apis.has(row)) {
    fail(FindingKind::NotOnProduct, "{} is not available on {} ({})", call_name(row), product.name,
         product.soc);
  }
  // The calls that move fp8_e8m0_t also take 4-bit floats, but the manual does not say if they count pairs.
  if (is_float4(types.first) && product.apis.has(row, {DType::Float8E8M0})) {
    fail_with_fix(FindingKind::Unsupported,
                  fmt::format("aicsim does not model {} of {}", call_name(row), name_of(types.first)),
                  "reinterpret the tensors as uint8_t");
  }
  // The products that have complex numbers are those whose copies take any element.
  if (types.first == DType::None && product.apis.has("DataCopy", types)) {
    fail_with_fix(FindingKind::Unsupported,
                  fmt::format("aicsim does not model {} of complex numbers or other structs", call_name(row)),
                  "reinterpret the tensors as their parts");
  }
  std::vector<std::string> offered;
  for (const ApiTypes each : product.apis[row].list()) offered.push_back(to_string(each));
  fail(FindingKind::NotOnProduct, "{} does not take {} on {} ({}); it takes {}", call_name(row),
       to_string(types), product.name, product.soc, fmt::join(offered, ", "));
}

void refuse_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                  int64_t most) {
  fail_with_fix(FindingKind::InvalidArgument, outside_range(api, operand, value, least, most), "");
}

void report_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                  int64_t most) {
  // Callers go on to multiply the value by counts, which a wider one could overflow.
  if (value > UINT32_MAX) refuse_value(api, operand, value, least, most);
  report_error(FindingKind::InvalidArgument, outside_range(api, operand, value, least, most));
}

bool in_mix_kernel() {
  const KernelKind kernel = core().role.kernel;
  return kernel == KernelKind::Mix || kernel == KernelKind::MixOneVector;
}

void require_other_core(std::string_view api, Space space) {
  const Product& product = core().product;
  if (product.memory.size[space].count == 0) {
    fail(FindingKind::NotOnProduct, "{} uses {}, which {} ({}) lacks", api, name_of(space), product.name,
         product.soc);
  }
  if (in_mix_kernel()) return;
  const KernelKind kernel = core().role.kernel;
  fail_with_fix(
      FindingKind::InvalidArgument,
      fmt::format("{} uses {}, which the cores of a {} kernel lack", api, name_of(space),
                  kKernelKindNames[kernel]),
      fmt::format("declare the kernel {} or __mix__(1, 2)", space == Space::Ub ? "__vector__" : "__cube__"));
}

std::string_view position_name(AscendC::TPosition position) {
  static constexpr EnumNames<AscendC::TPosition, 17> kNames{
      "GM",    "A1",     "A2",      "B1",  "B2",   "C1",        "C2",           "CO1", "CO2",
      "VECIN", "VECOUT", "VECCALC", "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL", "MAX"};
  return kNames[position];
}

Space varying_space_of(AscendC::TPosition position) {
  using enum AscendC::TPosition;
  const Features& features = current_product().features;
  switch (position) {
    case C1: return features.c1_is_ub ? Space::Ub : Space::L1;
    case C2: return features.c2_is_l0c ? Space::L0c : Space::BiasTable;
    case CO2: return features.co2_is_ub ? Space::Ub : Space::Gm;
    case SPM: return features.spm_is_l1 ? Space::L1 : Space::Gm;
    default: return Space::Gm;
  }
}

Address irregular_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                          Bytes alignment, Space presumed) {
  const bool has_memory = tensor.position != AscendC::TPosition::GM;
  const Address address{.space = has_memory ? space_of(tensor.position) : presumed, .offset = tensor.offset};
  if (!has_memory) {
    // A core of a mix kernel skips the calls on the other kind's memories, so it needs no buffers for them.
    demand_that(in_mix_kernel() && !core_has(presumed),
                "{} of {} is a LocalTensor that was never given memory", operand, api);
    if (address.offset % alignment.count == 0) return address;
  }
  if (address.space == Space::Gm) {
    fail(FindingKind::NotOnProduct, "{} of {} is at {}, which is not on-chip memory on {}", operand, api,
         position_name(tensor.position), core().product.name);
  }
  if (address.offset % alignment.count != 0) {
    fail(FindingKind::Misaligned, "{} of {} starts at {}, which is not a multiple of {} bytes", operand, api,
         to_string(address), alignment.count);
  }
  fail(FindingKind::InvalidArgument, "{} of {} must be in UB, but is in {}", operand, api,
       name_of(address.space));
}

}  // namespace aicsim::api
