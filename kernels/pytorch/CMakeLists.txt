# A PyTorch extension, which builds in the same way for a card and under `python -m aicsim`.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The architecture of the chip")
find_package(ASC REQUIRED)
project(scale_extension LANGUAGES ASC CXX)

function(find_python_package name folder_variable)
  execute_process(COMMAND python3 -c "import ${name}; print(${name}.__path__[0])" COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${folder_variable} ${folder} PARENT_SCOPE)
endfunction()
find_python_package(torch torch_folder)
find_python_package(torch_npu torch_npu_folder)

add_library(scale SHARED scale.asc operator.cpp)
target_include_directories(scale PRIVATE ${torch_folder}/include ${torch_npu_folder}/include)
target_link_directories(scale PRIVATE ${torch_folder}/lib ${torch_npu_folder}/lib)
target_link_libraries(scale PRIVATE c10 torch_cpu torch_npu)
