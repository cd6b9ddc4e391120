# The cuweld package: commands that build C++ and CUDA together. docs/package.md is their manual.
#
# A file here is one public command. Those commands check and record what was asked for; what needs
# the whole project, such as placing device links, is left to detail/finalize.cmake.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(cuweld_FOUND FALSE)
  string(
    CONCAT cuweld_NOT_FOUND_MESSAGE
    "cuweld needs CMake 3.22 or newer, and this is ${CMAKE_VERSION}. "
    "Install a newer one, for instance with `pip install cmake`."
  )
  return()
endif()
if(COMMAND cuweld_enable_cuda)
  return()
endif()

# A function keeps the policies in force where it was defined, and gives them to the targets it
# makes. So the project's own stand, unless they predate CMake 3.22, whose last policy this is.
cmake_policy(GET CMP0128 _cuweld_policy)
if(NOT _cuweld_policy STREQUAL "NEW")
  cmake_policy(VERSION 3.22)
endif()
unset(_cuweld_policy)

if("$CACHE{CUWELD_PROGRAM}" MATCHES / AND NOT EXISTS "$CACHE{CUWELD_PROGRAM}")
  message(STATUS "cuweld: there is no $CACHE{CUWELD_PROGRAM}, so the program is sought afresh")
  unset(CUWELD_PROGRAM CACHE)
endif()
cmake_path(APPEND CMAKE_CURRENT_LIST_DIR ../../../bin OUTPUT_VARIABLE _cuweld_programs)
cmake_path(NORMAL_PATH _cuweld_programs)
find_program(CUWELD_PROGRAM cuweld HINTS "${_cuweld_programs}" DOC "The cuweld program, or OFF")
unset(_cuweld_programs)

include("${CMAKE_CURRENT_LIST_DIR}/detail/architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/binding.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/choices.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/companion.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/device_link.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/dlls.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/exports.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/expressions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/finalize.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find_nvcc.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/host_compiler.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/imported.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/language.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/launcher.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/link_facts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/lto.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/lto_probe.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/msvc.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/nvcc_options.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/outer_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/package_files.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/runtime.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/signature.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/sources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/usage.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/cuweld_enable_cuda.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_configure_target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_add_library.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_add_executable.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_add_python_module.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_add_objects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_source_options.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuweld_install.cmake")
