// Vector functions as the toolchain compiles them.
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

const std::string kSource = R"(
  #include "kernel_operator.h"
  #include <cstdio>
  using namespace AscendC;
  __simd_callee__ inline void square(Reg::RegTensor<float>& value, Reg::MaskReg& mask) {
    Reg::Mul(value, value, value, mask);
  }
  __simd_vf__ inline void fourth_powers(__ubuf__ float* data, uint32_t count, bool has_barrier) {
    Reg::RegTensor<float> value, again;
    Reg::MaskReg mask = Reg::UpdateMask<float>(count);
    Reg::LoadAlign(value, data);
    square(value, mask);
    Reg::StoreAlign(data, value, mask);  // first store
    if (has_barrier) Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    Reg::LoadAlign(again, data);
    square(again, mask);
    Reg::StoreAlign(data, again, mask);
  }
  __simd_vf__ inline void negate_last(__ubuf__ float* data) { data[7] = -data[7]; }
  __global__ __vector__ void k(bool has_barrier) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    const LocalTensor<float> data = buffer.Get<float>();
    CreateVecIndex(data, 0.0F, 64);
    PipeBarrier<PIPE_V>();
    asc_vf_call<fourth_powers>((__ubuf__ float*)data.GetPhyAddr(), 8, has_barrier);
    negate_last((__ubuf__ float*)data.GetPhyAddr());
    PipeBarrier<PIPE_ALL>();
    printf("%f %f %f\n", data.GetValue(3), data.GetValue(7), data.GetValue(8));
  }
  int main(int argc, char**) { k<<<1>>>(argc == 1); })";

TEST_CASE("a vector function runs when it is called either way, and a finding names its register calls") {
  Workspace workspace;
  workspace.write("k.asc", kSource);
  const Outcome sound = workspace.run({"k.asc", "-p", "950pr"});
  CHECK(sound.status == 0);
  CHECK_THAT(sound.output, contains("81.000000 -2401.000000 8.000000"));

  const Finding finding = workspace.run({"k.asc", "-p", "950pr", "--", "no barrier"}).error();
  CHECK_THAT(finding.message, contains("LocalMemBar"));
  REQUIRE(finding.sites.size() == 2);
  CHECK(finding.sites[0].where.line == line_of(kSource, "LoadAlign(again"));
  CHECK(finding.sites[1].where.line == line_of(kSource, "// first store"));
}

const std::string kTwoBuffers = R"(
  #include "kernel_operator.h"
  #include <cstdlib>
  using namespace AscendC;
  __attribute__((noinline)) __simd_vf__ void clear(__ubuf__ float* unused, __ubuf__ float* row, int skip) {
    Reg::RegTensor<float> zeros;
    Reg::Duplicate(zeros, 0.0F);
    __ubuf__ float* next = row + skip;
    Reg::StoreAlign<float, Reg::PostLiteral::POST_MODE_UPDATE>(next, zeros, 64, Reg::CreateMask<float>());
  }
  __global__ __vector__ void k(int in_tensor, int in_caller, int in_function) {
    TPipe pipe;
    TBuf<> first, second;
    pipe.InitBuffer(first, 512);
    pipe.InitBuffer(second, 512);
    auto* x = (__ubuf__ float*)first.Get<float>()[in_tensor].GetPhyAddr();
    auto* y = (__ubuf__ float*)second.Get<float>().GetPhyAddr();
    asc_vf_call<clear>(x + 128, y, 0);
    PipeBarrier<PIPE_V>();
    asc_vf_call<clear>(y, x + in_caller, in_function);
  }
  int main(int, char** v) { k<<<1>>>(atoi(v[1]), atoi(v[2]), atoi(v[3])); })";

TEST_CASE("a store that lies wholly in the next buffer is out of the bounds of its pointer's own") {
  Workspace workspace;
  workspace.write("k.asc", kTwoBuffers);
  for (const int where : {0, 1, 2}) {
    const auto run_with = [&](const char* offset) {
      const auto at = [&](int place) { return place == where ? offset : "0"; };
      return workspace.run({"k.asc", "-p", "950pr", "--", at(0), at(1), at(2)});
    };
    INFO(where);
    CHECK(run_with("64").report.findings.empty());
    const Finding finding = run_with("128").error();
    CHECK(finding.kind == FindingKind::OutOfBounds);
    CHECK(finding.sites.back().where.line == line_of(kTwoBuffers, "InitBuffer(first"));
  }
}

TEST_CASE("a product without vector registers refuses a vector function") {
  Workspace workspace;
  workspace.write("k.asc", kSource);
  CHECK(workspace.run({"k.asc", "-p", "910b3"}).status != 0);
}

}  // namespace
}  // namespace aicsim::test
