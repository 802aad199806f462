# Stands in for the project when a test makes a wheel, so that the wheel holds an existing build and nothing is compiled.
cmake_minimum_required(VERSION 3.22)
project(prebuilt LANGUAGES NONE)
install(CODE "include(\"${AICSIM_BUILD}/cmake_install.cmake\")" ALL_COMPONENTS)
