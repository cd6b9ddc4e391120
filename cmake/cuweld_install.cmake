# cuweld_install(TARGETS <target>... [NAMESPACE <ns>::] [PACKAGE <name>])
#
# Installs the targets with their public headers, and a config file for find_package(<name>) that
# needs neither cuweld nor the CUDA language, and may be moved. PACKAGE is the project's name unless
# given, and NAMESPACE is <name>::. Calls with the same PACKAGE add up.
function(cuweld_install)
  _cuweld_parse_arguments(0 "" "NAMESPACE;PACKAGE" TARGETS)
  _cuweld_refuse_unparsed(arg)
  if("${arg_TARGETS}" STREQUAL "")
    message(FATAL_ERROR "cuweld: cuweld_install() needs TARGETS, with one or more targets.")
  endif()
  set(package "${PROJECT_NAME}")
  if(DEFINED arg_PACKAGE)
    set(package "${arg_PACKAGE}")
  endif()
  if(NOT "${package}${arg_NAMESPACE}" MATCHES "^[A-Za-z0-9_.+:-]+$")
    message(FATAL_ERROR "cuweld: PACKAGE and NAMESPACE may hold only letters, digits and _.+-")
  endif()

  include(GNUInstallDirs)
  _cuweld_declare_package(${package} "${arg_NAMESPACE}")
  foreach(name IN LISTS arg_TARGETS)
    if(NOT TARGET "${name}" AND name MATCHES "^[A-Z_]+$")
      _cuweld_refuse_keyword(arg "${name}")
    endif()
    _cuweld_resolve_target(target "${name}")
    _cuweld_install_target(${target} ${package})
  endforeach()
  _cuweld_schedule_final_pass()
endfunction()

# On the first call for a package, installs its config files, which the final pass writes.
function(_cuweld_declare_package package namespace)
  get_property(earlier GLOBAL PROPERTY _CUWELD_NAMESPACE_${package})
  if(earlier)
    if(namespace AND NOT namespace STREQUAL earlier)
      message(FATAL_ERROR "cuweld: the package ${package} has the NAMESPACE ${earlier} already.")
    endif()
    return()
  elseif(NOT namespace)
    set(namespace ${package}::)
  endif()
  set_property(GLOBAL APPEND PROPERTY _CUWELD_PACKAGES ${package})
  set_property(GLOBAL PROPERTY _CUWELD_NAMESPACE_${package} ${namespace})

  set(directory "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${package}")
  set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/${package}")
  install(EXPORT ${package}Targets NAMESPACE ${namespace} DESTINATION "${destination}")
  install(FILES "${directory}/${package}Config.cmake" DESTINATION "${destination}")
  install(SCRIPT "${directory}/install_headers.cmake")
  if(PROJECT_VERSION)
    include(CMakePackageConfigHelpers)
    set(file "${directory}/${package}ConfigVersion.cmake")
    write_basic_package_version_file("${file}" COMPATIBILITY SameMajorVersion)
    install(FILES "${file}" DESTINATION "${destination}")
  endif()
endfunction()

function(_cuweld_install_target target package)
  get_property(sets TARGET ${target} PROPERTY INTERFACE_HEADER_SETS)
  list(TRANSFORM sets PREPEND "FILE_SET;")
  install(
    TARGETS ${target}
    EXPORT ${package}Targets
    LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" # A module has no default.
    ${sets}
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
  )
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|MODULE)")
    # CMake refuses to link a library whose include directory is missing, even if it has no headers.
    install(DIRECTORY DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  endif()
  set_property(GLOBAL APPEND PROPERTY _CUWELD_TARGETS_${package} ${target})
  set_property(TARGET ${target} PROPERTY _CUWELD_PACKAGE ${package})
endfunction()
