#include "toolchain/rewriter.h"

#include <algorithm>

#include "support/faults.h"

namespace aicsim::test {
namespace {

RewrittenSource rewritten(std::string_view text) {
  return rewrite("# 1 \"k.asc\"\n" + std::string(text), "/own/");
}

TEST_CASE("text that only looks like the dialect is left alone") {
  for (const std::string text : {
           R"x(auto s = "k<<<1>>>(\" __global__ ) [aicore] x";)x",
           "auto s = R\"x(\n# 5 \"other\" )\" k<<<1>>>() __vector__)x\";",
           "char c = '\"'; int n = 1'000; auto s = \"' __cube__\";",
           "friend S& operator<<<T>(S&, const A<B<C<T>>>&);",
           "int x = table[aicore] + table[host]; auto f = [aicore](int) {}; bool b = t[host] and x;",
           "int my__global__ = a << b >> c;",
           "#pragma message \"k<<<1>>>()\"",
       }) {
    CHECK(rewritten(text).text == "# 1 \"k.asc\"\n" + text);
  }
}

TEST_CASE("rewriting moves no line") {
  const std::string text =
      "__mix__(1,\n2)\n__global__ void\nk(int)\n{ A\nKERNEL_TASK_TYPE_DEFAULT(\nKERNEL_TYPE_AIV_ONLY);\nB }\n"
      "[host,\naicore] void f() { k<\nint>\n<<<C,\n0>>>(\nD\n); E }\n";
  const std::string result = rewritten(text).text;
  for (const char* marker : {" A\n", "\nB ", "C,", "D\n", " E "}) {
    const auto line_in = [&](const std::string& all) {
      return std::ranges::count(all.substr(0, all.find(marker)), '\n');
    };
    CHECK(line_in(result) == line_in(text) + 1);
  }
}

TEST_CASE("a string that spans lines is neither dropped with them nor taken for a name") {
  for (const std::string text : {
           "__simd_vf__ void f() { g(R\"(\n\n)\"); }",
           "__simd_vf__ void f() { \"unclosed\n }",
           "__global__ void k R\"(\n)\" () { __func__; }",
       }) {
    CAPTURE(text);
    CHECK(std::ranges::count(rewritten(text).text, '\n') == 1 + std::ranges::count(text, '\n'));
  }
}

TEST_CASE("a line marker may hold any number and any escape") {
  const auto place_after = [](const std::string& marker) {
    return to_string(fault_of([&] { rewritten(marker + "\n\n\n__simt_vf__"); }).sites.at(0).where);
  };
  CHECK(place_after("# 2147483647 \"a\"") == "a:2147483647");
  CHECK(place_after(R"(# 1 "\101\835\9")") == "A8359:3");
}

TEST_CASE("what is launched may be a chain of any length") {
  std::string chain;
  for (int link = 0; link < 200'000; ++link) chain += "a.";
  CHECK(rewritten(chain + "k<<<1>>>();").text.ends_with("a . k  ());"));
}

TEST_CASE("a kernel's kind is what it states, or else a guess") {
  struct Case {
    const char* text;
    KernelKind kind;
    bool guessed = false;
  };
  for (const Case& c : std::vector<Case>{
           {"__global__ __cube__ void k() {}", KernelKind::Cube},
           {"__mix__(1, 2) __attribute__((used)) __global__ void k(int a = (1), S s = {}) {}",
            KernelKind::Mix},
           {"__global__ __mix__(1,1) __attribute__((used)) void k() {}", KernelKind::MixOneVector},
           {"__global__ __mix__(0, 1) void k() { Mmad(); }", KernelKind::Vector},
           {"template <> __global__ __mix__(1, 0) void ns::k<A<int>>() {}", KernelKind::Cube},
           {"__global__ __cube__ void k(); __global__ void k() {}", KernelKind::Cube},
           {"__global__ void k() { if (x) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); } }",
            KernelKind::Cube},
           {"void f() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); } __global__ void k() {}",
            KernelKind::Mix},
           {"__global__ __cube__ void first() {} __global__ void k() {}", KernelKind::Vector, true},
           {"void f() { Mmad(); } __global__ void k() {}", KernelKind::Mix, true},
           {"# 1 \"/own/mmad.h\"\nvoid Mmad();\n# 2 \"k.asc\"\n__global__ void k() {}", KernelKind::Vector,
            true},
       }) {
    CAPTURE(c.text);
    const KernelDefinition kernel = rewritten(c.text).kernels.back();
    CHECK(std::tuple(kernel.name, kernel.kind, kernel.kind_is_guessed) == std::tuple("k", c.kind, c.guessed));
  }
}

TEST_CASE("what cannot be rewritten is refused at its line") {
  struct Case {
    const char* text;
    FindingKind kind;
    const char* says;
  };
  for (const Case& c : std::vector<Case>{
           {"\nk<<<1>>(x);", FindingKind::BadInput, "expected >>>"},
           {"\n<<<1>>>(x);", FindingKind::BadInput, "kernel's name"},
           {"table[R\"(\n)\"]<<<1>>>();", FindingKind::BadInput, "must end on the line"},
           {"\n__global__ void k() { {\n}", FindingKind::BadInput, "no matching '}'"},
           {"\n__global__", FindingKind::BadInput, "expected a function"},
           {"\n__global__ __mix__(2, 2) void k();", FindingKind::BadInput, "'2,2'"},
           {"\nKERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLI);", FindingKind::BadInput,
            "KERNEL_TYPE_AIV_ONLY"},
           {"\n__simt_vf__ void f();", FindingKind::Unsupported, "SIMT"},
           {"\nKERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE);", FindingKind::Unsupported,
            "Vector Cores"},
       }) {
    CAPTURE(c.text);
    const Finding finding = fault_of([&] { rewritten(c.text); });
    CHECK(finding.kind == c.kind);
    CHECK_THAT(finding.message, contains(c.says));
    CHECK(to_string(finding.sites.at(0).where) == "k.asc:2");
  }
}

}  // namespace
}  // namespace aicsim::test
