# The component `libraries`: the shared libraries that the programs need beyond the C and C++
# runtimes. It makes the tarball and the wheel run on another machine. A plain install leaves it out.

# CMake would pad the build tree's RPATH with empty entries, which mean the working directory.
set_target_properties(
  cuweld
  cuweld-remote
  PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
)
set_property(TARGET cuweld APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/cuweld")
set_property(TARGET cuweld-remote APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../lib/cuweld")

install(
  CODE
    [[
    file(
      GET_RUNTIME_DEPENDENCIES
      EXECUTABLES "$<TARGET_FILE:cuweld>" "$<TARGET_FILE:cuweld-remote>"
      PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc[+][+])[.]so"
      RESOLVED_DEPENDENCIES_VAR libraries
    )
    # Each is installed under its soname, since a wheel cannot hold symlinks.
    foreach(library IN LISTS libraries)
      cmake_path(GET library FILENAME name)
      file(REAL_PATH "${library}" real)
      file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/cuweld" RENAME "${name}" FILES "${real}")
    endforeach()
    ]]
  COMPONENT libraries
  EXCLUDE_FROM_ALL
)
