// The cache, plugins and compile errors.

#include "io/process.h"
#include "program_rig.h"
#include "support/faults.h"

#include "toolchain/compiler.h"
#include "toolchain/manifest.h"

namespace aicsim::test {
namespace {

namespace fs = std::filesystem;

std::string default_clang() { return Compiler::find("")->installation().back_end + " --driver-mode=g++"; }

int result_of(const BuildRequest& request) { return ProgramRig(request).run(); }

Finding refusal_of(const BuildRequest& request) {
  return fault_of([&] { build_plugin(request); });
}

TEST_CASE("the cache notices every change, and a hit starts no compiler") {
  Workplace here;
  fs::permissions(here.write("cxx", "#!/bin/sh\necho \"$@\" >> calls\nexec " + default_clang() + " \"$@\"\n"),
                  fs::perms::owner_all);
  here.write("main.cpp", "#include \"a.h\"\n#define B <b.h>\n#include B\nint main() { return a + b + C; }");
  here.write("far/a.h", "int a = 1;");
  here.write("far/b.h", "int b = 10;");
  BuildRequest request = request_for({"main.cpp"}, "./cxx");
  request.include_folders = {"near", "far"};
  request.defines = {"C=5", "C=100"};
  CHECK(result_of(request) == 111);
  fs::remove("calls");
  CHECK(result_of(request) == 111);
  CHECK_FALSE(fs::exists("calls"));

  here.write("far/a.h", "int a = 2;");
  CHECK(result_of(request) == 112);
  here.write("near/a.h", "int a = 3;");
  CHECK(result_of(request) == 113);
  here.write("far/b.h", "int b = 20;");
  CHECK(result_of(request) == 123);
  request.defines = {"C"};
  CHECK(result_of(request) == 24);
  CHECK_THAT(read_file("calls"), !contains("c++-header"));
}

TEST_CASE("a plugin is rebuilt from what it carries, under the same names") {
  Workplace here;
  const std::string header = here.write("源 码/inc/free.h",
                                        "\xEF\xBB\xBF// \xD6\xD0\xCE\xC4\r\n"
                                        "inline void bad() { aclrtFree(&errno); }\r\n");
  here.write("源 码/other.h", "int value() { return 2; }");
  here.write("源 码/job/value.cpp",
             "#if __NPU_ARCH__ == 2201 && __CCE_AICORE__ == 220 && defined(__DAV_C220__)\n"
             "int value() { return 1; }\n#else\n#include \"../other.h\"\n#endif");
  here.write("源 码/job/主 程序.asc",
             "#include \"acl/acl.h\"\n#include <free.h>\nint value();\n"
             "int main(int argc, char**) { if (argc > 1) bad(); return value() + X + Y; }");
  fs::current_path("源 码/job");
  BuildRequest request = request_for({"主 程序.asc", "./value.cpp"});
  request.include_folders = {fs::path(header).parent_path()};
  request.defines = {"X=10", "Y=100"};
  request.product = "a3";
  request.auto_sync = false;
  fs::copy_file(build_plugin(request).file, here / "kept.so");
  fs::current_path(here.path());
  fs::remove_all("源 码");

  CHECK(is_plugin("kept.so"));
  CHECK(plugin_product("kept.so") == "a3");
  BuildRequest again{.inputs = {"kept.so"}, .architecture = request.architecture};
  CHECK(fs::equivalent(build_plugin(again).file, "kept.so"));
  CHECK(result_of(again) == 111);
  again.defines = {"X=20"};
  again.architecture.npu_arch = 2002;
  CHECK(result_of(again) == 122);
  CHECK_FALSE(build_plugin(again).auto_sync);
  CHECK(to_string(fault_of([&] { ProgramRig(again).run({"bad"}); }).sites.at(0).where) == header + ":2");
  again.defines = {"Y=nothing"};
  CHECK(to_string(refusal_of(again).sites.at(0).where) == "主 程序.asc:4");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("a plugin of another release is rebuilt, and any other binary is refused by name") {
  Workplace here;
  here.write("main.cpp", "int main() { return 5; }");
  const fs::path built = build_plugin(request_for({"main.cpp"})).file;
  const std::string plugin = read_file(built);
  const std::string abi = read_manifest(built).abi;
  here.write("older.so", replaced(plugin, abi, std::string(abi.size(), '0')));
  CHECK_FALSE(fs::equivalent(build_plugin(request_for({"older.so"})).file, "older.so"));
  CHECK(result_of(request_for({"older.so"})) == 5);

  struct Case {
    std::string contents;
    const char* says;
    FindingKind kind = FindingKind::BadInput;
  };
  for (const Case& c : std::vector<Case>{
           {plugin.substr(0, 10), "truncated"},
           {plugin.substr(0, plugin.size() / 2), "truncated"},
           {plugin.substr(0, plugin.size() - 1), "truncated"},
           {replaced(plugin, kManifestSection, ".aicsim.whatever"), "not a plugin"},
           {replaced(plugin, "fformat\x01", "fformat\x02"), "format 2 needs a newer aicsim"},
           {replaced(plugin, "gsources", "gsourcez"), "damaged"},
           {replaced(plugin, kManifestSection, ".aicore_binary.0"), "device code", FindingKind::Unsupported},
           {std::string("\xFF\xFEi\0n\0t\0", 8), "UTF-16"},
       }) {
    CAPTURE(c.says);
    here.write("odd.so", c.contents);
    const Finding finding = refusal_of(request_for({"odd.so"}));
    CHECK(finding.kind == c.kind);
    CHECK_THAT(finding.message, contains("odd.so: ") && contains(c.says));
  }
  CHECK_THAT(refusal_of(request_for({"missing.asc"})).message, contains("missing.asc: cannot read"));
  CHECK_THAT(refusal_of(request_for({"."})).message, contains("Is a directory"));
  CHECK_THAT(refusal_of(request_for({"main.cpp", "older.so"})).message,
             contains("older.so: a plugin cannot"));
  CHECK(refusal_of(request_for({"main.cpp"}, "./no-such-compiler")).kind == FindingKind::Incomplete);
  // A clang of another LLVM, which cannot load the pass.
  fs::permissions(here.write("old-clang", "#!/bin/sh\necho '#define __clang_major__ 14'\n"),
                  fs::perms::owner_all);
  const Finding refused = refusal_of(request_for({"main.cpp"}, "./old-clang"));
  CHECK(refused.kind == FindingKind::Incomplete);
  CHECK_THAT(refused.fix, contains("--cxx"));
}

TEST_CASE("the first stored format stays readable") {
  Workplace here;
  // CBOR, written out from docs/internals/formats.md.
  using namespace std::string_literals;
  const std::string manifest =
      "\xB0"
      "fformat\x01"
      "gversione0.0.1"
      "cabicold"
      "dhostfx86_64"
      "hnpu_arch\x19\x08\x99"
      "jcce_aicore\x18\xDC"
      "cdavdC220"
      "hcompiler\x44true"  // which is there, and is no clang
      "gdefines\x81\x82\x41N\x41"
      "9"
      "oinclude_folders\x80"
      "gsources\x81\x45m.asc"
      "efiles\x81\x82\x45m.asc\x55int main(){return N;}"
      "lentry_kernel\xF6"
      "iauto_sync\xF5"
      "kkernel_kinddcube"
      "gproduct\x42"
      "a2"s;
  here.write("manifest", manifest);
  here.write("old.s", ".section .aicsim.manifest\n.incbin \"manifest\"\n");
  REQUIRE(run_command({{"c++", "-shared", "old.s", "-o", "old.so"}}).status == 0);
  BuildRequest request = request_for({"old.so"});
  request.compiler.reset();
  CHECK(result_of(request) == 9);
  CHECK(build_plugin(request).kernel_kind == KernelKind::Cube);
}

TEST_CASE("a compile error has the user's line and its cause") {
  struct Case {
    const char* second_line;
    const char* says;
    FindingKind kind = FindingKind::BadInput;
  };
  Workplace here;
  for (const Case& c : std::vector<Case>{
           {"__global__ __vector__ void k(GM_ADDR x) { k<<<1>>>(y); }", "'y'"},
           {"void f() { aicsim::raw_bits(std::pair<long, long>{}); }", "not the size of an element"},
           {"#include \"absent.h\"", "absent.h"},
           {"#include \"hccl/hccl.h\"", "hccl/hccl.h", FindingKind::Unsupported},
       }) {
    CAPTURE(c.second_line);
    here.write("bad.asc", fmt::format("#include \"kernel_operator.h\"\r\n{}\r\n", c.second_line));
    const Finding finding = refusal_of(request_for({"bad.asc"}));
    CHECK(finding.kind == c.kind);
    CHECK_THAT(finding.message, contains(c.says));
    CHECK(to_string(finding.sites.at(0).where) == "bad.asc:2");
  }
  here.write("main.cpp", "int main() {}");
  here.write("calls.cpp", "int helper(float); int x = helper(1);");
  CHECK(refusal_of(request_for({"main.cpp", "calls.cpp"})).message ==
        "calls.cpp: undefined symbol helper(float)");
}

TEST_CASE("the precompiled headers take neither a source's names nor its defines") {
  Workplace here;
  here.write("names.cpp",
             "int half = 1, y1 = 2, block_idx = 4; int main() { return half + y1 + block_idx; }");
  CHECK(result_of(request_for({"names.cpp"})) == 7);
  // A clash with a macro cites no header. The error reported is the one that the source really has.
  here.write("macro.cpp", "int EOF = 1;\nint main() { return EOF + missing; }");
  CHECK(to_string(refusal_of(request_for({"macro.cpp"})).sites.at(0).where) == "macro.cpp:2");

  here.write(
      "quiet.asc",
      "#define NDEBUG\n#include \"kernel_operator.h\"\nint main() { int n = 0; assert(++n); return n; }");
  CHECK(result_of(request_for({"quiet.asc"})) == 0);
  here.write("loud.asc",
             "#include <cassert>\n#include \"kernel_operator.h\"\n"
             "__global__ __vector__ void k() { assert(false); }\nint main() { k<<<1>>>(); }");
  CHECK(fault_of([] { result_of(request_for({"loud.asc"})); }).kind == FindingKind::Assertion);
}

}  // namespace
}  // namespace aicsim::test
