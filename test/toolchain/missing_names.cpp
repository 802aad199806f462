#include "support/catch.h"
#include "support/faults.h"
#include "toolchain/program_rig.h"

namespace aicsim::test {
namespace {

TEST_CASE("a name of the toolkit that aicsim lacks is unsupported, and a misspelling is a compile error") {
  struct Case {
    const char* third_line;
    const char* message;  // null for a compile error
  };
  Workplace here;
  for (const Case& c : std::vector<Case>{
           {"using namespace AscendC; struct S { Hccl<> h; };", "Hccl: aicsim does not model HCCL"},
           {"void f(AscendC::HcclDataType);", "AscendC::HcclDataType: aicsim does not model HCCL"},
           {"using namespace AscendC::Te;", "AscendC::Te: aicsim does not model the tensor API"},
           {"int f() { return __half22hif82_rh(0); }",
            "__half22hif82_rh: aicsim does not model hybrid rounding"},
           {"template <class T> void f(T t) { MakeTensor(t); } void g(Tensor t) { f(t); }",
            "MakeTensor: aicsim does not model the tensor API"},
           {"void f(Tensor t) { t.SetGradOutput(); }", "SetGradOutput: aicsim does not model convolution"},
           {"void f() { aclrtcCreateProg(); }",
            "aclrtcCreateProg: aicsim does not provide this part of Ascend C"},
           {"#include \"tensor_api/tensor.h\"",
            "aicsim does not provide the vendor's header tensor_api/tensor.h: it does not model the tensor "
            "API"},
           {"#include \"aclnn_add_custom.h\"",
            "aicsim does not provide the vendor's header aclnn_add_custom.h: it does not model aclnn "
            "calls; "
            "to run the operator, name its project in a launch file"},
           {"#include \"impl/dav_c220/kernel_operator_new_impl.h\"",
            "aicsim does not provide the vendor's header impl/dav_c220/kernel_operator_new_impl.h"},
           {"void f() { set_nd_para(0); }",
            "set_nd_para: aicsim does not provide this part of the vendor's toolkit"},
           {"void f(float* c, half* a) { mad(c, a, a, 16, 16, 16); }",
            "mad: aicsim does not model the compiler's cube intrinsics"},
           {"void f(vector_f32 x, float* p) { vlds(x, (p), 0, NORM); }",
            "vlds: aicsim does not model the compiler's register intrinsics"},
           {"#include \"acl/acl_rt_compile.h\"",
            "aicsim does not provide the vendor's header acl/acl_rt_compile.h: it does not model run-time "
            "compilation"},
           {"void f(half* p) { vconv_f162f32(mine, p); }", nullptr},
           {"int x = AscendC::NEWER_CONSTANT;",
            "AscendC::NEWER_CONSTANT: aicsim does not provide this part of the vendor's toolkit, if the name "
            "is right"},
           {"void f() { aclrtNewerCall(); }",
            "aclrtNewerCall: aicsim does not provide this part of the vendor's toolkit, if the name is "
            "right"},
           {"__global__ __vector__ void k() {} void f(aclmdlRI model);",
            "aclmdlRI: aicsim does not provide this part of the vendor's toolkit, if the name is right"},
           {"using namespace AscendC; void f(Tensor t) { NewerCall(t); }",
            "NewerCall: aicsim does not provide this part of the vendor's toolkit, if the name is right"},
           {"void f() { ENABLE_DETERMINISTIC(); }",
            "ENABLE_DETERMINISTIC: aicsim does not provide this part of the vendor's toolkit"},
           {"void f(int n) { int sizes[rank] = {}; }", nullptr},
           {"struct S { int x = 1; }; void f(int n) { S all[n] = {}; }", nullptr},
           {"void f() { NewerCall(); }", nullptr},
           {"using namespace AscendC; void f() { Later(); } void Later() {}", nullptr},
           {"using namespace AscendC; void f(Tensor t) { DataCpoy(t, t, 8); }", nullptr},
           {"using namespace AscendC; void f() { MyKernel op; }", nullptr},
           {"#include \"lib/mine.h\"", nullptr},
           {"#include \"lib/math/sinn.h\"", nullptr},
           {"void f() { aclrtMaloc(); }", nullptr},
           {"void f() { AscendC::DataCpoy(); }", nullptr},
           {"void f(Tensor t) { t.EnQue(); }", nullptr},
           {"void f(Tensor* t) { t->MadeUpMember(); }", nullptr},
           {"using namespace AscendC; void f() { my_helper(); }", nullptr},
           {"namespace AscendC { struct Op {}; } void f(AscendC::Op* op) { op->Forgotten(); }", nullptr},
           {"void f(Tensor t) { AscendC::Abss(t, t, 8); }", nullptr},
           {"void f(Tensor t) { t.GetValu(0); }", nullptr},
           {"void f() { TPipe pipe; }", nullptr},
           {"int f() { return srcAddrLow; }", nullptr},  // documented, but only as a member
           {"namespace AscendC { struct Op {}; } void f(AscendC::Op op) { op.Init(); }", nullptr},
           {"struct Mine {}; void f(Mine m) { m.SetGradOutput(); }", nullptr},
           {"void MakeTensor(); int f() { return MakeTensor(); }", nullptr},
           {"static_assert(false, \"use of undeclared identifier 'Hccl'\");", nullptr},
           {"#error 'simt_api/asc_simt.h' file not found", nullptr},
           {"int x = mine;\nAscendC::Hccl<> h;", nullptr},
           {"int x = mine;\n#if __NPU_ARCH__ == 3510\nAscendC::Hccl<> h;\n#endif", nullptr},
       }) {
    CAPTURE(c.third_line);
    here.write("k.asc",
               fmt::format("#include \"kernel_operator.h\"\nusing Tensor = AscendC::LocalTensor<half>;\n{}\n",
                           c.third_line));
    const Finding finding = fault_of([&] { build_plugin(request_for({"k.asc"})); });
    CAPTURE(finding.message);
    CHECK(finding.kind == (c.message != nullptr ? FindingKind::Unsupported : FindingKind::BadInput));
    if (c.message != nullptr) CHECK(finding.message == c.message);
    CHECK(to_string(finding.sites.at(0).where) == "k.asc:3");
  }
}

TEST_CASE("a name of the host API that aicsim lacks is unsupported") {
  Workplace here;
  const auto kind_of = [&](std::string_view code) {
    here.write("host.cpp", fmt::format("#include \"register/op_def_registry.h\"\n{}\n", code));
    return fault_of([&] { build_plugin(request_for({"host.cpp"})); }).kind;
  };
  CHECK(kind_of("void f(gert::TilingContext* c) { c->GetNewerThing(); }") == FindingKind::Unsupported);
  CHECK(kind_of("void f(gert::TilingContext* c) { c->GetDimNum(); }") == FindingKind::Unsupported);
  CHECK(kind_of("using namespace ge; int x = GetNewerThing(1);") == FindingKind::Unsupported);
  CHECK(kind_of("ge::NewerClass x;") == FindingKind::Unsupported);
  CHECK(kind_of("extern \"C\" int rtGetNewerThing(); int x = rtGetNewerThing();") ==
        FindingKind::Unsupported);
  CHECK(kind_of("void f(gert::TilingContext* c) { c->GetInputShap(0); }") == FindingKind::BadInput);
  CHECK(kind_of("namespace optiling { void f() { optiling::Forgotten(); } }") == FindingKind::BadInput);
}

}  // namespace
}  // namespace aicsim::test
