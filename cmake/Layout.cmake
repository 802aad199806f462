# aicsim finds its data at ../share/aicsim, relative to the executable. The build tree gets the same layout
# through links, so that an installed copy and a built one behave alike.
function(aicsim_resource source destination)
  set(link ${PROJECT_BINARY_DIR}/share/aicsim/${destination})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${link} SYMBOLIC)
  cmake_path(SET installed NORMALIZE share/aicsim/${destination})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${source}/ DESTINATION ${installed} ${ARGN})
endfunction()

aicsim_resource(configs configs)
aicsim_resource(src/ascendc/include include/ascendc)
aicsim_resource(src/numeric include/numeric FILES_MATCHING PATTERN "*.h")
aicsim_resource(src/report/page/assets page)
aicsim_resource(cmake/operator operator)
aicsim_resource(cmake/ASC ../cmake/ASC) # where find_package looks
# A wheel leaves this component out, since it holds the package where Python expects it.
aicsim_resource(src/python/aicsim python/aicsim COMPONENT python PATTERN __pycache__ EXCLUDE)
include(${CMAKE_CURRENT_LIST_DIR}/ForwardedHeaders.cmake)
install(TARGETS aicsim RUNTIME DESTINATION bin)
