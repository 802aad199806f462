#include "support/catch.h"
#include "support/npy_bytes.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

using Integers = std::vector<int64_t>;

// The host hands all that it is asked about to the kernel, which writes it out with what it sees itself.
constexpr std::string_view kProbeHost = R"(
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "tiling/tiling_api.h"
#include "util/math_util.h"

int never_defined(int);
namespace op { void users_own(); }
namespace fe { void toolkits_own(); }

namespace optiling {
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, small);
TILING_DATA_FIELD_DEF_ARR(int64_t, 10, seen);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(ProbeTiling)
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ProbeV2, ProbeTiling)

struct Chip { uint32_t cores = 0; };
ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<Chip>()->cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const int64_t mode = *attrs->GetInt(0);
  OP_CHECK_IF(mode == 7, OP_LOGE(context, "mode %ld is unlucky", mode), return ge::GRAPH_FAILED);
  if (mode == 8) never_defined(1);
  if (mode == 81) op::users_own();
  if (mode == 82) fe::toolkits_own();
  if (mode == 9) return *context->GetDynamicInputTensor(1, 0)->GetData<volatile int32_t>();  // crashes
  OP_LOGD(context, "%d", never_defined(2));
  const int64_t seen[10] = {
      context->GetOptionalInputShape(0) == nullptr,
      context->GetInputShape(1)->GetStorageShape().GetDim(0),
      static_cast<int64_t>(context->GetIrInputInstanceInfo(1)->GetInstanceNum()),
      context->GetRequiredInputTensor(2)->GetData<int32_t>()[1],
      context->GetOutputShape(0)->GetStorageShape().GetShapeSize(),
      context->GetCompileInfo<Chip>()->cores,
      attrs->GetStr(2)[1],
      static_cast<const int64_t*>(attrs->GetListListInt(3)->Get(1)->GetData())[0],
      attrs->GetAttrPointer<gert::TypedContinuousVector<bool>>(4)->GetData()[1],
      Ops::Base::CeilAlign<int64_t>(33, 16)};
  ProbeTiling tiling;
  tiling.set_scale(*attrs->GetFloat(1));
  tiling.inner.set_seen(seen);
  tiling.cube.set_baseN(256);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(mode == 10 ? 0 : 1);
  context->SetTilingKey(mode);
  context->SetNeedAtomic(true);
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + 64;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Infer(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {2, context->GetRequiredInputTensor(2)->GetData<int32_t>()[0]};
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ProbeV2).Tiling(Tile).TilingParse<Chip>(Parse);
IMPL_OP_INFERSHAPE(ProbeV2).InferShape(Infer);
}

namespace ops {
struct ProbeV2 : OpDef {
  explicit ProbeV2(const char* name) : OpDef(name) {
    Input("absent").ParamType(OPTIONAL).DataType({ge::DT_INT8, ge::DT_FLOAT16});
    Input("list").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
    Input("state").DataTypeList({ge::DT_INT32}).ValueDepend(REQUIRED);
    Output("out").DataTypeList({ge::DT_INT64}).InitValue({ScalarType::INT64, -3});
    Output("state").DataTypeList({ge::DT_INT32});
    Attr("mode").Int();
    Attr("scale").AttrType(OPTIONAL).Float(0.1);
    Attr("word").AttrType(OPTIONAL).String("no");
    Attr("rows").AttrType(OPTIONAL).ListListInt({{1}, {2}});
    Attr("flags").AttrType(OPTIONAL).ListBool({false, true});
    AICore().AddConfig("ascend910_93");
  }
};
OP_ADD(ProbeV2);
}
)";

constexpr std::string_view kProbeKernel = R"(
#include "kernel_operator.h"
#include "../common/twice.h"

template <class T> void never() { static_assert(sizeof(T) == 0); }

extern "C" __global__ __aicore__ void probe_v2(GM_ADDR absent, GM_ADDR list, GM_ADDR state, GM_ADDR out,
                                               GM_ADDR state_ref, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_1);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  if (TILING_KEY_IS(99)) never<int>();
  if ASCEND_IS_AIC return;
  GET_TILING_DATA(data, tiling);
  GET_TILING_DATA_MEMBER(ProbeTiling, cube, cube, tiling);
  GET_TILING_DATA_PTR_WITH_STRUCT(ProbeTiling, pointer, tiling);
  COPY_TILING_WITH_STRUCT(Inner, pointer->inner, inner);
  COPY_TILING_WITH_ARRAY(int64_t, 10, inner->seen, seen);
  auto* result = reinterpret_cast<__gm__ int64_t*>(out);
  for (int i = 0; i < 10; ++i) result[i] = (*seen)[i];
  AscendC::GetUserWorkspace(workspace)[63] = 5;
  result[10] = workspace[63];
  result[11] = twice(data.scale * 10) + static_cast<TCubeTiling&>(cube).baseN;
#if ORIG_DTYPE_LIST == DT_INT32 && FORMAT_OUT == FORMAT_ND
  result[12] = sizeof(DTYPE_ABSENT) * FROM_CMAKE;
#endif
  result[13] = TILING_KEY_LIST(1, 3);
  result[14] = absent == nullptr;
  reinterpret_cast<__gm__ int32_t*>(state_ref)[1] = 77;
}
)";

constexpr std::string_view kProbeList =
    R"([{"dtype": "int32", "shape": [4]}, {"dtype": "int32", "shape": [6]}])";
constexpr std::string_view kProbeState = R"({"dtype": "int32", "shape": [2], "init": [8, 41]})";
const std::string kProbeInputs = fmt::format(R"("inputs": [null, {}, {}])", kProbeList, kProbeState);

class ProbeProject : public Workspace {
 public:
  ProbeProject() {
    write("a/probe/op_host/probe.cpp", kProbeHost);
    write("a/probe/op_host/aclnn_probe.cpp", "not C++");
    write("a/probe/op_host/arch35/probe.cpp", "not C++");
    write("a/probe/op_kernel/probe_v2.cpp", kProbeKernel);
    write(
        "a/probe/op_kernel/CMakeLists.txt",
        "add_ops_compile_options(ALL OPTIONS -DFROM_CMAKE=3) # add_ops_compile_options(ALL -DFROM_CMAKE=4)\n"
        "add_ops_compile_options(Other OPTIONS -DFROM_CMAKE=5)\n");
    write("b/common/op_kernel/twice.h", "__aicore__ inline int twice(int x) { return 2 * x; }");
  }

  Outcome launch(const std::string& keys) {
    write("probe.json", R"({"project": "a/probe", )" + keys + "}");
    return run({"probe.json"});
  }
};

TEST_CASE("an operator's host code sees the launch file, and its kernel sees the tiling") {
  ProbeProject project;
  const Outcome outcome = project.launch(kProbeInputs + R"(,
      "attrs": {"mode": 1, "word": "AZ", "rows": [[], [-9, 4]]},
      "outputs": [{"save": "out.bin"}, {"save": "state.bin"}])");
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.report.product->name == "a3");
  CHECK(project.read("out.bin") ==
        raw_bytes(Integers{1, 6, 2, 41, 16, 48, 'Z', -9, 1, 48, 5, 258, 6, 1, 1, -3}));
  CHECK(project.read("state.bin") == raw_bytes(std::vector<int32_t>{8, 77}));
  CHECK(outcome.report.launches.at(0).cores.size() == 1);

  const TilingSummary& tiling = outcome.report.tiling.value();
  CHECK(tiling.blocks == 1);
  CHECK(tiling.key == 1);
  CHECK(tiling.workspace_bytes == (16 << 20) + 64);
  CHECK(tiling.data_hex.starts_with("cdcccc3d"));
  CHECK(tiling.data_json.starts_with(R"({"scale":0.1,"inner":{"small":0,"seen":[1,6,2,41,)"));
  CHECK(outcome.errors.find("Tiling of ProbeV2: 1 block, key 1") != std::string::npos);

  // From here, the debug information names aicsim's own TCubeTiling by a relative path.
  const CommandResult above = project.shell(
      R"sh(here=$PWD; cd "$(dirname "$(command -v aicsim)")/.." && aicsim run "$here/probe.json")sh");
  INFO(above.errors);
  CHECK(above.status == 0);

  const Outcome mixed = project.launch(kProbeInputs + R"(, "attrs": {"mode": 2})");
  CHECK(mixed.report.launches.at(0).cores.size() == 2);
}

TEST_CASE("a float attribute may be read as a double, and a kernel may define the host's tiling struct") {
  Workspace workspace;
  workspace.write("twin/op_host/twin.cpp", R"(
      #include "register/op_def_registry.h"
      #include "register/tilingdata_base.h"
      BEGIN_TILING_DATA_DEF(TwinTiling)
      TILING_DATA_FIELD_DEF(float, scale);
      END_TILING_DATA_DEF;
      REGISTER_TILING_DATA_CLASS(Twin, TwinTiling)
      struct Twin : ops::OpDef {
        explicit Twin(const char* name) : OpDef(name) {
          Output("y").DataType({ge::DT_FLOAT});
          Attr("scale").Float();
          AICore().SetTiling([](gert::TilingContext* context) {
            *context->GetTilingData<float>() = *context->GetAttrs()->GetAttrPointer<double>(0);
            return context->SetBlockDim(1);
          }).AddConfig("ascend910b");
        }
      };
      OP_ADD(Twin);)");
  workspace.write("twin/op_kernel/twin.cpp", R"(
      #include "kernel_operator.h"
      struct alignas(4) TwinTiling { float factor; };
      extern "C" __global__ __vector__ void twin(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        REGISTER_TILING_DEFAULT(TwinTiling);
        GET_TILING_DATA(data, tiling);
        *reinterpret_cast<__gm__ float*>(y) = data.factor;
      })");
  workspace.write("twin.json", R"({"project": "twin", "attrs": {"scale": 2.5},
                                   "outputs": [{"shape": [], "save": "y.bin"}]})");
  const Outcome outcome = workspace.run({"twin.json"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(std::vector{2.5F}));
}

TEST_CASE("what is wrong with an operator's launch is named") {
  const auto mode = [](int value) {
    return fmt::format(R"({}, "attrs": {{"mode": {}}})", kProbeInputs, value);
  };
  const auto inputs = [](std::string_view list, std::string_view state) {
    return fmt::format(R"("attrs": {{"mode": 1}}, "inputs": [null, {}, {}])", list, state);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {mode(7), "the tiling function of ProbeV2 refused these inputs: mode 7 is unlucky"},
      {mode(8), "calls never_defined(int), which none of its sources defines"},
      {mode(81), "calls op::users_own(), which none of its sources defines"},
      {mode(10), "sets 0 blocks"},
      {kProbeInputs, "'attrs' must give 'mode'"},
      {kProbeInputs + R"(, "attrs": {"mood": 1})", "'mode'"},
      {kProbeInputs + R"(, "attrs": {"mode": 1.5})", "attrs.mode"},
      {mode(1) + R"(, "operator": "Probe")", "the nearest valid one is 'ProbeV2'"},
      {mode(1) + R"(, "outputs": [{}, {}, {}])", "3 given, but the outputs of ProbeV2 are (out, state)"},
      {mode(1) + R"(, "outputs": [{"name": "state"}])", "'out' belongs here"},
      {mode(1) + R"(, "outputs": [{}, {"shape": [3]}])", "shares the memory of the input"},
      {mode(1) + R"(, "outputs": [{"dtype": "float"}])",
       "does not take the dtypes (-, int32_t, int32_t, float"},
      {inputs(kProbeList, "null"), "'state' is not optional"},
      {inputs(kProbeState, kProbeState), "'list' takes a list of tensors"},
      {inputs(kProbeList, R"({"dtype": "int32", "shape": [2]})"), "needs 'file' or 'init'"}};
  ProbeProject project;
  for (const auto& [keys, message] : cases) {
    const Outcome outcome = project.launch(keys);
    INFO(keys << '\n' << outcome.errors);
    CHECK(outcome.status == 2);
    CHECK(outcome.error().message.find(message) != std::string::npos);
  }
  CHECK(project.launch(mode(7)).error().sites.at(0).where.line == line_of(kProbeHost, "unlucky"));

  const Finding lack = project.launch(mode(82)).error();
  CHECK(lack.kind == FindingKind::Unsupported);
  CHECK_THAT(lack.fix, contains("'host_sources'"));

  const Finding crash = project.launch(mode(9)).error();
  CHECK(crash.kind == FindingKind::Crash);
  CHECK(crash.sites.at(0).where.line == line_of(kProbeHost, "// crashes"));
}

TEST_CASE("a tiling key chooses the arguments and the kind of a kernel template") {
  Workspace workspace;
  workspace.write("Pick/op_kernel/key.h", R"(
#include "ascendc/host_api/tiling/template_argument.h"
struct PickTiling { int64_t value; };
ASCENDC_TPL_ARGS_DECL(Pick,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_INT64),
    ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 10, 12, 40, 30),
    ASCENDC_TPL_BOOL_DECL(B, 0, 1), );
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT64),
                         ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 11, 30), ASCENDC_TPL_BOOL_SEL(B, 1), ), );
)");
  workspace.write("Pick/op_kernel/entry.cpp", R"(
#include "key.h"
template <class T, int N, bool B>
__global__ __aicore__ void pick(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(PickTiling);
  GET_TILING_DATA(data, tiling);
  *reinterpret_cast<__gm__ T*>(y) = data.value + N * 100 + B * 10 + ASCEND_IS_AIC;
})");
  workspace.write("Pick/op_host/pick.cpp", R"(
#include "../op_kernel/key.h"
#include "register/op_def_registry.h"
struct Pick : ops::OpDef {
  explicit Pick(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT64});
    Attr("n").Int();
    AICore().SetTiling([](gert::TilingContext* context) {
      context->GetTilingData<PickTiling>()->value = 50000;
      ASCENDC_TPL_SEL_PARAM(context, context->GetOutputDesc(0)->GetDataType(), *context->GetAttrs()->GetInt(0), 1);
      return context->SetSimdNumBlocks(1);
    }).AddConfig("ascend910b");
  }
};
OP_ADD(Pick);
)");
  const auto pick = [&](int n) {
    workspace.write("pick.json", fmt::format(R"({{"project": "Pick", "attrs": {{"n": {}}},
                                                 "outputs": [{{"shape": [], "save": "y.bin"}}]}})",
                                             n));
    return workspace.run({"pick.json"});
  };
  const Outcome outcome = pick(30);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(Integers{53011}));
  CHECK(outcome.report.tiling->key == (9 | 4 << 8 | 1 << 12));  // DT_INT64, the fifth N, true
  CHECK(outcome.report.tiling->data_json == R"({"value":50000})");
  CHECK(pick(12).error().message.find("N = 12, B = 1, which no ASCENDC_TPL_ARGS_SEL selects") !=
        std::string::npos);
  CHECK(pick(13).error().message.find("13 for N, which Pick does not declare") != std::string::npos);
}

TEST_CASE("a project is read as the vendor's build reads it") {
  Workspace workspace;
  workspace.write("Pick/op_kernel/key.h", R"(
#include "ascendc/host_api/tiling/template_argument.h"
#define WIDE (8U)
ASCENDC_TPL_ARGS_DECL(Pick, ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 4, WIDE));
#define ON(kind, ...) ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(kind), ASCENDC_TPL_TILING_STRUCT_SEL(S), \
                                           ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, __VA_ARGS__))
ASCENDC_TPL_SEL(
#if __CCE_AICORE__ == 220 && ORIG_DTYPE_Y == DT_INT64
    ON(ASCENDC_TPL_AIV_ONLY, 4, NEVER_DEFINED), ON(ASCENDC_TPL_AIC_ONLY, WIDE)
#elif __CCE_AICORE__ == 220 && ORIG_DTYPE_Y == DT_UINT64
    ON(ASCENDC_TPL_AIV_ONLY, WIDE)
#else
    ON(ASCENDC_TPL_AIV_ONLY, 4)
#endif
);
)");
  workspace.write("Pick/op_kernel/pick.cpp", R"(
#include "key.h"
template <int N>
__global__ __aicore__ void pick(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  *reinterpret_cast<__gm__ DTYPE_Y*>(y) = N * 10 + ASCEND_IS_AIC;
})");
  workspace.write("Pick/op_host/pick.cpp", R"(
#include "../op_kernel/key.h"
#include "register/op_def_registry.h"
struct Pick : ops::OpDef {
  explicit Pick(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT64, ge::DT_INT32});
    AICore().SetTiling([](gert::TilingContext* context) {
      const size_t rank = context->GetOutputShape(0)->GetStorageShape().GetDimNum();
      int zeros[rank + 2] = {};
      int64_t more[2][rank + 1]{0};
      ASCENDC_TPL_SEL_PARAM(context, uint64_t(8 + zeros[1] + more[1][0]));
      return context->SetSimdNumBlocks(1);
    }).AddConfig("ascend910b");
  }
};
OP_ADD(Pick);
)");
  workspace.write("Pick/op_host/config/ascend910b/pick_binary.json",
                  R"({"op_list": [{"inputs": [], "outputs": [{"dtype": "uint64", "format": "ND"}]}]})");
  const auto pick = [&](std::string_view dtype) {
    workspace.write("pick.json", fmt::format(R"({{"project": "Pick", "outputs":
                                                 [{{"dtype": "{}", "shape": [], "save": "y.bin"}}]}})",
                                             dtype));
    return workspace.run({"pick.json"});
  };
  const Outcome outcome = pick("int64");
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(Integers{81}));  // on a cube core
  REQUIRE(pick("uint64").status == 0);                        // which only the list of binaries has
  CHECK(workspace.read("y.bin") == raw_bytes(Integers{80}));
  CHECK(pick("int32").error().message.find("N = 8, which no ASCENDC_TPL_ARGS_SEL") != std::string::npos);
  CHECK(pick("int16").error().message.find("does not take the dtypes") != std::string::npos);
}

TEST_CASE("an absent input has no type macros if the project lists a binary without it") {
  Workspace workspace;
  workspace.write("Spare/op_kernel/spare.cpp", R"(
#include "../kernel_operator.h"  // as one shipped kernel names it
__global__ __aicore__ void spare(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
#if defined(ORIG_DTYPE_A) && !defined(ORIG_DTYPE_B) && !defined(DTYPE_B)
  *reinterpret_cast<__gm__ DTYPE_Y*>(y) = sizeof(DTYPE_A);
#endif
})");
  workspace.write("Spare/op_host/spare.cpp", R"(
#include "register/op_def_registry.h"
struct Spare : ops::OpDef {
  explicit Spare(const char* name) : OpDef(name) {
    for (const char* input : {"a", "b"}) Input(input).ParamType(ops::OPTIONAL).DataType({ge::DT_INT32});
    Output("y").DataType({ge::DT_INT64});
    AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); }).AddConfig("ascend910b");
  }
};
OP_ADD(Spare);
)");
  workspace.write("Spare/op_host/config/ascend910b/spare_binary.json", R"({"op_list": [
      {"inputs": [{"dtype": "int32"}, {"dtype": "int32"}], "outputs": [{"dtype": "int64"}]},
      {"inputs": [{"dtype": "int32"}, null], "outputs": [{"dtype": "int64"}]}]})");
  workspace.write("spare.json", R"({"project": "Spare", "outputs": [{"shape": [], "save": "y.bin"}]})");
  const Outcome outcome = workspace.run({"spare.json"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(Integers{4}));
}

TEST_CASE("the kernel can write a shape for each tensor of a list of outputs") {
  Workspace workspace;
  workspace.write("Parts/op_kernel/parts.cpp", R"(
#include "kernel_operator.h"
__global__ __aicore__ void parts(GM_ADDR y, GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
  for (int i = 0; i < 3 * 9; ++i) reinterpret_cast<__gm__ uint64_t*>(shapes)[i] = 1;
})");
  workspace.write("Parts/op_host/parts.cpp", R"(
#include "register/op_def_registry.h"
struct Parts : ops::OpDef {
  explicit Parts(const char* name) : OpDef(name) {
    Output("y").ParamType(ops::DYNAMIC).DataType({ge::DT_INT64}).OutputShapeDependOnCompute();
    AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); }).AddConfig("ascend910b");
  }
};
OP_ADD(Parts);
)");
  workspace.write("three.json",
                  R"({"project": "Parts", "outputs": [[{"shape": [1]}, {"shape": [1]}, {"shape": [1]}]]})");
  workspace.write("two.json", R"({"project": "Parts", "outputs": [[{"shape": [1]}, {"shape": [1]}]]})");
  CHECK(workspace.run({"three.json"}).status == 0);
  CHECK(workspace.run({"two.json"}).error().kind == FindingKind::OutOfBounds);
}

TEST_CASE("the ScaleRows project scales rows, with and without a bias") {
  constexpr int kRows = 100;
  constexpr int kColumns = 11;
  const bool has_bias = GENERATE(false, true);
  std::vector<float> x;
  std::vector<float> y;
  for (int i = 0; i < kRows * kColumns; ++i) {
    x.push_back(static_cast<float>(i % 97 - 40));
    y.push_back(x.back() * 2.5F + (has_bias ? 7.0F : 0.0F));
  }
  Workspace workspace;
  workspace.write("x.npy", npy_bytes("<f4", "(100, 11)", raw_bytes(x)));
  workspace.write("y.npy", npy_bytes("<f4", "(100, 11)", raw_bytes(y)));
  workspace.write(
      "scale.json",
      fmt::format(R"({{"project": "{}", "attrs": {{"factor": 2.5}}, "inputs": [{{"file": "x.npy"}}{}],
                                  "outputs": [{{"expect": "y.npy", "rtol": 0, "atol": 0}}]}})",
                  repository_file("kernels/operator/ScaleRows"),
                  has_bias ? R"(, {"dtype": "float", "shape": [11], "init": 7})" : ""));
  const Outcome outcome = workspace.run({"scale.json"});
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.report.findings.empty());
  CHECK(outcome.report.tiling->key == (has_bias ? 2 : 1));
  CHECK(outcome.report.launches.at(0).blocks == 34);  // three rows for each of at most 48 cores
}

}  // namespace
}  // namespace aicsim::test
