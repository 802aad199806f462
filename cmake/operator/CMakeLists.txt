# Evaluates an operator project's CMake files, and builds nothing. aicsim reads the calls that give options from
# CMake's trace of this run, so it also sees them where a project defines the vendor's functions itself.
#
#   AICSIM_PROJECT           The folder that holds op_host/ and op_kernel/
#   AICSIM_ROOT              The same, or the top of the repository around it
#   AICSIM_UNKNOWN_COMMANDS  Commands that an earlier run stopped at. They do nothing in this one
cmake_minimum_required(VERSION 3.22)
# A preset may name these files, which would run before our definitions.
foreach(hook TOOLCHAIN_FILE PROJECT_INCLUDE PROJECT_INCLUDE_BEFORE PROJECT_TOP_LEVEL_INCLUDES USER_MAKE_RULES_OVERRIDE)
  unset(CMAKE_${hook} CACHE)
endforeach()
set(CMAKE_MAKE_PROGRAM "${CMAKE_COMMAND}" CACHE STRING "CMake insists on one, and never starts it" FORCE)
project(aicsim_operator LANGUAGES NONE)

include(ReadOnly.cmake)
set(AICSIM_BINARY_DIR "${CMAKE_BINARY_DIR}/project")
include(Toolkit.cmake)
aicsim_ignore(aicsim_begin aicsim_root_done aicsim_host_flags aicsim_done ${AICSIM_UNKNOWN_COMMANDS})
aicsim_begin()

# The project expects to be at the top. CMake resets these two in every folder, just before it reads the folder's file.
function(_aicsim_pose_as_top variable access)
  if(access STREQUAL "MODIFIED_ACCESS")
    set(CMAKE_SOURCE_DIR "${AICSIM_ROOT}" PARENT_SCOPE)
    set(CMAKE_BINARY_DIR "${AICSIM_BINARY_DIR}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(CMAKE_PARENT_LIST_FILE _aicsim_pose_as_top)
set(PROJECT_SOURCE_DIR "${AICSIM_ROOT}")
set(PROJECT_BINARY_DIR "${AICSIM_BINARY_DIR}")

# A repository may hold a thousand operators. Only the folders on the way to ours or inside it are entered, and
# those that may bear on its options. A macro, so that PARENT_SCOPE reaches the caller.
macro(add_subdirectory)
  _aicsim_choose_folder("${ARGV0}")
  if(_aicsim_binary_folder)
    _add_subdirectory("${_aicsim_source_folder}" "${_aicsim_binary_folder}")
  endif()
endmacro()

# A folder of other operators counts only if it gives options to ALL. Any other folder counts if its file can reach
# beyond it: by giving options, setting a variable for others, defining a command or reading further files.
function(_aicsim_may_bear_on_options folder result)
  _file(READ "${folder}/CMakeLists.txt" text)
  string(TOLOWER "${text}" text)
  # A repository may add an operator's op_host/ and op_kernel/ directly, without the folder that holds them.
  set(operators TRUE)
  if(NOT folder MATCHES "/op_(host|kernel|graph|api)[^/]*$")
    _file(GLOB operators "${folder}/op_kernel" "${folder}/op_host" "${folder}/*/op_kernel" "${folder}/*/*/op_kernel")
  endif()
  set(commands "option|function|macro|include|add_subdirectory|find_package")
  set(${result} FALSE PARENT_SCOPE)
  if(text MATCHES "_options[^)]*[( \t\n]all[ \t\r\n]")
    set(${result} TRUE PARENT_SCOPE)
  elseif(NOT operators AND text MATCHES "_options|_definitions|auto.sync|parent_scope|cache|global|(${commands}) *\\(")
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_aicsim_choose_folder name)
  set(_aicsim_binary_folder "" PARENT_SCOPE)
  get_filename_component(folder "${name}" REALPATH BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_property(entered GLOBAL PROPERTY AICSIM_ENTERED)
  if(NOT EXISTS "${folder}/CMakeLists.txt" OR folder IN_LIST entered)
    return()
  endif()
  cmake_path(IS_PREFIX folder "${AICSIM_PROJECT}" is_above)
  cmake_path(IS_PREFIX AICSIM_PROJECT "${CMAKE_CURRENT_SOURCE_DIR}" is_from_inside)
  cmake_path(IS_PREFIX AICSIM_PROJECT "${folder}" is_inside)
  _aicsim_may_bear_on_options("${folder}" may_bear)
  if(is_above OR is_from_inside OR is_inside OR may_bear)
    set_property(GLOBAL APPEND PROPERTY AICSIM_ENTERED "${folder}")
    _file(RELATIVE_PATH below "${AICSIM_ROOT}" "${folder}")
    string(REPLACE "../" "up/" below "${below}")
    get_filename_component(binary_folder "${AICSIM_BINARY_DIR}/${below}" ABSOLUTE)
    set(_aicsim_source_folder "${folder}" PARENT_SCOPE)
    set(_aicsim_binary_folder "${binary_folder}" PARENT_SCOPE)
  endif()
endfunction()

# The nearest folder that has been evaluated, from this one up.
function(_aicsim_nearest_entered folder result)
  get_property(entered GLOBAL PROPERTY AICSIM_ENTERED)
  get_filename_component(folder "${folder}" REALPATH)
  while(NOT folder IN_LIST entered AND NOT folder STREQUAL "/")
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()
  if(NOT folder IN_LIST entered)
    set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# Enters a folder that nothing has added, with the variables of the nearest one above it.
function(_aicsim_enter _aicsim_folder)
  _aicsim_nearest_entered("${_aicsim_folder}" _aicsim_above)
  get_directory_property(_aicsim_names DIRECTORY "${_aicsim_above}" VARIABLES)
  list(FILTER _aicsim_names EXCLUDE REGEX "^(CMAKE_CURRENT_|_aicsim_|ARG[CVN][0-9]*$)")
  if(NOT _aicsim_above STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    foreach(_aicsim_name IN LISTS _aicsim_names)
      get_directory_property(${_aicsim_name} DIRECTORY "${_aicsim_above}" DEFINITION ${_aicsim_name})
    endforeach()
  endif()
  add_subdirectory("${_aicsim_folder}")
endfunction()

add_subdirectory("${AICSIM_ROOT}")
aicsim_root_done()
foreach(below "" /op_host /op_kernel)
  if(EXISTS "${AICSIM_PROJECT}${below}/CMakeLists.txt")
    _aicsim_enter("${AICSIM_PROJECT}${below}")
  endif()
endforeach()

_aicsim_nearest_entered("${AICSIM_PROJECT}/op_host" host)
get_directory_property(type DIRECTORY "${host}" DEFINITION CMAKE_BUILD_TYPE)
string(TOUPPER "${type}" type)
get_directory_property(flags DIRECTORY "${host}" DEFINITION CMAKE_CXX_FLAGS)
get_directory_property(flags_of_type DIRECTORY "${host}" DEFINITION CMAKE_CXX_FLAGS_${type})
get_directory_property(options DIRECTORY "${host}" COMPILE_OPTIONS)
get_directory_property(defines DIRECTORY "${host}" COMPILE_DEFINITIONS)
list(TRANSFORM defines PREPEND -D)
separate_arguments(flags UNIX_COMMAND "${flags} ${flags_of_type}")
aicsim_host_flags(${defines} ${flags} ${options})

aicsim_done()
_message(FATAL_ERROR "aicsim: evaluated; nothing is generated")
