cmake_minimum_required(VERSION 3.22)
project(aicsim VERSION 0.1.0 DESCRIPTION "Cycle-approximate simulator of Ascend AI Cores" LANGUAGES CXX)

option(AICSIM_BUILD_TESTS "Build the tests" ON)
option(AICSIM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's compile time is its headers, so files are compiled in batches. Names that are private to a file
# must therefore be unique in its folder.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at a time")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10 CACHE STRING "How many; 0 for a whole folder")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_compile_options(
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${AICSIM_WERROR}>:-Werror>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # it takes a batched source for a header
  $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-modref>        # with it, g++ 12 drops stores to structs that are passed by value
  -ffp-contract=off       # a fused multiply-add would make results depend on the host
  -fno-omit-frame-pointer # source lines are found by walking frames up to the user's code
)

# g++ clears and copies mid-sized structs with x86's string instructions, which take long to start.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mstringop-strategy=libcall HAS_STRINGOP_STRATEGY)
add_compile_options($<$<BOOL:${HAS_STRINGOP_STRATEGY}>:-mstringop-strategy=libcall>)

include(cmake/Dependencies.cmake)
include(cmake/Pass.cmake) # first, since clang has no sanitizer to serve it
include(cmake/Sanitizers.cmake)
include(cmake/Modules.cmake)
include(cmake/ApiRows.cmake)
add_subdirectory(src)
include(cmake/Layout.cmake)
include(cmake/Packages.cmake)

if(AICSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
