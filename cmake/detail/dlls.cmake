# Copies the DLLs that a program or a module needs into its directory, where Windows looks for them.
#
# A post-build copy would miss a DLL that changes while its import library does not, and only the
# program's own directory could add one. So a separate target makes the copies, before each build.
function(_cuweld_copy_dlls)
  if(NOT WIN32)
    return()
  endif()
  # Python does not search PATH for DLLs, and a toolkit from pip is not on PATH.
  set(runtime "")
  if("SHARED" IN_LIST _runtimes)
    cmake_path(GET _CUWELD_NVCC PARENT_PATH bin)
    file(GLOB runtime "${bin}/cudart64_*.dll" "${bin}/x*64/cudart64_*.dll")
  endif()

  foreach(target IN LISTS _host_links)
    if(NOT _type.${target} MATCHES "^(EXECUTABLE|MODULE)" OR NOT (_links.${target} OR runtime))
      continue()
    endif()
    # Before policy CMP0112, a command that named the program's directory would depend on the
    # program.
    set(list_file "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${target}.$<CONFIG>.dlls")
    set(content "$<TARGET_FILE_DIR:${target}>;$<TARGET_RUNTIME_DLLS:${target}>;${runtime}")
    file(GENERATE OUTPUT "${list_file}" CONTENT "${content}")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copy_dlls.cmake")
    add_custom_target(
      cuweld.dlls.${target}
      COMMAND "${CMAKE_COMMAND}" "-DLIST_FILE=${list_file}" -P "${script}"
      COMMENT "Placing DLLs beside ${target}"
      VERBATIM
    )
    add_dependencies(${target} cuweld.dlls.${target})

    # The copy depends on each DLL itself, as an interface library does not wait for what it links.
    _cuweld_link_closure(libraries ${target} NONE)
    foreach(library IN LISTS libraries)
      if(_type.${library} STREQUAL "SHARED_LIBRARY" AND NOT _imported.${library})
        add_dependencies(cuweld.dlls.${target} ${library})
      endif()
    endforeach()
  endforeach()
endfunction()
