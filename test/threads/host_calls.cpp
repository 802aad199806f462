#include <array>
#include <thread>

#include "runtime/host_thread.h"
#include "support/catch.h"
#include "support/kernel_rig.h"
#include "threads/small_chip.h"

namespace aicsim::test {
namespace {

// Takes a number to the device and back, with a launch in between. Gives -1 if a call fails.
int round_trip(KernelRig& rig, int number, int& blocks_run) {
  void* memory = nullptr;
  int back = 0;
  const auto launch = [&] { rig.run([&] { ++blocks_run; }, 2); };
  const bool works =
      aclrtSetDevice(0) == ACL_SUCCESS &&
      aclrtMalloc(&memory, sizeof(int), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS &&
      aclrtMemcpy(memory, sizeof(int), &number, sizeof(int), ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS &&
      serve_host(launch) &&
      aclrtMemcpy(&back, sizeof(int), memory, sizeof(int), ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS &&
      aclrtFree(memory) == ACL_SUCCESS;
  return works ? back : -1;
}

TEST_CASE("a host program's threads allocate, copy and launch at the same time") {
  constexpr int kTrips = 20;
  KernelRig rig("a2", kSmallChip);
  HostRuntime host{rig.device()};
  Module program(host);
  int blocks_run = 0;  // guarded only by the device, which serves one thread at a time
  std::array<int, 3> sums{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (int& sum : sums) {
      threads.emplace_back([&, number = static_cast<int>(threads.size()) + 1] {
        const HostThread thread(program);
        for (int trip = 0; trip < kTrips; ++trip) sum += round_trip(rig, number, blocks_run);
      });
    }
  }
  CHECK(sums == std::array{kTrips, 2 * kTrips, 3 * kTrips});
  CHECK(blocks_run == 3 * kTrips * 2);
  CHECK(rig.findings().empty());
}

}  // namespace
}  // namespace aicsim::test
