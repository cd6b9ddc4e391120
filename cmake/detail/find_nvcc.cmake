# Finds nvcc. `cuweld doctor` searches the same places in the same order, and
# tests/package/cases/toolkit_search.json tests both.

# The directories that match a glob, with the highest version first.
function(_cuweld_newest_first result pattern)
  file(GLOB found "${pattern}")
  list(SORT found COMPARE NATURAL ORDER DESCENDING)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# The toolkits that NVIDIA's pip wheels have installed for the first Python on PATH.
function(_cuweld_wheel_roots result)
  set(only_there NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  find_program(_cuweld_python NAMES python3 python NAMES_PER_DIR PATHS ENV PATH ${only_there})
  execute_process(
    COMMAND "${_cuweld_python}" -c "import sys; print(*filter(None, sys.path), sep='\\n')"
    OUTPUT_VARIABLE lines
    ERROR_QUIET
  )
  string(REGEX MATCHALL "[^\r\n]+" directories "${lines}")
  set(roots "")
  foreach(directory IN LISTS directories)
    _cuweld_newest_first(found "${directory}/nvidia/cu[0-9]*")
    list(APPEND roots ${found})
  endforeach()
  set(${result} "${roots}" PARENT_SCOPE)
endfunction()

# The bin directory of each toolkit root in ARGN.
function(_cuweld_bin_directories result)
  string(REPLACE "\\" "/" roots "${ARGN}")
  list(TRANSFORM roots APPEND /bin)
  set(${result} "${roots}" PARENT_SCOPE)
endfunction()

# Sets `result` to nvcc's path, or `problem` to why there is none.
function(_cuweld_find_nvcc result problem)
  set(named "")
  if(CMAKE_CUDA_COMPILER)
    list(GET CMAKE_CUDA_COMPILER 0 named)
    set(origin CMAKE_CUDA_COMPILER)
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    get_filename_component(named "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS unused)
    if(NOT named)
      set(named "$ENV{CUDACXX}")
    endif()
    set(origin "The environment variable CUDACXX")
  endif()
  if(named)
    find_program(_cuweld_nvcc "${named}" NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    set(text "${origin} names \"${named}\", which is no program. Set it to the path of nvcc.")
  else()
    set(roots $ENV{CUDA_PATH} $ENV{CUDA_HOME} $ENV{CONDA_PREFIX})
    if(CMAKE_HOST_WIN32 AND DEFINED ENV{CONDA_PREFIX})
      list(APPEND roots "$ENV{CONDA_PREFIX}/Library")
    endif()
    _cuweld_newest_first(versioned "/usr/local/cuda-[0-9]*")
    _cuweld_newest_first(unversioned "/usr/local/cuda-[!0-9]*")
    _cuweld_bin_directories(first ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT})
    _cuweld_bin_directories(last ${roots} /usr/local/cuda /opt/cuda ${versioned} ${unversioned})
    set(only_there NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    find_program(_cuweld_nvcc nvcc PATHS ${first} ENV PATH ${last} ${only_there})
    if(NOT _cuweld_nvcc)
      _cuweld_wheel_roots(roots)
      _cuweld_bin_directories(wheels ${roots})
      find_program(_cuweld_nvcc nvcc PATHS ${wheels} ${only_there})
    endif()
    string(
      CONCAT text
      "No CUDA toolkit was found: there is no nvcc on PATH, in CUDAToolkit_ROOT, CUDA_PATH, "
      "CUDA_HOME, the conda environment, /usr/local/cuda* or /opt/cuda, or among Python's packages.\n"
      "Set CUDACXX to the path of nvcc, or install a toolkit, for instance with\n"
      "  conda install -c conda-forge cuda-nvcc cuda-cudart-static\n"
      "  pip install \"cuda-toolkit[nvcc,cudart,cccl]\""
    )
  endif()
  if(NOT _cuweld_nvcc)
    set(${problem} "${text}" PARENT_SCOPE)
    return()
  endif()

  # nvcc looks for the rest of its toolkit beside the path that it was started by, even a symlink.
  cmake_path(REPLACE_FILENAME _cuweld_nvcc nvcc.profile OUTPUT_VARIABLE profile)
  file(REAL_PATH "${_cuweld_nvcc}" real)
  if(IS_SYMLINK "${_cuweld_nvcc}" AND NOT EXISTS "${profile}" AND real MATCHES "/nvcc$")
    set(_cuweld_nvcc "${real}")
  endif()
  set(${result} "${_cuweld_nvcc}" PARENT_SCOPE)
endfunction()
