# The step that settles how each target's CUDA files are compiled. Most targets of a directory are
# set up alike, so they are sorted into groups by their settings, and a group is judged once. It sets
#
#   _groups          the groups' names
#   _targets.G       a group's targets, of which the first stands for all
#   _directory.G     their binary directory
#   _flags.G         their compile options, own and inherited
#   _own.T           the link facts of T itself
#   _architectures.T its list, if it has relocatable code
#   _sealed.T        whether it is a static library that holds a device link

macro(_cuweld_settle_settings)
  set(
    properties
    BINARY_DIR
    COMPILE_FLAGS
    COMPILE_OPTIONS
    COMPILE_FEATURES
    CXX_STANDARD
    CUDA_STANDARD
  )
  list(APPEND properties CUDA_ARCHITECTURES CUDA_RUNTIME_LIBRARY CUDA_RESOLVE_DEVICE_SYMBOLS)
  list(APPEND properties POSITION_INDEPENDENT_CODE INTERPROCEDURAL_OPTIMIZATION)
  foreach(config IN LISTS _configs)
    string(TOUPPER INTERPROCEDURAL_OPTIMIZATION_${config} property)
    list(APPEND properties ${property})
  endforeach()
  # Makes "${p.BINARY_DIR}|${p.COMPILE_FLAGS}|..." without a command for each.
  list(TRANSFORM properties REPLACE ".+" "@p.\\0@" OUTPUT_VARIABLE template)

  set(_groups "")
  set(_object_libraries "")
  foreach(target IN LISTS _order)
    foreach(property IN LISTS properties)
      get_target_property(p.${property} ${target} ${property})
    endforeach()
    string(CONFIGURE "${template}" settings @ONLY)
    string(COMPARE NOTEQUAL "${_cuda.${target}}" "" has_cuda)
    set(kind "${_type.${target}} ${_mode.${target}} ${_separable.${target}} ${has_cuda}")
    string(MD5 group "${kind} ${_inherits.${target}} ${settings} ${_imported.${target}}")
    list(APPEND _groups ${group})
    list(APPEND _targets.${group} ${target})
  endforeach()
  list(REMOVE_DUPLICATES _groups)

  foreach(group IN LISTS _groups)
    set(targets "${_targets.${group}}")
    list(GET targets 0 target)
    if(DEFINED _mode.${target} AND DEFINED _cuda.${target})
      _cuweld_settle_group()
    endif()
    if(DEFINED _mode.${target} AND CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
      foreach(target IN LISTS targets)
        _cuweld_keep_exports_readable()
      endforeach()
    endif()
    _cuweld_own_link_facts(facts sealed architectures)
    foreach(target IN LISTS targets)
      string(REPLACE @ ${target} _own.${target} "${facts}")
      set(_sealed.${target} ${sealed})
      set(_architectures.${target} ${architectures})
    endforeach()
  endforeach()
endmacro()

function(_cuweld_settle_group)
  if(_mode.${target} STREQUAL "NO_CUDA")
    foreach(target IN LISTS targets)
      _cuweld_leave_out_cuda()
    endforeach()
    return()
  endif()

  get_property(binary_dir TARGET ${target} PROPERTY BINARY_DIR)
  get_property(flags TARGET ${target} PROPERTY COMPILE_FLAGS)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  _cuweld_select_facts(inherited "${_inherits.${target}}" options)
  string(REPLACE "${_semicolon}" ";" options "SHELL:${flags};${options};${inherited}")
  set(_flags.${group} "${options}" PARENT_SCOPE)
  set(_directory.${group} "${binary_dir}" PARENT_SCOPE)

  get_directory_property(directory_flags DIRECTORY "${binary_dir}" DEFINITION CMAKE_CUDA_FLAGS)
  foreach(config IN LISTS _configs)
    string(TOUPPER CMAKE_CUDA_FLAGS_${config} variable)
    get_directory_property(more DIRECTORY "${binary_dir}" DEFINITION ${variable})
    string(APPEND directory_flags " ${more}")
  endforeach()
  set(flags "${directory_flags};${options};$ENV{NVCC_PREPEND_FLAGS};$ENV{NVCC_APPEND_FLAGS}")
  if(flags MATCHES "-(gpu-)?(arch|code)|-gen(erate-)?code")
    _cuweld_adopt_architecture_flags("${flags}" ${targets})
  endif()
  _cuweld_follow_standard()
  _cuweld_keep_host_lto_out()
endfunction()

function(_cuweld_leave_out_cuda)
  set(cuda "${_cuda.${target}}")
  set_property(SOURCE ${cuda} TARGET_DIRECTORY ${target} PROPERTY HEADER_FILE_ONLY TRUE)
  list(LENGTH cuda count)
  message(STATUS "cuweld: ${target} is built without its CUDA files (${count})")
  set(sources "${_sources.${target}}")
  list(FILTER sources EXCLUDE REGEX "[.](cuh|h|hh|hpp|hxx)$")
  list(LENGTH sources total)
  if(total EQUAL count AND NOT _objects.${target})
    message(
      FATAL_ERROR
      "cuweld: ${target} has only CUDA files, and no toolkit was found. "
      "Make it within if(CUWELD_CUDA_FOUND), or give it a C++ file for this case."
    )
  endif()
endfunction()

# Gives the CUDA files the standard of the C++ files, as far as nvcc knows it.
function(_cuweld_follow_standard)
  set(usage "${_inherits.${target}}")
  get_property(chosen TARGET ${target} PROPERTY CUDA_STANDARD SET)
  if(chosen OR "${directory_flags};${options}" MATCHES "(^|[ ;]|CUDA>+:)(SHELL:)? *--?std[= ;]")
    return()
  endif()
  get_property(standard TARGET ${target} PROPERTY CXX_STANDARD)
  get_property(features TARGET ${target} PROPERTY COMPILE_FEATURES)
  if(NOT standard)
    get_directory_property(cxx_flags DIRECTORY "${binary_dir}" DEFINITION CMAKE_CXX_FLAGS)
    if(cxx_flags MATCHES "std[=:](c|gnu)[+][+]([12][0-9])")
      set(standard ${CMAKE_MATCH_2})
    endif()
  endif()
  if("${features};${usage}" MATCHES "std[_:]")
    # A feature asks for that standard or a later one, so it can only raise the default.
    set(floor ${standard})
    if(NOT standard)
      get_directory_property(floor DIRECTORY "${binary_dir}" DEFINITION CMAKE_CUDA_STANDARD_DEFAULT)
    endif()
    string(REGEX MATCHALL "(cxx_std_|;std:)[12][0-9]" years "${features};${usage}")
    string(REGEX MATCHALL "[0-9]+" years "${years}")
    foreach(year IN LISTS years)
      if(year GREATER floor OR floor EQUAL 98)
        set(floor ${year})
        set(standard ${year})
      endif()
    endforeach()
  endif()
  if(NOT standard)
    return()
  elseif(standard EQUAL 98)
    set(standard 03)
  elseif(standard GREATER _CUWELD_MAX_STANDARD)
    set(standard ${_CUWELD_MAX_STANDARD})
    list(JOIN targets ", " names)
    message(
      STATUS
      "cuweld: the CUDA files of ${names} are C++${standard}, the newest that nvcc knows"
    )
  endif()
  set_property(TARGET ${targets} PROPERTY CUDA_STANDARD ${standard})
endfunction()

# The host compiler's LTO merges the assembly in which each CUDA file embeds its fatbin, under one
# name. CMake's property for it also chooses device LTO, with no regard for the files' flags.
function(_cuweld_keep_host_lto_out)
  _cuweld_turn_off_ipo("DEVICE_LINK decides on LTO for a target with CUDA files")
  if("${directory_flags} ${options}" MATCHES "-flto")
    list(JOIN targets ", " names)
    message(
      STATUS
      "cuweld: the CUDA files of ${names} get -fno-lto: -flto would lose their fatbins"
    )
    foreach(target IN LISTS targets)
      set(cuda "${_cuda.${target}}")
      set_property(
        SOURCE ${cuda} TARGET_DIRECTORY ${target}
        APPEND
        PROPERTY COMPILE_OPTIONS -fno-lto
      )
    endforeach()
  endif()
endfunction()

function(_cuweld_turn_off_ipo reason)
  list(JOIN targets ", " names)
  list(TRANSFORM _configs PREPEND _ OUTPUT_VARIABLE suffixes)
  foreach(suffix IN ITEMS "" ${suffixes})
    string(TOUPPER INTERPROCEDURAL_OPTIMIZATION${suffix} property)
    get_property(enabled TARGET ${target} PROPERTY ${property})
    if(enabled)
      set_property(TARGET ${targets} PROPERTY ${property} OFF)
      message(STATUS "cuweld: ${property} is off for ${names}: ${reason}")
    endif()
  endforeach()
endfunction()

# All that steers the host's compiler and linker for `target`, as one text to search.
function(_cuweld_host_settings result target)
  set(
    properties
    COMPILE_FLAGS
    COMPILE_OPTIONS
    LINK_FLAGS
    LINK_OPTIONS
    LINK_LIBRARIES
  )
  list(APPEND properties C_VISIBILITY_PRESET CXX_VISIBILITY_PRESET CUDA_VISIBILITY_PRESET)
  list(APPEND properties INTERPROCEDURAL_OPTIMIZATION)
  set(variables CMAKE_CXX_FLAGS CMAKE_CUDA_FLAGS CMAKE_SHARED_LINKER_FLAGS)
  foreach(config IN LISTS _configs)
    string(TOUPPER ${config} config)
    list(APPEND properties LINK_FLAGS_${config} INTERPROCEDURAL_OPTIMIZATION_${config})
    list(APPEND variables CMAKE_CXX_FLAGS_${config} CMAKE_CUDA_FLAGS_${config})
  endforeach()

  set(text "${_inherits.${target}}")
  foreach(property IN LISTS properties)
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND text " ${property}=${value}")
  endforeach()
  get_property(directory TARGET ${target} PROPERTY BINARY_DIR)
  foreach(variable IN LISTS variables)
    get_directory_property(value DIRECTORY "${directory}" DEFINITION ${variable})
    string(APPEND text " ${value}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()
