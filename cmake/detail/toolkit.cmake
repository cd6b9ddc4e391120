# Queries the toolkit. nvcc is asked once, and its answers are kept in the cache:
#
#   _CUWELD_NVCC, _CUWELD_VERSION   its path, and its release as major.minor
#   _CUWELD_ARCHITECTURES           what it can compile for, ascending, with the a and f variants
#   _CUWELD_MAX_STANDARD            the newest C++ standard it knows
#   _CUWELD_OPTIONS                 the names of its options, long and short, without dashes
#   _CUWELD_INCLUDE_DIRS            the headers that it gives every CUDA file
#   _CUWELD_LIBRARY_DIR             where the runtime libraries are
#   _CUWELD_LIBRARY_FLAG            -L for that directory, if nvcc itself does not search it

# The rows of the table of releases, oldest first, each a JSON object.
function(_cuweld_releases result)
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/toolkits.json" table)
  string(JSON table GET "${table}" toolkits)
  string(REGEX MATCHALL "{[^}]*}" rows "${table}")
  set(${result} "${rows}" PARENT_SCOPE)
endfunction()

# The directories in one of the variables that `nvcc --dryrun` prints.
function(_cuweld_dry_run_directories result dry_run variable)
  string(REGEX MATCHALL "#\\$ ${variable}=[^\n]*" lines "${dry_run}")
  string(REGEX REPLACE "#\\$ [A-Z_]+=|;" " " words "${lines}")
  string(REPLACE "\\" "/" words "${words}")
  separate_arguments(words UNIX_COMMAND "${words}")
  set(directories "")
  foreach(word IN LISTS words)
    string(REGEX REPLACE "^(-I|-L|-isystem|/LIBPATH:)" "" directory "${word}")
    if(IS_DIRECTORY "${directory}")
      cmake_path(NORMAL_PATH directory)
      list(APPEND directories "${directory}")
    endif()
  endforeach()
  set(${result} "${directories}" PARENT_SCOPE)
endfunction()

# Fills the cache as above, or sets `problem`.
function(_cuweld_query_toolkit nvcc problem)
  file(TIMESTAMP "${nvcc}" installed UTC)
  if(_CUWELD_TOOLKIT_KEY STREQUAL "${nvcc} ${installed}" AND DEFINED _CUWELD_OPTIONS)
    return()
  endif()

  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_VARIABLE banner)
  string(REGEX MATCH "Cuda compilation tools, release ([0-9]+[.][0-9]+)" unused "${banner}")
  set(version "${CMAKE_MATCH_1}")
  if(version VERSION_LESS 11.0)
    set(text "${nvcc} is CUDA ${version}. Install CUDA 12 or newer.")
    if(banner MATCHES "clang version")
      string(
        CONCAT text
        "The CUDA compiler ${nvcc} is Clang, and the package drives only nvcc.\n"
        "Name nvcc as the CUDA compiler, in a new build directory. Clang can be its host compiler."
      )
    elseif(NOT version)
      set(text "${nvcc} is not a working nvcc, and cuweld needs one. It said:\n ${banner}")
    endif()
    set(${problem} "${text}" PARENT_SCOPE)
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

  # Except on Windows, nvcc prints its variables even if it then finds no host compiler.
  execute_process(
    COMMAND "${nvcc}" --dryrun -c query.cu
    OUTPUT_VARIABLE dry_run
    ERROR_VARIABLE dry_run
  )
  if(CMAKE_HOST_WIN32 AND NOT dry_run MATCHES "#\\$ ")
    string(STRIP "${dry_run}" dry_run)
    string(
      CONCAT text
      "nvcc needs Visual Studio's cl.exe:\n  ${dry_run}\n"
      "Configure in an x64 developer prompt, or with the Visual Studio generator."
    )
    set(${problem} "${text}" PARENT_SCOPE)
    return()
  endif()
  _cuweld_dry_run_directories(includes "${dry_run}" "(SYSTEM_)?INCLUDES")
  _cuweld_dry_run_directories(searched "${dry_run}" LIBRARIES)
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
      CONCAT text
      "The toolkit of ${nvcc} has no runtime library. Install it: the package is cuda-cudart-dev "
      "with cuda-cudart-static for conda, and \"cuda-toolkit[cudart]\" for pip."
    )
    set(${problem} "${text}" PARENT_SCOPE)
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
  set(probes "HOST_FLAGS;LTO;LAUNCHED_LTO_FOR;NO_XNVVM;GPUS")
  foreach(probe IN LISTS probes)
    unset(_CUWELD_${probe} CACHE)
  endforeach()
endfunction()

# Runs the nvcc command in ARGN in a scratch directory. Sets `failure` to its error, if it fails.
function(_cuweld_try_nvcc failure)
  set(directory "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld")
  file(MAKE_DIRECTORY "${directory}")
  execute_process(
    COMMAND ${ARGN} -Wno-deprecated-gpu-targets
    WORKING_DIRECTORY "${directory}"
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
