# What an installation has beyond Layout.cmake, and the packages that `cpack` makes of it.
aicsim_resource(schemas schemas)
install(DIRECTORY kernels DESTINATION share/aicsim)
install(DIRECTORY docs DESTINATION share/doc/aicsim)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/aicsim)

# aicsim prints these from its tables of options, so they cannot fall behind. They are written straight into
# the installation, since `sudo cmake --install` should leave nothing of root's in the build folder.
function(aicsim_install_output command folder name)
  install(DIRECTORY DESTINATION ${folder})
  install(CODE "
    set(made \"\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\")
    execute_process(COMMAND \"$<TARGET_FILE:aicsim>\" ${command} OUTPUT_FILE \"\$ENV{DESTDIR}\${made}\"
                    COMMAND_ERROR_IS_FATAL ANY)
    file(CHMOD \"\$ENV{DESTDIR}\${made}\" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${made}\")")
endfunction()

aicsim_install_output(manual share/man/man1 aicsim.1)
aicsim_install_output(completion share/bash-completion/completions aicsim)

install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/LinkPythonPackage.cmake COMPONENT python)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME aicsim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The aicsim project")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs unmodified Ascend C on a CPU, with no card and no vendor toolkit:\nreal results, cycles, stalls and races.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackagingLocale.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Kernels are compiled when they are run, by the clang that fits the pass. CMake evaluates an operator's options.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${AICSIM_LLVM_MAJOR}, cmake (>= 3.22)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, gdb, slurm-client")
include(CPack)
