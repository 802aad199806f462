# Stands in for the vendor's toolkit and the compilers.

# These give options or name a kernel's file. src/operator/project_options.cpp reads their arguments.
aicsim_ignore(add_ops_compile_options npu_op_kernel_options npu_op_kernel_sources add_kernel_sources
              ascendc_compile_definitions ascendc_compile_options target_compile_definitions target_compile_options
              target_link_libraries)

# The toolkit's other functions, and those that the vendor's operator repositories call in every operator's folder.
aicsim_ignore(npu_op_package npu_op_package_add npu_op_code_gen add_modules_sources add_all_modules_sources
              add_modules_sources_with_soc add_op_to_compiled_list add_graph_plugin_sources)

# The functions of the vendor's CMake package, which those repositories download. Each unknown one costs another run.
aicsim_ignore(init_cann_project find_cann_package add_cann_third_party add_cann_version_info_targets
              check_cann_pkg_build_deps set_cann_package set_cann_build_dependencies set_cann_run_dependencies
              set_cann_cpack_config add_es_library_and_whl)

# These make a target, which if(TARGET) and set_property can then find.
foreach(_aicsim_maker npu_op_library npu_op_kernel_library npu_op_device_tiling_library)
  function(${_aicsim_maker})
    if(ARGC GREATER 0 AND NOT TARGET "${ARGV0}")
      add_library("${ARGV0}" INTERFACE IMPORTED GLOBAL)
    endif()
  endfunction()
endforeach()

# These would fail on the targets that the toolkit makes.
aicsim_ignore(target_sources target_include_directories target_link_directories target_link_options
              target_compile_features target_precompile_headers set_target_properties add_dependencies
              add_custom_command enable_language)

set(ASCEND_AUTOGEN_PATH "${AICSIM_BINARY_DIR}/autogen" CACHE PATH "")
set(BUILD_OPEN_PROJECT ON CACHE BOOL "Set by the top of every public repository of operators")

# Only the project's own packages are loaded. A macro, so that their variables reach the caller.
macro(find_package name)
  _aicsim_find_own_package(${ARGV})
  if(_aicsim_package_file)
    set(${name}_FOUND TRUE)
    include("${_aicsim_package_file}")
  elseif("${name}" MATCHES "^ASC$")
    set(ASC_FOUND TRUE)
  endif()
endmacro()

# Sets _aicsim_package_file to the package's find module or config file, if the project holds one.
function(_aicsim_find_own_package name)
  cmake_parse_arguments(arg "CONFIG;NO_MODULE;NO_DEFAULT_PATH;REQUIRED;QUIET" "" "PATHS;HINTS;PATH_SUFFIXES;NAMES" ${ARGN})
  string(TOLOWER "${name}" lower)
  set(_aicsim_found NOTFOUND)
  if(NOT arg_CONFIG AND NOT arg_NO_MODULE AND NOT "${ARGN}" MATCHES "PATH|HINTS|NAMES")
    _aicsim_own_folders(folders ${CMAKE_MODULE_PATH})
    find_file(_aicsim_found "Find${name}.cmake" PATHS ${folders} NO_DEFAULT_PATH NO_CACHE)
  endif()
  _aicsim_own_folders(folders ${${name}_DIR} ${${name}_ROOT} ${CMAKE_PREFIX_PATH} ${arg_HINTS} ${arg_PATHS})
  find_file(_aicsim_found NAMES "${name}Config.cmake" "${lower}-config.cmake" PATHS ${folders}
            PATH_SUFFIXES ${arg_PATH_SUFFIXES} cmake "${name}" "${name}/cmake" "lib/cmake/${name}" "share/cmake/${name}"
            NO_DEFAULT_PATH NO_CACHE)
  set(_aicsim_package_file "${_aicsim_found}" PARENT_SCOPE)
endfunction()

# The folders whose paths start in the project or its build folder, as ${CMAKE_SOURCE_DIR}/../cmake does too.
function(_aicsim_own_folders result)
  set(own "")
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder)
    cmake_path(IS_PREFIX AICSIM_ROOT "${folder}" is_source)
    cmake_path(IS_PREFIX AICSIM_BINARY_DIR "${folder}" is_generated)
    if(is_source OR is_generated)
      list(APPEND own "${folder}")
    endif()
  endforeach()
  set(${result} "${own}" PARENT_SCOPE)
endfunction()

# The project gets the policies that it asks for, if this CMake has them.
macro(cmake_minimum_required)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" _aicsim_version "${ARGV1}")
  if(_aicsim_version VERSION_GREATER_EQUAL 3.5 AND _aicsim_version VERSION_LESS_EQUAL CMAKE_VERSION)
    cmake_policy(VERSION ${_aicsim_version})
  endif()
endmacro()

macro(project)
  cmake_parse_arguments(_aicsim "" "VERSION;DESCRIPTION;HOMEPAGE_URL" LANGUAGES ${ARGN})
  if(_aicsim_VERSION)
    _project("${ARGV0}" VERSION ${_aicsim_VERSION} LANGUAGES NONE)
  else()
    _project("${ARGV0}" LANGUAGES NONE)
  endif()
  if(CMAKE_CURRENT_SOURCE_DIR STREQUAL AICSIM_ROOT)
    set(CMAKE_PROJECT_NAME "${ARGV0}")
    set(PROJECT_IS_TOP_LEVEL ON)
  endif()
endmacro()
