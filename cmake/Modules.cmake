# Adds a build step that runs CheckLayer.cmake on the folder's sources, and gives the file that the step writes.
function(aicsim_check_layer name uses sources stamp_variable)
  set(allowed ${name})
  foreach(used IN LISTS uses)
    get_target_property(reachable aicsim_${used} AICSIM_REACHABLE_FOLDERS)
    list(APPEND allowed ${reachable})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set(reachable_folders ${allowed} PARENT_SCOPE)

  list(JOIN allowed "," allowed)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.layer-checked)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${sources} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DFOLDER=${name} -DALLOWED=${allowed} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    COMMENT "Checking the includes of src/${name}")
  set(${stamp_variable} ${stamp} PARENT_SCOPE)
endfunction()

# aicsim_module(<folder> [USES <folder>...] [LIBRARIES <target>...])
# Makes the library aicsim_<folder> of src/<folder>, linked to the folders it may use. Its build fails if one of its
# files includes a header of any other folder.
function(aicsim_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.h)
  aicsim_check_layer(${name} "${arg_USES}" "${sources}" layer_stamp)
  list(FILTER sources EXCLUDE REGEX "/src/(cli/main\\.cpp|ascendc/include/.*|toolchain/pass/.*)$")
  # Highway includes such a file once for each target.
  file(GLOB_RECURSE simd_sources ${name}/*_simd.cpp)
  set_source_files_properties(${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(TRANSFORM arg_USES PREPEND aicsim_)
  add_library(aicsim_${name} STATIC ${sources} ${layer_stamp})
  set_target_properties(aicsim_${name} PROPERTIES LINKER_LANGUAGE CXX AICSIM_REACHABLE_FOLDERS "${reachable_folders}")
  # The same objects go into the executable and into libaicsim.so. With these two options, the linker turns their
  # calls and thread-local accesses back into the direct ones that an executable's own code would have.
  set_target_properties(aicsim_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(aicsim_${name} PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
  target_include_directories(aicsim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(aicsim_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
endfunction()

# Plugins call the API bodies in the executable that loads them, so all of those are linked in and exported.
function(aicsim_host_plugins target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:aicsim_numeric> $<TARGET_OBJECTS:aicsim_ascendc>
                                   $<TARGET_OBJECTS:aicsim_runtime>)
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(${target} aicsim_pass)
endfunction()
