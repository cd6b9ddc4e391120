# What the toolkit has and can do. nvcc is asked once, and its answers stay in the cache:
#
#   _CUWELD_NVCC, _CUWELD_VERSION   its path, and its release as major.minor
#   _CUWELD_ARCHITECTURES           what it can compile for, ascending, with the a and f variants
#   _CUWELD_MAX_STANDARD            the newest C++ standard it knows
#   _CUWELD_OPTIONS                 the names of its options, long and short, without dashes
#   _CUWELD_INCLUDE_DIRS            the headers that it gives every CUDA file
#   _CUWELD_LIBRARY_DIR             where the runtime libraries are
#   _CUWELD_LIBRARY_FLAG            -L for that folder, if nvcc itself does not look there

# Sets `result` to a field of the table's row for a release, or to nothing if it has no such row.
function(_cuweld_release_fact result version field)
  _cuweld_releases(rows)
  set(${result} "" PARENT_SCOPE)
  foreach(row IN LISTS rows)
    string(JSON row_version GET "${row}" version)
    if(row_version VERSION_EQUAL version)
      string(JSON value GET "${row}" ${field})
      set(${result} "${value}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# The rows of the table of releases, oldest first, each a JSON object.
function(_cuweld_releases result)
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/toolkits.json" table)
  string(JSON table GET "${table}" toolkits)
  string(REGEX MATCHALL "{[^}]*}" rows "${table}")
  set(${result} "${rows}" PARENT_SCOPE)
endfunction()

# The folders in one of the variables that `nvcc --dryrun` prints.
function(_cuweld_profile_folders result plan variable)
  string(REGEX MATCHALL "#\\$ ${variable}=[^\n]*" lines "${plan}")
  string(REGEX REPLACE "#\\$ [A-Z_]+=|;" " " words "${lines}")
  string(REPLACE "\\" "/" words "${words}")
  separate_arguments(words UNIX_COMMAND "${words}")
  set(folders "")
  foreach(word IN LISTS words)
    string(REGEX REPLACE "^(-I|-L|-isystem|/LIBPATH:)" "" folder "${word}")
    if(IS_DIRECTORY "${folder}")
      cmake_path(NORMAL_PATH folder)
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

# Fills the cache as above, or sets `problem`.
function(_cuweld_query_toolkit nvcc problem)
  file(TIMESTAMP "${nvcc}" installed UTC)
  if(_CUWELD_TOOLKIT_KEY STREQUAL "${nvcc} ${installed}" AND DEFINED _CUWELD_OPTIONS)
    return()
  endif()

  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_VARIABLE banner)
  if(banner MATCHES "clang version")
    string(
      CONCAT why
      "The CUDA compiler ${nvcc} is Clang, and the package drives only nvcc.\n"
      "Name nvcc as the CUDA compiler, in a new build folder. Clang can be its host compiler."
    )
    set(${problem} "${why}" PARENT_SCOPE)
    return()
  elseif(NOT banner MATCHES "Cuda compilation tools, release ([0-9]+[.][0-9]+)")
    set(
      ${problem}
      "${nvcc} is not a working nvcc, and cuweld needs one. It said:\n ${banner}"
      PARENT_SCOPE
    )
    return()
  endif()
  set(version ${CMAKE_MATCH_1})
  if(version VERSION_LESS 11.0)
    set(${problem} "${nvcc} is CUDA ${version}. Install CUDA 12 or newer." PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND "${nvcc}" --help OUTPUT_VARIABLE help)
  string(REGEX MATCHALL "'sm_[0-9]+[a-z]?'" architectures "${help}")
  string(REGEX REPLACE "'|sm_" "" architectures "${architectures}")
  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  string(REGEX MATCH "--std {[^}]*c[+][+]([0-9]+)}" unused "${help}")
  set(standard ${CMAKE_MATCH_1})
  string(REGEX MATCHALL "(\n--|[(]-)[A-Za-z0-9_-]+" options "${help}")
  string(REGEX REPLACE "\n--|[(]-" "" options "${options}")

  # The variables come first in the plan, even if nvcc then misses a host compiler. Not so on Windows.
  execute_process(COMMAND "${nvcc}" --dryrun -c query.cu OUTPUT_VARIABLE plan ERROR_VARIABLE plan)
  if(CMAKE_HOST_WIN32 AND NOT plan MATCHES "#\\$ ")
    string(STRIP "${plan}" plan)
    string(
      CONCAT why
      "nvcc needs Visual Studio's cl.exe:\n  ${plan}\n"
      "Configure in an x64 developer prompt, or with the Visual Studio generator."
    )
    set(${problem} "${why}" PARENT_SCOPE)
    return()
  endif()
  _cuweld_profile_folders(includes "${plan}" "(SYSTEM_)?INCLUDES")
  _cuweld_profile_folders(searched "${plan}" LIBRARIES)
  cmake_path(GET nvcc PARENT_PATH root)
  cmake_path(GET root PARENT_PATH root)
  if(NOT includes AND EXISTS "${root}/include/cuda_runtime.h")
    set(includes "${root}/include")
  endif()
  find_library(
    _cuweld_runtime
    NAMES cudart_static cudart cudadevrt
    HINTS ${searched} "${root}/lib64" "${root}/lib" "${root}/lib/x64"
    NO_CMAKE_PATH
    NO_CMAKE_ENVIRONMENT_PATH
    NO_PACKAGE_ROOT_PATH
    NO_CMAKE_FIND_ROOT_PATH
    NO_CACHE
  )
  if(NOT _cuweld_runtime)
    string(
      CONCAT why
      "The toolkit of ${nvcc} has no runtime library. Install it: the package is cuda-cudart-dev "
      "with cuda-cudart-static for conda, and \"cuda-toolkit[cudart]\" for pip."
    )
    set(${problem} "${why}" PARENT_SCOPE)
    return()
  endif()
  cmake_path(GET _cuweld_runtime PARENT_PATH library_dir)
  set(library_flag "")
  if(NOT library_dir IN_LIST searched)
    set(library_flag "-L${library_dir}")
  endif()

  set(_CUWELD_NVCC "${nvcc}" CACHE INTERNAL "")
  set(_CUWELD_VERSION "${version}" CACHE INTERNAL "")
  set(_CUWELD_ARCHITECTURES "${architectures}" CACHE INTERNAL "")
  set(_CUWELD_MAX_STANDARD "${standard}" CACHE INTERNAL "")
  set(_CUWELD_OPTIONS "${options}" CACHE INTERNAL "")
  set(_CUWELD_INCLUDE_DIRS "${includes}" CACHE INTERNAL "")
  set(_CUWELD_LIBRARY_DIR "${library_dir}" CACHE INTERNAL "")
  set(_CUWELD_LIBRARY_FLAG "${library_flag}" CACHE INTERNAL "")
  set(_CUWELD_TOOLKIT_KEY "${nvcc} ${installed}" CACHE INTERNAL "")
  foreach(
    finding
    IN
    ITEMS HOST_FLAGS LTO LAUNCHED_LTO_FOR NO_XNVVM GPUS
  )
    unset(_CUWELD_${finding} CACHE)
  endforeach()
endfunction()

# Runs nvcc in the package's scratch folder. Sets `failure` to what it printed if it fails.
function(_cuweld_run_nvcc failure)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld")
  file(MAKE_DIRECTORY "${folder}")
  execute_process(
    COMMAND ${_CUWELD_NVCC_LAUNCHER} "${_CUWELD_NVCC}" -Wno-deprecated-gpu-targets ${ARGN}
    WORKING_DIRECTORY "${folder}"
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output
  )
  if(status EQUAL 0)
    set(${failure} "" PARENT_SCOPE)
  elseif(output MATCHES "([Ee]rror|fatal) *:? *(#error +(-- )?)?([^\n]+)")
    set(${failure} "${CMAKE_MATCH_4}" PARENT_SCOPE)
  else()
    set(${failure} "nvcc ended with ${status}. ${output}" PARENT_SCOPE)
  endif()
endfunction()
