# aicsim's version of the file that older projects include from the toolkit to build their kernels. It makes
# them projects of the language ASC, for the product that SOC_VERSION names.
find_package(ASC REQUIRED NO_DEFAULT_PATH PATHS "${CMAKE_CURRENT_LIST_DIR}/../../../lib/cmake/ASC")
enable_language(CXX ASC)

# Such projects expect their kernels' libraries in lib/, and the headers that launch them in include/<target>/,
# both in the build folder and once installed.
function(ascendc_library target)
  _ascendc_library(${ARGV})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                             ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  set(file "$<TARGET_FILE:${target}>")
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  get_property(type TARGET ${target} PROPERTY TYPE)
  # A setup.py may hand the archive to the system's linker, which goes by a file's contents and not its name.
  if(type STREQUAL "STATIC_LIBRARY")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
                       COMMAND "${AICSIM_PROGRAM}" cmake shared "${file}" "${file}" "-soname=${file}")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND "${AICSIM_PROGRAM}" cmake headers "${file}" "${headers}")
  install(TARGETS ${target} DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()
