#include "analysis/names/buffer_names.h"

#include "io/lines.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

// In a case's text, "@0" marks the line that makes the buffer, "@1" its caller, and so on. "@other" marks a
// second call that makes another buffer through the line "@0".
struct NamingCase {
  std::string_view text;
  std::string_view name;
};

void check_naming(bool is_host_code, std::initializer_list<NamingCase> cases) {
  for (const auto& [text, name] : cases) {
    const auto marked = [lines = lines_of(text)](const std::string& marker) {
      const auto found = std::ranges::find_if(lines, [&](auto line) { return line.ends_with(marker); });
      return SourceLine{"k.asc", found == lines.end() ? 0 : static_cast<int>(found - lines.begin()) + 1};
    };
    BufferNames::Origin origin{.is_host_code = is_host_code};
    for (int level = 0; marked(fmt::format("@{}", level)).line > 0; ++level)
      origin.chain.push_back(marked(fmt::format("@{}", level)));
    if (marked("@other").line > 0) origin.others = {{origin.chain.front(), marked("@other")}};
    SourceLines source;
    source.provide("k.asc", text);
    INFO(text);
    CHECK(BufferNames().name_of(origin, source) == name);
  }
}

TEST_CASE("a buffer is named after the object that its line sets up") {
  check_naming(
      false,
      {
          {"void k() { pipe.InitBuffer(inputs, 2, 256); } // @0", "inputs"},
          {"void k() {\n pipe->InitBuffer( // @0\n /* x, */ this->inputs,\n 2, 256);\n}", "inputs"},
          {"void k() { pipe.InitBuffer(stages[1].in, 2, 256); } // @0", "stages[1].in"},
          {"void k() { for (int i = 0; i < 2; ++i) pipe.InitBuffer(queues[i], 2, n); } // @0", "queues"},
          {"void k() { for (auto& each : queues) { pipe.InitBuffer(each, 2, n); } } // @0", "queues"},
          {"void k() { auto& q = this->sums; pipe.InitBuffer(q, n); } // @0", "sums"},
          {"void k() { AscendC::LocalTensor<half> x(position, 0, 8); } // @0", "x"},
          {"void k() { x =\n LocalTensor<half>(position, 0, 8); // @0\n}", "x"},
          {"void k() { auto x = ub.template Alloc<TPosition::VECIN, half>(8); } // @0", "x"},
          {"struct K { K() : x(TPosition::VECIN, 0, 8) {} }; // @0", "x"},
      });
}

TEST_CASE("a buffer that a kernel's helper makes has the name that its owner gives it") {
  check_naming(
      false,
      {
          {"void Init(int n, TBuf<>& b) { if ASCEND_IS_AIV { pipe.InitBuffer(b, n); } } // @0\n"
           "void k() { Init(max<int, int>(1, 2), sums); } // @1",
           "sums"},
          {"template <class Q>\n__aicore__ inline void One(Q* q) { pipe.InitBuffer(q->in, 1, 32); } // @0\n"
           "void Op::Two(S& a, S& b) const {\n One(&a);\n One<S>(&b); // @1\n}\n"
           "void k() { op.Two(left, // @2\n right); }",
           "right.in"},
          {"template <class T> LocalTensor<T> ub(int at, int n) { return LocalTensor<T>(kPos, at, n); } // "
           "@0\n"
           "void k() { LocalTensor<float> x = ub<float>(0, 64); } // @1",
           "x"},
          {"auto make() { TBuf<> b; pipe.InitBuffer(b, 32); auto t = b.Get<half>(); return t; } // @0\n"
           "void k() { auto x = make(); } // @1",
           "x"},
          {"void k() {\n auto init = [&](auto& b) { pipe.InitBuffer(b, 32); }; // @0\n init(sums); // @1\n}",
           "sums"},
          {"void Body() { TBuf<> scratch; pipe.InitBuffer(scratch, 32); } // @0\nvoid k() { Body(); } // @1",
           "scratch"},
          {"void Op::Init() { pipe.InitBuffer(in, 32); } // @0\nvoid k() { op.Init(); } // @1", "in"},
          {"void Op::Init() { pipe.InitBuffer(in, 32); } // @0\n"
           "void k() {\n ping.Init(); // @other\n pong.Init(); // @1\n}",
           "pong.in"},
      });
}

TEST_CASE("device memory has the name that its owner gives it") {
  check_naming(
      true,
      {
          {"int main() { CHECK( // @0\n aclrtMalloc(reinterpret_cast<void**>(&x), n, policy)); }", "x"},
          {"uint8_t* raw(size_t n) {\n void* p = nullptr;\n aclrtMalloc(&p, n, 0); // @0\n "
           "all.push_back(p);\n"
           " return static_cast<uint8_t*>(p);\n}\nint main() { half* y = (half*)raw(64); } // @1",
           "y"},
          {"void* alloc(size_t n) { void* p; aclrtMalloc(&p, n, 0); return p; } // @0\n"
           "int main() { bufs.emplace_back(alloc(n)); } // @1",
           "bufs"},
          {"void up(void** out) { void* p; aclrtMalloc((void**)&p, 8, 0); *out = p; } // @0\n"
           "int main() { up((void**)&weights); } // @1",
           "weights"},
          {"Memory::Memory(size_t n) : size(n) { aclrtMalloc(&data, n, 0); } // @0\n"
           "int main() { Memory<half> x(8); } // @1",
           "x.data"},
          {"void run() { void *a, *b;\n aclrtMalloc(&b, 8, 0); // @0\n}\nint main() { run(); } // @1", "b"},
      });
}

TEST_CASE("a buffer has no name where the text does not settle it") {
  check_naming(false,
               {
                   {"void k() { pipe.InitBuffer(a, 32); pipe.InitBuffer(b, 32); } // @0", ""},
                   {"void k() { LocalTensor<half> a(position, 0, 8), b(position, 32, 8); } // @0", ""},
                   {"void k() { pipe.InitBuffer(queue_of(3), 32); } // @0", ""},
                   {"void k() { bool ok = INIT(a); } // @0", ""},
                   {"void k() { ) } ] pipe.InitBuffer(a // @0", ""},
                   {"template <class... B> void All(B&... b) { (pipe.InitBuffer(b, 32), ...); } // @0\n"
                    "void k() { All(x, y); } // @1",
                    ""},
                   {"auto ub(int at) { return LocalTensor<half>(kPos, at, 8); } // @0\n"
                    "void k() { auto sum = Total(ub(0)); } // @1",
                    ""},
               });
  check_naming(true, {
                         {"Span get(int n) { void* p; aclrtMalloc(&p, n, 0); return {n, p}; } // @0\n"
                          "int main() { use(get(8)); } // @1",
                          ""},
                         {"void add(int key) { void* p; aclrtMalloc(&p, 8, 0); table.put(key, p); } // @0\n"
                          "int main() {\n add(1); // @other\n add(2); // @1\n}",
                          ""},
                     });
}

}  // namespace
}  // namespace aicsim::test
