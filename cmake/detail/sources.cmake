# The step that finds each target's CUDA files, and tells CMake of those it would not know. It sets
#
#   _mode.T        its DEVICE_LINK if cuweld configured it, or NO_CUDA if it did so without a toolkit
#   _separable.T   its CUDA_SEPARABLE_COMPILATION
#   _inherits.T    the usage requirements that it gets
#   _cuda.T        its CUDA files, as full paths
#   _flagged.T     those of them with notable options of their own, each in `_flags.T <path>`

# Makes the path in `variable` absolute. A relative one that is not in the sources is generated.
macro(_cuweld_locate_source variable source_dir binary_dir)
  if(IS_ABSOLUTE "${${variable}}" OR EXISTS "${source_dir}/${${variable}}")
    cmake_path(ABSOLUTE_PATH ${variable} BASE_DIRECTORY "${source_dir}" NORMALIZE)
  else()
    cmake_path(ABSOLUTE_PATH ${variable} BASE_DIRECTORY "${binary_dir}" NORMALIZE)
  endif()
endmacro()

macro(_cuweld_find_cuda_sources)
  get_property(_any_source_options GLOBAL PROPERTY _CUWELD_SOURCE_CALLS)
  foreach(target IN LISTS _order)
    get_property(_mode.${target} TARGET ${target} PROPERTY _CUWELD_DEVICE_LINK)
    get_property(_separable.${target} TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
    if("${_mode.${target}}${_separable.${target}}${_any_source_options}" MATCHES .)
      _cuweld_find_target_sources()
    endif()
  endforeach()
endmacro()

function(_cuweld_find_target_sources)
  set(sources "${_sources.${target}}")
  set(usage "")
  if(_any_usage)
    _cuweld_gather_usage(_links.${target})
    _cuweld_select_facts(inherited "${usage}" source)
    list(APPEND sources ${inherited})
    list(FILTER usage EXCLUDE REGEX "^source:")
    set(_inherits.${target} "${usage}" PARENT_SCOPE)
  endif()
  get_property(source_dir TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(extensions TARGET ${target} PROPERTY _CUWELD_EXTENSIONS)

  set(cuda "")
  foreach(written IN LISTS sources)
    cmake_path(
      ABSOLUTE_PATH written
      BASE_DIRECTORY "${source_dir}"
      NORMALIZE
      OUTPUT_VARIABLE source
    )
    if(_any_source_options OR NOT EXISTS "${source}")
      _cuweld_prepare_source()
    endif()
    get_source_file_property(language "${source}" TARGET_DIRECTORY ${target} LANGUAGE)
    if("${language}:${source}" MATCHES "^CUDA:|[.](cu|cu[.]cc|cu[.]cpp${extensions})$")
      get_source_file_property(flags "${source}" TARGET_DIRECTORY ${target} COMPILE_FLAGS)
      get_source_file_property(options "${source}" TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
      if("${language} ${flags} ${options}" STREQUAL "CUDA NOTFOUND NOTFOUND")
        list(APPEND cuda "${source}")
      else()
        _cuweld_take_unusual_source()
      endif()
    endif()
  endforeach()
  set(_cuda.${target} ${cuda} PARENT_SCOPE)
endfunction()

# For a `source` that is generated, or that cuweld_source_options() may have named.
macro(_cuweld_prepare_source)
  get_property(binary_dir TARGET ${target} PROPERTY BINARY_DIR)
  set(source "${written}")
  _cuweld_locate_source(source "${source_dir}" "${binary_dir}")
  _cuweld_carry_source_options()
  if(NOT EXISTS "${source}" AND NOT IS_ABSOLUTE "${written}")
    _cuweld_note_missing_source()
  endif()
endmacro()

# CMake's own error, if one follows, will name a file in the build folder.
function(_cuweld_note_missing_source)
  get_source_file_property(generated "${source}" TARGET_DIRECTORY ${target} GENERATED)
  if(NOT generated)
    _cuweld_suggest_source(suggestion "${written}" "${source_dir}")
    message(STATUS "cuweld: ${written} of ${target} is not in ${source_dir}.${suggestion}")
  endif()
endfunction()

# " Did you mean X?" if a source near the path `written`, from `directory`, has a similar name.
function(_cuweld_suggest_source result written directory)
  cmake_path(ABSOLUTE_PATH written BASE_DIRECTORY "${directory}" OUTPUT_VARIABLE path)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  file(GLOB neighbours RELATIVE "${folder}" "${folder}/*.c" "${folder}/*.c[cu]" "${folder}/*.c??")
  _cuweld_suggest(suggestion "${name}" ${neighbours})
  set(${result} "${suggestion}" PARENT_SCOPE)
endfunction()

# For a CUDA `source` that CMake does not know for one, or that has `flags` or `options` of its own.
macro(_cuweld_take_unusual_source)
  if(DEFINED _mode.${target} AND NOT language STREQUAL "CUDA")
    set(language CUDA)
    if(NOT _mode.${target} STREQUAL "NO_CUDA")
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE CUDA)
    endif()
  endif()
  if(language STREQUAL "CUDA")
    list(APPEND cuda "${source}")
    set(options "SHELL:${flags};${options}")
    _cuweld_notice_flags(options)
    if(notable)
      list(APPEND _flagged.${target} "${source}")
      set(_flagged.${target} "${_flagged.${target}}" PARENT_SCOPE)
      set("_flags.${target} ${source}" "${options}" PARENT_SCOPE)
      _cuweld_adopt_architecture_flags("${options}" ${target})
    endif()
  endif()
endmacro()

# Applies to `source` the calls of cuweld_source_options() that other directories made.
function(_cuweld_carry_source_options)
  get_property(calls GLOBAL PROPERTY "_CUWELD_CALLS ${source}")
  if(NOT calls)
    return()
  endif()
  get_property(carried SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY _CUWELD_CARRIED)
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY _CUWELD_CARRIED TRUE)
  foreach(call IN LISTS calls)
    get_property(options GLOBAL PROPERTY _CUWELD_CALL_${call})
    string(REGEX MATCH "^([A-Z]+);([^;]*);?(.*)" unused "${options}")
    if(CMAKE_MATCH_1)
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE CUDA)
    endif()
    if(NOT carried AND NOT CMAKE_MATCH_2 STREQUAL source_dir AND CMAKE_MATCH_3)
      set_property(
        SOURCE "${source}" TARGET_DIRECTORY ${target}
        APPEND
        PROPERTY COMPILE_OPTIONS "${CMAKE_MATCH_3}"
      )
    endif()
  endforeach()
endfunction()
