// The compiler is the reference: what we pack must equal the bytes of the same value written in C++.
#include <dlfcn.h>

#include <algorithm>

#include "io/process.h"
#include "launch/packing.h"
#include "support/faults.h"
#include "support/repository.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kSource = R"(
#include <array>
#include <cstdint>
#include "numeric/numbers.h"

namespace ops {
enum class Mode : int16_t { Back = -2 };
struct Base { uint8_t tag; };
struct Tile { int32_t rows; bool last; };
typedef struct { uint16_t bits : 3; uint8_t* next; } Odd;
struct Tiling : Base {
  static constexpr int kIgnored = 1;
  double scale;
  Tile tiles[2];
  int8_t grid[2][3];
  std::array<uint64_t, 2> offsets;
  aicsim::Half factor;
  Mode mode;
  union { float real; uint32_t whole; };
};
template <class T, class... Rest>
void kernel(const T* __restrict x, uint8_t*, const Tiling tiling, Odd odd, Rest... rest) {}
}
namespace other { struct Tile { char c; } tile; }

extern "C" {
auto* entry = &ops::kernel<aicsim::BFloat16, float, int64_t>;
ops::Tiling expected = {{7}, 0.1, {{1, false}, {-2, true}}, {{1, 2, 3}, {4}}, {5, ~0ULL}, 1.5, ops::Mode::Back, {2.5f}};
}
)";

TEST_CASE("a kernel's signature and its structs' layouts come from its debug information") {
  Scratch scratch;
  const std::string library = scratch / "kernel.so";
  const CommandResult built =
      run_command({{AICSIM_CLANG, "-std=c++17", "-g", "-O1", "-shared", "-fPIC", "-I",
                    test::repository_file("src"), "-o", library, scratch.write("kernel.cpp", kSource)}});
  INFO(built.errors);
  REQUIRE(built.status == 0);
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  REQUIRE(handle != nullptr);
  const char* kernel = *static_cast<const char**>(dlsym(handle, "entry"));
  Dl_info loaded{};
  REQUIRE(dladdr(kernel, &loaded) != 0);

  DebugInfo debug_info(library);
  const std::vector<Parameter> parameters =
      debug_info.parameters_of(kernel - static_cast<const char*>(loaded.dli_fbase));
  std::string signature;
  for (const Parameter& parameter : parameters) signature += parameter.type->name + ", ";
  REQUIRE(signature == "bfloat16_t*, uint8_t*, Tiling, Odd, float, int64_t, ");
  CHECK(parameters[0].name == "x");
  CHECK(parameters[1].name == "args[1]");

  const auto packed = [&](size_t index, std::string_view fields) {
    return pack(JsonNode::parse(fields, "test.json"), *parameters[index].type, parameters[index].name);
  };
  const Packed tiling =
      packed(2, R"({"tag": 7, "scale": 0.1, "tiles": [{"rows": 1}, {"rows": -2, "last": true}],
    "grid": [[1, 2, 3], [4]], "offsets": [5, 18446744073709551615], "factor": 1.5, "mode": -2, "real": 2.5})");
  const auto* expected = static_cast<const std::byte*>(dlsym(handle, "expected"));
  CHECK(tiling.bytes.size() == 64);
  CHECK(std::equal(tiling.bytes.begin(), tiling.bytes.end(), expected));
  CHECK(tiling.omitted == std::vector<std::string>{"tiling.tiles[0].last"});

  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {R"({"tiles": [{"row": 1}]})",
            "tiles[0]: unknown Tile field 'row'; the nearest valid one is 'rows'"},
           {R"({"tag": 256})", "from 0 to 255, found 256 ('tiling.tag' is uint8_t)"},
           {R"({"grid": [[1, 2, 3, 4]]})", "has 4 values, but 'tiling.grid[0]' holds 3"},
           {R"({"tiles": 1})", "tiles: expected a list"}}) {
    CHECK_THAT(fault_of([&] { packed(2, row.first); }).message, contains(row.second));
  }
  CHECK(fault_of([&] { packed(3, R"({"bits": 1})"); }).kind == FindingKind::Unsupported);

  CHECK(debug_info.find_structs("Tiling") == std::vector{parameters[2].type});
  CHECK(debug_info.find_structs("ops::Odd") == std::vector{parameters[3].type});
  CHECK(debug_info.find_structs("Tile").size() == 2);
  CHECK(debug_info.find_structs("iling").empty());
}

}  // namespace
}  // namespace aicsim::test
