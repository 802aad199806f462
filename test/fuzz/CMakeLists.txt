# libFuzzer steers by the coverage of the libraries that hold the parsers.
foreach(module numeric diag io product toolchain launch operator run)
  target_compile_options(aicsim_${module} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

add_library(fuzzing STATIC fuzzing.cpp json_mutator.cpp)
target_include_directories(fuzzing PUBLIC ..)
target_link_libraries(fuzzing PUBLIC aicsim_run)
target_link_options(fuzzing PUBLIC -fsanitize=fuzzer)
target_compile_options(fuzzing PUBLIC -Og) # unlike tests, these run millions of times

foreach(name rewriter npy launch_file product_file)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzzing)
endforeach()
