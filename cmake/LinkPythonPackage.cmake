# Runs at install time. It links share/aicsim/python/aicsim into the folders of the prefix from which Python
# imports: Debian's, and the one that the python3 on PATH searches, as under ~/.local or in a conda environment.
execute_process(OUTPUT_VARIABLE searched OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND python3 -c "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep=';')")

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
set(folders "${prefix}/lib/python3/dist-packages")
foreach(folder IN LISTS searched)
  string(FIND "${folder}" "${prefix}/lib/" position)
  if(position EQUAL 0)
    list(APPEND folders "${folder}")
    break()
  endif()
endforeach()
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  set(link "$ENV{DESTDIR}${folder}/aicsim")
  if(EXISTS "${link}" AND NOT IS_SYMLINK "${link}")
    message(WARNING "${link} is left as it is. If pip put it there, uninstall it and install again.")
    continue()
  endif()
  file(RELATIVE_PATH package "${folder}" "${prefix}/share/aicsim/python/aicsim")
  file(MAKE_DIRECTORY "$ENV{DESTDIR}${folder}")
  file(CREATE_LINK "${package}" "${link}" SYMBOLIC)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${folder}/aicsim")
endforeach()
