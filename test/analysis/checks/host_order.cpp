// Streams, events and synchronisation, through the ACL calls.
#include <thread>

#include "analysis/checks/checked_rig.h"
#include "runtime/host_thread.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

struct StreamRig : FullyCheckedRig {
  static constexpr size_t kBytes = 4096;

  StreamRig() : FullyCheckedRig("a2") {
    aclrtSetDevice(0);
    for (aclrtStream* stream : {&first, &second, &third}) aclrtCreateStream(stream);
    aclrtCreateEvent(&event);
    for (void** memory : {&x, &y}) {
      aclrtMalloc(memory, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemset(*memory, kBytes, 0, kBytes);
    }
    aclrtMallocHost(&pinned, kBytes);
  }

  template <class Kernel>
  void launch(aclrtStream stream, Kernel kernel, int64_t blocks = 1,
              HostAction::Kind kind = HostAction::Kind::Launch) {
    host.acl.enqueue(stream, {.kind = kind, .actor = "test"});
    run(kernel, blocks);
  }

  // Each touches `rows` rows of 32 bytes in x, which are 64 bytes apart.
  void store(aclrtStream stream, int first_block = 0, int rows = 8) {
    launch(stream, [&] {
      Duplicate(in_ub<float>(0, 8), 1.0F, 8);
      PipeBarrier<PIPE_ALL>();
      for (int row = 0; row < rows; ++row)
        DataCopy(in_gm<float>(x)[8 * first_block + 16 * row], in_ub<float>(0, 8), 8);
    });
  }
  void load(aclrtStream stream, int first_block = 0, uint16_t rows = 8) {
    launch(stream, [&] {
      DataCopy(in_ub<float>(0, 512), in_gm<float>(x)[8 * first_block], DataCopyParams{rows, 1, 1, 0});
    });
  }

  void download_now(void* to) const { aclrtMemcpy(to, kBytes, x, kBytes, ACL_MEMCPY_DEVICE_TO_HOST); }
  void download_on(aclrtStream stream, void* to) const {
    aclrtMemcpyAsync(to, kBytes, x, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  }

  // Such as "error race; ".
  [[nodiscard]] std::string verdicts() const {
    std::string text;
    for (const Finding& finding : findings())
      text += fmt::format("{} {}; ", name_of(finding.severity), name_of(finding.kind));
    return text;
  }

  template <class Code>
  void on_another_thread(Code code) {
    std::thread([&] {
      const HostThread other(program);
      code();
    }).join();
  }

  HostRuntime host{device()};
  Module program{host};
  HostThread main_thread{program};
  aclrtStream first = nullptr;
  aclrtStream second = nullptr;
  aclrtStream third = nullptr;
  aclrtEvent event = nullptr;
  void* x = nullptr;
  void* y = nullptr;
  void* pinned = nullptr;
  std::array<std::byte, kBytes> pageable{};
};

using StreamSteps = void (*)(StreamRig&);

TEST_CASE("a consumer on another stream races unless an event or the host orders it") {
  const auto [name, between, races] = GENERATE(table<std::string, StreamSteps, bool>({
      {"nothing", [](StreamRig&) {}, true},
      {"the wrong stream", [](StreamRig& rig) { aclrtSynchronizeStream(rig.second); }, true},
      {"the default stream", [](StreamRig&) { aclrtSynchronizeStream(nullptr); }, true},
      {"no wait", [](StreamRig& rig) { aclrtRecordEvent(rig.event, rig.first); }, true},
      {"a wait for an earlier record", [](StreamRig& rig) { aclrtStreamWaitEvent(rig.second, rig.event); }, true},
      {"the stream", [](StreamRig& rig) { aclrtSynchronizeStream(rig.first); }, false},
      {"the device", [](StreamRig&) { aclrtSynchronizeDevice(); }, false},
      {"destruction", [](StreamRig& rig) { aclrtDestroyStream(rig.first); }, false},
      {"a pageable copy", [](StreamRig& rig) { rig.download_on(rig.first, rig.pageable.data()); }, false},
      {"a pinned copy", [](StreamRig& rig) { rig.download_on(rig.first, rig.pinned); }, true},
      {"the host's wait for an event", [](StreamRig& rig) {
         aclrtRecordEvent(rig.event, rig.first);
         aclrtSynchronizeEvent(rig.event);
       }, false},
      {"a chain of events", [](StreamRig& rig) {
         aclrtRecordEvent(rig.event, rig.first);
         aclrtStreamWaitEvent(rig.third, rig.event);
         aclrtRecordEvent(rig.event, rig.third);
         aclrtStreamWaitEvent(rig.second, rig.event);
       }, false},
  }));
  StreamRig rig;
  aclrtRecordEvent(rig.event, rig.first);
  rig.store(rig.first);
  between(rig);
  rig.load(rig.second);
  CAPTURE(name);
  CHECK(rig.verdicts() == (races ? "error race; " : ""));
}

TEST_CASE("streams race only where they share bytes that one of them writes") {
  const auto [name, steps, races] = GENERATE(table<std::string, StreamSteps, bool>({
      {"interleaved rows", [](StreamRig& rig) { rig.store(rig.first), rig.load(rig.second, 1); }, false},
      {"the last row", [](StreamRig& rig) { rig.store(rig.first), rig.load(rig.second, 14); }, true},
      {"past the last row", [](StreamRig& rig) { rig.store(rig.first), rig.load(rig.second, 16); }, false},
      {"one stream", [](StreamRig& rig) { rig.store(rig.first), rig.load(rig.first); }, false},
      {"two loads", [](StreamRig& rig) { rig.load(rig.first), rig.load(rig.second); }, false},
      {"a store after a load", [](StreamRig& rig) { rig.load(rig.first), rig.store(rig.second); }, true},
      {"an earlier task", [](StreamRig& rig) { rig.store(rig.first), rig.store(rig.first, 32), rig.load(rig.second); }, true},
      {"a fill", [](StreamRig& rig) { rig.load(rig.first), aclrtMemsetAsync(rig.x, 4, 0, 4, rig.second); }, true},
      {"another allocation", [](StreamRig& rig) { rig.load(rig.first), aclrtMemsetAsync(rig.y, 4, 0, 4, rig.second); }, false},
      {"one host buffer", [](StreamRig& rig) { rig.download_on(rig.first, rig.pinned), rig.download_on(rig.second, rig.pinned); }, true},
      {"scalar code", [](StreamRig& rig) {
         rig.launch(rig.first, [&] { in_gm<float>(rig.x).SetValue(3, 1); });
         rig.load(rig.second);
       }, true},
  }));
  StreamRig rig;
  steps(rig);
  CAPTURE(name);
  CHECK(rig.verdicts() == (races ? "error race; " : ""));
}

TEST_CASE("atomic stores on two streams race only if their modes differ") {
  const bool differ = GENERATE(false, true);
  StreamRig rig;
  for (aclrtStream stream : {rig.first, rig.second}) {
    rig.launch(stream, [&] {
      Duplicate(in_ub<float>(0, 8), 1.0F, 8);
      PipeBarrier<PIPE_ALL>();
      differ&& stream == rig.second ? SetAtomicMax<float>() : SetAtomicAdd<float>();
      DataCopy(in_gm<float>(rig.x), in_ub<float>(0, 8), 8);
      SetAtomicNone();
    });
  }
  CHECK(rig.verdicts() == (differ ? "error race; " : ""));
}

TEST_CASE("each context has a default stream of its own") {
  const bool switches = GENERATE(false, true);
  StreamRig rig;
  aclrtContext context = nullptr;
  aclrtCreateContext(&context, 0);
  rig.store(nullptr);
  if (switches) aclrtCreateContext(&context, 0);
  rig.load(nullptr);
  CHECK(rig.verdicts() == (switches ? "error race; " : ""));
}

TEST_CASE("the host may copy or free memory only once it has waited for the tasks that use it") {
  const auto [step, on_default_stream, verdict] = GENERATE(table<StreamSteps, bool, std::string>({
      {[](StreamRig& rig) { rig.download_now(rig.pinned); }, false, "error race; "},
      {[](StreamRig& rig) { rig.download_now(rig.pinned); }, true, "warning race; "},
      {[](StreamRig& rig) { aclrtMemset(rig.x, 4, 0, 4); }, false, "error race; "},
      {[](StreamRig& rig) { aclrtFree(rig.x); }, false, "warning race; "},
      {[](StreamRig& rig) { aclrtFree(rig.y); }, false, ""},
  }));
  const bool waits = GENERATE(false, true);
  StreamRig rig;
  aclrtStream stream = on_default_stream ? nullptr : rig.first;
  rig.store(stream);
  if (waits) aclrtSynchronizeStream(stream);
  step(rig);
  CHECK(rig.verdicts() == (waits ? "" : verdict));
}

TEST_CASE("barriers on concurrent streams need batch mode if the kernels do not fit the chip together") {
  // A2 has 48 vector cores.
  const auto [blocks, streams, in_batch_mode, waits, warns] = GENERATE(table<int, int, int, bool, bool>({
      {25, 2, 0, false, true},
      {24, 2, 0, false, false},
      {17, 3, 0, false, true},
      {25, 2, 1, false, false},
      {25, 2, 0, true, false},
      {25, 1, 0, false, false},
  }));
  StreamRig rig;
  const std::array all{rig.first, rig.second, rig.third};
  for (int i = 0; i < std::max(streams, 2); ++i) {
    rig.launch(
        all.at(i % streams), [] { SyncAll(); }, blocks,
        i < in_batch_mode ? HostAction::Kind::BatchModeLaunch : HostAction::Kind::Launch);
    if (waits) aclrtSynchronizeDevice();
  }
  CAPTURE(blocks, streams, in_batch_mode, waits);
  CHECK(rig.verdicts() == (warns ? "warning deadlock; " : ""));
}

TEST_CASE("a call that needs a device is warned of while its thread has none") {
  StreamRig rig;
  const auto fill = [&] { aclrtMemset(rig.x, 4, 0, 4); };
  rig.on_another_thread([&] { aclrtSetDevice(0), fill(), aclrtResetDevice(0); });
  fill();
  CHECK(rig.findings().empty());
  aclrtResetDevice(0);
  fill();
  CHECK_THAT(rig.errors(), contains("aclrtMemset comes after aclrtResetDevice"));

  rig.host.acl.reset();
  fill();
  CHECK_THAT(rig.errors(), contains("before aclrtSetDevice"));
  aclrtSetDevice(0);
  rig.on_another_thread(fill);
  CHECK_THAT(rig.errors(), contains("on a thread that has set no device"));
}

}  // namespace
}  // namespace aicsim::test
