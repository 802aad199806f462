// What a launch file yields before anything is compiled.
#include "launch/launch_file.h"

#include "support/faults.h"
#include "support/npy_bytes.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

using Paths = std::vector<std::filesystem::path>;
using Refusals = std::vector<std::pair<std::string, std::string>>;

void check_refused(const std::string& text, const std::string& cause) {
  CAPTURE(text);
  Scratch scratch;
  scratch.write("k.asc", "");
  scratch.write("x.npy", npy_bytes("<f4", "(2,)", raw_bytes<float>({1, 2})));
  const auto file = scratch.write("launch.json", text);
  const Finding fault = fault_of([&] { const LaunchFile refused(file, {}); });
  CHECK(fault.kind == FindingKind::BadInput);
  CHECK_THAT(fault.message, contains(file.string() + ": ") && contains(cause));
}

TEST_CASE("a launch file says what to build, with paths relative to itself") {
  Scratch scratch;
  const Paths sources{scratch.write("op/a.asc", ""), scratch.write("op/src/b.cpp", "")};
  const auto file = scratch.write("op/launch.json", R"({
    "format": 1, "source": ["a.asc", "$SECOND"], "kernel": "ops::scale<T, $N, TN>", "blocks": "$N",
    "defines": {"T": "half", "N": 0, "SECOND": "src/b.cpp"},
    "include": "src", "auto_sync": false, "kind": "mix", "product": "chip.json"})");
  const BuildRequest request = LaunchFile(file, {"N=4"}).build_request();
  CHECK(request.inputs == sources);
  CHECK(request.defines == std::vector<std::string>{"T=half", "N=0", "SECOND=src/b.cpp", "N=4"});
  CHECK(request.include_folders == Paths{scratch / "op/src"});
  CHECK(request.entry_kernel.value() == "ops::scale<half, 4, TN>");
  CHECK_FALSE(request.auto_sync.value());
  CHECK(request.kernel_kind.value() == KernelKind::Mix);
  CHECK(request.product.value() == (scratch / "op/chip.json").string());
}

TEST_CASE("a launch file's bad key is named with the cause") {
  const std::string start = R"({"source": "k.asc", "kernel": "k", )";
  for (const auto& [text, cause] : Refusals{
           {"[]", "expected an object"},
           {R"({"format": 2, "novelty": 1})", "format 2 needs a newer aicsim"},
           {R"({"source": [], "kernel": "k"})", "source: names no file"},
           {R"({"source": "gone.asc"})", "gone.asc: cannot read: No such file"},
           {R"({"source": "."})", "is a folder"},
           {R"({"source": "k.asc", "kernel": "k(x, y) "})", "kernel: expected a function's name"},
           {start + R"("blokcs": 1})", "unknown key 'blokcs'; the nearest valid one is 'blocks'"},
           {start + R"("args": []})", "'blocks' is missing"},
           {start + R"("blocks": 0})", "blocks: expected a whole number from 1 to 65535"},
           {start + R"("blocks": "$COL", "defines": {"COLS": 1}})",
            "blocks: unknown define 'COL'; the nearest"},
           {start + R"("defines": {"A B": 1}})", "must be a C identifier"},
           {start + R"("defines": {"A": [1]}})", "defines.A: a define's value"},
           {start + R"("defines": {"A": "1\u00002"}})", "defines.A: the compiler would cut"},
           {start + R"("defines": {"A": "1\n+ 2"}})", "defines.A: the compiler would cut"},
           {start + R"("kind": "vectro"})", "the nearest valid one is 'vector'"},
           {start + R"("include": ["k.asc"]})", "is not a folder"},
       }) {
    check_refused(text, cause);
  }
}

TEST_CASE("a launch file's bad argument is named with the cause") {
  const std::string pair = R"({"dtype": "int8", "shape": [2], )";
  for (const auto& [arguments, cause] : Refusals{
           {"2.5", R"(args[0]: expected an object, a list or null; a number is written {"value": 2.5})"},
           {R"(null, {"vaule": 1})", "args[1]: unknown key 'vaule'; the nearest valid one is 'value'"},
           {R"({"value": 1, "shape": [1]})", "'shape' does not go with 'value'"},
           {R"({"type": "half"})", "a tensor has a 'dtype'"},
           {R"({"dtype": "half"})", "needs 'dtype' and 'shape'"},
           {R"({"dtype": "flaot16"})",
            "args[0].dtype: unknown dtype 'flaot16'; the nearest valid one is 'float16'"},
           {R"({"shape": [2, -1]})", "args[0].shape[1]: expected a whole number from 0"},
           {R"({"shape": [4294967296, 4294967296]})", "over the limit of 68719476736 elements"},
           {R"({"shape": [0, 4294967296, 4294967296]})", "over the limit"},
           {R"({"workspace": 1e30})", "args[0].workspace: expected a whole number from 0"},
           {R"({"file": "gone.npy"})", "gone.npy: cannot read: No such file"},
           {R"({"file": ""})", "args[0].file: expected a path"},
           {R"({"file": "x.npy", "init": 0})", "'init' does not go with 'file'"},
           {R"({"file": "x.npy", "rtol": 0})", "args[0].rtol: has no effect without 'expect'"},
           {R"({"expect": "x.npy", "atol": -1})", "args[0].atol: must not be negative"},
           {pair + R"("expect": "x.npy"})", "holds float[2] (8 bytes), but the argument is int8_t[2]"},
           {pair + R"("init": "zero"})", "the nearest valid one is 'zeros'"},
           {pair + R"("init": [1, 2, 3]})", "args[0].init: has 3 values, but the shape [2] needs 2"},
           {pair + R"("init": [1, 200]})", "args[0].init[1]: expected a whole number from -128 to 127"},
           {pair + R"("init": {"random": [2, 1]}})", "LOW is above HIGH"},
           {pair + R"("save": "gone/y.npy"})", "y.npy: cannot write: No such file"},
           {pair + R"("save": "./x.npy"}, {"expect": "x.npy"})", "args[0].save: would overwrite ./x.npy"},
           {pair + R"("save": "k.asc"})", "would overwrite k.asc"},
           {pair + R"("save": "y.bin"}, )" + pair + R"("save": "y.bin"})", "args[1].save: would overwrite"},
           {pair + R"("name": "x"}, {"name": "x", "value": 1})", "two arguments are named 'x'"},
           {pair + R"("name": "in"}, {"alias": "inn"})",
            "unknown tensor 'inn'; the nearest valid one is 'in'"},
           {R"([{"value": 1}])", "args[0][0]: a tensor list holds only tensors"},
       }) {
    check_refused(R"({"source": "k.asc", "kernel": "k", "blocks": 1, "args": [)" + arguments + "]}", cause);
  }
}

}  // namespace
}  // namespace aicsim::test
