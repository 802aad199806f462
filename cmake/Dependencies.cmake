# The compiler and the libraries that aicsim is built with, and the oldest version of each that will do.
set(AICSIM_INSTALL_HINT "docs/guide/install.md lists what to install, and how to get it without root.")

# aicsim_require(<name> <version found, or empty> <oldest version> <Debian's package>)
function(aicsim_require name found oldest package)
  if(found STREQUAL "")
    message(FATAL_ERROR "aicsim needs ${name} ${oldest} or later, and found none. Debian calls it ${package}. "
                        "${AICSIM_INSTALL_HINT}")
  elseif(found VERSION_LESS oldest)
    message(FATAL_ERROR "aicsim needs ${name} ${oldest} or later, but found ${found}. Install a later one, and "
                        "delete ${PROJECT_BINARY_DIR}/CMakeCache.txt. ${AICSIM_INSTALL_HINT}")
  endif()
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  aicsim_require(g++ "${CMAKE_CXX_COMPILER_VERSION}" 12 g++)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  aicsim_require(clang "${CMAKE_CXX_COMPILER_VERSION}" 16 clang)
else()
  message(FATAL_ERROR "aicsim builds with g++ or clang, not with ${CMAKE_CXX_COMPILER}. Set CXX to one of them.")
endif()

find_package(Boost CONFIG QUIET COMPONENTS context program_options)
if(NOT Boost_FOUND)
  set(Boost_VERSION "") # the headers alone have set it
endif()
aicsim_require("Boost, with Context and Program_options," "${Boost_VERSION}" 1.74
               "libboost-context-dev and libboost-program-options-dev")

find_package(fmt CONFIG QUIET)
aicsim_require(fmt "${fmt_VERSION}" 9 libfmt-dev)

find_package(nlohmann_json CONFIG QUIET)
aicsim_require(nlohmann/json "${nlohmann_json_VERSION}" 3.9 nlohmann-json3-dev)

find_package(spdlog CONFIG QUIET)
aicsim_require(spdlog "${spdlog_VERSION}" 1.10 libspdlog-dev)

find_package(PkgConfig REQUIRED)
pkg_check_modules(highway QUIET IMPORTED_TARGET libhwy)
aicsim_require(Highway "${highway_VERSION}" 1.0.3 libhwy-dev)

# Not through pkg-config, which would also want the development files of each compressor that libelf links.
find_path(AICSIM_ELFUTILS_HEADERS elfutils/libdw.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
find_library(AICSIM_LIBDW dw)
find_library(AICSIM_LIBELF elf)
set(elfutils_version "")
if(AICSIM_ELFUTILS_HEADERS AND AICSIM_LIBDW AND AICSIM_LIBELF)
  file(STRINGS ${AICSIM_ELFUTILS_HEADERS}/elfutils/version.h elfutils_version REGEX "^#define _ELFUTILS_VERSION[^_]")
  string(REGEX REPLACE "^[^0-9]+([0-9]+)$" "0.\\1" elfutils_version "${elfutils_version}")
endif()
aicsim_require("elfutils (libdw and libelf)" "${elfutils_version}" 0.171 libdw-dev)
add_library(elfutils INTERFACE IMPORTED)
target_include_directories(elfutils INTERFACE ${AICSIM_ELFUTILS_HEADERS})
target_link_libraries(elfutils INTERFACE ${AICSIM_LIBDW} ${AICSIM_LIBELF})
