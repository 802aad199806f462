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

TEST_CASE("a product without vector registers refuses a vector function") {
  Workspace workspace;
  workspace.write("k.asc", kSource);
  CHECK(workspace.run({"k.asc", "-p", "910b3"}).status != 0);
}

}  // namespace
}  // namespace aicsim::test
