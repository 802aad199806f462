#include "ascendc/cube/cube_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ascendc/matmul/object.h"

namespace aicsim::api {

void refuse_space(std::initializer_list<Space> spaces, std::string_view api, std::string_view operand,
                  Space space) {
  std::vector<std::string_view> names;
  for (const Space allowed : spaces) names.push_back(name_of(allowed));
  fail(FindingKind::InvalidArgument, "{} of {} must be in {}, but is in {}", operand, api,
       fmt::join(names, " or "), name_of(space));
}

void refuse_path(std::string_view api, Space from, Space to) {
  const Product& product = core().product;
  fail(FindingKind::NotOnProduct, "{} has no path from {} to {} on {} ({})", api, name_of(from), name_of(to),
       product.name, product.soc);
}

Address resolve_partner(std::string_view api, Address address, int sub_block) {
  if (address.space == Space::Gm || core_has(address.space)) return address;
  if (!in_mix_kernel()) {
    fail_with_fix(FindingKind::InvalidArgument,
                  fmt::format("{} writes the {} of another kind of core, which a {} kernel does not have",
                              api, name_of(address.space), kKernelKindNames[core().role.kernel]),
                  "declare the kernel __mix__(1, 2)");
  }
  if (address.space == Space::L1) {
    if (core().product.features.ub_to_l1_needs_matmul && !mm::is_client()) {
      warn_of_rule(fmt::format("{} goes from UB to L1 with no Matmul registered", api),
                   "routes it through Matmul's workspace on this product", "call REGIST_MATMUL_OBJ first");
    }
    return {.space = Space::CubeL1, .offset = address.offset};
  }
  require_that(sub_block <= (core().role.kernel == KernelKind::Mix ? 1 : 0),
               "{} writes the UB of vector core {}, which a block of this kernel lacks", api, sub_block);
  return {.space = partner_ub(sub_block), .offset = address.offset};
}

UnitFlag unit_flag_from(std::string_view api, uint8_t code) {
  if (code == 0) return UnitFlag::Off;
  require_api("Mmad.unitFlag");
  require_that(code == 2 || code == 3, "unitFlag of {} is {}, but must be 0, 2 or 3", api, code);
  return code == 2 ? UnitFlag::Keep : UnitFlag::Flip;
}

}  // namespace aicsim::api
