# What a target gets at once: the defaults, and its options. The final pass does the rest.

# Sets a property, and says so if the project had set it otherwise. An empty value unsets it.
function(_cuweld_override target property value reason)
  get_property(old TARGET ${target} PROPERTY ${property})
  set_property(TARGET ${target} PROPERTY ${property} ${value})
  if("${old}" STREQUAL "" OR old STREQUAL value OR (old AND value STREQUAL "ON"))
    return()
  elseif(NOT old AND value STREQUAL "OFF")
    return()
  elseif(value STREQUAL "")
    set(value "not set")
  endif()
  message(STATUS "cuweld: ${property} of ${target} was ${old}, and is now ${value}: ${reason}")
endfunction()

# Sets a property unless the project has.
function(_cuweld_default target property value)
  get_property(chosen TARGET ${target} PROPERTY ${property} SET)
  if(NOT chosen)
    set_property(TARGET ${target} PROPERTY ${property} ${value})
  endif()
endfunction()

function(_cuweld_set_library_defaults target)
  _cuweld_default(${target} POSITION_INDEPENDENT_CODE ON)
  _cuweld_export_by_default(${target})
endfunction()

function(_cuweld_set_defaults target)
  _cuweld_schedule_finalize()
  if(CUWELD_CUDA_FOUND)
    get_property(separable TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
    get_property(resolve TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS)
    if(NOT "${separable}${resolve}" STREQUAL "")
      _cuweld_take_over_device_link(${target})
    endif()
    set_target_properties(
      ${target}
      PROPERTIES _CUWELD_DEVICE_LINK AUTO CUDA_SEPARABLE_COMPILATION ON
    )
    target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${_CUWELD_INCLUDE_DIRS}>")
    get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if(NOT "${architectures}" STREQUAL "${_cuweld_architectures}")
      _cuweld_adopt_architectures(${target} "${architectures}")
    endif()
  else()
    set_property(TARGET ${target} PROPERTY _CUWELD_DEVICE_LINK NO_CUDA)
  endif()
endfunction()

# A project-wide CMAKE_CUDA_RESOLVE_DEVICE_SYMBOLS would device-link every library too early.
function(_cuweld_take_over_device_link target)
  _cuweld_override(${target} CUDA_RESOLVE_DEVICE_SYMBOLS "" "cuweld places the device links")
  if(NOT DEFINED arg_DEVICE_LINK)
    _cuweld_override(${target} CUDA_SEPARABLE_COMPILATION ON "only DEVICE_LINK OFF turns it off")
  endif()
endfunction()

# For a target made before cuweld_enable_cuda(), or given a list of its own by CMake's means.
function(_cuweld_adopt_architectures target architectures)
  if(architectures STREQUAL "" OR architectures STREQUAL _CUWELD_CMAKE_DEFAULT)
    set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  _cuweld_read_architectures(list "${architectures}" "CUDA_ARCHITECTURES of ${target}")
  set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${list}")
endfunction()

# Applies the parsed options, if there are any. A bare ARGN is that of the calling function.
macro(_cuweld_apply_options target)
  if(NOT ARGN STREQUAL "${arg_UNPARSED_ARGUMENTS}")
    _cuweld_apply_given_options(${target})
  endif()
endmacro()

function(_cuweld_apply_given_options target)
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(DEFINED arg_EXPORT_SYMBOLS)
    _cuweld_set_exports(${target} ${type})
  endif()
  if(DEFINED arg_DEVICE_LINK)
    _cuweld_set_device_link(${target})
  endif()
  if(DEFINED arg_ARCHITECTURES AND CUWELD_CUDA_FOUND)
    _cuweld_check_values(ARCHITECTURES)
    _cuweld_read_architectures(list "${arg_ARCHITECTURES}" ARCHITECTURES)
    set_target_properties(
      ${target}
      PROPERTIES CUDA_ARCHITECTURES "${list}" _CUWELD_OWN_ARCHITECTURES ON
    )
  endif()
  if(DEFINED arg_RUNTIME_LIBRARY)
    _cuweld_check_choice(RUNTIME_LIBRARY STATIC SHARED)
    set(spelling.STATIC Static)
    set(spelling.SHARED Shared)
    set_property(TARGET ${target} PROPERTY CUDA_RUNTIME_LIBRARY ${spelling.${arg_RUNTIME_LIBRARY}})
  endif()
  if(DEFINED arg_SOURCE_EXTENSIONS)
    _cuweld_check_values(SOURCE_EXTENSIONS)
    list(TRANSFORM arg_SOURCE_EXTENSIONS REPLACE "^[*]?[.]?(.+)" "\\1")
    string(REGEX REPLACE "([][.+*?^$()|])" "\\\\\\1" patterns "${arg_SOURCE_EXTENSIONS}")
    string(REPLACE ";" "|" patterns ";${patterns}")
    set_property(TARGET ${target} APPEND_STRING PROPERTY _CUWELD_EXTENSIONS "${patterns}")
  endif()
  if(DEFINED arg_DEVICE_OPTIONS OR DEFINED arg_HOST_OPTIONS)
    _cuweld_compile_options(options TRUE)
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS "${options}")
    _cuweld_link_host_options(${target} ${type})
  endif()
endfunction()

function(_cuweld_set_exports target type)
  _cuweld_check_choice(EXPORT_SYMBOLS ALL HEADER)
  if(arg_EXPORT_SYMBOLS STREQUAL "ALL")
    _cuweld_export_all(${target})
    if(type STREQUAL "EXECUTABLE")
      set_property(TARGET ${target} PROPERTY ENABLE_EXPORTS ON)
    endif()
  elseif(type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "cuweld: EXPORT_SYMBOLS HEADER is for libraries. A program takes ALL.")
  else()
    _cuweld_export_by_header(${target})
  endif()
endfunction()

function(_cuweld_set_device_link target)
  _cuweld_check_choice(DEVICE_LINK AUTO LTO SEPARABLE OFF)
  if(NOT CUWELD_CUDA_FOUND)
    return()
  endif()
  if(arg_DEVICE_LINK STREQUAL "LTO")
    _cuweld_probe_lto()
    if(_CUWELD_LTO STREQUAL "NONE")
      message(
        FATAL_ERROR
        "cuweld: DEVICE_LINK LTO was asked for, but the toolkit of ${_CUWELD_NVCC} cannot link "
        "with LTO:\n  ${_CUWELD_LTO_FAILURE}\n"
        "Install a complete toolkit, or use DEVICE_LINK AUTO, which does without."
      )
    endif()
  endif()
  string(COMPARE NOTEQUAL "${arg_DEVICE_LINK}" OFF separable)
  set_target_properties(
    ${target}
    PROPERTIES _CUWELD_DEVICE_LINK ${arg_DEVICE_LINK} CUDA_SEPARABLE_COMPILATION ${separable}
  )
endfunction()
