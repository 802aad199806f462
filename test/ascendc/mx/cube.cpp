// LoadData with scales and MmadMx, in C++ and in the C API.
#include "ascendc/mx/bench.h"
#include "c_api/asc_simd.h"

namespace aicsim::test::mx_cube {
namespace {

using namespace AscendC;

constexpr uint16_t kM = 20;
constexpr uint16_t kN = 40;
constexpr uint16_t kK = 192;
constexpr uint16_t kPairs = kK / 64;
constexpr uint32_t kL1Part = 16384;

// One product, whose steps a test may alter or reorder. `InL0` are the types that the operands have in L0.
template <class A = fp8_e4m3fn_t, class B = fp8_e5m2_t, class AInL0 = A, class BInL0 = B>
struct ScaledProduct {
  static constexpr uint16_t kAcross = kK * api::kElementBits<A> / 256;

  // Brings the matrices to L1, runs `steps` and stores C. Returns the findings.
  std::string run(const std::function<void()>& steps) {
    const std::array parts{a.elements_in_fractals(), b.elements_in_fractals(), a.scales_in_fractals(),
                           b.scales_in_fractals()};
    std::vector<uint8_t*> in_device;
    in_device.reserve(parts.size());
    for (const std::vector<uint8_t>& part : parts) in_device.push_back(rig.upload(part));
    float* bias = upload_mx_bias(rig, 48);
    auto* result = rig.allocate<float>(size_t{kM} * kN);
    const auto kernel = [&] {
      for (uint32_t i = 0; i < parts.size(); ++i)
        DataCopy(in_l1<uint8_t>(i), in_gm<uint8_t>(in_device[i]), parts.at(i).size());
      DataCopy(in_l1<float>(4), in_gm<float>(bias), 48);
      PipeBarrier<PIPE_ALL>();
      steps();
      PipeBarrier<PIPE_ALL>();
      Fixpipe(in_gm<float>(result), sums(), FixpipeParamsV220(kN, kM, 32, kN, false));
    };
    return trouble_in(rig, [&] {
      rig.run(kernel, 1, KernelKind::Cube);
      c = rig.download(result, size_t{kM} * kN);
    });
  }

  template <class T>
  static LocalTensor<T> in_l1(uint32_t part) {
    return {TPosition::A1, part * kL1Part, kL1Part / sizeof(T)};
  }
  [[nodiscard]] LocalTensor<AInL0> l0a() const { return {TPosition::A2, l0_address, 32 * kK}; }
  [[nodiscard]] LocalTensor<BInL0> l0b() const { return {TPosition::B2, 2048, 48 * kK}; }
  static LocalTensor<float> sums() { return {TPosition::CO1, 0, 32 * 48}; }

  void load() const {
    LoadData(l0a(), in_l1<A>(0), in_l1<fp8_e8m0_t>(2), {0, 0, 2, kAcross, 2, 2, false, 0}, scales_of_a);
    LoadData(l0b(), in_l1<B>(1), in_l1<fp8_e8m0_t>(3), {0, 0, 3, kAcross, 3, 3, false, 0},
             {0, 0, 3, kPairs, kPairs, kPairs});
    PipeBarrier<PIPE_ALL>();
  }
  void multiply() const { MmadMx(sums(), l0a(), l0b(), params); }
  std::string run() {
    return run([&] {
      load();
      multiply();
    });
  }

  FullyCheckedRig rig{"950pr"};
  MxMatrix a{kDTypeOf<A>, kM, kK, 1};
  MxMatrix b{kDTypeOf<B>, kN, kK, 2};
  std::vector<float> c;
  uint32_t l0_address = 1024;
  LoadData2DMxParams scales_of_a{0, 0, 2, kPairs, kPairs, kPairs};
  MmadParams params{kM, kN, kK, 0, false, true};
};

template <class Product>
void check_product(Product& product, const std::string& trouble, bool has_bias = false, int passes = 1) {
  REQUIRE(trouble == "");  // NOLINT(readability-container-size-empty)
  CHECK(wrong_in_product(product.c, product.a, product.b, has_bias, passes) == 0);
}

TEST_CASE("MmadMx scales every 32 elements of fp4 and fp8 operands") {
  ScaledProduct<fp4x2_e2m1_t, fp4x2_e1m2_t> fp4;
  check_product(fp4, fp4.run());
  ScaledProduct fp8;
  check_product(fp8, fp8.run());
}

TEST_CASE("MmadMx starts from a bias, and adds to what L0C holds") {
  ScaledProduct product;
  const std::string trouble = product.run([&] {
    const LocalTensor<float> table(TPosition::C2, 0, 48);
    DataCopy(table, decltype(product)::in_l1<float>(4), DataCopyParams(1, 6, 0, 0));
    product.load();
    product.params.cmatrixInitVal = false;
    MmadMx(product.sums(), product.l0a(), product.l0b(), table, product.params);
    PipeBarrier<PIPE_M>();
    MmadMx(product.sums(), product.l0a(), product.l0b(), MmadBitModeParams(product.params));
  });
  check_product(product, trouble, true, 2);
}

TEST_CASE("the least and the greatest scale cancel, and a NaN spoils only its own row") {
  ScaledProduct product;
  std::ranges::fill(product.a.scales, 0);
  std::ranges::fill(product.b.scales, 254);
  product.a.scales.at(17 * product.a.groups() + 3) = 255;
  product.run();
  CHECK(wrong_in_product(product.c, product.a, product.b) == 0);
}

TEST_CASE("Mmad applies scales to the types that only MX has") {
  const auto check = [](auto product) {
    check_product(product, product.run([&] {
      product.load();
      Mmad(product.sums(), product.l0a(), product.l0b(), product.params);
    }));
  };
  check(ScaledProduct<fp4x2_e2m1_t, fp4x2_e1m2_t>());
  check(ScaledProduct<fp8_e4m3fn_t, fp8_e5m2_t, mx_fp8_e4m3_t, mx_fp8_e5m2_t>());
}

TEST_CASE("the C API loads any rectangle of scales to a sixteenth of its operand's address") {
  ScaledProduct product;
  const std::string trouble = product.run([&] {
    const auto at = []<class T>(T /*type*/, uintptr_t offset) { return reinterpret_cast<T*>(offset); };
    auto* a = at(fp8_e4m3fn_t(), 1024);
    auto* b = at(fp8_e5m2_t(), 2048);
    const auto* a_scales = at(fp8_e8m0_t(), uintptr_t{2} * kL1Part);
    asc_copy_l12l0a(a, at(fp8_e4m3fn_t(), 0), 0, 0, 2, 6, 2, 2);
    asc_copy_l12l0b(b, at(fp8_e5m2_t(), kL1Part), 0, 0, 3, 6, 3, 3);
    asc_copy_l12l0a_mx(1024 / 16, a_scales, 0, 0, 2, 1, kPairs, kPairs);
    asc_copy_l12l0a_mx(1024 / 16 + 32, a_scales, 0, 1, 1, 2, kPairs, kPairs);
    asc_copy_l12l0a_mx(1024 / 16 + 32 * (kPairs + 1), a_scales, 1, 1, 1, 2, kPairs, kPairs);
    asc_copy_l12l0b_mx_sync(2048 / 16, at(fp8_e8m0_t(), uintptr_t{3} * kL1Part), 0, 0, 3, kPairs, kPairs,
                            kPairs);
    asc_mmad_mx(at(float(), 0), a, b, kM, kK, kN, 0, true, false, true);
  });
  check_product(product, trouble);
}

TEST_CASE("the compiler's intrinsics load scales too") {
  ScaledProduct product;
  const std::string trouble = product.run([&] {
    const auto scales = [](uint32_t part) {
      return reinterpret_cast<void*>(decltype(product)::in_l1<fp8_e8m0_t>(part).GetPhyAddr());
    };
    LoadData(product.l0a(), decltype(product)::in_l1<fp8_e4m3fn_t>(0),
             LoadData2DParamsV2(0, 0, 2, 6, 2, 2, false, 0));
    LoadData(product.l0b(), decltype(product)::in_l1<fp8_e5m2_t>(1),
             LoadData2DParamsV2(0, 0, 3, 6, 3, 3, false, 0));
    load_cbuf_to_ca_mx(product.l0a().GetPhyAddr() / 16, scales(2), 0, 0, 2, kPairs, kPairs, kPairs);
    load_cbuf_to_cb_mx(product.l0b().GetPhyAddr() / 16, scales(3), 0, 0, 3, kPairs, kPairs, kPairs);
    PipeBarrier<PIPE_ALL>();
    product.multiply();
  });
  check_product(product, trouble);
}

TEST_CASE("each mistake with MmadMx has its finding, and its twin has none") {
  using Product = ScaledProduct<>;
  struct Twins {
    const char* says;
    void (*steps)(Product&, bool is_bad);
  };
  // clang-format off
#define ALTERED(...) [](Product& p, bool bad) { __VA_ARGS__; p.load(); p.multiply(); }
  for (const Twins& each : std::vector<Twins>{
      {"invalid_argument: k of MmadMx", ALTERED(p.params.k = bad ? 96 : 128)},
      {"misaligned: fm of MmadMx", ALTERED(p.l0_address = bad ? 512 : 3072)},
      {"uninitialized", ALTERED(p.scales_of_a.xStep = bad ? 1 : 2)},
      {"a buffer of 384 bytes in L0A_MX", ALTERED(p.scales_of_a.xStep = bad ? 5 : 2)},
      {"writes some bytes of its destination twice", ALTERED(p.scales_of_a.dstStride = bad ? 1 : kPairs)},
      {"unsupported: aicsim does not model MmadMx of a plain vector",
       ALTERED(p.load(); p.multiply(); PipeBarrier<PIPE_ALL>(); p.params.m = 1; p.params.disableGemv = !bad)},
      {"src and dst of LoadData must have one type", [](Product& p, bool bad) {
         if (bad) LoadData(p.l0a(), Product::in_l1<fp8_e5m2_t>(0), Product::in_l1<fp8_e8m0_t>(2), {}, {});
         p.load();
         p.multiply();
       }},
      {"not_on_product: MmadMx does not take", [](Product& p, bool bad) {
         p.load();
         bad ? MmadMx(Product::sums(), p.l0a(), p.l0b().ReinterpretCast<fp4x2_e2m1_t>(), p.params) : p.multiply();
       }},
      // The second load moves only scales.
      {"race: COPY writes 96 bytes at L0A_MX", [](Product& p, bool bad) {
         p.load();
         p.multiply();
         if (!bad) PipeBarrier<PIPE_ALL>();
         LoadData(p.l0a(), Product::in_l1<fp8_e4m3fn_t>(0), Product::in_l1<fp8_e8m0_t>(3), {}, p.scales_of_a);
       }}}) {
#undef ALTERED
    // clang-format on
    for (const bool is_bad : {false, true}) {
      INFO(each.says);
      Product product;
      const std::string trouble = product.run([&] { each.steps(product, is_bad); });
      INFO(trouble);
      CHECK((is_bad ? trouble.find(each.says) != std::string::npos : trouble.empty()));
    }
  }
}

TEST_CASE("a static tensor of 4-bit floats whose size counts pairs gets a warning, unless that does harm") {
  const auto severities = [](uint32_t size, uint32_t neighbour) {
    FullyCheckedRig rig("950pr");
    uint8_t* gm = rig.upload(std::vector<uint8_t>(512));
    const auto kernel = [&] {
      [[maybe_unused]] const LocalTensor<half> other(TPosition::A1, neighbour, 16);
      DataCopy(LocalTensor<fp4x2_e2m1_t>(TPosition::A1, 0, size), in_gm<fp4x2_e2m1_t>(gm), 1024);
    };
    rig.run(kernel, 1, KernelKind::Cube);
    std::vector<Severity> found;
    for (const Finding& finding : rig.findings()) found.push_back(finding.severity);
    return found;
  };
  CHECK(severities(1024, 512).empty());
  CHECK(severities(512, 512) == std::vector{Severity::Warning});
  CHECK(severities(512, 256) == std::vector{Severity::Error});
  CHECK(severities(256, 512) == std::vector{Severity::Error});
}

TEST_CASE("only the 950 has MmadMx") {
  KernelRig rig("a2");
  const Finding finding =
      fault_of([&] { rig.run([] { api::mmad_mx({}, {}, {}, nullptr, {}); }, 1, KernelKind::Cube); });
  CHECK(finding.kind == FindingKind::NotOnProduct);
}

}  // namespace
}  // namespace aicsim::test::mx_cube
