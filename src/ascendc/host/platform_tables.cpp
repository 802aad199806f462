// The graph engine's description of the chip. The vendor reads it from tables that aicsim does not have, so
// each entry here is derived from the product's file.
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "aicsim/host/platform.h"
#include "ascendc/core/core_context.h"
#include "ascendc/core/host_context.h"
#include "ascendc/host/registry.h"
#include "numeric/element.h"

namespace aicsim::api {
namespace {

// Drops the model's number from a chip's name: "Ascend910B1" belongs to the family "Ascend910B".
std::string soc_family(const std::string& soc) {
  for (const char* family :
       {"Ascend910_93", "Ascend910B", "Ascend910", "Ascend950", "Ascend310P", "Ascend310B"}) {
    if (soc.starts_with(family)) return family;
  }
  return soc;
}

// Lists the types that an instruction takes, such as "f16,f32". `row` holds pairs of types. Only the first
// type of each pair is listed, unless `in_pairs` asks for both, as in "s8s8".
std::string instruction_types(const ApiTypeSet& row, bool in_pairs) {
  const auto short_name = [](DType type) {
    if (type == DType::BFloat16) return std::string("bf16");
    return fmt::format("{}{}", is_floating(type) ? 'f' : is_signed_integer(type) ? 's' : 'u', bits_of(type));
  };
  std::set<std::string> names;
  for (const auto [first, second] : row.list())
    names.insert(short_name(first) + (in_pairs ? short_name(second) : ""));
  return fmt::format("{}", fmt::join(names, ","));
}

// The keys are a table's name and an entry's. An instruction that the chip lacks has an empty entry.
std::map<std::string, std::string> platform_entries(const Product& product) {
  const auto size_of = [&](Space space) { return std::to_string(product.memory.size[space].count); };
  const auto types_if = [](bool is_present, const char* types) { return is_present ? types : ""; };
  uint64_t ub_size = 0;
  fe::PlatFormInfos().GetLocalMemSize(fe::LocalMemType::UB, ub_size);
  const CoreCounts& cores = product.cores;
  const std::string instruction = "AICoreintrinsicDtypeMap.Intrinsic_";
  return {
      {"version.SoC_version", product.soc},
      {"version.Short_SoC_version", soc_family(product.soc)},
      {"version.NpuArch", std::to_string(product.architecture.npu_arch)},
      {"SoCInfo.ai_core_cnt", std::to_string(cores.ai_cores)},
      {"SoCInfo.cube_core_cnt", std::to_string(cores.ai_cores)},
      {"SoCInfo.vector_core_cnt",
       std::to_string(cores.separated() ? cores.vector_cores() : cores.independent_vector_cores)},
      {"SoCInfo.cube_vector_combine", cores.separated() ? "split" : "fuse"},
      {"SoCInfo.l2_size", std::to_string(product.memory.l2_size.count)},
      {"AICoreSpec.cube_freq", fmt::format("{:.0f}", product.clock_mhz)},
      {"AICoreSpec.l0_a_size", size_of(Space::L0a)},
      {"AICoreSpec.l0_b_size", size_of(Space::L0b)},
      {"AICoreSpec.l0_c_size", size_of(Space::L0c)},
      {"AICoreSpec.l1_size", size_of(Space::L1)},
      {"AICoreSpec.ub_size", std::to_string(ub_size)},
      {"AICoreSpec.bt_size", size_of(Space::BiasTable)},
      {instruction + "mmad", instruction_types(product.apis["Mmad.fm and filter"], true)},
      {instruction + "data_move_l12bt",
       instruction_types(product.apis["DataCopy.L1 to the bias table"], false)},
      {instruction + "fix_pipe_l0c2out", types_if(cores.has_fixpipe, "f32,s32")},
      {instruction + "fix_pipe_l0c2ub", types_if(product.features.fixpipe_to_ub, "f32,s32")},
  };
}

}  // namespace
}  // namespace aicsim::api

namespace fe {

bool PlatFormInfos::GetPlatformRes(const std::string& table, const std::string& key,
                                   std::string& value) const {
  const auto entries = aicsim::api::platform_entries(aicsim::api::current_product());
  const auto found = entries.find(table + '.' + key);
  if (found == entries.end()) {
    aicsim::api::operator_registry().notes.insert(
        fmt::format("GetPlatformRes answered that there is no {}.{}, since aicsim lacks the vendor's tables",
                    table, key));
  }
  if (found == entries.end() || found->second.empty()) return false;
  value = found->second;
  return true;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info,
                                                               OptionalInfo& optional) const {
  auto entries = aicsim::api::platform_entries(aicsim::api::current_product());
  const auto count = [&](const std::string& key) -> uint32_t {
    return std::stoul(entries["SoCInfo." + key]);
  };
  const auto size = [&](const std::string& key) {
    return std::stoul(entries["AICoreSpec." + key + "_size"]);
  };
  info = {.str_info = {entries["version.Short_SoC_version"]},
          .soc_info = {count("ai_core_cnt"), count("vector_core_cnt"), count("l2_size")},
          .ai_core_spec = {size("l0_a"), size("l0_b"), size("l0_c"), size("l1"), size("ub")}};
  optional.soc_version = entries["version.SoC_version"];
  return 0;
}

}  // namespace fe
