# The flags that reach nvcc from a directory and not from a target's options.

# The flags that every CUDA file and device link gets in the directory of `target`, as one option.
function(_cuweld_directory_flags result target config)
  string(TOUPPER ${config} upper)
  get_property(directory TARGET ${target} PROPERTY BINARY_DIR)
  get_directory_property(first DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_ARG1)
  get_directory_property(common DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_FLAGS)
  get_directory_property(own DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_FLAGS_${upper})
  set(${result} "SHELL: $ENV{NVCC_PREPEND_FLAGS} ${first} ${common} ${own} " PARENT_SCOPE)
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
