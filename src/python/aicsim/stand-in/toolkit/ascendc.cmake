# aicsim's version of the file that older projects include from the toolkit to build their kernels. It makes
# them projects of the language ASC, for the product that SOC_VERSION names.
find_package(ASC REQUIRED NO_DEFAULT_PATH PATHS "$ENV{ASCEND_HOME_PATH}/lib/cmake/ASC")
enable_language(CXX ASC)

# Such projects expect to find their kernels' libraries in lib/, both in the build folder and once installed.
function(ascendc_library target)
  _ascendc_library(${ARGV})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                             ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  install(TARGETS ${target} DESTINATION lib)
endfunction()
