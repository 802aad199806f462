// Reading, planning and emitting, with no compiler.
#include "toolchain/source/source_model.h"

#include <algorithm>

#include "support/faults.h"
#include "toolchain/source/emitter.h"
#include "toolchain/source/host_guards.h"
#include "toolchain/source/matrix_use.h"

namespace aicsim::test {
namespace {

SourceModel model_of(std::string_view text) {
  return read_model("# 1 \"k.asc\"\n" + std::string(text), "/own/");
}

struct PlannedSource {
  explicit PlannedSource(std::string_view text) {
    models.emplace_back().sources.push_back(model_of(text));
    plan = plan_build({}, models);
  }
  [[nodiscard]] const SourceModel& model() const { return models[0].sources[0]; }

  std::vector<ImageModels> models;
  BuildPlan plan;
};

std::string rewritten(std::string_view text) {
  const PlannedSource source(text);
  return emit(source.model(), source.plan, 0, CoreImage::Any);
}

// The line on which a compiler finds the end of the text, as it follows the markers `# LINE`.
int last_line_of(std::string_view text) {
  const size_t marker = text.rfind("\n# ") == std::string_view::npos ? 0 : text.rfind("\n# ") + 1;
  const std::string rest(text.substr(marker));
  return std::stoi(rest.substr(2)) + static_cast<int>(std::ranges::count(rest, '\n')) - 1;
}

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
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
    CHECK(rewritten(text) == "# 1 \"k.asc\"\n" + text);
  }
}

TEST_CASE("rewriting moves no line") {
  const std::string text =
      "__mix__(1,\n2)\n__global__ void\nk(int)\n{ A\nKERNEL_TASK_TYPE_DEFAULT(\nKERNEL_TYPE_AIV_ONLY);\nB }\n"
      "[host,\naicore] void f() { k<\nint>\n<<<C,\n0>>>(x,\n77\n); E }\n";
  const std::string result = rewritten(text);
  for (const char* marker : {" A\n", "\nB ", "C,", "77\n", " E "}) {
    CHECK(last_line_of(result.substr(0, result.find(marker))) ==
          1 + std::ranges::count(text.substr(0, text.find(marker)), '\n'));
  }
}

TEST_CASE("a string that spans lines is neither dropped with them nor taken for a name") {
  for (const std::string text : {
           "__simd_vf__ void f() { g(R\"(\n\n)\"); }",
           "__simd_vf__ void f() { \"unclosed\n }",
           "__global__ void k R\"(\n)\" () { __func__; }",
       }) {
    CAPTURE(text);
    CHECK(last_line_of(rewritten(text)) == 1 + std::ranges::count(text, '\n'));
  }
}

TEST_CASE("a line marker may hold any number and any escape") {
  const auto place_after = [](const std::string& marker) {
    return to_string(fault_of([&] { rewritten(marker + "\n\n\n__aicpu__"); }).sites.at(0).where);
  };
  CHECK(place_after("# 2147483647 \"a\"") == "a:2147483647");
  CHECK(place_after(R"(# 1 "\101\835\9")") == "A8359:3");
}

TEST_CASE("what is launched may be a chain of any length") {
  std::string chain;
  for (int link = 0; link < 200'000; ++link) chain += "a.";
  CHECK(without_blanks(rewritten(chain + "k<<<1>>>();")).ends_with("a.k());"));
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
           {"__global__ __cube__ void first() {} __global__ void k() { Op first(1); op.first(); }",
            KernelKind::Vector, true},
           {"__global__ __cube__ void first() {} __global__ void k() { first(); }", KernelKind::Cube},
           {"__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); "
            "aicsim_task_type(2UL, 1, KERNEL_TYPE_MIX_VECTOR_CORE); aicsim_task_type(2UL, (2), "
            "KERNEL_TYPE_AIC_ONLY); }",
            KernelKind::Cube},
           {"__global__ __cube__ void first() {} __global__ void k() {}", KernelKind::Vector, true},
           {"namespace x { __global__ __cube__ void k() {} } __global__ void k() {}", KernelKind::Vector,
            true},
           {"void f() { Mmad(); } __global__ void k() {}", KernelKind::Mix, true},
           {"# 1 \"/own/mmad.h\"\nvoid Mmad();\n# 2 \"k.asc\"\n__global__ void k() {}", KernelKind::Vector,
            true},
       }) {
    CAPTURE(c.text);
    const PlannedSource source(c.text);
    const KernelDefinition& kernel = source.model().kernels.back();
    CHECK(kernel.name == "k");
    CHECK(source.plan.sources[0].kind_of(kernel) == c.kind);
    CHECK(!kernel.kind == c.guessed);
  }
}

TEST_CASE("a kernel reaches matrix code through the names that it uses") {
  constexpr std::string_view kHeader = R"(
    namespace ops {
    template <class T = int> class Product final : Base { Product(); void Run(); };
    template <class T> Product<T>::Product() : a{1}, b{2} {}
    template <class T> __attribute__((used)) void Product<T>::Run() { Mmad(); }
    struct Sum { void Run(); };
    void Sum::Run() { Add(); }
    using Alias = Product<float>;
    template <int N> std::pair<int, int> helper(int x = 0) { Alias().Run(); }
    void qualified();
    }
    void ops::qualified() { Fixpipe(); }
    __global__ void other() { Mmad(); }
  )";
  const std::vector<std::pair<std::string, bool>> bodies{{"", false},
                                                         {"Sum sum; sum.Run();", false},
                                                         {"Matmul<A> mm;", true},
                                                         {"Product<> p;", true},
                                                         {"helper<1>();", true},
                                                         {"ops::qualified();", true}};
  for (const auto& [body, reaches] : bodies) {
    CAPTURE(body);
    const SourceModel model = model_of(std::string(kHeader) + "__global__ void k() {" + body + "}");
    CHECK(may_reach_matrix_code(model, model.kernels.back()) == reaches);
  }
}

TEST_CASE("a kernel's parameters are told from their types") {
  const SourceModel model = model_of(R"(template <class T, class... Ts> std::enable_if_t<ok(1)> __global__ k(
      uint8_t* a, const Tiling, unsigned long, const ns::Pair<int, 2>& b, struct S c, typename T::template U<int>,
      int d[3], void (*e)(int x, int y), void (*)(int z), [[maybe_unused]] long long int f = g<1, 2>(3, 4),
      int __attribute__((unused)) g, decltype(a) h = {1, 2}, ::ns::T, int* __restrict i, Ts... j) {})");
  std::string names;
  for (const KernelParameter& parameter : model.kernels.at(0).parameters)
    names += fmt::format("{}{}", parameter.name, parameter.is_pack ? "..." : " ");
  CHECK(names == "a b c d e f g h i j...");
  CHECK(model.kernels[0].name == "k");
  CHECK(model.kernels[0].is_template);
  CHECK_FALSE(model_of("template <class T> void f() {} __global__ void k() {}").kernels.at(0).is_template);
}

TEST_CASE("device functions and lambdas are marked where clang takes it, and a kernel's wrapper is not") {
  const std::string mark(kAicoreAttribute);
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"[aicore] void f();", mark + "void f();"},
           {"inline [host, aicore] int f();", "inline" + mark + "int f();"},
           {"[host] void f();", "void f();"},
           {"g([&] [aicore] (int n) {});", "g([&](int n)" + mark + "{});"},
           {"g([&] " + mark + " {});", "g([&]()" + mark + "{});"},
           {"g([](int n) mutable " + mark + " {});", "g([](int n)" + mark + "mutable {});"},
           {mark + " __global__ [aicore] void k();",
            R"(__attribute__((annotate("aicsim.global"))) void k();)"},
       }) {
    CHECK(without_blanks(rewritten(text)) == without_blanks("# 1 \"k.asc\"\n" + expected));
  }
}

TEST_CASE("two images are planned for every use of the core's type that is not plainly a run-time one") {
  const auto needs_images = [](std::string text) {
    for (size_t at = 0; (at = text.find("CORE")) != std::string::npos;)
      text.replace(at, 4, "(::aicsim::api::core_type())");
    return model_of(text).needs_images;
  };
  for (const char* text : {
           "void f() { if constexpr (CORE == 1) g(); }",
           "void f() { if (a) { Role<int, CORE + 1> r; } }",
           "void f() { Pick<sizeof(T) >= 2 && CORE == 1> p; }",
           "void f() { g<N <= 8 && CORE == 1>(); }",
           "void f() { g<Config{1, CORE}>(); }",
           "void f() { constexpr int a[] = {1, CORE}; }",
           "void f() { static_assert(CORE > 0); }",
           "void f() { int a[2][CORE]; }",
           "void f() { switch (n) { case CORE: break; } }",
           "void f() { static int first = CORE; }",
           "void f() { const int n = CORE; const int m = n + 1; g<m>(); }",
           "void f() { enum { kMine = CORE }; }",
           "void f() { auto kind = [] { return CORE; }; g<kind()>(); }",
           "void f() { constexpr int n = [] { if (CORE == 1) return 1; return 2; }(); }",
           "constexpr bool is_cube() { return CORE == 1; }",
           "auto f() { if (CORE == 1) return 1; else return 2.0; }",
           "namespace n { int mine = CORE; }",
           "struct S { int bits : CORE; };",
           "template <int Core = CORE> void f() {}",
       }) {
    CAPTURE(text);
    CHECK(needs_images(text));
  }
  for (const char* text : {
           "__global__ void k() { if (CORE == 1) {} }",
           "template <class T, const auto& C> struct S { static void f() { if (CORE == 2) { g<T>(); } } };",
           "template <class T> void S<T>::f() const { if constexpr (A) { g(); } else if (CORE == 2) g(); }",
           "void f() { if constexpr (A) if (CORE == 2) g(); constexpr int n = 1; g<n>(CORE); }",
           "void f() { for (int i = 0; i < CORE; ++i) marks[CORE] = static_cast<int>(CORE); }",
           "void f() { if (i < n && CORE == 1) return; }",
           "void f() { switch (CORE) { case 1: n = CORE; } }",
           "void f() { const int n = CORE == 1 ? 2 : 3; g(n); } void h() { constexpr int n = 1; g<n>(); }",
           "void f() { auto step = [&](int i) { if (CORE == 1) g(i); }; step(1); }",
           "struct S { S() : a{1} { b = Pair{CORE, 2}; } };",
       }) {
    CAPTURE(text);
    CHECK_FALSE(needs_images(text));
  }
}

TEST_CASE("a condition needs two images if it needs the value of the core's type") {
  const auto tests_it = [](const std::string& text) {
    return preprocessor_tests_core_type(
        {{"a.h", "#define ON_CUBE ASCEND_IS_AIC"}, {"k.asc", text + "\n#endif"}});
  };
  CHECK(tests_it("#if 0\n#elif g_coreType == 1"));
  CHECK(tests_it("#if defined(ON_CUBE) && ON_CUBE"));
  CHECK_FALSE(tests_it("#ifndef ON_CUBE"));
  CHECK_FALSE(tests_it("#if defined(ASCEND_IS_AIV) && N > 1\nif ASCEND_IS_AIV {}"));
}

TEST_CASE("the vendor's two passes are compared only where a device macro guards host code") {
  const auto is_compared = [](const std::string& before, const std::string& guarded,
                              const std::string& after) {
    const std::string text = before + "\n#if __NPU_ARCH__ == 2201\n" + guarded + "\n#endif\n" + after;
    return may_guard_host_code(device_conditionals({{"k.asc", text}}).at(0), model_of(text));
  };
  CHECK(is_compared("", "void start() { k<<<1>>>(); }", ""));
  CHECK(is_compared("int main() { int n;", "n = 8;", "}"));
  CHECK_FALSE(is_compared("__global__ void k() {", "g();", "} int main() { k<<<1>>>(); }"));
  CHECK_FALSE(is_compared("int main() {", "", "}"));  // as when its text is not compiled
  CHECK_FALSE(is_compared("", "constexpr int kSize = 8;", "int main() { k<<<1>>>(); }"));
}

TEST_CASE("a launch that a macro makes is traced to the condition that defines the macro") {
  const std::vector<HostGuard> guards = host_guards_in(
      device_conditionals({{"k.asc", "\n#ifdef __NPU_ARCH__\n#define START k<<<1>>>()\n#endif"}}),
      model_of("\n\n\n\nint main() { k<<<1>>>(); }"), model_of("\n\n\n\nint main() { ; }"));
  REQUIRE(guards.size() == 1);
  CHECK(guards[0].line.line == 2);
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
           {"\n__sk__ void f();", FindingKind::Unsupported, "super kernels"},
       }) {
    CAPTURE(c.text);
    const Finding finding = fault_of([&] { rewritten(c.text); });
    CHECK(finding.kind == c.kind);
    CHECK_THAT(finding.message, contains(c.says));
    CHECK(to_string(finding.sites.at(0).where) == "k.asc:2");
  }
}

TEST_CASE("asking for the separate Vector Cores gives a vector kernel, unless the cores are coupled") {
  const PlannedSource source(
      "__global__ void k() {\nKERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE); }");
  CHECK(source.model().kernels.at(0).kind == KernelKind::Vector);
  const Finding finding = fault_of([&] { plan_build({.coupled_cores = true}, source.models); });
  CHECK(finding.kind == FindingKind::Unsupported);
  CHECK_THAT(finding.message, contains("Vector Cores"));
  CHECK(to_string(finding.sites.at(0).where) == "k.asc:2");
}

}  // namespace
}  // namespace aicsim::test
