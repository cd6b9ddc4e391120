# cuweld_add_python_module(<name> [EXCLUDE_FROM_ALL] <source>... [<options>])
#
# An extension module that Python imports as <name>, for the Python that the project has found, or
# else the first on PATH. Link pybind11::module or nanobind-static to it to use either.
function(cuweld_add_python_module name)
  _cuweld_parse_target_arguments()
  _cuweld_check_sources(arg EXCLUDE_FROM_ALL)
  _cuweld_require_cuda()
  _cuweld_find_python(python suffix)

  add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(
    ${name}
    PROPERTIES PREFIX "" SUFFIX "${suffix}" DEBUG_POSTFIX ""
  )
  # A module needs to export only its entry point, which Python's own macro marks.
  foreach(language IN ITEMS C CXX CUDA)
    get_property(is_set TARGET ${name} PROPERTY ${language}_VISIBILITY_PRESET SET)
    if(NOT is_set AND NOT DEFINED arg_EXPORT_SYMBOLS)
      set_property(TARGET ${name} PROPERTY ${language}_VISIBILITY_PRESET hidden)
    endif()
  endforeach()
  # target_link_libraries() would commit the project to one of its two signatures.
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES ${python}::Module)
  _cuweld_configure(${name} arg)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuweld_build_nanobind ${name})")
endfunction()

# Sets `package` to Python or Python3, and `suffix` to the end of a module's file name.
function(_cuweld_find_python package suffix)
  set(python Python)
  if(Python3_FOUND AND NOT Python_FOUND)
    set(python Python3)
  endif()
  if(NOT ${python}_Development.Module_FOUND OR NOT DEFINED ${python}_SOABI)
    # pybind11 may have chosen an interpreter through FindPythonInterp. The module must match it.
    if(PYTHON_EXECUTABLE AND NOT ${python}_EXECUTABLE)
      set(${python}_EXECUTABLE "${PYTHON_EXECUTABLE}")
    endif()
    if(NOT DEFINED ${python}_FIND_STRATEGY)
      set(${python}_FIND_STRATEGY LOCATION)
    endif()
    if(NOT DEFINED ${python}_FIND_UNVERSIONED_NAMES)
      set(${python}_FIND_UNVERSIONED_NAMES FIRST)
    endif()
    find_package(${python} 3 QUIET COMPONENTS Interpreter Development.Module)
  endif()
  if(NOT ${python}_Development.Module_FOUND)
    message(
      FATAL_ERROR
      "cuweld: no Python 3 with its headers was found. Install them (python3-dev on Debian and "
      "Ubuntu), or set ${python}_EXECUTABLE to an interpreter that has them."
    )
  endif()

  set(extension .so)
  if(WIN32)
    set(extension .pyd)
  endif()
  if(${python}_SOABI)
    string(PREPEND extension ".${${python}_SOABI}")
  endif()
  set(${package} ${python} PARENT_SCOPE)
  set(${suffix} ${extension} PARENT_SCOPE)
endfunction()

# nanobind defines its library only in nanobind_add_module(), so it is defined here on demand.
function(_cuweld_build_nanobind module)
  get_property(links TARGET ${module} PROPERTY LINK_LIBRARIES)
  list(FILTER links INCLUDE REGEX "^nanobind(-[a-z0-9-]+)?$")
  foreach(library IN LISTS links)
    if(NOT TARGET ${library} AND COMMAND nanobind_build_library)
      nanobind_build_library(${library})
    endif()
  endforeach()
endfunction()
