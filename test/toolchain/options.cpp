// Compile options, and what the cache watches beyond a program's own files.
#include "toolchain/compile_options.h"

#include <sys/stat.h>

#include <cstdlib>

#include "program_rig.h"
#include "support/faults.h"
#include "toolchain/compiler.h"
#include "toolchain/source/macro_use.h"
#include "toolchain/source/source_files.h"

namespace aicsim::test {
namespace {

using OptionList = std::vector<std::string>;

// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  ~ScopedVariable() { unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
};

// A plugin that is built again is a new file.
ino_t inode_of(const std::filesystem::path& file) {
  struct stat status {};
  REQUIRE(stat(file.c_str(), &status) == 0);
  return status.st_ino;
}

TEST_CASE("each compile option is followed, or changes no meaning, or is named") {
  Workplace here;
  here.write("more", "'-DTEXT=a b' -fwrapv @last");
  here.write("last", "-std=c++20");
  const CompileFlags flags = read_flags(OptionList{"-Wp,-DA=2,-UB",
                                                   "-DA=1",
                                                   "-DB",
                                                   "-Xpreprocessor",
                                                   "-DC",
                                                   "-std=c++11",
                                                   "@more",
                                                   "-Wall",
                                                   "-O3",
                                                   "-g",
                                                   "-fPIC",
                                                   "-fno-signed-char",
                                                   "-MT",
                                                   "a.o",
                                                   "-ffast-math",
                                                   "-mllvm",
                                                   "-odd",
                                                   "-mllvm",
                                                   "-cce-aicore-hoist-movemask=false",
                                                   "-fpack-struct",
                                                   "-include",
                                                   "x.h",
                                                   "--cce-auto-sync=False"},
                                        here.path());
  CHECK(flags.options.defines == DefineMap{{"A", "2"}, {"C", "1"}, {"TEXT", "a b"}});
  CHECK(flags.auto_sync == false);
  const SortedSwitches sorted = sort_switches(flags.options.switches);
  CHECK(sorted.language == OptionList{"-fwrapv", "-std=gnu++20", "-fno-signed-char"});
  CHECK(sorted.forced_headers == OptionList{"x.h"});
  CHECK(sorted.dropped == OptionList{"-ffast-math", "-mllvm -odd", "-fpack-struct"});

  here.write("last", "@more");
  CHECK_THAT(fault_of([&] { read_flags(OptionList{"@more"}, here.path()); }).message,
             contains("without end"));
}

TEST_CASE("an option that only GCC has is given clang's spelling, or is named") {
  const SortedSwitches sorted =
      sort_switches(read_flags(OptionList{"--cxx=/usr/bin/c++", "-fconstexpr-ops-limit=9000000000",
                                          "-fsigned-bitfields", "-fpermissive", "-funsigned-bitfields",
                                          "-fexec-charset=GBK", "-fconstexpr-fp-except", "-std=c++23",
                                          "-fsingle-precision-constant", "-fno-single-precision-constant"},
                               {})
                        .options.switches);
  CHECK(sorted.language == OptionList{"-fconstexpr-steps=2147483647", "-std=gnu++2b"});
  CHECK(sorted.dropped ==
        OptionList{"-fpermissive", "-funsigned-bitfields", "-fexec-charset=GBK", "-fconstexpr-fp-except"});
}

TEST_CASE("the last word on fusing vector calls is followed, and stays with the plugin") {
  const std::string off = "--cce-simd-vf-fusion=false";
  const SortedSwitches sorted = sort_switches(OptionList{off, "--cce-simd-vf-fusion=true"});
  CHECK(sorted.vf_fusion);
  CHECK(sorted.dropped.empty());

  Workplace here;
  here.write("main.cpp", "int main() {}");
  BuildRequest request = request_for({"main.cpp"});
  request.source_options = {read_flags(OptionList{off}, here.path()).options};
  CHECK_FALSE(build_plugin(request).vf_fusion);
}

TEST_CASE("options that change meaning reach the compiler, and stay with the plugin") {
  Workplace here;
  here.write("inc/first.h", "#define FIRST 1000");
  here.write("main.cpp", R"(#include "acl/acl.h"
      enum Own { kOnly };
      static_assert(sizeof(0.5) == sizeof(float));
      static_assert(sizeof(aclrtRunMode) == 4 && sizeof(aclrtEventRecordedStatus) == 4 && sizeof(aclDataType) == 4);
      int main() { return FIRST + (char)200 + sizeof(Own) + MORE; })");
  BuildRequest request = request_for({"main.cpp"});
  request.defines = {"MORE=0"};
  request.include_folders = {"inc"};
  request.switches = {"-fsigned-char",    "-funsigned-char", "-fshort-enums",
                      "-include first.h", "-ffast-math",     "-fsingle-precision-constant"};
  CHECK(ProgramRig(request).run() == 1201);
  here.write("inc/first.h", "#define FIRST 2000");
  CHECK(ProgramRig(request).run() == 2201);

  std::filesystem::copy_file(build_plugin(request).file, "kept.so");
  std::filesystem::remove_all("inc");
  BuildRequest again = request_for({"kept.so"});
  again.defines = {"MORE=10"};
  CHECK(ProgramRig(again).run() == 2211);
  CHECK(build_plugin(again).dropped_options == OptionList{"-ffast-math"});
}

TEST_CASE("a folder of -iquote comes first, and serves only names in quotes") {
  Workplace here;
  here.write("i/h.h", "+ 1");
  here.write("q/h.h", "+ 20");
  here.write("main.cpp", "int main() { return MORE\n#include \"h.h\"\n#include <h.h>\n; }");
  BuildRequest request = request_for({"main.cpp"});
  request.defines = {"MORE=0"};
  request.source_options = {read_flags(OptionList{"-Ii", "-iquote", "q"}, here.path()).options};
  CHECK(ProgramRig(request).run() == 21);

  std::filesystem::copy_file(build_plugin(request).file, "kept.so");
  std::filesystem::remove_all("q");
  BuildRequest again = request_for({"kept.so"});
  again.defines = {"MORE=100"};
  CHECK(ProgramRig(again).run() == 121);
}

TEST_CASE("a macro's value reaches code unless only dead text names it") {
  const auto reaches = [](const std::string& text, bool is_always_defined = true) {
    return may_reach_code("MY_N", {{"k.cpp", text}}, is_always_defined);
  };
  CHECK_FALSE(reaches("#if 0\n#if A\n#else\n#endif\nint n = MY_N;\n#endif"));
  CHECK(reaches("#if 0\n#else\nint n = MY_N;\n#endif"));
  CHECK(reaches("#if 0 || A\nint n = MY_N;\n#endif"));
  CHECK(reaches("#if 0\n#elif MY_N > 1\n#endif"));
  CHECK_FALSE(reaches("#if !defined(MY_N)\n#define MY_N 1\n#endif"));
  CHECK(reaches("#ifdef MY_N\nint n;\n#endif", /*is_always_defined=*/false));
  CHECK_FALSE(reaches("#define MY_TWICE \\\n(MY_N * 2)"));
  CHECK(reaches("#define MY_TWICE \\\n(MY_N * 2) \\\n\nint n = MY_TWICE;"));
  CHECK(reaches("#define PICK(x) MY_##x\nint n = PICK(N);"));
}

TEST_CASE("a GBK comment that hides the next line gets a warning") {
  const auto findings = [](const std::string& text) { return lines_lost_to_comments({{"k.asc", text}}); };
  const std::vector<Finding> hidden = findings("\r\nint v = 1; // \xD5\\\r\nv = 2;\r\n");
  REQUIRE(hidden.size() == 1);
  CHECK(hidden[0].sites.at(0).where.line == 2);
  CHECK(findings("int v = 1; // \xD5\\.\nv = 2;").empty());
  CHECK(findings("// \xD5\\\n  // more\nint v;").empty());
  CHECK(findings("auto text = \"http://\xD5\xD5\\\nmore\";").empty());
}

TEST_CASE("the cache notices system headers, and new headers that hide others") {
  Workplace here;
  const ScopedVariable path("CPLUS_INCLUDE_PATH", fmt::format("{0}/early:{0}/late", here.path().string()));
  here.write("late/config.h", "#define V 1\n#if __has_include(<extra.h>)\n#include <extra.h>\n#endif");
  here.write("late/named.h", "#define N 100");
  here.write("main.cpp", R"(#include <config.h>
      #include NAMED
      #if __has_include(MAYBE)
      #define M 1000
      #else
      #define M 0
      #endif
      int main() { return V + N + M; })");
  BuildRequest request = request_for({"main.cpp"});
  request.defines = {"NAMED=\"named.h\"", "MAYBE=\"maybe.h\""};
  const auto result = [&] { return ProgramRig(request).run(); };
  CHECK(result() == 101);
  const ino_t built = inode_of(build_plugin(request).file);
  here.write("late/unread.h", "");
  CHECK(inode_of(build_plugin(request).file) == built);

  const auto date = std::filesystem::last_write_time("late/named.h");
  std::filesystem::last_write_time(here.write("late/named.h", "#define N 200"), date);
  CHECK(result() == 201);
  here.write("late/extra.h", "#undef V\n#define V 2");
  CHECK(result() == 202);
  here.write("early/config.h", "#define V 3");
  CHECK(result() == 203);
  here.write("named.h", "#define N 300");
  CHECK(result() == 303);
  here.write("maybe.h", "");
  CHECK(result() == 1303);
  std::filesystem::remove("early/config.h");
  CHECK(result() == 1302);

  const Compiler::Installation installation = Compiler::find("")->installation();
  CHECK(std::filesystem::is_regular_file(installation.back_end));
}

}  // namespace
}  // namespace aicsim::test
