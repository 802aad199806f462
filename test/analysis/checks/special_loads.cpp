// Sparse weights, 3D loads that wrap around, and parameters packed into words.
#include "checked_rig.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

TEST_CASE("a sparse product equals the dense product of the weights that it stands for") {
  constexpr int kM = 32;
  constexpr int kN = 32;
  constexpr int kK = 128;
  constexpr std::array<std::pair<int, int>, 6> kKept{{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};
  const auto a_at = [](int m, int k) { return static_cast<int8_t>(m * 37 + k * 11); };
  std::vector<int8_t> a(kM * kK);
  for (int i = 0; i < kM * kK; ++i)
    a[i] = a_at(i / (16 * kK) * 16 + i / 32 % 16, i / 512 % (kK / 32) * 32 + i % 32);
  // The first fractal of weights and of indices is skipped.
  std::vector<int8_t> b(512 + kN * kK / 2);
  std::vector<uint8_t> indices(b.size() / 4);
  std::vector<int32_t> expected(kM * kN);
  for (int n = 0; n < kN; ++n) {
    for (int k = 0; k < kK / 2; ++k) {
      const auto [first, second] = kKept.at((n + k / 2) % kKept.size());
      const int place = 512 + (k / 32 * kN + n) * 32 + k % 32;
      b[place] = static_cast<int8_t>(n * 29 + k * 7);
      indices[place / 4] |= (k % 2 == 0 ? first : second - 1) << place % 4 * 2;
      for (int m = 0; m < kM; ++m)
        expected[m * kN + n] += a_at(m, k / 2 * 4 + (k % 2 == 0 ? first : second)) * b[place];
    }
  }
  const auto run = [&](bool loads_indices) {
    FullyCheckedRig rig("a2");
    const std::array<void*, 3> gm{rig.upload(a), rig.upload(b), rig.upload(indices)};
    auto* y = rig.allocate<int32_t>(kM * kN);
    rig.run(
        [&] {
          const LocalTensor<int8_t> a1(TPosition::A1, 0, a.size());
          const LocalTensor<int8_t> b1(TPosition::B1, 8192, b.size());
          const LocalTensor<uint8_t> indices1(TPosition::B1, 16384, indices.size());
          const LocalTensor<int8_t> a2(TPosition::A2, 0, a.size());
          const LocalTensor<int8_t> b2(TPosition::B2, 1024, b.size());
          const LocalTensor<int32_t> c(TPosition::CO1, 0, kM * kN);
          DataCopy(a1, in_gm<int8_t>(gm[0]), a.size());
          DataCopy(b1, in_gm<int8_t>(gm[1]), b.size());
          DataCopy(indices1, in_gm<uint8_t>(gm[2]), indices.size());
          PipeBarrier<PIPE_ALL>();
          LoadData(a2, a1, LoadData2DParams(0, 8, 1, 0, 0, false, 0));
          const LoadData2DParams weights(1, 4, 1, 0, 0, false, 0);
          loads_indices ? LoadDataWithSparse(b2, b1, indices1, weights) : LoadData(b2, b1, weights);
          PipeBarrier<PIPE_ALL>();
          MmadWithSparse(c, a2, b2, {kM, kN, kK, 0, false, true});
          PipeBarrier<PIPE_ALL>();
          Fixpipe(in_gm<int32_t>(y), c, FixpipeParamsV220(kN, kM, kM, kN, false));
        },
        1, KernelKind::Cube);
    CHECK((rig.download(y, kM * kN) == expected) == loads_indices);
    return rig.errors();
  };
  CHECK(run(true).empty());
  CHECK_THAT(run(false), contains("uninitialized"));
}

TEST_CASE("parameters packed into words give the product that they describe") {
  MmadBitModeParams product({16, 16, 32, 0, false, true});
  product.SetM(0x1000 + 15);
  CHECK(product.GetConfig0() == (15 | 32 << 12 | 16 << 24 | uint64_t{1} << 40));
  const auto a_at = [](int m, int k) { return (m + 2 * k) % 7 - 3; };
  const auto b_at = [](int n, int k) { return (3 * n + k) % 5 - 2; };
  std::vector<half> nz(1024);
  for (int i = 0; i < 512; ++i) {
    nz[i] = a_at(i / 16 % 16, i / 256 * 16 + i % 16);
    nz[512 + i] = b_at(i / 16 % 16, i / 256 * 16 + i % 16);
  }
  FullyCheckedRig rig("950pr");
  half* x = rig.upload(nz);
  auto* y = rig.allocate<float>(15 * 16);
  rig.run(
      [&] {
        const LocalTensor<half> l1(TPosition::A1, 0, 1024);
        const LocalTensor<half> a(TPosition::A2, 0, 512);
        const LocalTensor<half> b(TPosition::B2, 0, 512);
        const LocalTensor<float> c(TPosition::CO1, 0, 256);
        DataCopy(l1, in_gm<half>(x), 1024);
        PipeBarrier<PIPE_ALL>();
        // A is a map of 2 by 8 pixels, below a line of padding that the load starts after.
        const uint8_t pads[] = {0, 0, 1, 0};
        const LoadData3DParamsV2<half> map(pads, 2, 8, 32, 32, 16, 0, 8, 1, 1, 1, 1, 1, 1, false, false, 0);
        SetFmatrix(SetFMatrixBitModeParams(map), FmatrixMode::FMATRIX_LEFT);
        SetLoadDataRepeatWithStride({0, 1, 0, 1});
        LoadData<TPosition::A2, TPosition::A1>(a, l1, Load3DBitModeParam(map));
        LoadData<TPosition::B2, TPosition::B1>(b, l1, Load2DBitModeParam({0, 2, 1, 2, 1, 1, false, 0}));
        PipeBarrier<PIPE_ALL>();
        Mmad(c, a, b, product);
        PipeBarrier<PIPE_ALL>();
        Fixpipe(in_gm<float>(y), c, FixpipeParamsV220(16, 15, 16, 16, false));
      },
      1, KernelKind::Cube);
  const std::vector<float> result = rig.download(y, 15 * 16);
  for (int i = 0; i < 15 * 16; ++i) {
    int sum = 0;
    for (int k = 0; k < 32; ++k) sum += a_at(i / 16, k) * b_at(i % 16, k);
    CHECK(result[i] == sum);
  }
}

void load_column(uint32_t boundary, uint32_t address) {
  const uint8_t pads[] = {0, 0, 0, 0};
  SetLoadDataBoundary(boundary);
  LoadData(LocalTensor<half>(TPosition::A2, 0, 512), LocalTensor<half>(TPosition::A1, address, 512),
           {pads, 1, 32, 16, 16, 32, 0, 0, 1, 1, 1, 1, 1, 1, false, false, half(0)});
}

TEST_CASE("a 3D load goes on from the start of L1 when it reaches the boundary") {
  FullyCheckedRig rig("a2");
  uint16_t* x = rig.upload(counting<uint16_t>(1024));
  rig.run(
      [&] {
        DataCopy(LocalTensor<uint16_t>(TPosition::A1, 0, 1024), in_gm<uint16_t>(x), 1024);
        PipeBarrier<PIPE_ALL>();
        load_column(1088, 768);
      },
      1, KernelKind::Cube);
  const auto* l0a = reinterpret_cast<const uint16_t*>(
      rig.device().memory().core(CoreId{}).pointer_to({.space = Space::L0a}));
  for (int i = 0; i < 512; i += 5) CHECK(l0a[i] == (384 + i) % 544 + 1);
  check_misuses({
      {FindingKind::InvalidArgument, "1024", [](uint8_t*) { load_column(512, 0); }, "a2", 1,
       KernelKind::Cube},
      {FindingKind::InvalidArgument, "beyond the boundary", [](uint8_t*) { load_column(1024, 1024); }, "a2",
       1, KernelKind::Cube},
  });
}

}  // namespace
}  // namespace aicsim::test
