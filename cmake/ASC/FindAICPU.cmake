# find_package(AICPU), which a project calls after find_package(ASC) to compile kernels for the AI CPU.
set(AICPU_FOUND FALSE)
if(AICPU_FIND_REQUIRED)
  message(FATAL_ERROR "aicsim does not model AI CPU kernels [unsupported]")
endif()
