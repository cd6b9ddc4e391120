# The flags that reach nvcc from outside a target's options, and so bear on its LTO.

# The flags that a directory gives every CUDA file and device link, and whether they optimise.
function(_cuweld_directory_flags result optimised directory)
  string(TOUPPER ${config} upper)
  get_directory_property(first DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_ARG1)
  get_directory_property(common DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_FLAGS)
  get_directory_property(own DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_FLAGS_${upper})
  set(flags "$ENV{NVCC_PREPEND_FLAGS} ${first} ${common} ${own} ")
  set(${result} "SHELL: ${flags}" PARENT_SCOPE)
  string(APPEND flags "$ENV{NVCC_APPEND_FLAGS} ")
  if(upper MATCHES "^(RELEASE|RELWITHDEBINFO|MINSIZEREL)$" OR flags MATCHES "[ \"][-/]O[1-3][ \"]")
    set(${optimised} TRUE PARENT_SCOPE)
  else()
    set(${optimised} FALSE PARENT_SCOPE)
  endif()
endfunction()

# No property shows the flags other than definitions that add_definitions() was given. So they are read
# from the text of the directory's listfile and those above it, as flags that may or may not hold.
# _cuweld_guard_lto() catches those that other files give.
function(_cuweld_added_definitions result directory)
  get_property(known GLOBAL PROPERTY "_CUWELD_ADDED ${directory}" SET)
  get_property(flags GLOBAL PROPERTY "_CUWELD_ADDED ${directory}")
  if(NOT known AND NOT directory STREQUAL "")
    get_property(parent DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
    get_property(folder DIRECTORY "${directory}" PROPERTY SOURCE_DIR)
    _cuweld_added_definitions(flags "${parent}")
    file(READ "${folder}/CMakeLists.txt" text)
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

# The same as _cuweld_signature(), with the flags that nvcc appends.
function(_cuweld_signature_in_build result obstacle flags)
  string(APPEND flags ";SHELL: $ENV{NVCC_APPEND_FLAGS}")
  _cuweld_notice_flags(flags)
  set(signature default)
  set(why "")
  if(notable)
    _cuweld_signature(signature why "${flags}")
  endif()
  set(${result} "${signature}" PARENT_SCOPE)
  set(${obstacle} "${why}" PARENT_SCOPE)
endfunction()

# Only the compile itself sees all flags: the build's environment, and add_definitions() in any file.
function(_cuweld_guard_lto)
  if(CMAKE_HOST_WIN32 OR candidates STREQUAL "")
    return()
  endif()
  set(known_options "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/nvcc_options.txt")
  file(WRITE "${known_options}" "${_CUWELD_OPTIONS}")
  set(
    guard
    sh
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/lto_guard.sh"
    "${CMAKE_COMMAND}"
    "${known_options}"
  )
  foreach(group IN LISTS candidates)
    foreach(target IN LISTS _targets.${group})
      get_property(planned TARGET ${target} PROPERTY _CUWELD_PLANNED_SIGNATURES)
      if(planned)
        list(REMOVE_DUPLICATES planned)
        list(JOIN planned / planned)
        get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
        list(LENGTH launcher count)
        set_property(
          TARGET ${target}
          PROPERTY CUDA_COMPILER_LAUNCHER ${guard} "${planned}" ${count} ${launcher}
        )
      endif()
    endforeach()
  endforeach()
endfunction()
