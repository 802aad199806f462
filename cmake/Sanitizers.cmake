# Builds that look for our own faults. tools/sanitize and tools/fuzz configure them.
set(AICSIM_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize lists them: address,undefined or thread")
option(AICSIM_FUZZ "Build the libFuzzer targets of test/fuzz; needs clang" OFF)

if(AICSIM_SANITIZE)
  add_compile_options(-fsanitize=${AICSIM_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS) # an index past a container's size, but within its allocation
  add_link_options(-fsanitize=${AICSIM_SANITIZE})
endif()
