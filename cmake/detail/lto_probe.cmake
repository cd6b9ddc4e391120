# Tests whether the toolkit can link with LTO. Repackaged ones often cannot, whatever their version.

# The flags of a device link with LTO. By default the link fuses multiplications with additions and
# keeps denormals, whatever the files were compiled with, and -opt=3 stops that. An early nvlink, as
# in CUDA 12.0, has neither the bug nor -Xnvvm.
function(_cuweld_lto_link_flags result)
  if(_CUWELD_NO_XNVVM)
    set(${result} -dlto PARENT_SCOPE)
  else()
    set(${result} -dlto -Xnvlink=-Xnvvm=-opt=3 PARENT_SCOPE)
  endif()
endfunction()

# Sets _CUWELD_LTO in the cache to FULL; to DEFAULT_FLAGS, if LTO works but drops floating-point
# flags; or to NONE, with the reason in _CUWELD_LTO_FAILURE.
function(_cuweld_probe_lto)
  if(NOT DEFINED _CUWELD_LTO)
    if(CMAKE_GENERATOR MATCHES "^Visual Studio" AND CMAKE_VERSION VERSION_LESS 3.25)
      # Those releases have MSBuild rewrite each --generate-code, for the link too.
      set(level NONE)
      set(failure "under Visual Studio that takes CMake 3.25")
    else()
      _cuweld_try_lto(level failure "")
    endif()
    if(failure MATCHES "Unknown option 'Xnvvm'")
      set(_CUWELD_NO_XNVVM TRUE CACHE INTERNAL "")
      _cuweld_try_lto(level failure "")
    endif()
    set(_CUWELD_LTO ${level} CACHE INTERNAL "")
    set(_CUWELD_LTO_FAILURE "${failure}" CACHE INTERNAL "")
  endif()
endfunction()

# Returns the level for links that go through the launcher, which finds a misplaced libnvvm. Some
# flags make the launcher run nvcc unchanged, so the project's flags are part of the test.
function(_cuweld_probe_launched_lto result)
  set(conditions "${CUWELD_PROGRAM} ${CMAKE_CUDA_FLAGS}")
  if(NOT "${_CUWELD_LAUNCHED_LTO_FOR}" STREQUAL conditions)
    set(launcher "${CUWELD_PROGRAM}" launch)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_CUDA_FLAGS}")
    _cuweld_try_lto(level failure "${launcher}" -forward-unknown-to-host-compiler ${flags})
    set(_CUWELD_LAUNCHED_LTO ${level} CACHE INTERNAL "")
    set(_CUWELD_LAUNCHED_LTO_FOR "${conditions}" CACHE INTERNAL "")
  endif()
  set(${result} ${_CUWELD_LAUNCHED_LTO} PARENT_SCOPE)
endfunction()

# A wrapper around nvcc, or its profile, may add flags that no file's options show. Sets `failure`
# if nvcc --dryrun shows any for the stages that LTO moves to the link.
function(_cuweld_find_built_in_flags failure)
  execute_process(
    COMMAND "${_CUWELD_NVCC}" ${_CUWELD_HOST_FLAGS} --dryrun -dc query.cu
    OUTPUT_VARIABLE dry_run
    ERROR_VARIABLE dry_run
  )
  string(REGEX MATCH "#[$] ptxas[^\n\"]*" step "${dry_run}")
  string(REGEX MATCHALL " -[^ ]+" flags "${step}")
  list(
    FILTER flags
    EXCLUDE
    REGEX "^ (-arch=.*|-m64|--compile-only|-v|-w|--warn.*|--generate-line-info)$"
  )
  if(dry_run MATCHES " -jump-table-density[^ ]*")
    list(APPEND flags "${CMAKE_MATCH_0}")
  endif()
  list(JOIN flags "" flags)
  string(REGEX REPLACE ".+" "its nvcc adds\\0, which LTO would drop" flags "${flags}")
  set(${failure} "${flags}" PARENT_SCOPE)
endfunction()

# Compiles and links a test kernel. `launcher` may be empty, and ARGN holds flags for the link.
function(_cuweld_try_lto result reason launcher)
  # These count among each file's flags, and must not affect a cached result.
  foreach(variable IN ITEMS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS)
    set(${variable} "$ENV{${variable}}")
    string(
      REGEX MATCHALL "(-ccbin|--compiler-bindir)[= ]+[^ ]+|--?allow-unsupported-compiler"
      kept
      "${${variable}}"
    )
    list(JOIN kept " " kept)
    set(ENV{${variable}} "${kept}")
  endforeach()
  list(GET _CUWELD_ARCHITECTURES 0 architecture)
  _cuweld_lto_link_flags(link_flags)
  set(nvcc ${launcher} "${_CUWELD_NVCC}" ${_CUWELD_HOST_FLAGS})
  set(link ${nvcc} ${_CUWELD_LIBRARY_FLAG} ${link_flags} -arch=sm_${architecture})
  list(APPEND link ${ARGN} -dlink -cubin lto.o)

  _cuweld_find_built_in_flags(failure)
  if(NOT failure)
    set(code --generate-code=arch=compute_${architecture},code=lto_${architecture})
    set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/lto_probe.cu")
    _cuweld_try_nvcc(failure ${nvcc} ${code} --fmad=false --ftz=true -dc "${source}" -o lto.o)
  endif()
  if(NOT failure)
    _cuweld_try_nvcc(failure ${link} -o lto.cubin)
  endif()
  set(level NONE)
  if(NOT failure)
    set(level DEFAULT_FLAGS)
    _cuweld_try_nvcc(no_ptx ${link} -Xnvlink=-emit-ptx -o lto.ptx)
    if(NOT no_ptx)
      file(STRINGS "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/lto.ptx" kept REGEX "mul[.]rn[.]ftz")
      if(kept)
        set(level FULL)
      endif()
    endif()
  endif()
  set(ENV{NVCC_PREPEND_FLAGS} "${NVCC_PREPEND_FLAGS}")
  set(ENV{NVCC_APPEND_FLAGS} "${NVCC_APPEND_FLAGS}")
  string(REGEX REPLACE "\n.*" "" failure "${failure}")
  set(${result} ${level} PARENT_SCOPE)
  set(${reason} "${failure}" PARENT_SCOPE)
endfunction()
