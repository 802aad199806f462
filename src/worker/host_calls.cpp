#include "worker/host_calls.h"

#include <nlohmann/json.hpp>

#include "ascendc/core/host_context.h"
#include "ascendc/matmul/tiling/search.h"
#include "diag/spelling.h"
#include "launch/arguments.h"
#include "lib/matmul/bmm_tiling.h"
#include "operator/op_def.h"

namespace aicsim {
namespace {

namespace tiling = matmul_tiling;

template <class Enum>
Enum parse_choice(const JsonNode& node, const std::vector<std::pair<std::string, Enum>>& choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (name == node.string()) return value;
    names.push_back(name);
  }
  node.fail(unknown_name("name", node.string(), names));
}

api::TilingRequest::Matrix parse_matrix(const JsonNode& node) {
  using enum tiling::TPosition;
  using enum tiling::CubeFormat;
  return {parse_choice<tiling::TPosition>(node.at("position"), {{"GM", GM},
                                                                {"VECIN", VECIN},
                                                                {"VECOUT", VECOUT},
                                                                {"VECCALC", VECCALC},
                                                                {"TSCM", TSCM},
                                                                {"CO1", CO1}}),
          parse_choice<tiling::CubeFormat>(node.at("format"), {{"ND", ND},
                                                               {"NZ", NZ},
                                                               {"ND_ALIGN", ND_ALIGN},
                                                               {"VECTOR", VECTOR},
                                                               {"COLUMN_MAJOR", COLUMN_MAJOR}}),
          static_cast<tiling::DataType>(to_ge_type(parse_element_type(node.at("dtype")))),
          node.at("transposed").boolean()};
}

// Reads three sizes, of which -1 leaves one to the tiler.
std::array<int32_t, 3> parse_sizes(const JsonNode& node) {
  const std::vector<JsonNode> items = node.list();
  std::array<int32_t, 3> sizes{};
  if (items.size() != sizes.size()) node.fail("expected three sizes");
  for (size_t i = 0; i < sizes.size(); ++i)
    sizes.at(i) = static_cast<int32_t>(items[i].integer(-1, INT32_MAX));
  return sizes;
}

class RequestedTiler final : public tiling::MultiCoreMatmulTiling {
 public:
  explicit RequestedTiler(const JsonNode& request) {
    request_.a = parse_matrix(request.at("a"));
    request_.b = parse_matrix(request.at("b"));
    request_.c = parse_matrix(request.at("c"));
    if (const JsonNode bias = request.at("bias"); !bias.is_null()) {
      request_.bias = parse_matrix(bias);
      EnableBias(true);
    }
    const auto [m, n, k] = parse_sizes(request.at("shape"));
    SetShape(m, n, k);
    const auto [whole_m, whole_n, whole_k] = parse_sizes(request.at("original_shape"));
    SetOrgShape(whole_m, whole_n, whole_k);
    const auto [share_m, share_n, share_k] = parse_sizes(request.at("single_shape"));
    SetSingleShape(share_m, share_n, share_k);
    const auto [base_m, base_n, base_k] = parse_sizes(request.at("base"));
    SetFixSplit(base_m, base_n, base_k);
    const auto [l1, l0c, ub] = parse_sizes(request.at("buffer_space"));
    SetBufferSpace(l1, l0c, ub);
    if (const JsonNode cores = request.at("cores"); !cores.is_null())
      SetDim(static_cast<int32_t>(cores.integer(1, INT32_MAX)));
    EnableMultiCoreSplitK(request.at("split_k").boolean());
    using enum tiling::MatrixTraverse;
    SetTraverse(parse_choice<tiling::MatrixTraverse>(
        request.at("traverse"), {{"NOSET", NOSET}, {"FIRSTM", FIRSTM}, {"FIRSTN", FIRSTN}}));
  }

  // GetTiling only prints why it fails, so the search is made once before it for the sake of the exception.
  TCubeTiling solve(const Product& product) {
    try {
      api::cube_tiling::choose_tiling(api::cube_tiling::state_problem(request_, product));
    } catch (const api::cube_tiling::TilingError& error) {
      throw Fault(FindingKind::BadInput, "Matmul has no such tiling: {}", error.what());
    }
    TCubeTiling result;
    if (GetTiling(result) != 0) throw Fault(FindingKind::BadInput, "Matmul has no such tiling");
    return result;
  }
};

}  // namespace

Json platform_facts(const Product& product) {
  api::HostContext context{product};
  const api::HostScope scope(context);
  const platform_ascendc::PlatformAscendC chip(nullptr);
  Json facts{{"soc", product.soc},
             {"cube_cores", chip.GetCoreNumAic()},
             {"vector_cores", chip.GetCoreNumAiv()},
             {"system_workspace_bytes", chip.GetLibApiWorkSpaceSize()}};
  using enum platform_ascendc::CoreMemType;
  for (const auto& [key, memory] : {std::pair{"ub_bytes", UB},
                                    {"l1_bytes", L1},
                                    {"l0a_bytes", L0_A},
                                    {"l0b_bytes", L0_B},
                                    {"l0c_bytes", L0_C},
                                    {"l2_bytes", L2}}) {
    uint64_t size = 0;
    chip.GetCoreMemSize(memory, size);
    facts[key] = size;
  }
  return facts;
}

Json matmul_tiling_fields(const JsonNode& request, const Product& product) {
  api::HostContext context{product};
  const api::HostScope scope(context);
  const TCubeTiling result = RequestedTiler(request).solve(product);
  Json fields;
#define AICSIM_FIELD(name) fields[#name] = result.name;
  AICSIM_CUBE_TILING_FIELDS(AICSIM_FIELD)
#undef AICSIM_FIELD
  return fields;
}

}  // namespace aicsim
