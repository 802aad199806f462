# The layers, lowest first. A folder may include only the folders that it uses, and those that they use.
aicsim_module(numeric)
aicsim_module(diag LIBRARIES fmt::fmt)
aicsim_module(io USES diag LIBRARIES nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
aicsim_module(isa USES numeric diag LIBRARIES Boost::headers)
aicsim_module(product USES isa io)
aicsim_module(memory USES product)
aicsim_module(compute USES memory LIBRARIES PkgConfig::highway)
aicsim_module(execution USES compute)
aicsim_module(machine USES execution)
aicsim_module(ascendc USES isa product)
aicsim_module(runtime USES machine ascendc LIBRARIES Boost::context elfutils ${CMAKE_DL_LIBS})
aicsim_module(analysis USES machine)
aicsim_module(report USES analysis)
aicsim_module(toolchain USES product LIBRARIES elfutils)
aicsim_module(session USES runtime report toolchain)
aicsim_module(extension USES session)
aicsim_module(isolation USES session)
aicsim_module(launch USES isolation)
aicsim_module(operator USES launch)
aicsim_module(advice USES isolation)
aicsim_module(run USES operator advice)
aicsim_module(batch USES run)
aicsim_module(worker USES run)
aicsim_module(cli USES batch worker LIBRARIES Boost::program_options)

# Only this file sees spdlog, whose own copy of fmt must not meet ours.
target_link_libraries(aicsim_io PRIVATE spdlog::spdlog)
set_source_files_properties(io/log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# std::future uses libstdc++'s own thread-local variables, which initial-exec cannot reach if Python loaded that library.
target_compile_options(aicsim_execution PRIVATE -ftls-model=global-dynamic)

# No run spends its time in these, and they build much faster so.
foreach(module io product toolchain session extension isolation launch operator advice run batch worker cli)
  target_compile_options(aicsim_${module} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# A report of many launches has millions of values to parse.
set_source_files_properties(io/json_input.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

# Every instruction passes through these. One batch lets the compiler inline across their files, vectors would only
# stall on fields just written, and no walk to the user's frames crosses theirs.
foreach(module isa memory machine analysis)
  set_target_properties(aicsim_${module} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  if(NOT AICSIM_SANITIZE)
    target_compile_options(aicsim_${module} PRIVATE $<$<CONFIG:Release>:-O3 -fno-tree-vectorize -fomit-frame-pointer>)
  endif()
endforeach()

if(AICSIM_SANITIZE MATCHES "address|thread") # see runtime/fiber_annotations.h
  string(TOUPPER ${CMAKE_MATCH_0} sanitizer)
  target_compile_definitions(aicsim_runtime PUBLIC AICSIM_SANITIZE_${sanitizer})
  set_source_files_properties(runtime/fiber.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  target_compile_options(aicsim_report PRIVATE -O0) # slow to optimise, and quick to test
endif()

if(AICSIM_SANITIZE MATCHES thread)
  target_compile_options(aicsim_ascendc PRIVATE -O0) # the largest by far, and its tests hardly enter it
endif()

# The two x86 targets would only lengthen the build. Vectors of no fixed size lack the operators that lane formulas use.
target_compile_definitions(aicsim_compute PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

aicsim_list_api_rows(aicsim_product)
target_include_directories(aicsim_ascendc PUBLIC ascendc/include)
foreach(module report toolchain)
  target_compile_definitions(aicsim_${module} PRIVATE AICSIM_VERSION="${PROJECT_VERSION}")
endforeach()

set_source_files_properties(toolchain/compiler.cpp PROPERTIES COMPILE_DEFINITIONS
  "AICSIM_CLANG=\"${AICSIM_CLANG}\";AICSIM_LLVM_MAJOR=${AICSIM_LLVM_MAJOR}")

add_executable(aicsim cli/main.cpp)
target_link_libraries(aicsim PRIVATE aicsim_cli)
set_target_properties(aicsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
aicsim_host_plugins(aicsim)

# Shared libraries of Ascend C code, such as PyTorch extensions, call the simulator in this library. With -Bsymbolic,
# its own calls never reach a namesake in the process that loads it.
add_library(libaicsim SHARED $<TARGET_OBJECTS:aicsim_extension>)
target_link_libraries(libaicsim PRIVATE aicsim_session)
target_link_options(libaicsim PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(libaicsim PROPERTIES OUTPUT_NAME aicsim LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
aicsim_host_plugins(libaicsim)
add_dependencies(aicsim libaicsim)
install(TARGETS libaicsim LIBRARY DESTINATION lib)
