// The bodies of PlatformAscendC, through which host code asks about the simulated product.
#include "aicsim/host/platform.h"
#include "aicsim/core/system.h"
#include "ascendc/core/core_context.h"
#include "ascendc/core/host_context.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

using aicsim::Fault;
using aicsim::FindingKind;
using aicsim::Space;
using aicsim::api::current_product;

[[noreturn]] void not_modelled(std::string_view what) {
  throw Fault(FindingKind::Unsupported, "PlatformAscendC::{} is not modelled", what);
}

Space space_of(CoreMemType type) {
  switch (type) {
    case CoreMemType::L0_A: return Space::L0a;
    case CoreMemType::L0_B: return Space::L0b;
    case CoreMemType::L0_C: return Space::L0c;
    case CoreMemType::L1: return Space::L1;
    case CoreMemType::UB: return Space::Ub;
    case CoreMemType::HBM: return Space::Gm;
    case CoreMemType::FB: return Space::FixpipeBuffer;
    case CoreMemType::BT: return Space::BiasTable;
    case CoreMemType::L2:
    case CoreMemType::RESERVED: break;
  }
  throw Fault(FindingKind::InvalidArgument, "memType of GetCoreMemSize names no memory");
}

// A chip with vector registers lists UB without its reserved bytes, where the compiler spills registers.
uint64_t listed_size_of(CoreMemType type) {
  const aicsim::MemoryFigures& memory = current_product().memory;
  if (type == CoreMemType::UB && current_product().features.vector_registers)
    return (memory.size[space_of(type)] - memory.ub_reserved).count;
  return (type == CoreMemType::L2 ? memory.l2_size : memory.size[space_of(type)]).count;
}

// Where the cube and vector cores talk through GM, the toolkit keeps 256 bytes of UB and of L1 for their
// messages, as the manual's architecture specifications say. Shipped tilings rely on not being offered them.
uint64_t message_bytes_in(CoreMemType type) {
  const bool holds_messages = type == CoreMemType::UB || type == CoreMemType::L1;
  return holds_messages && current_product().features.ub_to_l1_needs_matmul ? 256 : 0;
}

}  // namespace

SocVersion PlatformAscendC::GetSocVersion() const { return static_cast<SocVersion>(GetCurNpuArch()); }

NpuArch PlatformAscendC::GetCurNpuArch() const {
  return static_cast<NpuArch>(current_product().architecture.npu_arch);
}

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return current_product().cores.ai_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return current_product().cores.vector_cores(); }

uint32_t PlatformAscendC::GetCoreNumVector() const {
  return current_product().cores.independent_vector_cores;
}

uint32_t PlatformAscendC::GetVecRegLen() const {
  return current_product().features.vector_registers ? aicsim::kRepeatBytes : 0;
}

// Returns the blocks to launch for `sliceNum` slices of data, if each vector core of a block takes one.
uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                            uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aivCoreNum <= aicCoreNum) return sliceNum;
  return static_cast<uint32_t>(aicsim::divide_up(sliceNum, aivCoreNum / aicCoreNum));
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
  size = listed_size_of(memType);
  size -= std::min(size, message_bytes_in(memType) + (memType == CoreMemType::UB ? reserved_ub_ : 0));
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  if (memType != CoreMemType::L2 && memType != CoreMemType::HBM) {
    throw Fault(FindingKind::InvalidArgument, "memType of GetCoreMemBw must be L2 or HBM");
  }
  const aicsim::Product& product = current_product();
  bwSize = static_cast<uint64_t>(product.bytes_per_cycle(memType == CoreMemType::L2
                                                             ? product.memory.l2_gigabytes_per_second
                                                             : product.memory.gm_gigabytes_per_second));
}

// The size is the one that the vendor's examples set aside.
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return aicsim::api::kSystemWorkspaceBytes; }

uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const {
  not_modelled("GetResGroupBarrierWorkSpaceSize");
}
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
  not_modelled("GetResCubeGroupWorkSpaceSize");
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  reserved_ub_ = uint64_t{8} * 1024 << static_cast<int>(size);
}

PlatformAscendC* PlatformAscendCManager::GetInstance() {
  std::shared_ptr<PlatformAscendC>& platform = aicsim::api::HostScope::current().platform;
  if (!platform) platform = std::make_shared<PlatformAscendC>(nullptr);
  return platform.get();
}

}  // namespace platform_ascendc

void fe::PlatFormInfos::GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
  size = platform_ascendc::listed_size_of(type);
}
