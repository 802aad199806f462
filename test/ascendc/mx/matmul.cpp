// Matmul with MX scales, and its tiling.
#include "ascendc/mx/bench.h"
#include "lib/matmul/bmm_tiling.h"
#include "lib/matmul_intf.h"

namespace aicsim::test::mx_matmul {
namespace {

namespace mm = api::mm;
namespace mt = matmul_tiling;
using AscendC::TPosition;

struct Job {
  DType type = DType::Float8E4M3;
  CubeFormat format = CubeFormat::ND;  // of the matrices and their scales
  bool a_by_depth = false;             // K is the outer axis of the matrix and of its scales.
  bool b_by_depth = false;
  int m = 70;
  int n = 74;
  int k = 334;
  MatmulConfig config = CFG_MDL;
  int32_t mx_type_para = 0x0101'0101;
  bool has_bias = false;
  bool has_scales_in_ub = false;
};

class ScaledMatmul {
 public:
  explicit ScaledMatmul(const Job& job)
      : scale_type{job.has_scales_in_ub ? TPosition::VECOUT : TPosition::GM, job.format, true},
        job_(job),
        a_(job.type, job.m, job.k, 1),
        b_(job.type, job.n, job.k, 2) {
    const mm::MatrixType input{.format = job.format, .type = job.type, .mx = &scale_type};
    description = {
        input, input, {.type = DType::Float}, {.type = DType::Float}, mm::constants_of(job.config)};
    description.a.may_transpose = job.a_by_depth;
    description.b.may_transpose = !job.b_by_depth;
    description.policy = mm::Policy::WithScale;
    tiling.M = tiling.singleCoreM = job.m;
    tiling.N = tiling.singleCoreN = job.n;
    tiling.Ka = tiling.Kb = tiling.singleCoreK = job.k;
    tiling.baseM = tiling.baseN = tiling.baseK = 64;
    tiling.stepM = tiling.stepN = tiling.stepKb = tiling.dbL0C = 1;
    tiling.stepKa = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = 2;
    tiling.depthA1 = 4;
    tiling.isBias = job.has_bias ? 1 : 0;
    tiling.mxTypePara = job.mx_type_para;
  }

  // Returns the findings.
  std::string run() {
    const std::array elements{upload_elements(a_, job_.a_by_depth), upload_elements(b_, job_.b_by_depth)};
    const std::array scales{upload_scales(a_, job_.a_by_depth), upload_scales(b_, job_.b_by_depth)};
    float* bias = upload_mx_bias(rig_, job_.n);
    auto* c = rig_.allocate<float>(a_.lines * b_.lines);
    const auto kernel = [&] {
      const mm::Handle object{&description};
      mm::Registration registration(nullptr, nullptr, !job_.has_scales_in_ub);
      if (!registration.add(object, &tiling) || AscendC::GetBlockIdx() != 0) return;
      if (job_.has_scales_in_ub && gives_workspace)
        mm::set_local_workspace(object, in_ub<uint8_t>(32768, 8192).view());
      if (has_a_in_ub) {
        const auto a = in_ub<fp8_e4m3fn_t>(65536, elements[0].elements);
        AscendC::DataCopy(a, in_gm<fp8_e4m3fn_t>(elements[0].pointer), a.GetSize());
        AscendC::PipeBarrier<PIPE_ALL>();
        mm::set_input(object, mm::InputName::A, a.view(), job_.a_by_depth);
      } else {
        mm::set_input(object, mm::InputName::A, elements[0], job_.a_by_depth);
      }
      mm::set_input(object, mm::InputName::B, elements[1], !job_.b_by_depth);
      set_scales(object, mm::InputName::ScaleA, scales[0], job_.a_by_depth);
      if (sets_scales_of_b)
        set_scales(object, mm::InputName::ScaleB, scales[1], job_.b_by_depth == flips_scales_of_b);
      if (job_.has_bias) mm::set_input(object, mm::InputName::Bias, in_gm<float>(bias).view());
      const api::GlobalView result = in_gm<float>(c).view();
      is_batch ? mm::iterate_batch(object, {&result}, {1, 1})
               : mm::iterate_all(object, {&result}, false, false);
      mm::end(object);
    };
    return trouble_in(rig_, [&] {
      rig_.run(kernel, 1, job_.has_scales_in_ub ? KernelKind::Mix : KernelKind::Cube);
      c_ = rig_.download(c, a_.lines * b_.lines);
    });
  }

  void check() {
    REQUIRE(run() == "");  // NOLINT(readability-container-size-empty)
    CHECK(wrong_in_product(c_, a_, b_, job_.has_bias) == 0);
  }

  [[nodiscard]] int64_t loads_into_l1() const {
    return std::ranges::count_if(log_.instrs,
                                 [](const Instr& instr) { return std::holds_alternative<NdToNz>(instr); });
  }

  mm::ScaleType scale_type;
  mm::Description description;
  TCubeTiling tiling;
  bool has_a_in_ub = false;
  bool is_batch = false;
  bool gives_workspace = true;
  bool sets_scales_of_b = true;
  bool flips_scales_of_b = false;
  uint32_t scale_bytes_left_out = 0;

 private:
  api::GlobalView upload(DType type, const std::vector<uint8_t>& bytes) {
    return {rig_.upload(bytes), bytes.size() * 8 / bits_of(type), type, false, 1};
  }

  api::GlobalView upload_elements(const MxMatrix& matrix, bool by_depth) {
    if (job_.format == CubeFormat::NZ) return upload(matrix.type, matrix.elements_in_fractals());
    return upload(matrix.type,
                  matrix.element_bytes(matrix.lines * matrix.depth, [&](int64_t line, int64_t k) {
                    return by_depth ? k * matrix.lines + line : line * matrix.depth + k;
                  }));
  }

  // In UB, the inner axis is padded to 32 scales or 32 lines.
  api::GlobalView upload_scales(const MxMatrix& matrix, bool by_depth) {
    if (job_.format == CubeFormat::NZ) return upload(DType::Float8E8M0, matrix.scales_in_fractals());
    const int64_t unit = job_.has_scales_in_ub ? 32 : 1;
    const int64_t lines = by_depth ? round_up(matrix.lines, unit) : matrix.lines;
    const int64_t groups = by_depth ? matrix.groups() : round_up(matrix.groups(), unit);
    return upload(DType::Float8E8M0, matrix.scale_bytes(lines * groups, [&](int64_t line, int64_t group) {
      return by_depth ? (group / 2 * lines + line) * 2 + group % 2 : line * groups + group;
    }));
  }

  void set_scales(const mm::Handle& object, mm::InputName name, const api::GlobalView& scales,
                  bool transposed) const {
    if (!job_.has_scales_in_ub) return mm::set_input(object, name, scales, transposed);
    const uint32_t address = name == mm::InputName::ScaleA ? 0 : 16384;
    AscendC::DataCopy(in_ub<fp8_e8m0_t>(address, scales.elements), in_gm<fp8_e8m0_t>(scales.pointer),
                      scales.elements);
    AscendC::PipeBarrier<PIPE_ALL>();
    mm::set_input(object, name, in_ub<fp8_e8m0_t>(address, scales.elements - scale_bytes_left_out).view(),
                  transposed);
  }

  Job job_;
  MxMatrix a_;
  MxMatrix b_;
  std::vector<float> c_;
  FullyCheckedRig rig_{"950pr"};
  InstrLog log_{rig_};
};

TEST_CASE("an MX Matmul is right for ragged shapes, whichever way its matrices and scales lie") {
  for (const DType type : {DType::Float8E5M2, DType::Float4E2M1}) {
    for (const int way : {0, 1, 2, 3}) {
      CAPTURE(name_of(type), way);
      ScaledMatmul({.type = type,
                    .a_by_depth = way / 2 == 1,
                    .b_by_depth = way % 2 == 1,
                    .config = way == 1 ? CFG_NORM : CFG_MDL,
                    .mx_type_para = way == 2 ? 0x0202'0603 : 0x0101'0201,
                    .has_bias = way == 3})
          .check();
    }
  }
}

TEST_CASE("an MX Matmul takes NZ, scales from UB, and a single row") {
  ScaledMatmul({.type = DType::Float4E1M2, .format = CubeFormat::NZ, .m = 80, .n = 80, .k = 256}).check();
  ScaledMatmul({.b_by_depth = true, .k = 128, .has_scales_in_ub = true}).check();
  ScaledMatmul({.m = 1, .k = 30}).check();
}

TEST_CASE("mxTypePara makes one load of scales serve several loads of their matrix") {
  const auto loads_with = [](int32_t factors) {
    ScaledMatmul matmul({.m = 64, .n = 64, .k = 512, .mx_type_para = factors});
    matmul.check();
    return matmul.loads_into_l1();
  };
  // A comes in 4 loads, and B in 8.
  CHECK(loads_with(0x0101'0101) == 4 + 8 + 4 + 8);
  CHECK(loads_with(0x0101'0204) == 4 + 8 + 1 + 4);
}

TEST_CASE("each mistake with an MX Matmul has its finding, and its twin has none") {
  struct Twins {
    const char* says;
    Job job;
    void (*alter)(ScaledMatmul&, bool is_bad);
  };
  const Job plain{.m = 16, .n = 16, .k = 256};
  const Job nz{.format = CubeFormat::NZ, .m = 32, .n = 32, .k = 64};
  const Job from_ub{
      .a_by_depth = true, .b_by_depth = true, .m = 32, .n = 32, .k = 128, .has_scales_in_ub = true};
  Job odd = from_ub;
  odd.k = 96;
  // clang-format off
#define ALTER(...) [](ScaledMatmul& mx, bool bad) { __VA_ARGS__; }
#define CONFIG mx.description.constants.cfg
  for (const Twins& each : std::vector<Twins>{
      {"before SetTensorScaleB", plain, ALTER(mx.sets_scales_of_b = !bad)},
      {"for both A and B", plain, ALTER(if (bad) mx.description.b.mx = nullptr)},
      {"does not take half", plain, ALTER(if (bad) mx.description.a.type = mx.description.b.type = DType::Half)},
      {"must be ND or NZ", plain, ALTER(if (bad) mx.scale_type.format = CubeFormat::ZZ)},
      {"must have MatmulWithScalePolicy", plain, ALTER(if (bad) mx.description.policy = mm::Policy::Default)},
      {"only under Norm and MDL", plain, ALTER(CONFIG.doMultiDataLoad = !bad; CONFIG.doSpecialMDL = bad)},
      {"does not take enableRelu", plain, ALTER(CONFIG.enableKdimReorderLoad = bad)},
      {"MX needs a multiple of 64", plain, ALTER(mx.tiling.baseK = bad ? 96 : 128)},
      {"only if a load covers all of K", plain, ALTER(mx.tiling.mxTypePara = bad ? 0x0102'0101 : 0x0102'0102)},
      {"an even number of groups", odd, ALTER(mx.has_a_in_ub = bad)},
      {"a batch of MX matrices", plain, ALTER(mx.is_batch = bad; CONFIG = CFG_NORM; if (bad) mx.description.a.layout =
           mx.description.b.layout = mx.description.c.layout = LayoutMode::NORMAL)},
      {"dual-master mode", from_ub, ALTER(CONFIG.enableMixDualMaster = bad)},
      {"SCALE_ISTRANS", plain, ALTER(mx.scale_type.may_transpose = !bad)},
      {"takes scales in NZ only transposed", nz, ALTER(mx.flips_scales_of_b = bad)},
      {"needs UB in which to rearrange", from_ub, ALTER(mx.gives_workspace = !bad)},
      {"less than one scale for every 32", from_ub, ALTER(mx.scale_bytes_left_out = bad ? 2 : 0)}}) {
#undef CONFIG
#undef ALTER
    // clang-format on
    for (const bool is_bad : {false, true}) {
      INFO(each.says);
      ScaledMatmul matmul(each.job);
      each.alter(matmul, is_bad);
      const std::string trouble = matmul.run();
      INFO(trouble);
      CHECK((is_bad ? trouble.find(each.says) != std::string::npos : trouble.empty()));
    }
  }
}

struct MxTiler : mt::MultiCoreMatmulTiling {
  MxTiler(int m, int n, int k, int cores) {
    SetAType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT4_E2M1);
    SetBType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT4_E2M1);
    SetCType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT);
    SetMadType(mt::MatrixMadType::MXMODE);
    SetShape(m, n, k);
    SetDim(cores);
  }

  TCubeTiling tiling() {
    TCubeTiling result;
    REQUIRE(GetTiling(result) == 0);
    return result;
  }
};

TEST_CASE("an MX tiling runs, and leaves room in L1 for the scales") {
  ScaledMatmul matmul({.type = DType::Float4E2M1, .b_by_depth = true});
  matmul.tiling = MxTiler(70, 74, 334, 1).tiling();
  matmul.check();

  for (const int room : {128 << 10, 256 << 10, 512 << 10}) {
    MxTiler tiler(4096, 4096, 4096, 32);
    tiler.SetBufferSpace(room);
    const TCubeTiling t = tiler.tiling();
    const int64_t elements = int64_t{t.depthA1 * t.baseM + t.depthB1 * t.baseN} * t.baseK;
    CHECK(t.baseK % 64 == 0);
    CHECK(elements / 2 + elements / 32 <= room);
  }
}

TEST_CASE("the tiler cuts interleaved scales only for a clear gain") {
  const KernelRig rig("950pr");
  CHECK(MxTiler(16, 256, 128, 32).tiling().singleCoreN == 256);
  CHECK(MxTiler(16, 8192, 4096, 32).tiling().singleCoreN < 8192);
  MxTiler by_lines(16, 256, 128, 32);
  by_lines.SetScaleBType(mt::TPosition::GM, mt::CubeFormat::ND, true);
  CHECK(by_lines.tiling().singleCoreN < 256);
}

TEST_CASE("the tiler refuses 4-bit floats without MXMODE, and ND scales in TSCM") {
  const KernelRig rig("950pr");
  MxTiler tiler(64, 64, 64, 1);
  CHECK(tiler.SetScaleAType(mt::TPosition::TSCM, mt::CubeFormat::ND) == -1);
  CHECK(tiler.SetScaleAType(mt::TPosition::TSCM, mt::CubeFormat::NZ) == 0);
  TCubeTiling tiling;
  CHECK(tiler.GetTiling(tiling) == 0);
  tiler.SetMadType(mt::MatrixMadType::NORMAL);
  CHECK(tiler.GetTiling(tiling) == -1);
}

}  // namespace
}  // namespace aicsim::test::mx_matmul
