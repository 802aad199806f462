#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

TEST_CASE("runs that start together on an empty cache share one precompiled prelude") {
  Workspace workspace;
  workspace.write("main.cpp", "#include <cstdio>\nint main() { std::printf(\"%d\\n\", N); }");
  const CommandResult result = workspace.shell(R"(
    export AICSIM_CACHE="$PWD/新 cache"
    for n in 1 1 2; do aicsim run main.cpp -DN=$n --log-level info >> printed 2>> log & done
    wait
    sort printed
    grep -c precompiling log)");
  INFO(workspace.read("log"));
  CHECK(result.output == "1\n1\n2\n1\n");
}

TEST_CASE("a loop without hooks keeps its effects") {
  Workspace workspace;
  workspace.write("main.cpp", R"(
    int plane, row, pass, last;
    long cube[9][7][4];
    AICSIM_API void walk() {
      for (; plane >= 0; --plane)
        for (row = 0; row < 4; ++row)
          for (pass = 0; pass < 4; ++pass) {
            int* into = &last;
            *into = cube[0][0][row] | cube[plane][row][plane];
          }
    }
    AICSIM_API int main() {
      walk();
      return plane + 1;
    })");
  CHECK(workspace.run({"main.cpp"}).status == 0);
}

TEST_CASE("a plugin runs without a compiler, and a source says that it needs one") {
  Workspace workspace;
  workspace.write("main.cpp", "int main() {}");
  const CommandResult result = workspace.shell(R"(
    aicsim build main.cpp -o main.so
    program=$(command -v aicsim)
    PATH=/nowhere "$program" run main.so; echo $?
    PATH=/nowhere "$program" run main.cpp; echo $?
    aicsim run main.cpp --cxx absent; echo $?)");
  CHECK(result.output == "0\n4\n4\n");
  CHECK_THAT(result.errors, contains("cannot find the C++ compiler"));
}

}  // namespace
}  // namespace aicsim::test
