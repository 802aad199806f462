#include "support/catch.h"
#include "support/npy_bytes.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

// Each EXPECT that fails logs an error, which the report shows as a warning with its line.
constexpr std::string_view kSwapTiling = R"(
#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "log/log.h"
#include "op_host/tiling_base_class.h"
#include "op_host/util/fp16.h"
#include "graph/operator.h"
#include "platform/platform_info.h"
#include "register/op_impl_registry.h"
#include "runtime/tiling_context.h"
#include "tiling/tiling_api.h"

#define EXPECT(...) OP_CHECK_IF(!(__VA_ARGS__), OP_LOGE(context, "%s", #__VA_ARGS__), )

using namespace AscendC;
using namespace matmul_tiling;
using namespace Ops::Base;
static_assert(TPosition::GM != TPosition::TSCM && BLOCK_CUBE == 16 && sizeof(half) == 2);

static_assert(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1);
namespace optiling { constexpr float FLT_EPSILON = 1e-6f; }

struct OPBASE_API Exported { int field; };
namespace tuningtiling {
class TuningTilingDef;
struct TuningTilingClassFactory {
  static void RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)());
};
int NewerCall();
}
namespace RuntimeKb {
uint32_t QueryBank(const void*, size_t, const string&, const string&, uint32_t, std::shared_ptr<tuningtiling::TuningTilingDef>&);
}

namespace optiling {
bool TilingPrepareForOpCache(gert::TilingContext*);
bool GetTbeTiling(gert::TilingContext*, int);

BEGIN_TILING_DATA_DEF(Counts)
TILING_DATA_FIELD_DEF_ARR(uint32_t, 2, pairs);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(SwapTiling)
TILING_DATA_FIELD_DEF_STRUCT(Counts, counts);
TILING_DATA_FIELD_DEF(float, gain);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Swap, SwapTiling)

void CheckChip(gert::TilingContext* context) {
  const auto entry = [&](const char* table, const char* key) {
    string value = "absent";
    context->GetPlatformInfo()->GetPlatformRes(table, key, value);
    return value;
  };
  EXPECT(entry("version", "Short_SoC_version") == "Ascend910B");
  EXPECT(entry("SoCInfo", "cube_vector_combine") == "split");
  EXPECT(entry("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt") == "f16,f32,s32");
  EXPECT(entry("AICoreintrinsicDtypeMap", "Intrinsic_mmad").find("s8s8") != string::npos);
  EXPECT(entry("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out") != "absent");
  EXPECT(entry("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2ub") == "absent");
  fe::PlatformInfo info;
  fe::OptionalInfo optional;
  EXPECT(fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, optional) == 0);
  EXPECT(GetCacheLineSize(context) == 256 && GetSectorCacheLineSize(context) == 128 && GetNddmaDcacheSize(context) == 8192);
  EXPECT(GetSimtMaxThreadNum(context) == 2048 && GetSimtMaxDCacheSize(context) == 131072 && GetWorkspaceSize(context) == 16 << 20);
  EXPECT(info.soc_info.vector_core_cnt == GetAivCoreNum(context) && info.ai_core_spec.ub_size == GetUbSize(context));
  uint64_t ub = 0, l1 = 0;
  const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
  chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub), chip.GetCoreMemSize(platform_ascendc::CoreMemType::L1, l1);
  EXPECT(ub == info.ai_core_spec.ub_size - 256 && l1 == info.ai_core_spec.l1_size - 256);
  tuningtiling::TuningTilingClassFactory::RegisterTilingData("Swap", nullptr);
  std::shared_ptr<tuningtiling::TuningTilingDef> tuned;
  EXPECT(TilingPrepareForOpCache(context) && RuntimeKb::QueryBank("", 0, "Swap", "", 1, tuned) != 0);
  EXPECT(optional.soc_version == "Ascend910B1");
}

void CheckHelpers(gert::TilingContext* context) {
  const gert::Shape cube{2, 3, 4}, column{3, 1}, five{5};
  gert::Shape result;
  const int32_t axes[] = {-1, 0, 3};
  EXPECT(ReduceDimsWithKeepDims(&cube, axes, 2, &result) == ge::GRAPH_SUCCESS && result == gert::Shape{1, 3, 1});
  EXPECT(ReduceDimsWithoutKeepDims(&cube, axes, 2, &result) == ge::GRAPH_SUCCESS && result == gert::Shape{3});
  EXPECT(ReduceDimsWithKeepDims(&cube, axes, 3, &result) == ge::GRAPH_FAILED);
  EXPECT(BroadcastShape({&five, &column}, &result) && ToString(result) == "[3, 5]");
  EXPECT(!BroadcastShape({&cube, &column, &five}, &result));
  uint8_t small = 0;
  EXPECT(ge::MulOverflow(16, 16, small) && !ge::AddOverflow(250, 5, small) && small == 255);
  EXPECT(static_cast<float>(fp16_t(2049.0f)) == 2048 && IsFloatEqual(0.1f + 0.2f, 0.3f));
  char text[6];
  EXPECT(strcpy_s(text, 6, "abc") == EOK && strcat_s(text, 6, "def") != EOK && strcat_s(text, 6, "de") == EOK);
  EXPECT(string(text) == "abcde");
  EXPECT(snprintf_s(text, 6, 3, "%d", 1234) == -1 && string(text) == "123" && sprintf_s(text, 6, "%d", 12345) == 5);
}

void CheckNode(gert::TilingContext* context) {
  EXPECT(context->GetInputDesc(0)->GetDataType() == ge::DT_COMPLEX64 && context->GetInputTensor(0)->GetSize() == 16);
  EXPECT(gert::TensorPlacementUtils::IsOnDevice(context->GetInputTensor(0)->GetPlacement()));
  EXPECT(gert::TensorPlacementUtils::IsOnHost(context->GetInputTensor(1)->GetPlacement()));
  EXPECT(context->GetAttrs()->GetAttrNum() == 3 && *context->GetAttrs()->GetInt(1) == -7);
  EXPECT(context->GetAttrs()->GetListInt(2)->GetData()[1] == 5);
}

namespace own { constexpr int64_t INT_MAX = 7; }
static_assert(own::INT_MAX == 7 && INT_MAX == 2147483647 && half(2.5F).toFloat() == 2.5F);

struct Limits { static const int kMost = 9; };  // never defined

ge::graphStatus Refuse(gert::TilingContext* context) {
  OP_LOGI("planning");
  OP_LOGE("alone");
  OpLogSub(OP, DLOG_ERROR, "Swap", "sub %d", Limits::kMost);
  AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "alog %s", string("text"));
  DlogSub(OP, "tiling", DLOG_WARN, "quiet");
  REPORT_INNER_ERR_MSG("E1", "dropped");
  OP_LOGE_FOR_INVALID_VALUE(context, "mode", 3, "0 to 2");
  OPS_LOG_E_IF_NULL(context, context->GetInputShape(0), return ge::GRAPH_SUCCESS)
  OPS_LOG_E_IF(context != nullptr, context, return ge::GRAPH_FAILED, "last %d", 1);
  return ge::GRAPH_SUCCESS;
}

void Save(TilingDef& tiling, gert::TilingData* raw) {
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
}

// Modes 0 to 2 deliver the same tiling: through TilingDef, and through SetDataPtr of a local and a lasting object.
// So does mode 7, which saves it over a bound object.
ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t mode = *context->GetAttrs()->GetInt(0);
  if (mode == 3) return Refuse(context);
  if (mode == 4) return ge::Operator().GetInputsSize();
  if (mode == 5) return GetTbeTiling(context, 0);
  if (mode == 9) return tuningtiling::NewerCall();
  if (mode == 6) {
    const gert::Tensor* x = context->GetInputTensor(0);
    OP_LOGE(context, "%s %s from %s %s gives %s", ToString(x->GetStorageFormat()), ToString(x->GetStorageShape()),
            ToString(x->GetOriginFormat()), ToString(x->GetOriginShape()), ToString(context->GetOutputShape(0)->GetStorageShape()));
    return ge::GRAPH_FAILED;
  }
  CheckChip(context), CheckHelpers(context), CheckNode(context);
  gert::TilingData* raw = context->GetRawTilingData();
  static SwapTiling lasting;
  SwapTiling local, abandoned;
  SwapTiling& tiling = mode == 2 ? lasting : local;
  if (mode != 0) {
    abandoned.SetDataPtr(raw->GetData());
    if (mode != 7) tiling.SetDataPtr(mode == 8 ? std::vector<char>(256).data() : raw->GetData());
    raw->SetDataSize(tiling.GetDataSize());
  }
  tiling.counts.get_pairs()[1] = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  tiling.set_gain(*context->GetInputTensor(1)->GetData<float>());
  if (mode == 0 || mode == 7) Save(tiling, raw);
  return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(Swap).Tiling(Tile).TilingInputsDataDependency({1}, {gert::TilingPlacement::TILING_ON_HOST});
IMPL_OP_INFERSHAPE(Swap).InferShape(InferShape4Broadcast).InferOutDataTypeSameWithFirstInput()
    .PrivateAttr("_shift", -7).PrivateAttr("_list", std::vector<int64_t>{4, 5});
}
)";

constexpr std::string_view kSwapDefinition = R"(
#include "graph/operator_reg.h"
#include "register/op_def_registry.h"

namespace ge {
REG_OP(Swap).INPUT(x, TensorType({DT_COMPLEX64, DT_FLOAT})).OPTIONAL_INPUT(gain, TensorType::NumberType())
    .OUTPUT(y, "T").REQUIRED_ATTR(mode, Int).ATTR(axes, ListInt, {1, 2}).OP_END_FACTORY_REG(Swap)
IMPLEMT_COMMON_INFERFUNC(InferSwap) { return op.UpdateOutputDesc("y", op.GetInputDescByName("x")); }
COMMON_INFER_FUNC_REG(Swap, InferSwap);
}

namespace ops {
ge::graphStatus Supports(const ge::Operator& op, ge::AscendString&) {
  int64_t mode = 0;
  return op.GetInputDesc(0).GetShape().GetDims().empty() ? ge::GRAPH_FAILED : op.GetAttr("mode", mode);
}
struct Swap : OpDef {
  explicit Swap(const char* name) : OpDef(name) {
    Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_COMPLEX64}).FormatList({ge::FORMAT_ND, ge::FORMAT_NHWC});
    Input("gain").DataTypeList({ge::DT_FLOAT});
    Output("y").DataTypeList({ge::DT_FLOAT, ge::DT_COMPLEX64});
    Attr("mode").Int();
    AICore().SetCheckSupport(Supports).AddConfig("ascend910b");
    optiling::OpCheckFuncHelper(FUNC_CHECK_SUPPORTED, name, AICore().GetCheckSupport());
    AICPU().Engine("none").FlagAsync(false);
    MC2().HcclGroup({"a", "b"}).HcclServerType(HcclServerType::AICPU);
  }
};
OP_ADD(Swap);
}
)";

// Exchanges the two parts of each complex number, and scales them.
constexpr std::string_view kSwapKernel = R"(
// Host headers, which the header of a struct that both sides share brings with it.
#include "register/op_impl_registry.h"
#include "tiling/tiling_api.h"
struct Shared { TCubeTiling matmul; };
#include "kernel_operator.h"
static_assert(ORIG_DTYPE_Y == DT_COMPLEX64 && sizeof(DTYPE_Y) == 8);
extern "C" __global__ __aicore__ void swap(GM_ADDR x, GM_ADDR gain, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  for (uint32_t i = 0; i < data.counts.pairs[1]; ++i) {
    const DTYPE_X value = reinterpret_cast<__gm__ DTYPE_X*>(x)[i];
    reinterpret_cast<__gm__ DTYPE_Y*>(y)[i] = complex64(value.imag * data.gain, value.real * data.gain);
  }
}
)";

TEST_CASE("an operator's host code has the toolkit's logs, helpers, platform tables and complex tensors") {
  Workspace project;
  project.write("op_host/swap_tiling.cpp", kSwapTiling);
  project.write("op_host/swap_def.cpp", kSwapDefinition);
  project.write("op_kernel/swap.cpp", kSwapKernel);
  project.write("x.npy", npy_bytes("<c8", "(2,)", raw_bytes<float>({1, 2, 3, 4})));
  const auto launch = [&](int mode, std::string_view output, std::string_view layout = "") {
    project.write("swap.json", fmt::format(R"({{"project": ".", "attrs": {{"mode": {}}}, "outputs": [{}],
        "inputs": [{{{}"file": "x.npy"}}, {{"dtype": "float", "shape": [], "init": 10}}]}})",
                                           mode, output, layout));
    return project.run({"swap.json"});
  };

  for (const int mode : {0, 1, 2, 7}) {
    const Outcome outcome = launch(mode, R"({"save": "y.npy"})");
    INFO(mode << '\n' << outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.errors.find("logged an error") == std::string::npos);
    CHECK(outcome.errors.find("GetPlatformRes") == std::string::npos);
    CHECK(outcome.errors.find("a tuned tiling of Swap") != std::string::npos);
    CHECK(outcome.report.tiling.value().data_json == R"({"counts":{"pairs":[0,2]},"gain":10.0})");
    CHECK(project.read("y.npy") == npy_bytes("<c8", "(2,)", raw_bytes<float>({20, 10, 40, 30})));
  }

  project.write("wrong.npy", npy_bytes("<c8", "(2,)", raw_bytes<float>({20, 10, 40, 31})));
  CHECK(launch(0, R"({"expect": "wrong.npy"})").error().message.find("[1, 1] is 30, expected 31") !=
        std::string::npos);

  const Outcome freed = launch(8, "{}");
  CHECK(freed.status == 3);
  CHECK(freed.errors.find("SetDataPtr of SwapTiling outside GetRawTilingData()") != std::string::npos);

  const Finding refusal = launch(3, "{}").error();
  CHECK(
      refusal.message.ends_with(R"(: "alone"; sub 9; alog text; invalid value of mode: 3; 0 to 2; last 1)"));
  CHECK(refusal.sites.at(1).where.line == line_of(kSwapTiling, "OpLogSub"));

  for (const auto& [layout, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("format": "NHWC", )", "NHWC [2] from NHWC [2] gives [2]"},
           {R"("format": "NHWC", "origin_shape": [1, 2], )", "NHWC [2] from ND [1, 2] gives [1, 2]"},
           {R"("origin_format": "NCHW", )", "ND [2] from NCHW [2]"},
           {R"("format": "NCHW", )", "does not take 'x' in the format NCHW"},
           {R"("format": "NHCW", )", "the nearest valid one is"}}) {
    const Outcome outcome = launch(6, "{}", layout);
    INFO(layout << '\n' << outcome.errors);
    CHECK(outcome.error().message.find(message) != std::string::npos);
  }

  for (const auto& [mode, name] : {std::pair{4, "GetInputsSize"}, std::pair{5, "GetTbeTiling"},
                                   std::pair{9, "tuningtiling::NewerCall"}}) {
    const Finding lack = launch(mode, "{}").error();
    CHECK(lack.kind == FindingKind::Unsupported);
    CHECK(lack.message.find(name) != std::string::npos);
  }
}

}  // namespace
}  // namespace aicsim::test
