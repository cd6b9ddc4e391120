# Lists of architectures: reading the user's, choosing one, and asking what a list can serve.
# A list is kept as CMake spells it, each item being like 90, 90a-real or 90-virtual.

# SASS for each of the further arguments, and PTX for the last.
function(_cuweld_with_newest_ptx result)
  set(list ${ARGN})
  list(POP_BACK list newest)
  list(TRANSFORM list APPEND -real)
  set(${result} ${list} ${newest} PARENT_SCOPE)
endfunction()

# What `all` or `all-major` means for this toolkit.
function(_cuweld_expand_all result keyword)
  set(list ${_CUWELD_ARCHITECTURES})
  list(FILTER list INCLUDE REGEX "^[0-9]+$")
  if(keyword STREQUAL "all-major")
    list(POP_FRONT list oldest)
    list(FILTER list INCLUDE REGEX "0$")
    list(PREPEND list ${oldest})
  endif()
  _cuweld_with_newest_ptx(list ${list})
  set(${result} ${list} PARENT_SCOPE)
endfunction()

# Sets _CUWELD_GPUS in the cache to the architectures of this machine's GPUs, ascending.
function(_cuweld_detect_gpus)
  if(DEFINED _CUWELD_GPUS)
    return()
  endif()
  set(gpus "")
  if(NOT CMAKE_CROSSCOMPILING)
    cmake_path(REPLACE_FILENAME _CUWELD_NVCC __nvcc_device_query OUTPUT_VARIABLE device_query)
    # nvcc's own helper honours CUDA_VISIBLE_DEVICES, but not every toolkit has it.
    execute_process(
      COMMAND "${device_query}"
      OUTPUT_VARIABLE answer
      RESULT_VARIABLE status
      ERROR_QUIET
      TIMEOUT 30
    )
    if(NOT status EQUAL 0)
      execute_process(
        COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
        OUTPUT_VARIABLE answer
        RESULT_VARIABLE status
        ERROR_QUIET
        TIMEOUT 30
      )
    endif()
    if(status EQUAL 0)
      string(REPLACE "." "" answer "${answer}")
      string(REGEX MATCHALL "[0-9][0-9]+" gpus "${answer}")
      list(REMOVE_DUPLICATES gpus)
      list(SORT gpus COMPARE NATURAL)
    endif()
  endif()
  set(_CUWELD_GPUS "${gpus}" CACHE INTERNAL "")
endfunction()

# A sentence that says which releases of CUDA know an architecture, or nothing if none does.
function(_cuweld_releases_with result architecture)
  string(REGEX MATCH "^[0-9]+" number "${architecture}")
  _cuweld_releases(rows)
  set(versions "")
  foreach(row IN LISTS rows)
    string(JSON known GET "${row}" architectures)
    if(known MATCHES "[^0-9]${number}[^0-9]")
      string(JSON version GET "${row}" version)
      list(APPEND versions ${version})
    endif()
  endforeach()
  set(advice "")
  if(versions AND NOT number IN_LIST _CUWELD_ARCHITECTURES)
    list(GET versions 0 first)
    list(GET versions -1 last)
    if(last VERSION_LESS _CUWELD_VERSION)
      set(advice " The last toolkit for it is CUDA ${last}.")
    else()
      set(advice " It needs CUDA ${first} or newer.")
    endif()
  endif()
  set(${result} "${advice}" PARENT_SCOPE)
endfunction()

# The list for this machine's GPUs or, with none, for every major architecture.
function(_cuweld_native_architectures result)
  _cuweld_detect_gpus()
  if(NOT _CUWELD_GPUS)
    _cuweld_expand_all(list all-major)
    set(${result} ${list} PARENT_SCOPE)
    return()
  endif()
  set(list "")
  foreach(gpu IN LISTS _CUWELD_GPUS)
    # A GPU that the toolkit predates runs the nearest older architecture.
    set(nearest "")
    foreach(known IN LISTS _CUWELD_ARCHITECTURES)
      if(known MATCHES "^[0-9]+$" AND known LESS_EQUAL gpu)
        set(nearest ${known})
      endif()
    endforeach()
    list(APPEND list ${nearest})
  endforeach()
  if(NOT list)
    list(GET _CUWELD_GPUS -1 gpu)
    _cuweld_releases_with(advice ${gpu})
    message(
      FATAL_ERROR
      "cuweld: this machine's GPU is sm_${gpu}, which CUDA ${_CUWELD_VERSION} no longer compiles "
      "for.${advice}\nUse such a toolkit, or set CMAKE_CUDA_ARCHITECTURES to build for other GPUs."
    )
  endif()
  list(REMOVE_DUPLICATES list)
  _cuweld_with_newest_ptx(list ${list})
  set(${result} ${list} PARENT_SCOPE)
endfunction()

# Turns what a user wrote into CMake's spelling, and stops at whatever the toolkit lacks. OFF, which
# leaves the flags to the user, stays as it is. `origin` says where the list was written.
function(_cuweld_read_architectures result written origin)
  string(TOLOWER "${written}" written)
  if(written MATCHES "^(off|false|no|0)$")
    set(${result} OFF PARENT_SCOPE)
    return()
  endif()
  string(REGEX MATCHALL "[^;, \t\r\n]+" words "${written}")
  set(list "")
  foreach(word IN LISTS words)
    if(word STREQUAL "native")
      _cuweld_native_architectures(items)
    elseif(word MATCHES "^all(-major)?$")
      _cuweld_expand_all(items ${word})
    elseif(word MATCHES "^(sm_?|compute_)?([0-9]+)[.]?([0-9][a-z]?)(-real|-virtual|[+]ptx)?$")
      set(name ${CMAKE_MATCH_2}${CMAKE_MATCH_3})
      set(items ${name}${CMAKE_MATCH_4})
      if(CMAKE_MATCH_1 STREQUAL "compute_")
        set(items ${name}-virtual)
      endif()
      string(REPLACE "+ptx" "" items ${items})
      if(NOT name IN_LIST _CUWELD_ARCHITECTURES)
        _cuweld_releases_with(advice ${name})
        list(JOIN _CUWELD_ARCHITECTURES ", " known)
        message(
          FATAL_ERROR
          "cuweld: CUDA ${_CUWELD_VERSION} has no architecture ${name}, which ${origin} asks for."
          "${advice}\nThe choices are ${known}, native, all and all-major."
        )
      endif()
    else()
      _cuweld_refuse(
        "\"${word}\" in ${origin} is not an architecture"
        "${word}"
        ${_CUWELD_ARCHITECTURES} native all all-major
      )
    endif()
    list(APPEND list ${items})
  endforeach()
  list(REMOVE_DUPLICATES list)
  set(${result} "${list}" PARENT_SCOPE)
endfunction()

# Whether CMAKE_CUDA_ARCHITECTURES holds only what CMake put there for want of a choice. The help
# string tells, but only in the run that made the entry, while CUDAARCHS is still as it was.
function(_cuweld_is_cmake_default result)
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(default "")
  set(value "${CMAKE_CUDA_ARCHITECTURES}")
  if(
    CMAKE_CUDA_COMPILER_LOADED
    AND help STREQUAL "CUDA architectures"
    AND "$ENV{CUDAARCHS}" STREQUAL ""
    AND "${_CUWELD_VERSION} ${value}" MATCHES "^1[12][.][0-9]+ 52$|^13[.][0-9]+ 75$"
  )
    set(default "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  endif()
  if(NOT DEFINED _CUWELD_CMAKE_DEFAULT OR NOT help STREQUAL "CUDA architectures")
    set(_CUWELD_CMAKE_DEFAULT "${default}" CACHE INTERNAL "")
  endif()
  string(COMPARE EQUAL "${value}" "${_CUWELD_CMAKE_DEFAULT}" is_default)
  set(${result} ${is_default} PARENT_SCOPE)
endfunction()

# The project's list: the user's, else the further arguments, else one for this machine.
function(_cuweld_settle_architectures result origin)
  if(NOT "$ENV{CUDAARCHS}" STREQUAL "" AND "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    # A mistake must stay out of the cache, where it would outlive its correction.
    _cuweld_read_architectures(list "$ENV{CUDAARCHS}" "the environment variable CUDAARCHS")
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
  endif()
  _cuweld_is_cmake_default(unchosen)
  if(NOT unchosen AND NOT "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    set(written "${CMAKE_CUDA_ARCHITECTURES}")
    set(source CMAKE_CUDA_ARCHITECTURES)
  elseif(NOT "${ARGN}" STREQUAL "")
    set(written "${ARGN}")
    set(source ARCHITECTURES)
  else()
    set(written native)
  endif()
  _cuweld_read_architectures(list "${written}" "${source}")
  if(NOT written STREQUAL "native")
    set(${origin} "from ${source}" PARENT_SCOPE)
  elseif(_CUWELD_GPUS)
    set(${origin} "this machine's GPU" PARENT_SCOPE)
  else()
    set(${origin} "every major one, as no GPU was found" PARENT_SCOPE)
  endif()
  set(${result} "${list}" PARENT_SCOPE)
endfunction()

# Whether code compiled for the list `built` can be linked into an image for `wanted`: from SASS of
# the same family that is no newer, or from any PTX that is no newer.
function(_cuweld_architectures_serve result built wanted)
  string(REGEX MATCH "^(([0-9]+)[0-9])([a-z]?)" wanted "${wanted}")
  set(number ${CMAKE_MATCH_1})
  set(family ${CMAKE_MATCH_2})
  set(${result} TRUE PARENT_SCOPE)
  foreach(item IN LISTS built)
    if(NOT item MATCHES "^(([0-9]+)[0-9])([a-z]?)(-real)?")
      return() # The user's own flags, or a keyword of CMake's: nothing can be said against it.
    elseif(CMAKE_MATCH_1 GREATER number)
    elseif("${CMAKE_MATCH_3}" STREQUAL "a")
      if(CMAKE_MATCH_1 EQUAL number)
        return()
      endif()
    elseif(CMAKE_MATCH_2 EQUAL family OR "${CMAKE_MATCH_3}${CMAKE_MATCH_4}" STREQUAL "")
      return()
    endif()
  endforeach()
  set(${result} FALSE PARENT_SCOPE)
endfunction()

# A device link never sees compile `flags`, and would drop without a word the machine code of an
# architecture that only they name. So the further arguments, targets like `target`, get it in their list.
function(_cuweld_adopt_architecture_flags flags)
  get_property(list TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  if(NOT _separable.${target} OR NOT "${_mode.${target}}" MATCHES "AUTO|LTO|SEPARABLE")
    return()
  endif()
  set(option "-(gpu-)?(arch|architecture|code)|-gen(erate-)?code")
  string(REGEX MATCHALL "(${option})[= ;]+[^ ;]+" named "${flags}")
  string(REGEX MATCHALL "sm_[0-9]+[a-z]?|[= ;](native|all-major|all)" named "${named}")
  set(added "")
  foreach(word IN LISTS named)
    if(NOT word MATCHES "^sm_(.*)")
      string(REPLACE = "" word "${word}")
      _cuweld_read_architectures(items "${word}" "a flag")
      string(REPLACE -real "" items "${items}")
      list(APPEND added ${items})
    elseif(CMAKE_MATCH_1 IN_LIST _CUWELD_ARCHITECTURES)
      list(APPEND added ${CMAKE_MATCH_1})
    endif()
  endforeach()
  _cuweld_read_architectures(list "${list}" "CUDA_ARCHITECTURES of ${target}")
  string(REPLACE -real "" linked "${list}")
  list(REMOVE_ITEM added "" ${linked})
  if(added)
    list(REMOVE_DUPLICATES added)
    list(JOIN added " " text)
    list(JOIN ARGN ", " names)
    message(STATUS "cuweld: the architectures of ${names} gain ${text}, which a flag names")
    list(TRANSFORM added APPEND -real)
    list(REMOVE_ITEM list OFF)
    set_property(TARGET ${ARGN} PROPERTY CUDA_ARCHITECTURES ${list} ${added})
  endif()
endfunction()

# nvcc's flags for a list, as CMake would write them.
function(_cuweld_architecture_flags result list)
  set(flags "")
  foreach(item IN LISTS list)
    if(item MATCHES "^([0-9]+[a-z]?)(-real|-virtual)?$")
      set(start "--generate-code=arch=compute_${CMAKE_MATCH_1},code")
      if(NOT "${CMAKE_MATCH_2}" STREQUAL "-virtual")
        list(APPEND flags "${start}=sm_${CMAKE_MATCH_1}")
      endif()
      if(NOT "${CMAKE_MATCH_2}" STREQUAL "-real")
        list(APPEND flags "${start}=compute_${CMAKE_MATCH_1}")
      endif()
    endif()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
