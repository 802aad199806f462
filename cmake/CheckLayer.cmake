# cmake -DROOT=<src> -DFOLDER=<name> -DALLOWED=<name,...> -P CheckLayer.cmake
# Fails if a file under ROOT/FOLDER includes a header of another folder of ROOT that is not among ALLOWED.
cmake_minimum_required(VERSION 3.22)

string(REPLACE "," ";" allowed "${ALLOWED}")
set(include_line "^[ \t]*#[ \t]*include[ \t]*[\"<](([a-z_.]+)/[^\">]*)")
file(GLOB_RECURSE files ${ROOT}/${FOLDER}/*.cpp ${ROOT}/${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "${include_line}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "${include_line}" include "${line}")
    # IS_DIRECTORY also holds for "..", so a relative path cannot get round the check.
    if(include AND IS_DIRECTORY ${ROOT}/${CMAKE_MATCH_2} AND NOT CMAKE_MATCH_2 IN_LIST allowed)
      message(SEND_ERROR "${file} includes ${CMAKE_MATCH_1}, but ${FOLDER}/ may use only ${ALLOWED}. "
                         "The layers are listed in src/CMakeLists.txt.")
    endif()
  endforeach()
endforeach()
