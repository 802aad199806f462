#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

// The kernel adds STEP, from a header, to BASE, from its library's own defines. main has a BASE of its own.
void write_asc_project(Workspace& workspace) {
  workspace.write("my project/CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.16)
    set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")
    find_package(ASC REQUIRED)
    project(sample LANGUAGES ASC CXX)
    add_subdirectory(kernels)
    add_executable(demo main.cpp)
    target_compile_definitions(demo PRIVATE BASE=7 "GREETING=\"it's a sum\"")
    target_link_libraries(demo PRIVATE kernels tiling_api register platform m dl)
    add_executable(native native.cpp))");
  workspace.write("my project/kernels/CMakeLists.txt", R"(
    add_library(kernels ${KIND} sum.asc launch.cpp)
    set_source_files_properties(launch.cpp PROPERTIES LANGUAGE ASC)
    target_include_directories(kernels PRIVATE "../my headers")
    target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:-dc --sanitizer -O2>)
    ascendc_compile_definitions(kernels PRIVATE -DBASE=100))");
  workspace.write("my project/my headers/step.h", "#define STEP 20");
  workspace.write("my project/kernels/sum.asc", R"(
    #include "kernel_operator.h"
    #include "step.h"
    __global__ __vector__ void sum(GM_ADDR out) {
      AscendC::GlobalTensor<int> tensor;
      tensor.SetGlobalBuffer((__gm__ int*)out);
      tensor.SetValue(0, BASE + STEP);
      tensor.SetValue(1, __NPU_ARCH__);
      AscendC::DataCacheCleanAndInvalid<int, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);
    })");
  workspace.write("my project/kernels/launch.cpp", R"(
    __global__ __vector__ void sum(GM_ADDR out);
    void launch(void* out) { sum<<<1, nullptr, nullptr>>>((GM_ADDR)out); })");
  workspace.write("my project/main.cpp", R"(
    #include <cstdio>
    #include "acl/acl.h"
    void launch(void* out);
    int main(int argc, char** argv) {
      void* out;
      int host[2];
      aclrtSetDevice(0);
      aclrtMalloc(&out, 64, ACL_MEM_MALLOC_HUGE_FIRST);
      launch(out);
      aclrtMemcpy(host, sizeof host, out, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
      std::printf("%s %d %d %d [%s]\n", GREETING, BASE, host[0], host[1], argc > 1 ? argv[1] : "");
      return argc > 2;
    })");
  workspace.write("my project/native.cpp", "int main() { return 42; }");
}

CommandResult build_asc_project(const Workspace& workspace, std::string_view options) {
  return workspace.shell(
      fmt::format("'{0}' -S 'my project' -B 'my build' -DCMAKE_PREFIX_PATH='{1}' {2} >&2 && "
                  "'{0}' --build 'my build' >&2",
                  AICSIM_CMAKE, build_folder().string(), options));
}

void require_asc_project_builds(const Workspace& workspace, std::string_view options) {
  const CommandResult built = build_asc_project(workspace, options);
  INFO(built.errors);
  REQUIRE(built.status == 0);
}

TEST_CASE("a CMake project builds as it is, and again after a header changes") {
  for (const char* options : {"-G 'Unix Makefiles' -DKIND=STATIC", "-G Ninja -DKIND=SHARED"}) {
    CAPTURE(options);
    Workspace workspace;
    write_asc_project(workspace);
    require_asc_project_builds(workspace, options);
    CHECK(workspace.shell("'my build/demo' '--a b'").output == "it's a sum 7 120 2201 [--a b]\n");
    CHECK(workspace.shell("'my build/demo' fail now").status == 1);
    CHECK(workspace.shell("'my build/native'").status == 42);

    const auto linked = std::filesystem::last_write_time(workspace / "my build/demo");
    require_asc_project_builds(workspace, options);
    CHECK((std::filesystem::last_write_time(workspace / "my build/demo") == linked));
    workspace.write("my project/my headers/step.h", "#define STEP 30");
    require_asc_project_builds(workspace, options);
    CHECK(workspace.shell("'my build/demo'").output == "it's a sum 7 130 2201 []\n");
  }
}

TEST_CASE("a CMake project's executable takes options, is a target, and needs nothing of its project") {
  Workspace workspace;
  write_asc_project(workspace);
  require_asc_project_builds(workspace, "-G Ninja -DKIND=OBJECT -DCMAKE_ASC_ARCHITECTURES=dav-3510");
  REQUIRE(workspace.shell("cp 'my build/demo' . && rm -r 'my build' 'my project'").status == 0);

  CHECK(workspace.shell("AICSIM_OPTIONS=\"--report 'a b.json'\" ./demo").output ==
        "it's a sum 7 120 3510 []\n");
  CHECK_THAT(workspace.read("a b.json"), contains("950pr"));
  CHECK(workspace.shell("AICSIM_OPTIONS=--no-such-option ./demo").status == 2);
  CHECK(workspace.run({"demo", "-p", "a2"}).output == "it's a sum 7 120 2201 []\n");
  CHECK(workspace.run({"demo", "-p", "a2", "-DBASE=1"}).output == "it's a sum 1 21 2201 []\n");
  const Comparison comparison = workspace.compare({"demo", "-p", "a2,950pr"});
  REQUIRE(comparison.points.size() == 2);
  for (const BatchPoint& point : comparison.points) CHECK(point.report.launches.at(0).kernel == "sum");

  // As after the installation that built it has gone.
  CHECK(workspace.shell("LC_ALL=C sed -i '3s|/bin/aicsim|/gone|' demo && ./demo").output ==
        "it's a sum 7 120 3510 []\n");
}

TEST_CASE("a CMake project's C++ target that includes or links ACL is simulated, though it has no ASC code") {
  Workspace workspace;
  constexpr std::string_view kMain = "\nint main() { std::puts(aclrtGetSocName()); }";
  workspace.write("my project/includes.cpp", fmt::format("#include <acl/acl.h>{}", kMain));
  workspace.write("my project/common.h", "#include \"acl/acl.h\"");
  workspace.write("my project/links.cpp", fmt::format("#include \"common.h\"{}", kMain));
  workspace.write("my project/CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.16)
    find_package(ASC REQUIRED)
    project(sample LANGUAGES ASC CXX)
    add_executable(includes includes.cpp)
    add_executable(links links.cpp)
    target_include_directories(links PRIVATE $ENV{ASCEND_HOME_PATH}/include)
    target_link_libraries(links PRIVATE ascendcl))");
  require_asc_project_builds(workspace, "-G Ninja");
  CHECK(workspace.shell("'my build/includes'").output == "Ascend910B1\n");
  CHECK(workspace.shell("'my build/links'").output == "Ascend910B1\n");
  require_asc_project_builds(workspace, "-DCMAKE_ASC_ARCHITECTURES=dav-3510");
  CHECK_THAT(workspace.shell("'my build/links'").output, contains("Ascend950"));
}

TEST_CASE("a CMake project's ASC sources get NDEBUG in the build types that give it to C++") {
  Workspace workspace;
  workspace.write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.16)
    find_package(ASC REQUIRED)
    project(sample LANGUAGES ASC)
    foreach(type DEBUG RELEASE RELWITHDEBINFO MINSIZEREL)
      if(CMAKE_ASC_FLAGS_${type} MATCHES -DNDEBUG)
        file(APPEND types "${type} ")
      endif()
    endforeach())");
  REQUIRE(
      workspace
          .shell(fmt::format("'{}' -B build -DCMAKE_PREFIX_PATH='{}'", AICSIM_CMAKE, build_folder().string()))
          .status == 0);
  CHECK(workspace.read("types") == "RELEASE RELWITHDEBINFO MINSIZEREL ");
}

TEST_CASE("a CMake project that needs the AI CPU is refused by name") {
  Workspace workspace;
  workspace.write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.16)
    find_package(ASC REQUIRED)
    find_package(AICPU REQUIRED)
    project(sample LANGUAGES ASC AICPU))");
  const auto outcome = workspace.shell(
      fmt::format("'{}' -B build -DCMAKE_PREFIX_PATH='{}' 2>&1", AICSIM_CMAKE, build_folder().string()));
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.output, contains("aicsim does not model AI CPU kernels [unsupported]"));
}

TEST_CASE("a CMake project's ASC sources get the standard that it or their target asks for") {
  Workspace workspace;
  workspace.write("k.asc", "");
  workspace.write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.16)
    set(CMAKE_ASC_STANDARD 20)
    find_package(ASC REQUIRED)
    project(sample LANGUAGES ASC)
    add_executable(usual k.asc)
    add_executable(own k.asc)
    set_target_properties(own PROPERTIES ASC_STANDARD 23))");
  REQUIRE(workspace
              .shell(fmt::format("'{}' -B build -G Ninja -DCMAKE_PREFIX_PATH='{}'", AICSIM_CMAKE,
                                 build_folder().string()))
              .status == 0);
  CHECK_THAT(workspace.shell("ninja -C build -t commands usual").output, contains("-std=c++20"));
  CHECK_THAT(workspace.shell("ninja -C build -t commands own").output, contains("-std=c++23"));
}

TEST_CASE("a CMake build refuses what it cannot honour") {
  struct Case {
    const char* script;
    int status;
    const char* says;
  };
  Workspace workspace;
  workspace.write("a.asc", "int main() {}");
  for (const Case& c : std::vector<Case>{
           {"aicsim cmake", 2, "CMAKE_PREFIX_PATH"},
           {"aicsim cmake compile -o a.o", 2, "-c SOURCE"},
           {"aicsim cmake compile --npu-arch=dav-1 -MF a.d -o a.o -c a.asc", 2, "dav-1"},
           {"aicsim cmake compile --cce-auto-sync=maybe -o a.o -c a.asc", 2, "on, off"},
           {"aicsim cmake compile -x c++-header -o a.o -c a.asc", 3, "precompile"},
           {"aicsim cmake compile -ffast-math -o a.o -c a.asc", 0,
            "not follow the compile option -ffast-math"},
           {"aicsim cmake link demo a.asc", 3, "a.asc: not an object"},
           {"aicsim cmake compile --npu-arch=dav-2201 -o a.o -c a.asc;"
            "aicsim cmake compile --npu-arch=dav-3510 -o b.o -c a.asc; aicsim cmake link demo a.o b.o",
            3, "--npu-arch differs"},
           {"aicsim cmake compile -x asc -o a.o -c a.asc;"
            "aicsim cmake compile -x asc --cce-auto-sync=off -o b.o -c a.asc; aicsim cmake link demo a.o b.o",
            3, "--cce-auto-sync differs"},
       }) {
    CAPTURE(c.script);
    const CommandResult result = workspace.shell(c.script);
    CHECK(result.status == c.status);
    CHECK_THAT(result.errors, contains(c.says));
  }
}

}  // namespace
}  // namespace aicsim::test
