// Which declarations put a variable in on-chip memory.
#include "support/catch.h"
#include "support/faults.h"
#include "toolchain/source/source_model.h"

namespace aicsim::test {
namespace {

std::string arrays_in(const std::string& source) {
  const SourceModel model = read_model("# 1 \"k.asc\"\n" + source, "/aicsim/");
  std::string names;
  for (const StaticArrays& arrays : model.static_arrays) {
    for (const size_t name : arrays.names)
      names.append(model.tokens.at(name)) += arrays.is_in_function ? " " : "! ";
  }
  return names;
}

TEST_CASE("a qualifier declares a static array only on a variable that is no pointer") {
  CHECK(arrays_in("void f() { __ubuf__ unsigned int a[N < 2 ? 1 : 2][4], b[2]; }") == "a b ");
  CHECK(arrays_in("void f() { if (x) {} ns::T<int, 2> __cbuf__ a[2]; __ca__ typename T::U b[3]; }") ==
        "a b ");
  CHECK(arrays_in("void f() { __ubuf__ S a{}; static __ubuf__ int __attribute__((aligned(64))) b; }") ==
        "a b ");
  CHECK(arrays_in("namespace n { extern __ubuf__ char a[]; } __cc__ float b[2];") == "a! b! ");
  for (const char* source :
       {"void f(__ubuf__ float a[8]);", "__ubuf__ float* f();", "struct S { __ubuf__ float *a, *b[2]; };",
        "void f() { __ubuf__ float(*a)[8] = g(); __ubuf__ float& b = **a; __ubuf__ auto c = a; }",
        "using A = __ubuf__ float[8]; typedef __ubuf__ float B[8];",
        "void f() { T<__ubuf__ float, int> a[2]; }",
        "void f() { for (__ubuf__ P p = a; p != b; ++p) g((__ubuf__ char*)p); }",
        "template <> struct S<__ubuf__ float> { int a; };", "auto f() -> __ubuf__ float;"}) {
    INFO(source);
    CHECK(arrays_in(source).empty());
  }
}

TEST_CASE("a form of static array that aicsim cannot place is refused by name") {
  const auto refusal = [](const std::string& source) {
    const Finding finding = fault_of([&] { arrays_in(source); });
    CHECK(finding.kind == FindingKind::Unsupported);
    return finding.message;
  };
  CHECK_THAT(refusal("struct S { __ubuf__ float a[8]; };"), contains("a member of a class"));
  CHECK_THAT(refusal("void f() { __ubuf__ float a[2] = {1, 2}; }"), contains("initial values"));
  CHECK_THAT(refusal("void f() { __ubuf__ float a[2], *b; }"), contains("together with a pointer"));
  CHECK_THAT(refusal("extern __cbuf__ float a[];"), contains("an extern variable"));
}

}  // namespace
}  // namespace aicsim::test
