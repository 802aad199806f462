// An operator that is spread over its repository, as the vendor's are.
#include "support/catch.h"
#include "support/npy_bytes.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

// The tiling key 5 is none that keys.h declares, but only another architecture's kernel is a template.
constexpr std::string_view kSpreadHost = R"(
#include "register/op_def_registry.h"
#include "../op_kernel/arch35/keys.h"
#include "base.h"
#include "math.h"
int which_library() { return 1; }
struct Newer : Future { int size() override; };
int Newer::size() { return 0; }
Future* make_newer() { return new Newer; }
struct Spread : ops::OpDef {
  explicit Spread(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT64});
    Attr("lacking").AttrType(ops::OPTIONAL).Bool(false);
    AICore().SetTiling([](gert::TilingContext* context) {
      if (*context->GetAttrs()->GetBool(0)) base::lacking();
      *context->GetTilingData<int64_t>() = base::Plan().rows() + kLimit + which_library() + other_library() + sqrt(0);
      context->SetTilingKey(5);
      return context->SetBlockDim(1);
    }).AddConfig("ascend910b");
  }
};
OP_ADD(Spread);
)";

TEST_CASE("an operator runs with the sources and headers that it takes from its repository") {
  Workspace workspace;
  workspace.write("LICENSE", "");
  workspace.write("a/spread/op_host/CMakeLists.txt", "add_modules_sources(DEPENDENCIES base)");
  workspace.write("a/spread/op_host/spread.cpp", kSpreadHost);
  workspace.write("a/spread/op_host/shapes.cpp", R"(
      int which_library() { return 2; }
      int other_library() { return 10 * which_library(); })");
  workspace.write("a/spread/op_host/graph.cpp", "not C++");
  workspace.write("a/spread/op_host/arch35/limit.cpp", "extern const int kLimit = 300;");
  workspace.write("a/spread/op_host/arch35/future.cpp", "int Future::size() { not C++ }");
  workspace.write("a/spread/op_kernel/arch35/keys.h", R"(
      #include "ascendc/host_api/tiling/template_argument.h"
      ASCENDC_TPL_ARGS_DECL(Spread, ASCENDC_TPL_BOOL_DECL(B, 0, 1));
      ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(B, 0)));)");
  workspace.write("a/spread/op_kernel/spread.cpp", R"(
      #include "kernel_operator.h"
      #include "../../inc/offset.h"
      struct Helper { __aicore__ void Spread() {} };
      extern "C" __global__ __aicore__ void spread(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE);
        *reinterpret_cast<__gm__ int64_t*>(y) = *reinterpret_cast<__gm__ int64_t*>(tiling) + kOffset;
      })");
  workspace.write("b/base/op_host/base.h", R"(
      namespace base { struct Plan { int rows() const; }; void lacking(); int scale(); }
      struct Future { virtual int size(); };
      extern const int kLimit;
      int other_library();)");
  workspace.write("b/base/op_host/plan.cpp",
                  "#include \"base.h\"\nint base::Plan::rows() const { return 4 * scale(); }");
  workspace.write("b/base/op_host/scale.cpp", "namespace base { int scale() { return 1000; } }");
  workspace.write("b/base/op_host/lacking.cpp",
                  "#include \"acl/acl_op_compiler.h\"\nnamespace base { void lacking() {} }");
  workspace.write("b/base/op_host/unused.cpp", "not C++");
  workspace.write("common/kernels/inc/op_kernel/offset.h", "constexpr int kOffset = 50000;");
  workspace.write("common/math.h", "#error the system's header must win");
  const auto launch = [&](bool lacking) {
    workspace.write("spread.json", fmt::format(R"({{"project": "a/spread", "attrs": {{"lacking": {}}},
                                                   "outputs": [{{"shape": [], "save": "y.bin"}}]}})",
                                               lacking));
    return workspace.run({"spread.json"});
  };

  const Outcome outcome = launch(false);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(std::vector<int64_t>{54321}));
  CHECK(outcome.errors.find("graph.cpp does not compile") != std::string::npos);

  const Finding lacking = launch(true).error();
  CHECK(lacking.kind == FindingKind::Unsupported);
  CHECK(lacking.message.find("calls base::lacking(), but") != std::string::npos);

  workspace.write("b/base/op_host/scale.cpp", "namespace base { int scale() { return 2000; } }");
  REQUIRE(launch(false).status == 0);
  CHECK(workspace.read("y.bin") == raw_bytes(std::vector<int64_t>{58321}));
}

TEST_CASE("a kernel that states no kind and has code only for cube cores is a cube kernel") {
  Workspace workspace;
  workspace.write("cube.cpp", R"(
      #include "kernel_operator.h"
      using namespace AscendC;
      template <int32_t kCore = g_coreType> __aicore__ void work(GM_ADDR y);
      template <> __aicore__ inline void work<AIC>(GM_ADDR y) {
        *y = 7;
        if (GetBlockNum() > 1) Mmad(LocalTensor<float>(), LocalTensor<half>(), LocalTensor<half>(), MmadParams());
      }
      extern "C" __global__ __aicore__ void cube(GM_ADDR y) { work(y); })");
  workspace.write("cube.json", R"({"source": "cube.cpp", "kernel": "cube", "blocks": 1,
                                   "args": [{"dtype": "uint8", "shape": [1], "save": "y.bin"}]})");
  for (const char* build : {"new", "cached"}) {
    const Outcome outcome = workspace.run({"cube.json"});
    INFO(build << outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.report.launches.at(0).cores.size() == 1);
    CHECK(workspace.read("y.bin") == "\7");
  }
}

}  // namespace
}  // namespace aicsim::test
