// The bodies of the calls with which a kernel asks about its core, its launch and its workspace.
#include "aicsim/core/system.h"

#include "ascendc/core/checks.h"
#include "ascendc/core/host_context.h"

namespace aicsim::api {

void set_operator_workspace(uint8_t* workspace) { HostScope::current().operator_workspace = workspace; }
void set_tiling_key(uint64_t key) { HostScope::current().tiling_key = key; }

uint64_t tiling_key() {
  if (const std::optional<uint64_t> key = HostScope::current().tiling_key) return *key;
  throw Fault({.kind = FindingKind::BadInput,
               .message = "TILING_KEY_IS needs a tiling key, and this launch has none",
               .fix = "name the operator's project in a launch file, or call ICPU_SET_TILING_KEY"});
}

int32_t core_type() {
  switch (core().role.kind) {
    case CoreKind::Vector: return AscendC::AIV;
    case CoreKind::Cube: return AscendC::AIC;
    case CoreKind::Coupled: break;
  }
  return AscendC::MIX;
}

}  // namespace aicsim::api

namespace AscendC {
namespace {

using aicsim::api::core;
using aicsim::api::HostScope;
using aicsim::api::require_api;

struct SystemWorkspace {
  uint8_t* start = nullptr;
};

const aicsim::CoreRole& role_for(aicsim::ApiRow api) {
  require_api(api);
  return core().role;
}

}  // namespace

int64_t GetBlockIdx() {
  const aicsim::CoreRole& role = core().role;
  return role.block * role.sub_blocks + role.sub_block;
}

int64_t GetBlockNum() { return core().role.blocks; }
int64_t GetSubBlockIdx() { return role_for("GetSubBlockIdx").sub_block; }
int64_t GetSubBlockNum() { return role_for("GetSubBlockNum").sub_blocks; }
int64_t GetTaskRatio() { return role_for("GetTaskRatio").sub_blocks; }

int64_t GetSystemCycle() {
  aicsim::api::begin_scalar_call("GetSystemCycle");
  const aicsim::Product& product = core().product;
  return static_cast<int64_t>(product.microseconds(core().port.now()) * product.scalar.system_counter_mhz);
}

void GetArchVersion(uint32_t& coreVersion) {
  require_api("GetArchVersion");
  aicsim::api::note(
      aicsim::FindingKind::Unsupported,
      "the values of GetArchVersion are not published; aicsim gives the digits of __CCE_AICORE__ "
      "in hexadecimal");
  coreVersion = std::stoul(std::to_string(core().product.architecture.cce_aicore), nullptr, 16);
}

uint32_t GetRuntimeUBSize() {
  require_api("GetRuntimeUBSize");
  const aicsim::MemoryFigures& memory = core().product.memory;
  return static_cast<uint32_t>((memory.size[aicsim::Space::Ub] - memory.ub_reserved).count);
}

void SetSysWorkspace(uint8_t* workspace) {
  require_api("SetSysWorkspace");
  if (HostScope::current().operator_workspace == nullptr) core().state<SystemWorkspace>().start = workspace;
}

uint8_t* GetUserWorkspace(uint8_t* workspace) {
  require_api("GetUserWorkspace");
  if (uint8_t* own_part = HostScope::current().operator_workspace) return own_part;
  return workspace == nullptr ? nullptr : workspace + aicsim::api::kSystemWorkspaceBytes;
}

}  // namespace AscendC

uint8_t* GetSysWorkSpacePtr() {
  using namespace aicsim::api;
  require_api("GetSysWorkSpacePtr");
  uint8_t* start = core().state<AscendC::SystemWorkspace>().start;
  if (start != nullptr) return start;
  return reinterpret_cast<uint8_t*>(
      core().port.library_gm(aicsim::LibraryGm::Shared, {kSystemWorkspaceBytes}));
}
