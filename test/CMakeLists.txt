find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

# Tests spend their time in the libraries, so optimising them would only slow the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin) # beside aicsim, to find the same data

add_library(test_main STATIC support/main.cpp support/repository.cpp support/scratch.cpp)
target_include_directories(test_main PUBLIC .)
set_source_files_properties(support/repository.cpp PROPERTIES COMPILE_DEFINITIONS
  "AICSIM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";AICSIM_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
target_link_libraries(test_main PUBLIC Catch2::Catch2 rapidcheck aicsim_io)

add_custom_target(unit_tests) # all that run no aicsim

# aicsim_test(<folder> <library>...) makes a program of test/<folder>/*.cpp, named after the folder's last part:
# test/ascendc/matmul gives test_matmul. The folders follow those of src/.
function(aicsim_test folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_main ${ARGN})
  if(NOT name STREQUAL end_to_end)
    add_dependencies(unit_tests test_${name})
  endif()
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:"
    FAIL_REGULAR_EXPRESSION "No test cases matched") # as when CMake has cut a name at a semicolon
endfunction()

foreach(module numeric diag io isa product memory compute report isolation launch operator batch)
  aicsim_test(${module} aicsim_${module})
endforeach()
set_source_files_properties(launch/signature.cpp PROPERTIES COMPILE_DEFINITIONS
  "AICSIM_CLANG=\"${AICSIM_CLANG}\"")
# These run kernels, on the runtime's fibers and under the checkers.
foreach(folder execution machine analysis analysis/checks threads ascendc ascendc/matmul ascendc/highlevel
               ascendc/c_api ascendc/reg ascendc/mx)
  aicsim_test(${folder} aicsim_runtime aicsim_analysis)
endforeach()
# These load plugins into their own process.
foreach(folder toolchain session)
  aicsim_test(${folder} aicsim_session)
  aicsim_host_plugins(test_${folder})
endforeach()
aicsim_test(end_to_end aicsim_report)
target_sources(test_end_to_end PRIVATE support/workspace.cpp)
target_compile_definitions(test_end_to_end PRIVATE AICSIM_CMAKE="${CMAKE_COMMAND}")
add_dependencies(test_end_to_end aicsim)

if(AICSIM_FUZZ)
  add_subdirectory(fuzz)
endif()

# Debian's python3-selenium is for the system's Python.
find_program(AICSIM_PYTHON python3 HINTS /usr/bin)
if(AICSIM_PYTHON)
  foreach(browser chromium firefox)
    add_test(NAME "page: in ${browser}" COMMAND ${AICSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page/run.py ${browser})
    set_tests_properties("page: in ${browser}" PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:"
      ENVIRONMENT "AICSIM=$<TARGET_FILE:aicsim>;AICSIM_CACHE=${PROJECT_BINARY_DIR}/cache")
  endforeach()
  add_test(NAME "torch: extensions" COMMAND ${AICSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/torch/run.py)
  set_tests_properties("torch: extensions" PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped:"
    ENVIRONMENT "AICSIM_BUILD=${PROJECT_BINARY_DIR}")
  add_subdirectory(commands)
  add_test(NAME "python: the package" COMMAND ${AICSIM_PYTHON} -B -m pytest -q -p no:cacheprovider
                                              ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties("python: the package" PROPERTIES SKIP_REGULAR_EXPRESSION "No module named pytest"
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/share/aicsim/python;AICSIM_CACHE=${PROJECT_BINARY_DIR}/cache")
endif()
