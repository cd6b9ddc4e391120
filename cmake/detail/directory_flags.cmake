# The flags that reach nvcc from a directory and not from a target's options.

# The flags that every CUDA file and device link gets in the directory of `target`, as one option.
function(_cuweld_directory_flags result target config)
  string(TOUPPER ${config} upper)
  set(flags "SHELL: $ENV{NVCC_PREPEND_FLAGS} ")
  foreach(name IN ITEMS COMPILER_ARG1 FLAGS FLAGS_${upper})
    _cuweld_directory_variable(value ${target} CMAKE_CUDA_${name})
    string(APPEND flags "${value} ")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# No property shows the flags of add_definitions() that are not definitions. So they are read from
# the CMakeLists.txt of the directory and its parents, and marked as conditional. The LTO guard
# catches those that come from other files.
function(_cuweld_added_definitions result directory)
  get_property(known GLOBAL PROPERTY "_CUWELD_ADDED ${directory}" SET)
  get_property(flags GLOBAL PROPERTY "_CUWELD_ADDED ${directory}")
  if(NOT known AND NOT directory STREQUAL "")
    get_property(parent DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
    get_property(source_dir DIRECTORY "${directory}" PROPERTY SOURCE_DIR)
    _cuweld_added_definitions(flags "${parent}")
    file(READ "${source_dir}/CMakeLists.txt" text)
    string(REGEX REPLACE "#[^\n]*|[][;\"\\]" " " text "${text}")
    string(REGEX MATCHALL "(add_definitions|ADD_DEFINITIONS)[ \t]*[(][^)]*" calls "${text}")
    string(REGEX MATCHALL "[^ \t\r\n(;]+" words "${calls}")
    foreach(word IN LISTS words)
      if(word MATCHES "^[$]{([^{}]+)}$")
        get_directory_property(word DIRECTORY "${directory}" DEFINITION "${CMAKE_MATCH_1}")
        string(REPLACE ";" " " word "${word}")
      endif()
      list(APPEND flags "?SHELL:${word}")
    endforeach()
    set_property(GLOBAL PROPERTY "_CUWELD_ADDED ${directory}" "${flags}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
