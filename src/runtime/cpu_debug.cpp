// The host calls of the vendor's CPU debugger. There, host and kernel share the memory that GmAlloc gives.
// Here each allocation has one copy on the host and a twin on the device. ICPU_RUN_KF copies them all to
// the device before its launch and back afterwards.
#include "runtime/host_thread.h"
#include "tikicpulib.h"

namespace aicsim {
namespace {

Module& calling_module() {
  if (HostThread::current != nullptr) return HostThread::current->module;
  throw Fault(FindingKind::Unsupported,
              "the CPU debugger's calls need a thread from std::thread or pthread_create");
}

}  // namespace

void api::copy_twins(aclrtMemcpyKind direction) {
  const bool up = direction == ACL_MEMCPY_HOST_TO_DEVICE;
  up ? aclrtSetDevice(0) : aclrtSynchronizeDevice();  // A program for the CPU debugger makes neither call.
  for (auto& [start, block] : calling_module().shared_blocks) {
    void* host = block.host.data();
    aclrtMemcpy(up ? block.device : host, block.host.size(), up ? host : block.device, block.host.size(),
                direction);
  }
}

void* api::device_twin(const void* pointer) {
  const auto* byte = static_cast<const uint8_t*>(pointer);
  const auto& blocks = calling_module().shared_blocks;
  const auto below = blocks.lower_bound(byte);
  if (below == blocks.end() || byte >= below->first + below->second.host.size())
    return const_cast<void*>(pointer);
  return static_cast<uint8_t*>(below->second.device) + (byte - below->first);
}

}  // namespace aicsim

void* AscendC::GmAlloc(size_t size) {
  void* device = nullptr;
  aclrtSetDevice(0);
  if (aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) return nullptr;
  std::vector<uint8_t> host(size);
  uint8_t* start = host.data();
  aicsim::calling_module().shared_blocks[start] = {std::move(host), device};
  return start;
}

void AscendC::GmFree(void* ptr) {
  using namespace aicsim;
  if (const auto freed = calling_module().shared_blocks.extract(static_cast<uint8_t*>(ptr))) {
    aclrtFree(freed.mapped().device);
    return;
  }
  serve_host([] {
    throw Fault(Finding{.kind = FindingKind::InvalidArgument,
                        .message = "GmFree: the pointer is not from GmAlloc, or was freed before",
                        .sites = {this_host().device.host_place()}});
  });
}

void AscendC::SetKernelMode(KernelMode mode) {
  using aicsim::KernelKind;
  aicsim::calling_module().kernel_kind = mode == KernelMode::AIV_MODE   ? KernelKind::Vector
                                         : mode == KernelMode::AIC_MODE ? KernelKind::Cube
                                                                        : KernelKind::Mix;
}
