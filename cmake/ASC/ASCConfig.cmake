# find_package(ASC): the language ASC, whose programs run on aicsim. It may come before or after project().
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(ASC_FOUND FALSE)
  set(ASC_NOT_FOUND_MESSAGE "aicsim's ASC package needs CMake 3.22 or later")
  return()
endif()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
get_filename_component(_aicsim_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/aicsim" ABSOLUTE)
set(AICSIM_PROGRAM "${_aicsim_program}" CACHE INTERNAL "")
include("${CMAKE_CURRENT_LIST_DIR}/SimulatedTargets.cmake")

function(ascendc_compile_definitions)
  target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options)
  target_compile_options(${ARGV})
endfunction()

function(ascendc_include_directories)
  target_include_directories(${ARGV})
endfunction()

# ascendc_library(<target> [STATIC | SHARED] <source>...): its sources are Ascend C, whatever their extension.
function(ascendc_library target)
  add_library(${ARGV})
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "\\.(h|hpp)$")
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
  target_compile_definitions(${target} PRIVATE AICSIM_EXPORTS_LAUNCHERS)
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE "--npu-soc=${SOC_VERSION}")
  endif()
endfunction()
