// Host programs: the ACL calls, raw pointers, and how a run ends.
#include "program_rig.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

// Each case is one line, chosen by its name, so one build serves them all.
constexpr std::string_view kMistakes = R"(
#include <algorithm>
#include <thread>
#include "acl/acl.h"
#include "kernel_operator.h"
struct Big { int words[40]; };
__global__ __vector__ void raw(int how, int* p, Big* out) {
  if (how == 0) p[0] = p[40];  // load:
  if (how == 1) p[40] += 1;  // update:
  if (how == 2) memcpy(out, p, sizeof(Big));  // memcpy:
  if (how == 3) memset(p, 0, 160);  // memset:
  if (how == 4) *out = *(Big*)p;  // struct:
  if (how == 5) std::fill(p, p + 40, 0);  // inlined:
  auto poke = [&](int i) {
    std::swap(p[0], p[i]);  // lambda:
  };
  if (how == 6) poke(40);
  if (how == 7) exit(0);  // exit in kernel:
}
void plain() {}
void quietly(int* p) noexcept { aclrtFree(p + 1); }  // noexcept:
int main(int, char** argv) {
  const auto is = [name = std::string(argv[1])](const char* given) { return name == given; };
  int *p, *host, local[64] = {};
  Big* big;
  aclrtStream stream;
  aclrtCreateStream(&stream);
  aclrtMalloc((void**)&p, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&big, sizeof(Big), ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMallocHost((void**)&host, 16);
  int how = 0;
  for (auto name : {"load", "update", "memcpy", "memset", "struct", "inlined", "lambda", "exit in kernel"}) {
    if (is(name)) raw<<<1>>>(how, p, big);
    ++how;
  }
  if (is("host pointer")) return *p;  // host pointer:
  if (is("double free")) { aclrtFree(p); aclrtFree(p); }  // double free:
  if (is("wrong free")) aclrtFree((char*)p + 32);  // wrong free:
  if (is("past device")) aclrtMemcpy(p, 256, local, 256, ACL_MEMCPY_HOST_TO_DEVICE);  // past device:
  if (is("past host")) aclrtMemcpy(host + 1, 16, p, 16, ACL_MEMCPY_DEVICE_TO_HOST);  // past host:
  if (is("direction")) aclrtMemcpy(p, 16, host, 16, ACL_MEMCPY_DEVICE_TO_HOST);  // direction:
  if (is("no blocks")) raw<<<0>>>(9, p, big);  // no blocks:
  if (is("dead stream")) { aclrtDestroyStream(stream); raw<<<1, 0, stream>>>(9, p, big); }  // dead stream:
  if (is("no kernel")) plain<<<1>>>();  // no kernel:
  if (is("caught")) try { aclrtFree(host); } catch (...) {}  // caught:
  if (is("noexcept")) quietly(p);
  if (is("thread")) std::thread([&] { aclrtFree(host); }).join();  // thread:
  if (is("direct call")) raw(9, p, big);
  if (is("kernel call")) try { AscendC::GetBlockIdx(); } catch (...) {}
}
)";

TEST_CASE("a mistake is an error at the user's line") {
  Workplace here;
  here.write("mistakes.asc", kMistakes);
  const std::vector<std::pair<FindingKind, std::vector<std::string>>> cases{
      {FindingKind::OutOfBounds,
       {"load", "update", "memcpy", "memset", "struct", "inlined", "lambda", "host pointer", "past device",
        "past host"}},
      {FindingKind::InvalidArgument,
       {"exit in kernel", "double free", "wrong free", "direction", "no blocks", "dead stream", "no kernel",
        "caught", "noexcept", "thread"}}};
  const BuildRequest request = request_for({"mistakes.asc"});
  const auto end_of = [&](const std::string& name) {
    ProgramRig rig(request);
    return fault_of([&] {
      rig.run({name});
      if (!rig.findings().empty()) throw Fault(rig.findings().back());  // A kernel goes on after an overrun.
    });
  };
  CHECK(ProgramRig(request).run({"none"}) == 0);
  for (const auto& [kind, names] : cases) {
    for (const std::string& name : names) {
      CAPTURE(name);
      const Finding finding = end_of(name);
      CHECK(finding.kind == kind);
      CHECK(to_string(finding.sites.at(0).where) ==
            fmt::format("mistakes.asc:{}", line_with(kMistakes, "// " + name + ":")));
    }
  }
  CHECK_THAT(end_of("direct call").message, contains("raw is called without <<<>>>"));
  CHECK_THAT(end_of("kernel call").message, contains("called from host code"));
}

constexpr std::string_view kAclProgram = R"(
#include "acl/acl.h"
#define EXPECT(condition) if (!(condition)) return __LINE__
__global__ __vector__ void twice(int* p) { *p *= 2; }
int main() {
  EXPECT(aclInit(nullptr) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS);
  aclrtStream stream;
  aclrtEvent start, end;
  aclrtCreateStream(&stream);
  aclrtCreateEvent(&start);
  aclrtCreateEvent(&end);
  int *a, *b, host[4] = {1, 2, 3, 4};
  aclrtMallocAlign32((void**)&a, 16, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&b, 16, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(a, 32, 1, 32);
  aclrtMemcpy2d(a, 8, host, 4, 4, 2, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtRecordEvent(start, stream);
  twice<<<1, nullptr, stream>>>(a + 2);
  aclrtRecordEvent(end, stream);
  aclrtMemcpyAsync(b, 16, a, 16, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  aclrtMemcpy(host, 16, b, 16, ACL_MEMCPY_DEFAULT);
  EXPECT(host[0] == 1 && host[1] == 0x01010101 && host[2] == 4);
  float ms = 0;
  EXPECT(aclrtEventElapsedTime(&ms, start, end) == ACL_SUCCESS && ms > 0 && ms < 1);
  EXPECT(aclFloatToFloat16(-2.5f) == 0xC100 && aclFloat16ToFloat(0x3C00) == 1 && aclDataTypeSize(ACL_BF16) == 2);
  EXPECT(std::string(aclrtGetSocName()).find("Ascend910B") == 0);
  EXPECT(memset_s(host, 4, 0, 4) == EOK && host[0] == 0 && memcpy_s(host, 4, host + 1, 8) != EOK && host[0] == 0);
  EXPECT(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_SUCCESS && aclGetRecentErrMsg() == nullptr);

  EXPECT(aclInit(nullptr) == 100002);  // the first refusal
  EXPECT(aclrtSetDevice(9) == 107001);
  EXPECT(aclrtMalloc((void**)&a, 0, ACL_MEM_MALLOC_HUGE_FIRST) == 100000);
  EXPECT(aclrtMalloc((void**)&a, ~size_t{0}, ACL_MEM_MALLOC_HUGE_FIRST) == 207001 && a == nullptr);
  EXPECT(aclrtMemcpy(host, 4, b, 8, ACL_MEMCPY_DEVICE_TO_HOST) == 100000 && host[0] == 0);
  EXPECT(aclrtSynchronizeStream(start) == 107000);
  EXPECT(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == 107000 && strstr(aclGetRecentErrMsg(), "aclrtSynchronizeStream"));
}
)";

TEST_CASE("ACL calls do their work, and a refused one returns its code with a warning") {
  Workplace here;
  here.write("acl.asc", kAclProgram);
  ProgramRig program(request_for({"acl.asc"}));
  CHECK(program.run() == 0);
  std::vector<int> warned;
  for (const Finding& finding : program.findings()) {
    if (finding.severity == Severity::Warning) warned.push_back(finding.sites.at(0).where.line);
  }
  const int first = line_with(kAclProgram, "the first refusal");
  CHECK(warned == std::vector{first, first + 1, first + 2, first + 3, first + 4, first + 5});
}

constexpr std::string_view kDescribingProgram = R"(
#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "runtime/rt_ffts.h"
#include "shmem.h"
#define EXPECT(condition) if (!(condition)) return __LINE__
__global__ __vector__ void remote(bool puts) { if (puts) aclshmemx_mte_put_nbi(1, 2); }
int main(int count, char**) {
  int32_t device = 0;
  EXPECT(aclrtSetDevice(5) == ACL_SUCCESS && aclrtGetDevice(&device) == ACL_SUCCESS && device == 5);
  remote<<<1, nullptr, nullptr>>>(count > 1);
  const auto attribute = [](aclrtDevAttr name) { int64_t value = 0; aclrtGetDeviceInfo(5, name, &value); return value; };
  EXPECT(attribute(ACL_DEV_ATTR_AICORE_CORE_NUM) == 24 && attribute(ACL_DEV_ATTR_VECTOR_CORE_NUM) == 48);
  EXPECT(attribute(ACL_DEV_ATTR_L2_CACHE_SIZE) == 192 << 20);
  void* area = nullptr;
  uint64_t address = 0, rank = 0;
  uint32_t length = 0;
  EXPECT(aclrtGetHardwareSyncAddr(&area) == ACL_SUCCESS && rtGetC2cCtrlAddr(&address, &length) == RT_ERROR_NONE);
  EXPECT(address != 0 && address == (uint64_t)area);
  EXPECT(op::fp16_t(2049) == 2048 && op::bfloat16(257) == 256);

  int64_t dims[] = {2, 3, 5}, *axes = nullptr, dim = 0;
  aclDataType type = ACL_FLOAT;
  aclTensor* tensor = aclCreateTensor(dims, 3, ACL_BF16, nullptr, 0, ACL_FORMAT_ND, dims, 2, dims);
  EXPECT(aclGetViewStrides(tensor, &axes, &rank) == 0 && rank == 3 && axes[0] == 15 && axes[1] == 5 && axes[2] == 1);
  delete[] axes;
  EXPECT(aclGetStorageShape(tensor, &axes, &rank) == 0 && rank == 2 && axes[1] == 3);
  delete[] axes;
  EXPECT(aclGetDataType(tensor, &type) == 0 && type == ACL_BF16 && aclGetRawTensorAddr(tensor, &area) == 0 && area == dims);
  aclTensorList* list = aclCreateTensorList(&tensor, 1);
  aclIntArray* array = aclCreateIntArray(dims, 2);
  EXPECT(aclGetIntArraySize(array, &rank) == 0 && rank == 2 && aclDestroyIntArray(array) == 0);
  EXPECT(aclDestroyTensorList(list) == 0 && aclDestroyScalar(nullptr) == 0);
  aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT, 3, dims, ACL_FORMAT_NCL);
  EXPECT(aclGetTensorDescSize(desc) == 120 && aclGetTensorDescDimV2(desc, 2, &dim) == 0 && dim == 5);
  aclDataBuffer* buffer = aclCreateDataBuffer(dims, 24);
  EXPECT(aclUpdateDataBuffer(buffer, dims + 1, 16) == 0 && aclGetDataBufferAddr(buffer) == dims + 1);
  EXPECT(aclGetDataBufferSizeV2(buffer) == 16 && aclDestroyDataBuffer(buffer) == 0);

  EXPECT(aclrtSetDevice(0) == ACL_ERROR_RT_INVALID_DEVICEID);  // the first refusal
  EXPECT(aclDestroyTensor(tensor) != 0);
  EXPECT(aclGetTensorDescDimV2(desc, 3, &dim) != 0);
  EXPECT(aclCreateIntArray(nullptr, 2) == nullptr);
  EXPECT(aclrtResetDevice(5) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS);
}
)";

TEST_CASE("ACL describes the device, under any one number, and a program's tensors") {
  Workplace here;
  here.write("acl.asc", kDescribingProgram);
  const BuildRequest request = request_for({"acl.asc"});
  ProgramRig program(request);
  CHECK(program.run() == 0);
  std::vector<int> warned;
  for (const Finding& finding : program.findings()) warned.push_back(finding.sites.at(0).where.line);
  const int first = line_with(kDescribingProgram, "the first refusal");
  CHECK(warned == std::vector{first, first + 1, first + 2, first + 3});
  CHECK(fault_of([&] { ProgramRig(request).run({"remote"}); }).kind == FindingKind::Unsupported);
}

TEST_CASE("a host program has threads, atomics, exceptions, static destructors and exit") {
  Workplace here;
  here.write("host.cpp", R"(
    #include <atomic>
    #include <fstream>
    #include <memory>
    #include <thread>
    struct Log { std::ofstream out{"log"}; virtual ~Log() { out << " destroyed"; } } journal;
    int main(int argc, char**) {
      atexit([] { journal.out << " atexit"; });
      auto count = std::make_shared<std::atomic<long>>(0);
      const auto work = [count] { for (int i = 0; i < 5000; ++i) ++*count; };
      std::thread other(work);
      work();
      other.join();
      long expected = 10000;
      journal.out << count->compare_exchange_strong(expected, 7) << *count;
      try { throw std::runtime_error(" caught"); } catch (const std::exception& error) { journal.out << error.what(); }
      if (argc > 1) std::exit(4);
      return 3;
    })");
  for (const bool exits : {false, true}) {
    CAPTURE(exits);
    CHECK(ProgramRig(request_for({"host.cpp"})).run(std::vector<std::string>(exits ? 1 : 0)) ==
          (exits ? 4 : 3));
    CHECK(read_file("log") == "17 caught atexit destroyed");
  }
}

TEST_CASE(
    "a program may join a thread before main, call ACL as a thread ends, and handle signals in a launch") {
  Workplace here;
  here.write("edges.asc", R"(
    #include <csignal>
    #include <sys/time.h>
    #include <thread>
    #include "acl/acl.h"
    #include "kernel_operator.h"
    struct Early { int value = 0; Early() { std::thread([this] { value = 7; }).join(); } } early;
    volatile sig_atomic_t ticks = 0;
    aclError freed = -1;
    __global__ __vector__ void wait_a_while() {
      for (int i = 0; i < 2000; ++i) AscendC::PipeBarrier<PIPE_ALL>();
    }
    int main() {
      aclInit(nullptr);
      aclrtSetDevice(0);
      pthread_key_t key;
      pthread_key_create(&key, [](void* memory) { freed = aclrtFree(memory); });
      std::thread([&] {
        void* memory;
        aclrtSetDevice(0);
        aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
        pthread_setspecific(key, memory);
      }).join();
      pthread_key_delete(key);

      signal(SIGPROF, [](int) { ticks = ticks + 1; });
      itimerval timer{{0, 1000}, {0, 1000}};
      setitimer(ITIMER_PROF, &timer, nullptr);
      while (ticks < 20) wait_a_while<<<1, nullptr, nullptr>>>();
      signal(SIGPROF, SIG_IGN);
      timer = {};
      setitimer(ITIMER_PROF, &timer, nullptr);
      return early.value + freed;
    })");
  CHECK(ProgramRig(request_for({"edges.asc"})).run() == 7);
}

}  // namespace
}  // namespace aicsim::test
