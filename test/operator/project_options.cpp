// An operator project's options, as CMake evaluates them.
#include "operator/project_options.h"

#include "operator/project_layout.h"
#include "product/catalog.h"
#include "support/catch.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kOppTop = R"(cmake_minimum_required(VERSION 3.16)
  project(opp VERSION 1.2)
  find_package(ASC REQUIRED)
)";

// The operator Scale, in the folder "my ops/scale", on A2.
class OptionsBench : public Scratch {
 public:
  void put(const std::string& name, std::string_view text) { write("my ops/scale/" + name, text); }
  void put_kernel_lists(std::string_view text) { put("op_kernel/CMakeLists.txt", text); }

  [[nodiscard]] ProjectOptions evaluate(const CMakeVariables& variables = {}) const {
    return {*this / "my ops/scale", load_product("a2"), "ascend910b", variables};
  }
  [[nodiscard]] DefineMap defines() const { return evaluate().kernel("Scale").source.defines; }
  [[nodiscard]] std::vector<Finding> findings() const { return evaluate().findings("Scale"); }
};

TEST_CASE("a repository's table of options applies, and its other operators' CMake files do not") {
  OptionsBench bench;
  bench.write("my ops/CMakeLists.txt", R"(project(ops)
      add_subdirectory(other/op_kernel)
      add_subdirectory(scale/op_host))");
  bench.write("my ops/other/op_kernel/CMakeLists.txt",
              "add_kernel_sources(KERNEL_SRC other.cpp AUTO_SYNC true OPTIONS -DOTHER=1) # no_cache");
  bench.put("op_host/CMakeLists.txt", "");
  bench.write("my ops/scripts/kernel/binary_config/ascendc_config.json", R"([
      {"name": "Scale", "compute_units": ["ascend910b", "ascend950"],
       "auto_sync": {"ascend910b": false, "ascend950": true},
       "compile_options": {"ascend910b": ["-DA=1 -DB=2"], "ascend950": ["-DC=3"]}},
      {"name": "Scale", "compute_units": ["ascend310p"], "auto_sync": true},
      {"name": "Other", "compute_units": ["ascend910b"], "auto_sync": true}, 7])");
  const KernelOptions options = bench.evaluate().kernel("Scale");
  CHECK(options.auto_sync == false);
  CHECK(options.source.defines == DefineMap{{"A", "1"}, {"B", "2"}});
  CHECK(options.file.empty());

  bench.put_kernel_lists("add_kernel_sources(AUTO_SYNC true)");
  CHECK(bench.evaluate().kernel("Scale").auto_sync == true);
}

TEST_CASE("CMake tells an operator's dependencies, folders and outside checkouts") {
  OptionsBench bench;
  bench.write("base/LICENSE", "");
  bench.write("my ops/lib/x.h", "");
  bench.write("my ops/CMakeLists.txt", R"(project(ops)
      if(EXISTS "${PROJECT_SOURCE_DIR}/../base")
      endif()
      target_include_directories(ops_tiling PRIVATE lib missing /usr/include)
      add_subdirectory(scale/op_host))");
  bench.put("op_host/CMakeLists.txt", R"(set(chips ascend950 ascend910b)
      set(scale_depends math/common CACHE INTERNAL "")
      add_modules_sources(DEPENDENCIES a b COMPUTE_UNIT ${chips} TILING_DIR new old DISABLE_IN_OPP TRUE))");
  const CMakeLayout layout = bench.evaluate().layout();
  CHECK(layout.dependencies == std::vector<std::string>{"math/common", "a", "b"});
  CHECK(layout.checkouts == Paths{canonical(bench / "base")});
  CHECK(layout.host_folders == Paths{canonical(bench / "my ops/lib")});
  CHECK(layout.chip_folders == std::set<std::string>{"old"});
  CHECK(layout.other_chip_folders == std::set<std::string>{"new"});
}

TEST_CASE("auto-sync comes from the CMake commands that apply to the operator and its product") {
  const std::vector<std::pair<std::string, std::optional<bool>>> cases{
      {"add_ops_compile_options(ALL OPTIONS -g --cce-auto-sync-log=a.txt)", std::nullopt},
      {"ADD_OPS_COMPILE_OPTIONS (\n OP_NAME Scale # (why\n OPTIONS \"-O2 --cce-auto-sync=OFF\" -Werror\n)",
       false},
      {"add_ops_compile_options(OP_NAME ScaleV2 OPTIONS --cce-auto-sync=off)", std::nullopt},
      {"set(O -g --cce-auto-sync=false)\nadd_ops_compile_options(Scale OPTIONS ${O})", false},
      {"option(SYNC \"\" OFF)\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync=${SYNC})", false},
      {"add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)\nif(CMAKE_BUILD_TYPE STREQUAL Debug)\n"
       "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=on)\nendif()",
       false},
      {"add_ops_compile_options(Scale OPTIONS --cce-auto-sync=off)\n"
       "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=on)",
       false},
      {"add_ops_compile_options(Scale COMPUTE_UNIT Ascend310P3 ascend910 OPTIONS --cce-auto-sync=off)",
       std::nullopt},
      {"npu_op_kernel_options(kernels Scale COMPUTE_UNIT Ascend910B4 OPTIONS --cce-auto-sync=on)", true},
      {"if(BUILD_OPEN_PROJECT AND ascend910b IN_LIST ASCEND_COMPUTE_UNIT)\n"
       "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=0)\nendif()",
       false},
      {"npu_op_kernel_library(k SRC_BASE .)\nif(TARGET k)\n"
       "npu_op_kernel_options(k ALL OPTIONS --cce-auto-sync=off)\nendif()",
       false},
      {"npu_op_kernel_library(k SRC_BASE .)\ntarget_compile_options(k PRIVATE --cce-auto-sync=off)", false},
      {"ascendc_compile_options(k PRIVATE --cce-auto-sync=off)", false},
      {"add_executable(demo IMPORTED)\nascendc_compile_options(demo PRIVATE --cce-auto-sync=off)",
       std::nullopt},
      {"add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC NO)\n"
       "add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC true)",
       false}};
  for (const auto& [text, expected] : cases) {
    INFO(text);
    OptionsBench bench;
    bench.put("op_host/CMakeLists.txt", text);
    ProjectOptions options = bench.evaluate();
    CHECK(options.kernel("Scale").auto_sync == expected);
    CHECK(options.findings("Scale").empty());
  }
}

TEST_CASE("options pass through presets, includes, loops and a project's own copy of the vendor's function") {
  OptionsBench bench;
  bench.put("CMakePresets.json", R"({"version": 1, "configurePresets": [
      {"name": "base", "hidden": true, "cacheVariables": {"BUFS": {"type": "STRING", "value": "3"}}},
      {"name": "default", "inherits": "base", "generator": "Ninja", "binaryDir": "${sourceDir}/out",
       "cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}}]})");
  bench.put("CMakeLists.txt", std::string(kOppTop) + R"(
      include(cmake/func.cmake)
      add_compile_definitions(EVERYWHERE=1)
      add_subdirectory(op_host)
      add_subdirectory(op_kernel))");
  bench.put("cmake/func.cmake", "function(add_ops_compile_options)\nendfunction()\nset(NAMES A B)");
  bench.put("cmake/made.h.in", "#define BUFS @BUFS@\n");
  bench.put("op_host/CMakeLists.txt", R"(
      npu_op_library(host TILING scale.cpp)
      target_compile_definitions(host PRIVATE ROWS=${BUFS} _GLIBCXX_USE_CXX11_ABI=0)
      target_compile_definitions(cust_opapi PRIVATE ROWS=9))");
  bench.put_kernel_lists(R"(
      foreach(name IN LISTS NAMES)
        add_ops_compile_options(ALL OPTIONS "-D ${name}=${BUFS} -DGONE")
      endforeach()
      configure_file(${CMAKE_SOURCE_DIR}/cmake/made.h.in ${CMAKE_BINARY_DIR}/made.h)
      npu_op_kernel_sources(kernels OP_TYPE Scale KERNEL_DIR ./a2 COMPUTE_UNIT ascend910b KERNEL_FILE one.cpp)
      npu_op_kernel_sources(kernels OP_TYPE Scale COMPUTE_UNIT ascend950 KERNEL_FILE two.cpp)
      add_ops_compile_options(Scale OPTIONS -UGONE -DTYPE=${CMAKE_BUILD_TYPE} -DMINOR=${PROJECT_VERSION_MINOR}
                              -DTEXT="a b" -I${CMAKE_SOURCE_DIR}/inc -I${CMAKE_BINARY_DIR} -ffast-math))");
  ProjectOptions options = bench.evaluate();
  const KernelOptions kernel = options.kernel("Scale");
  CHECK(kernel.source.defines ==
        DefineMap{{"A", "3"}, {"B", "3"}, {"MINOR", "2"}, {"TEXT", "\"a b\""}, {"TYPE", "Debug"}});
  REQUIRE(kernel.source.include_folders.size() == 2);
  CHECK(kernel.source.include_folders[0] == std::filesystem::canonical(bench.path()) / "my ops/scale/inc");
  CHECK(read_file(kernel.source.include_folders[1] + "/made.h") == "#define BUFS 3\n");
  CHECK(kernel.source.switches.back() == "-ffast-math");
  CHECK(kernel.file == "a2/one.cpp");
  CHECK(options.host().defines == DefineMap{{"EVERYWHERE", "1"}, {"ROWS", "3"}});
  CHECK(options.findings("Scale").empty());
  CHECK(bench.evaluate({{"BUFS", "5"}}).kernel("Scale").source.defines.at("A") == "5");
  CHECK_FALSE(std::filesystem::exists(bench / "my ops/scale/out"));
}

TEST_CASE("an operator's folder is evaluated within its repository, and an unrelated one is left out") {
  OptionsBench bench;
  bench.write("CMakeLists.txt", std::string(kOppTop) + R"(
      set(TILE 64)
      macro(tiled_operator type)
        add_ops_compile_options(${type} OPTIONS -DTILE=${TILE})
      endmacro()
      add_subdirectory("my ops/other")
      add_subdirectory("my ops/scale"))");
  bench.write("my ops/other/CMakeLists.txt", "not CMake (");
  bench.put("CMakeLists.txt", "set(OWN 2)\ntiled_operator(Scale)");
  bench.put_kernel_lists("add_ops_compile_options(Scale OPTIONS -DOWN=${OWN})");
  CHECK(bench.defines() == DefineMap{{"OWN", "2"}, {"TILE", "64"}});
  CHECK(bench.findings().empty());

  bench.write("CMakeLists.txt", "project(unrelated)\nset(OWN 7)\nunrelated_macro(-DX)");
  bench.write("CMakePresets.json", "not JSON");
  bench.put("CMakeLists.txt", "set(OWN 2)");
  CHECK(bench.defines() == DefineMap{{"OWN", "2"}});
  CHECK(bench.findings().empty());
}

TEST_CASE("options come from sibling folders, the project's own packages and copied files") {
  OptionsBench bench;
  bench.write("CMakeLists.txt", std::string(kOppTop) + R"(
      add_subdirectory(direct)
      add_subdirectory(variable)
      add_subdirectory("my ops/other")
      list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
      find_package(Module REQUIRED)
      find_package(Config REQUIRED PATHS ${CMAKE_SOURCE_DIR})
      file(COPY cmake/one.cmake cmake DESTINATION copies)
      include(${CMAKE_BINARY_DIR}/copies/one.cmake OPTIONAL)
      include(${CMAKE_BINARY_DIR}/copies/cmake/two.cmake OPTIONAL)
      add_subdirectory("my ops/scale"))");
  bench.write("direct/CMakeLists.txt", "add_ops_compile_options(Scale OPTIONS -DDIRECT)");
  bench.write("variable/CMakeLists.txt", "set(ALL_OF SIBLING PARENT_SCOPE)");
  bench.write("my ops/other/CMakeLists.txt", "add_kernel_sources(AUTO_SYNC false OPTIONS -DOTHER)");
  bench.write("my ops/other/op_kernel/other.cpp", "");
  bench.write("cmake/FindModule.cmake", "list(APPEND ALL_OF MODULE)");
  bench.write("cmake/config-config.cmake", "list(APPEND ALL_OF CONFIG)");
  bench.write("cmake/one.cmake", "list(APPEND ALL_OF FILE)");
  bench.write("cmake/two.cmake", "list(APPEND ALL_OF FOLDER)");
  bench.put("CMakeLists.txt", "npu_op_kernel_library(k)\ntarget_compile_definitions(k PRIVATE ${ALL_OF})");
  DefineMap expected;
  for (const char* name : {"DIRECT", "SIBLING", "MODULE", "CONFIG", "FILE", "FOLDER"}) expected[name] = "1";
  CHECK(bench.defines() == expected);
  CHECK(bench.findings().empty());
}

TEST_CASE("an auto-sync setting that is not reached or not followed gets a warning") {
  const std::vector<std::pair<std::string, bool>> cases{
      {"add_compile_options(--cce-auto-sync=off)", true},
      {"if(TARGET toolkits)\nadd_ops_compile_options(ALL OPTIONS\n--cce-auto-sync=off)\nendif()", true},
      {"if(NOT COMMAND toolkits)\nreturn()\nendif()\nadd_kernel_sources(OP_TYPE Scale AUTO_SYNC false)",
       true},
      {"execute_process(COMMAND cp off.cmake ${CMAKE_BINARY_DIR})", true},
      {"add_compile_options(--cce-auto-sync=on) # not --cce-auto-sync=off", false},
      {"option(FAST \"\" "
       "OFF)\nif(FAST)\nadd_compile_options(--cce-auto-sync=off)\ninclude(off.cmake)\nendif()",
       false}};
  for (const auto& [text, warns] : cases) {
    INFO(text);
    OptionsBench bench;
    bench.put("CMakeLists.txt", std::string(kOppTop) + text);
    bench.put("off.cmake", text.find("off.cmake") == std::string::npos
                               ? ""
                               : "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)");
    ProjectOptions options = bench.evaluate();
    CHECK(options.findings("Scale", /*is_auto_sync_given=*/true).empty());
    const std::vector<Finding> findings = options.findings("Scale");
    REQUIRE(findings.size() == (warns ? 1 : 0));
    if (!warns) continue;
    CHECK(findings[0].severity == Severity::Warning);
    CHECK_THAT(findings[0].message, contains("auto-sync"));
  }
}

TEST_CASE("what CMake cannot evaluate is named, in a warning if the options depend on it") {
  struct Case {
    const char* text;
    const char* says;
    Severity severity = Severity::Warning;
  };
  for (const Case& c : std::vector<Case>{
           {"my_options(Scale --cce-auto-sync=off)", "my_options(Scale --cce-auto-sync=off) is not defined"},
           {"set(O ${FROM_ABOVE} ${ELSE})\nadd_ops_compile_options(ALL OPTIONS -DN=${FROM_ABOVE})",
            "on FROM_ABOVE, which"},
           {"if(FAST)\nadd_ops_compile_options(ALL OPTIONS -DN=1)\nendif()", "on FAST,"},
           {"if(\"${CHIP}\" STREQUAL big)\nadd_ops_compile_options(ALL OPTIONS -DN=1)\nendif()", "on CHIP,"},
           {"execute_process(COMMAND echo 1 OUTPUT_VARIABLE OUT)\nadd_ops_compile_options(ALL OPTIONS "
            "-DN=${OUT})",
            "on OUT,"},
           {"add_ops_compile_options(ALL OPTIONS -DN=1", "Parse error"},
           {"register_sources(scale.cpp)", "register_sources() is not defined", Severity::Note},
           {"include(absent.cmake)", "absent.cmake", Severity::Note},
           {"message(FATAL_ERROR \"no toolkit\")", "no toolkit", Severity::Note},
       }) {
    INFO(c.text);
    OptionsBench bench;
    bench.put("op_host/CMakeLists.txt", "add_ops_compile_options(ALL OPTIONS -DKEPT=1)");
    bench.put_kernel_lists(c.text);
    ProjectOptions options = bench.evaluate();
    CHECK(options.kernel("Scale").source.defines.contains("KEPT"));
    const std::vector<Finding> findings = options.findings("Scale");
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].severity == c.severity);
    CHECK_THAT(findings[0].message, contains(c.says));
  }

  OptionsBench bench;
  bench.put_kernel_lists(
      "if(DEBUG_INFO)\nadd_ops_compile_options(ALL OPTIONS -g)\nendif()\n"
      "target_sources(${HOST}_tiling PRIVATE a.cpp)\nadd_modules_sources(OPTYPE scale)");
  CHECK(bench.findings().empty());
  bench.put_kernel_lists(R"(
      set(MODE small)
      if(${ASCEND_COMPUTE_UNIT} STREQUAL ascend310p OR ${MODE} STREQUAL large)
        add_ops_compile_options(ALL OPTIONS -DN=1)
      endif())");
  CHECK(bench.findings().empty());
  bench.put_kernel_lists("if(FAST)\nadd_ops_compile_options(ALL OPTIONS -DN=1)\nendif()");
  CHECK(bench.evaluate({{"FAST", "OFF"}}).findings("Scale").empty());
  bench.put("CMakeLists.txt", std::string(kOppTop) + "add_subdirectory(op_kernel)");
  CHECK(bench.findings().empty());

  bench.put("CMakePresets.json", "not JSON");
  CHECK(bench.findings().at(0).severity == Severity::Warning);

  bench.put_kernel_lists("\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync=maybe)");
  CHECK(fault_of([&] { return bench.defines(); }).sites.at(0).where.line == 2);
}

TEST_CASE("evaluating a project changes none of its files") {
  OptionsBench bench;
  bench.put("op_kernel/kept", "mine");
  bench.put_kernel_lists(R"(
      set(here "${CMAKE_CURRENT_SOURCE_DIR}")
      file(WRITE kept new)
      file(APPEND ${here}/kept new)
      file(TOUCH ${CMAKE_BINARY_DIR}/a ${here}/b)
      file(MAKE_DIRECTORY ${here}/c)
      file(COPY kept DESTINATION ${here}/d)
      file(COPY_FILE ${here}/CMakeLists.txt ${here}/kept)
      file(COPY link DESTINATION ${CMAKE_BINARY_DIR})
      file(WRITE ${CMAKE_BINARY_DIR}/link new)
      file(CONFIGURE OUTPUT ${here}/kept CONTENT new)
      file(GENERATE OUTPUT ${here}/kept CONTENT new)
      file(RENAME ${here}/kept ${here}/e)
      file(REMOVE ${here}/kept)
      file(REMOVE_RECURSE ${here})
      configure_file(CMakeLists.txt ${here}/kept COPYONLY)
      execute_process(COMMAND ${CMAKE_COMMAND} -E touch ${here}/f)
      add_subdirectory(inner ${here}/g)
      file(READ kept text)
      add_ops_compile_options(ALL OPTIONS -DTEXT=${text}))");
  bench.put("op_kernel/inner/CMakeLists.txt", "file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/h new)");
  std::filesystem::create_symlink(bench / "my ops/scale/op_kernel/kept",
                                  bench / "my ops/scale/op_kernel/link");
  const Paths before = files_under(bench.path(), {""});
  CHECK(bench.defines() == DefineMap{{"TEXT", "mine"}});
  CHECK(files_under(bench.path(), {""}) == before);
  CHECK_FALSE(std::filesystem::exists(bench / "my ops/scale/op_kernel/c"));
  CHECK(read_file(bench / "my ops/scale/op_kernel/kept") == "mine");
  CHECK_THAT(bench.findings().at(0).message, contains("kept is not written"));
}

}  // namespace
}  // namespace aicsim::test
