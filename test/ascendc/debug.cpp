// printf, dumps, assertions, time stamps, profiler marks and the host log.
#include <unistd.h>

#include <cmath>
#include <functional>

#include "support/kernel_parts.h"
#include "support/misuse.h"
#include "support/scratch.h"
#include "utils/log/asc_cpu_log.h"

namespace {

using namespace AscendC;
using namespace aicsim::test;
using aicsim::FindingKind;

std::string output_of(const std::function<void()>& action, int stream = STDOUT_FILENO) {
  const Scratch scratch;
  std::fflush(stdout);
  const int saved = dup(stream);
  std::FILE* file = std::fopen((scratch / "out").c_str(), "w");
  dup2(fileno(file), stream);
  action();
  std::fflush(stdout);
  dup2(saved, stream);
  close(saved);
  std::fclose(file);
  return aicsim::read_file(scratch / "out");
}

std::string output_of(KernelRig& rig, const std::function<void()>& kernel, int64_t blocks = 1) {
  return output_of([&] { rig.run(kernel, blocks); });
}

}  // namespace

TEST_CASE("printf takes the kernel's types by all its names, and is the C library's on the host") {
  KernelRig rig;
  CHECK(output_of(rig, [] {
          AscendC::printf("%f %.1f ", half(1.5), bfloat16_t(-2));
          AscendC::PRINTF("%d %u %x %s ", int64_t{-5'000'000'000}, uint8_t{200}, 255, "text");
          std::printf("%3d %lld%%", true, 7);
          printf("\n");
        }) == "1.500000 -2.0 -5000000000 200 ff text   1 7%\n");
  CHECK(rig.findings().empty());
  int length = 0;
  CHECK(output_of([&] { printf("%.1Lf%n", 2.5L, &length); }) == "2.5");
  CHECK(length == 3);
}

TEST_CASE("a format that does not match its arguments is printed as it stands, with a warning") {
  for (const char* format : {"%d %d", "%f", "%n", "%"}) {
    KernelRig rig;
    CHECK(output_of(rig, [&] { printf(format, 1); }) == format);
    CHECK(rig.findings().size() == 1);
  }
}

TEST_CASE("cores print in the order of simulated time") {
  KernelRig rig;
  const auto last_block_first = [] {
    const TPipe pipe;
    for (int64_t i = 0; i < 1000 * (3 - GetBlockIdx()); ++i) GetTPipePtr()->FetchEventID(HardEvent::V_S);
    printf("%d", GetBlockIdx());
  };
  CHECK(output_of(rig, last_block_first, 3) == "210");
}

TEST_CASE("DumpTensor waits for the pipes, and lays values out flat or by shape") {
  KernelRig rig;
  int32_t* x = rig.upload(counting<int32_t>(16));
  half* h = rig.upload(std::vector<half>{-1.5, 2});
  const auto kernel = [&] {
    const auto local = in_ub<int32_t>(64, 16);
    const uint32_t sizes[] = {2, 3};
    DataCopy(local, in_gm<int32_t>(x), 16);
    DumpAccChkPoint(local, 1, 8, 2);
    DumpTensor(local, 2, 4, ShapeInfo(2, sizes));
  };
  CHECK(output_of(rig, kernel) ==
        "DumpTensor: desc=1, addr=0x60, data_type=int32, position=UB, dump_size=2\n"
        "[9, 10]\n"
        "DumpTensor: desc=2, addr=0x40, data_type=int32, position=UB, dump_size=4\n"
        "shape is [2, 3], dumpSize is 4, data is not enough.\n"
        "[[1,2,3],\n"
        "[4,-,-]]\n");
  CHECK_THAT(output_of(rig, [&] { DumpTensor(in_gm<half>(h), 3, 2); }),
             contains("data_type=float16, position=GM, dump_size=2\n[-1.500000, 2.000000]\n"));
}

TEST_CASE("asc_dump takes pointers and offsets, and a mix kernel's cores print only their own memory") {
  KernelRig rig;
  int32_t* x = rig.upload(counting<int32_t>(8));
  const auto kernel = [&] {
    const auto local = in_ub<int32_t>(64, 8);
    auto* pointer = reinterpret_cast<int32_t*>(local.GetPhyAddr());
    DataCopy(local, in_gm<int32_t>(x), 8);
    asc_dump(pointer + 1, 1, 2);
    asc_dump_ubuf<int32_t>(reinterpret_cast<int32_t*>(64 + 12), 2, 1);
  };
  const std::string expected =
      "DumpTensor: desc=1, addr=0x44, data_type=int32, position=UB, dump_size=2\n[2, 3]\n"
      "DumpTensor: desc=2, addr=0x4c, data_type=int32, position=UB, dump_size=1\n[4]\n";
  CHECK(output_of(rig, kernel) == expected);
  CHECK(output_of([&] { rig.run(kernel, 1, aicsim::KernelKind::MixOneVector); }) == expected);
  CHECK_THAT(output_of(rig, [&] { asc_dump_gm(x + 6, 3, 2); }),
             contains("position=GM, dump_size=2\n[7, 8]\n"));
}

TEST_CASE("a dump of the Fixpipe buffer shows only the bits that it keeps") {
  KernelRig rig("950pr");
  uint64_t* ones = rig.upload(std::vector<uint64_t>(16, ~uint64_t{0}));
  const auto kernel = [&] {
    const LocalTensor<uint64_t> staged(TPosition::C1, 0, 16);
    const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 0, 16);
    DataCopy(staged, in_gm<uint64_t>(ones), 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(scales, staged, DataCopyParams{1, 1, 0, 0});
    DumpTensor(scales, 1, 1);
  };
  uint64_t fields = 0;
  for (const auto& [low, high] : {std::pair{0, 7}, {13, 31}, {37, 46}}) {
    for (int bit = low; bit <= high; ++bit) fields |= uint64_t{1} << bit;
  }
  CHECK_THAT(output_of([&] { rig.run(kernel, 1, aicsim::KernelKind::Cube); }),
             contains(fmt::format("position=FIXBUF, dump_size=1\n[{}]", fields)));
}

TEST_CASE("a time stamp reads the system counter") {
  KernelRig rig;
  int64_t before = 0;
  int64_t after = 0;
  const std::string text = output_of(rig, [&] {
    for (int i = 0; i < 500; ++i) before = GetSystemCycle();
    aicsim_time_stamp(70000);
    after = GetSystemCycle();
  });
  const std::string start = "descId is 70000, rsv is 0, timeStamp is ";
  REQUIRE(text.starts_with(start));
  const int64_t stamp = std::stoll(text.substr(start.size()));
  CHECK((before > 0 && before <= stamp && stamp <= after));
}

TEST_CASE("each profiler mark says that it has no effect") {
  for (void (*mark)() : {MetricsProfStart, MetricsProfStop, asc_prof_start, asc_prof_stop,
                         +[] { MarkStamp<PIPE_V, 255>(); }, +[] { asc_mark_stamp<PIPE_V, 4095>(); }}) {
    KernelRig rig("950pr");
    rig.run(mark);
    REQUIRE(rig.findings().size() == 1);
    CHECK(rig.findings()[0].severity == aicsim::Severity::Note);
  }
}

TEST_CASE("the host log shows errors, or the levels that the environment asks for") {
  const auto log = [] {
    ASC_CPU_LOG_DEBUG("a");
    ASC_CPU_LOG_INFO("b %d\n", 7);
    ASC_CPU_LOG_WARNING("c");
    ASC_CPU_LOG_ERROR("d %s", "e");
  };
  for (const int level : {0, 1, 2, 4, 3}) {
    setenv("ASCEND_GLOBAL_LOG_LEVEL", std::to_string(level).c_str(), 1);
    CHECK(std::ranges::count(output_of(log, STDERR_FILENO), '\n') == 4 - level);
  }
  unsetenv("ASCEND_GLOBAL_LOG_LEVEL");
  const std::string text = output_of(log, STDERR_FILENO);
  CHECK((text.starts_with("[ERROR] [" __FILE__) && text.ends_with("] d e\n")));
}

TEST_CASE("Std::abs and Std::sqrt are exact at the ends of their types") {
  KernelRig rig("950pr");
  rig.run([] {
    CHECK(Std::abs(int8_t{-127}) == 127);
    CHECK(Std::abs(INT64_MIN + 1) == INT64_MAX);
    CHECK_FALSE(std::signbit(Std::abs(-0.0F)));
    CHECK(Std::sqrt(6.25F) == 2.5F);
    for (const int64_t root : {int64_t{1}, int64_t{94'906'267}, int64_t{3'037'000'499}}) {
      CHECK(Std::sqrt(root * root) == root);
      CHECK(Std::sqrt(root * root - 1) == root - 1);
    }
  });
}

TEST_CASE("convert_from_bytes makes a constant of little-endian bytes") {
  struct Tiling {
    int32_t rows = 0;
    float scale = 0;
  };
  static constexpr uint8_t kBytes[] = {0x01, 0x02, 0, 0, 0, 0, 0xC0, 0x3F};
  constexpr auto kTiling = convert_from_bytes<Tiling>(kBytes);
  CHECK(kTiling.rows == 0x201);
  CHECK(kTiling.scale == 1.5F);
}

TEST_CASE("min and max need no namespace, and give way to the standard's") {
  CHECK(::min(7U, 3U) == 3U);
  CHECK(::max(-2, int64_t{5}) == 5);
  using std::min;
  static_assert(std::is_reference_v<decltype(min(1, 2))>);
}

TEST_CASE("failed assertions and overlong dumps are findings") {
  using enum FindingKind;
  check_misuses({
      {Assertion, "assertion failed: GetBlockIdx() < 2: block 2",
       [](uint8_t*) { ascendc_assert(GetBlockIdx() < 2, "block %d\n", GetBlockIdx()); }, "a2", 3},
      {Assertion, "gm == nullptr",
       [](uint8_t* gm) { ASCENDC_ASSERT(gm == nullptr, { KERNEL_LOG(KERNEL_ERROR, "gm"); }); }},
      {InvalidArgument, "prints UB, but input is GM", [](uint8_t* gm) { asc_dump_ubuf(gm, 0, 1); }},
      {OutOfBounds, "4096", [](uint8_t* gm) { asc_dump(gm + 4096, 0, 40); }},
      {NotOnProduct, "MarkStamp", [](uint8_t*) { MarkStamp<PIPE_V>(1); }},
      {InvalidArgument, "index", [](uint8_t*) { MarkStamp<PIPE_V>(256); }, "950pr"},
      {NotOnProduct, "Std::abs", [](uint8_t*) { Std::abs(1); }},
      {NotOnProduct, "Std::sqrt", [](uint8_t*) { Std::sqrt(4); }, "950pr"},
      {Assertion, "Trap", [](uint8_t*) { Trap(); }},
      {OutOfBounds, "0 to 33 of a buffer of 32", [](uint8_t*) { DumpTensor(in_ub<half>(0, 16), 0, 17); }},
  });
}
